// A real pseudo-terminal, which util-linux's `script` provides.

import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'shlex';
import { onTestFinished, type TestContext } from 'vitest';
import { BIN, startProgram, type Project, type StartedCli } from '../support/cli.ts';
import { ESC } from './fixtures.ts';

export const ENTER = '\r';
export const CTRL_C = '\u0003';
export const CTRL_Z = '\u001a';
export const UP = `${ESC}[A`;
export const DOWN = `${ESC}[B`;

const hasScript = /util-linux/.test(spawnSync('script', ['--version'], { encoding: 'utf8' }).stdout ?? '');

export function needsTerminal({ skip }: TestContext): void {
  skip(!hasScript, "util-linux's script is not installed");
}

interface Terminal extends StartedCli {
  answer(prompt: RegExp, keys: string): Promise<void>;
}

/** The variable that makes a recorder the browser, so that no test opens a real one. */
export function recordingBrowser({ cwd }: Project): Record<string, string> {
  const BROWSER = `${cwd}/../browser`;
  if (!existsSync(BROWSER)) writeFileSync(BROWSER, '#!/bin/sh\necho "$1" >> "$0.opened"\n', { mode: 0o755 });
  return { BROWSER };
}

export function openedPages({ cwd }: Project): string[] {
  const record = `${cwd}/../browser.opened`;
  return existsSync(record) ? readFileSync(record, 'utf8').trimEnd().split('\n') : [];
}

export const PRAXIS = join([process.execPath, BIN]);

export function onTerminal(here: Project, args: string[]): Terminal {
  return inShell(here, `exec ${PRAXIS} ${join(args)}`);
}

export function inShell(here: Project, script: string): Terminal {
  const line = `stty cols 100 rows 30; ${script}`;
  const env = { TERM: 'xterm-256color', SHELL: '/bin/sh', NO_COLOR: '1', ...recordingBrowser(here) };
  const started = startProgram('script', ['-qefc', line, '/dev/null'], { ...here, env });
  onTestFinished(() => void started.child.kill());
  return {
    ...started,
    async answer(prompt, keys) {
      await started.sees(prompt);
      started.child.stdin.write(keys);
    },
  };
}
