import { accessSync, constants, statSync } from 'node:fs';
import { delimiter, isAbsolute, join, sep } from 'node:path';

export function isWithin(path: string, folder: string): boolean {
  return path === folder || path.startsWith(folder.endsWith(sep) ? folder : folder + sep);
}

export function pathFolders(env: Record<string, string>): string[] {
  return (env.PATH ?? '/usr/local/bin:/usr/bin:/bin').split(delimiter).filter((folder) => isAbsolute(folder));
}

/** Looks in the `PATH` of `env`, passing over the folders within `untrusted`. */
export function findProgram(
  name: string,
  env: Record<string, string>,
  untrusted: string[] = [],
): string | undefined {
  return pathFolders(env)
    .filter((folder) => !untrusted.some((root) => isWithin(folder, root)))
    .map((folder) => join(folder, name))
    .find(isExecutable);
}

function isExecutable(path: string): boolean {
  try {
    if (!statSync(path, { throwIfNoEntry: false })?.isFile()) return false;
    accessSync(path, constants.X_OK);
    return true;
  } catch {
    return false;
  }
}
