// Agents that speak the Agent Client Protocol.

import { resolve } from 'node:path';
import { knownAgent, type AgentProgram } from '../../../protocol/executor.ts';
import { unstarted } from '../../failure.ts';
import { isWithin } from '../../process/programs.ts';
import { realPath } from '../../sandbox/mounts.ts';
import type { AgentAdapter, AgentRequest } from '../adapter.ts';
import { requireProgram, resolveArgv } from '../installs.ts';
import { openConversation } from '../saved-conversation.ts';
import { SupervisedConversation } from '../supervised-conversation.ts';
import { revealProgram } from '../surroundings.ts';
import { AcpDialogue } from './dialogue.ts';
import { geminiProfile } from './gemini.ts';
import { opencodeProfile } from './opencode.ts';
import type { Profile } from './profile.ts';

type AcpProgram = Extract<AgentProgram, { type: 'acp' }>;

export async function acpAdapter(request: AgentRequest, written: AcpProgram): Promise<AgentAdapter> {
  const { place } = request.attempt.task;
  const { argv, files } = resolveArgv(written.argv, place.moduleFolder);
  const program = requireProgram({ ...written, argv }, place.env);
  const secrets = borrowSecrets(request, written);
  const logins = declaredLogins(request, written);
  const saved = await openConversation(request);
  const profile = await profileOf(request, saved.folder);
  const { relay } = profile;
  return {
    command: {
      argv: [program, ...argv.slice(1), ...(profile.args ?? [])],
      env: { ...secrets, ...profile.env, ...relay?.env },
      providerHosts: [...(relay ? [relay.host] : []), ...(profile.hosts ?? []), ...(written.hosts ?? [])],
      sandbox: {
        mount(mounts) {
          mounts.write(saved.folder);
          revealProgram(mounts, program);
          for (const file of files) mounts.reveal(file);
          for (const path of logins) mounts.read(path);
          profile.mount?.(mounts);
        },
      },
    },
    converse: (tree) =>
      new SupervisedConversation(
        request,
        tree,
        relay,
        (turn) => new AcpDialogue({ request, tree, turn, saved, profile }),
      ),
  };
}

async function profileOf(request: AgentRequest, history: string): Promise<Profile> {
  const known = knownAgent(request.job.program);
  if (known === 'gemini') return geminiProfile(request, history);
  if (known === 'opencode') return opencodeProfile(request, history);
  if (request.job.tools) throw new Error('`tools` cannot be enforced on this agent.');
  return { env: { XDG_STATE_HOME: history } };
}

function borrowSecrets({ attempt }: AgentRequest, { secrets = [] }: AcpProgram): Record<string, string> {
  const env: Record<string, string> = {};
  for (const name of secrets) {
    const value = attempt.task.credentials[name];
    if (value === undefined) {
      throw unstarted(
        'CREDENTIAL_REQUIRED',
        `The agent needs ${name}. Set it in your environment and resume.`,
      );
    }
    env[name] = value;
    attempt.loan.secrets.push(value);
  }
  return env;
}

function declaredLogins({ attempt }: AgentRequest, { read = [] }: AcpProgram): string[] {
  const { env, moduleFolder } = attempt.task.place;
  const closed = [attempt.host.home.root, ...attempt.host.hidden].map((folder) => realPath(folder) ?? folder);
  return read.flatMap((written) => {
    const path = realPath(
      resolve(
        moduleFolder,
        written.replace(/^~(?=\/|$)/, () => env.HOME ?? '/'),
      ),
    );
    if (path === undefined || !closed.some((folder) => isWithin(path, folder))) return path ?? [];
    throw new Error(`\`read: ${written}\` lies in the Praxis home, which no agent may see.`);
  });
}
