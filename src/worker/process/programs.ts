import { join } from 'node:path';
import { isExecutable, pathFolders, pathsOf, programFiles } from '../../protocol/platform.ts';

export function isWithin(path: string, folder: string, platform = process.platform): boolean {
  const paths = pathsOf(platform);
  // Git writes forward slashes there, and letter case does not count.
  if (platform === 'win32')
    [path, folder] = [paths.normalize(path).toLowerCase(), paths.normalize(folder).toLowerCase()];
  return path === folder || path.startsWith(folder.endsWith(paths.sep) ? folder : folder + paths.sep);
}

/** Looks in the `PATH` of `env`, passing over the folders within `untrusted`. */
export function findProgram(
  name: string,
  env: Record<string, string>,
  untrusted: string[] = [],
): string | undefined {
  return pathFolders(env)
    .filter((folder) => !untrusted.some((root) => isWithin(folder, root)))
    .flatMap((folder) => programFiles(join(folder, name)))
    .find(isExecutable);
}
