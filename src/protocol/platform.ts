// What differs on Windows about programs and files, for every process of Praxis.

import { accessSync, constants, renameSync, statSync } from 'node:fs';
import { posix, win32 } from 'node:path';

type Platform = NodeJS.Platform;

const WINDOWS_ENDINGS = ['.com', '.exe', '.bat', '.cmd'];
const IN_USE = ['EPERM', 'EACCES', 'EBUSY'];
const RENAME_TRIES = 40;
const RENAME_PAUSE_MS = 25;

export const pathsOf = (platform: Platform): typeof posix => (platform === 'win32' ? win32 : posix);

/** It names a file, and is not looked for in the `PATH`. */
export function isPath(program: string, platform: Platform = process.platform): boolean {
  return platform === 'win32' ? /[\\/:]/.test(program) : program.includes('/');
}

export function pathFolders(env: { PATH?: string }, platform: Platform = process.platform): string[] {
  const paths = pathsOf(platform);
  const folders = (env.PATH ?? '/usr/local/bin:/usr/bin:/bin').split(paths.delimiter);
  return folders
    .map((folder) => (platform === 'win32' ? folder.replaceAll('"', '') : folder))
    .filter((folder) => paths.isAbsolute(folder));
}

/** On Windows a file with no ending, which npm puts beside each `.cmd`, is not a program. */
export function programFiles(path: string, platform: Platform = process.platform): string[] {
  const isWhole = platform !== 'win32' || WINDOWS_ENDINGS.includes(win32.extname(path).toLowerCase());
  return isWhole ? [path] : WINDOWS_ENDINGS.map((ending) => path + ending);
}

export function isExecutable(file: string): boolean {
  try {
    if (!statSync(file, { throwIfNoEntry: false })?.isFile()) return false;
    accessSync(file, constants.X_OK);
    return true;
  } catch {
    return false;
  }
}

/** Windows refuses a rename while a reader, such as a virus scanner, has either name open. */
export function renameOver(
  from: string,
  to: string,
  platform: Platform = process.platform,
  rename = renameSync,
): void {
  for (let tries = 1; ; tries++) {
    try {
      return rename(from, to);
    } catch (error) {
      const isInUse = platform === 'win32' && IN_USE.includes((error as NodeJS.ErrnoException).code!);
      if (!isInUse || tries === RENAME_TRIES) throw error;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, RENAME_PAUSE_MS);
    }
  }
}

/** The mode of a file that never changes. Windows would not let a read-only one be replaced. */
export const SEALED = process.platform === 'win32' ? 0o600 : 0o400;

/** Windows cannot sync a folder. */
export const SYNCS_FOLDERS = process.platform !== 'win32';

/** `npx` passes on a Ctrl-C that the terminal has delivered too, so one key press can come twice in this time. */
export const CTRL_C_ECHO_MS = 1000;
