// The coding agents that a workflow can be filled in with, and which of them this machine has.

import { join } from 'node:path';
import { isExecutable, pathFolders, programFiles } from '../protocol/platform.ts';
import type { KnownAgent } from '../workflow/agent-programs.ts';

export type KnownProgram = { type: 'claude' | 'codex' } | { type: 'acp'; argv: string[] };

/** In order of preference. Each name is also that of its program. */
export const AGENT_PROGRAMS: Record<KnownAgent, KnownProgram> = {
  claude: { type: 'claude' },
  codex: { type: 'codex' },
  gemini: { type: 'acp', argv: ['gemini', '--acp'] },
  opencode: { type: 'acp', argv: ['opencode', 'acp'] },
};

export const AGENT_NAMES = Object.keys(AGENT_PROGRAMS) as KnownAgent[];

export function installedAgents(): KnownAgent[] {
  return AGENT_NAMES.filter(isOnPath);
}

export function isOnPath(program: string): boolean {
  return pathFolders({ PATH: process.env.PATH }).some((folder) => isProgram(join(folder, program)));
}

export function isProgram(path: string): boolean {
  return programFiles(path).some(isExecutable);
}
