import { mkdirSync, symlinkSync } from 'node:fs';
import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import type { ModelReply, ModelRequest } from '../support/model-server.ts';

/** Left to itself, the program picks a model that the price list may not know. */
export const MODEL = ['-i', 'model=claude-sonnet-4-5'];

/** Plans when it is asked to, and otherwise runs the command that `edit` gives for the prompt. */
export function editingModel(edit: (prompt: string) => string): (request: ModelRequest) => ModelReply {
  return ({ userText, toolResults }) => {
    if (userText.includes('Plan a fix')) return { text: 'Make add() return the sum.' };
    if (toolResults.length > 0) return { text: 'add() now adds.' };
    return { tool: 'Bash', input: { command: edit(userText) } };
  };
}

/** Makes `folder` a `PATH` with only these programs: names from the test's own `PATH`, or paths. */
export function pathWith(folder: string, programs: string[]): string {
  mkdirSync(folder, { recursive: true });
  for (const program of programs) {
    const path = execFileSync('sh', ['-c', 'command -v "$0"', program], { encoding: 'utf8' }).trim();
    symlinkSync(path, join(folder, program.split('/').at(-1)!));
  }
  return folder;
}
