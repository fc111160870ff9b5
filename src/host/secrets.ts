// The sources of secrets that the config names.

import { exec } from 'node:child_process';
import { readFile } from 'node:fs/promises';
import { homedir } from 'node:os';
import { resolve } from 'node:path';
import type { Config } from './config.ts';

const COMMAND_TIMEOUT_MS = 60_000;

type Sources = Config['secrets'];

export const pathOf = (file: string, home: string): string =>
  resolve(
    home,
    file.replace(/^~(?=[\\/])/, () => homedir()),
  );

/** What the command printed stays out of the error, since that is journaled. */
function outputOf(command: string, cwd: string): Promise<string> {
  return new Promise((give, reject) => {
    const child = exec(
      command,
      { cwd, timeout: COMMAND_TIMEOUT_MS, killSignal: 'SIGKILL', windowsHide: true },
      (error, stdout) => {
        if (error)
          reject(
            new Error(
              `its command ${error.killed ? 'timed out' : `ended with ${error.code}`}; run it to see why`,
            ),
          );
        else give(stdout);
      },
    );
    child.stdin!.end();
  });
}

export async function valueOf(source: Sources[string], home: string): Promise<string> {
  const text =
    'env' in source
      ? (process.env[source.env] ?? '')
      : 'file' in source
        ? new TextDecoder().decode(await readFile(pathOf(source.file, home)))
        : await outputOf(source.command, home);
  const value = text.replace(/(\r?\n)+$/, '');
  if (value === '')
    throw new Error('env' in source ? `${source.env} is not set for the coordinator` : 'it is empty');
  return value;
}

export function secretSources(sources: Sources, home: string): Map<string, () => Promise<string>> {
  return new Map(Object.entries(sources).map(([name, source]) => [name, () => valueOf(source, home)]));
}

/** Sandboxes hide these, or a step could read a secret that it has not declared. */
export function secretFiles(sources: Sources, home: string): string[] {
  return Object.values(sources).flatMap((source) => ('file' in source ? [pathOf(source.file, home)] : []));
}
