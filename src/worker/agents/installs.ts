// Finds an agent's program.

import { resolve } from 'node:path';
import { knownAgent, type KnownAgent } from '../../protocol/executor.ts';
import { isPath } from '../../protocol/platform.ts';
import { findProgram } from '../process/programs.ts';

const PRODUCTS: Record<KnownAgent, { title: string; npm: string }> = {
  claude: { title: 'Claude Code', npm: '@anthropic-ai/claude-code' },
  codex: { title: 'Codex', npm: '@openai/codex' },
  gemini: { title: 'Gemini CLI', npm: '@google/gemini-cli' },
  opencode: { title: 'OpenCode', npm: 'opencode-ai' },
};

interface Program {
  type: string;
  argv?: string[];
}

export function titleOf(program: Program): string {
  const known = knownAgent(program);
  return known ? PRODUCTS[known].title : (program.argv?.[0] ?? program.type);
}

/** Throws, with the fix, when it is not installed. A path is left for the start to find wrong. */
export function requireProgram(program: Program, env: Record<string, string>): string {
  const name = program.argv?.[0] ?? program.type;
  const path = isPath(name) ? name : findProgram(name, env);
  if (path !== undefined) return path;
  const known = knownAgent(program);
  const fix = known ? `Install it: \`npm install -g ${PRODUCTS[known].npm}\`.` : 'Install it.';
  throw new Error(`${titleOf(program)} is not in your PATH. ${fix}`);
}

/** Words that start with `./` or `../` are paths from the workflow's folder, and are also given as `files`. */
export function resolveArgv(written: string[], folder: string): { argv: string[]; files: string[] } {
  const isRelative = (word: string): boolean => /^\.\.?\//.test(word);
  return {
    argv: written.map((word) => (isRelative(word) ? resolve(folder, word) : word)),
    files: written.filter(isRelative).map((word) => resolve(folder, word)),
  };
}
