// What this machine can run.

import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import type { Probe, ProbeRequest } from '../protocol/probe.ts';
import { probeAgent } from './agents/probe-agent.ts';
import { finding } from './failure.ts';
import { findProgram } from './process/programs.ts';
import { probeSandbox } from './sandbox/sandbox.ts';

export async function probe(request: ProbeRequest): Promise<Probe> {
  const agents = await Promise.all(request.agents.map((agent) => probeAgent(agent, request)));
  if (!request.thorough) return { agents };
  const { env } = request;
  return { agents, sandbox: await probeSandbox(env), git: await finding(gitVersion(env)) };
}

async function gitVersion(env: Record<string, string>): Promise<string> {
  const git = findProgram('git', env);
  if (git === undefined) throw new Error('Git is not in your PATH. Install it.');
  return (await promisify(execFile)(git, ['--version'], { env, windowsHide: true })).stdout.trim();
}
