// Whether an agent could start, and under which login.

import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { isAbsolute, join } from 'node:path';
import { promisify } from 'node:util';
import { knownAgent } from '../../protocol/executor.ts';
import { isPath } from '../../protocol/platform.ts';
import type { Finding, Probe, ProbeRequest } from '../../protocol/probe.ts';
import { finding, messageOf } from '../failure.ts';
import { startable } from '../process/windows-launch.ts';
import { requireProgram, titleOf } from './installs.ts';
import { findLogin, LOGIN_REMEDIES } from './logins.ts';

type Agent = ProbeRequest['agents'][number];

const VERSION_TIMEOUT_MS = 20_000;

export async function probeAgent(agent: Agent, request: ProbeRequest): Promise<Probe['agents'][number]> {
  const program = await finding(describeProgram(agent, request));
  return { name: knownAgent(agent) ?? titleOf(agent), program, login: probeLogin(agent, request) };
}

async function describeProgram(agent: Agent, { env, thorough }: ProbeRequest): Promise<string> {
  const path = requireProgram(agent, env);
  if (isAbsolute(path) && !existsSync(path)) throw new Error(`${path} does not exist. Mend the path.`);
  // A probe has no sandbox, so it runs nothing that a workflow file could have chosen.
  if (!thorough || !knownAgent(agent) || isPath(agent.argv?.[0] ?? '')) return path;
  const home = await mkdtemp(join(tmpdir(), 'praxis-probe-'));
  try {
    const bare = { PATH: env.PATH ?? '', HOME: home, USERPROFILE: home };
    const { file, args, ...place } = startable({ file: path, args: ['--version'], env: bare, cwd: home });
    const { stdout } = await promisify(execFile)(file, args, {
      ...place,
      timeout: VERSION_TIMEOUT_MS,
      windowsHide: true,
    });
    return `${stdout.trim()} at ${path}`;
  } catch (error) {
    throw new Error(`${path} does not run (${messageOf(error).trim()}). Install it again.`, { cause: error });
  } finally {
    await rm(home, { recursive: true, force: true });
  }
}

function probeLogin(agent: Agent, request: ProbeRequest): Finding {
  const { secrets = [], read = [] } = agent;
  const missing = secrets.filter((name) => request.credentials[name] === undefined);
  if (missing.length > 0) return { ok: false, detail: `Set ${missing.join(' and ')}.` };
  const known = knownAgent(agent);
  if (!known) return { ok: true, detail: [...secrets, ...read].join(', ') || 'none is lent' };
  const login = findLogin(known, request, agent.model);
  return login ? { ok: true, detail: login.source } : { ok: false, detail: LOGIN_REMEDIES[known] };
}
