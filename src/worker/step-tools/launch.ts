// How an agent reaches the engine, and starts the MCP server that does so for it.

import { dirname, join } from 'node:path';
import { PACKAGE_ROOT, programFile } from '../../protocol/installation.ts';
import { STEP_SOCKET_VARIABLE, STEP_TOKEN_VARIABLE } from '../../protocol/step-api.ts';
import type { Attempt } from '../attempt.ts';
import { scratchFiles } from '../../protocol/run-folder.ts';
import { ancestorsOf } from '../sandbox/base.ts';
import type { StepCommand } from '../step-process.ts';

export const SERVER_NAME = 'praxis';
export const TOOL_NAMES = [
  'read_handoffs',
  'read_budget',
  'ask_human',
  'attach_artifact',
  'propose_steps',
] as const;

const ENTRY = programFile('worker/step-tools/main');

export interface ToolServer {
  command: string;
  args: string[];
  /** For programs that do not pass on their own environment. It holds the token. */
  env: Record<string, string>;
}

function engineVariables({ task: { engine } }: Attempt): Record<string, string> {
  return engine ? { [STEP_SOCKET_VARIABLE]: engine.socket, [STEP_TOKEN_VARIABLE]: engine.token } : {};
}

export function toolServer({
  attempt,
  scratch,
}: {
  attempt: Attempt;
  scratch: string;
}): ToolServer | undefined {
  if (!attempt.task.engine) return undefined;
  const { artifacts, handoff } = scratchFiles(scratch);
  return {
    command: process.execPath,
    args: ['--disable-warning=ExperimentalWarning', ENTRY, attempt.task.place.workspace.path],
    env: { ...engineVariables(attempt), PRAXIS_ARTIFACTS: artifacts, PRAXIS_HANDOFF: handoff },
  };
}

/** Gives an agent's process its token, and a way to the socket. */
export function withEngine<Command extends Pick<StepCommand, 'env' | 'sandbox'>>(
  attempt: Attempt,
  command: Command,
): Command {
  const { engine } = attempt.task;
  if (!engine) return command;
  attempt.loan.secrets.push(engine.token);
  const sandbox: StepCommand['sandbox'] = {
    ...command.sandbox,
    mount(mounts) {
      command.sandbox?.mount?.(mounts);
      mounts.read(dirname(engine.socket));
      // The server's libraries may be installed beside the package.
      for (const folder of ancestorsOf(PACKAGE_ROOT)) mounts.reveal(join(folder, 'node_modules'));
    },
  };
  return { ...command, env: { ...command.env, ...engineVariables(attempt) }, sandbox };
}
