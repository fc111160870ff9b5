// What every sandbox has in common, whether it runs a step or the engine's own git.

import { existsSync, readFileSync, statSync } from 'node:fs';
import { userInfo } from 'node:os';
import { basename, dirname, join, resolve } from 'node:path';
import type { Place } from '../../protocol/executor.ts';
import { pathFolders } from '../../protocol/platform.ts';
import type { Host } from '../attempt.ts';
import { Mounts, realPath } from './mounts.ts';
import { constantFile, hideCredentials, mirrorHome, showRegistrySettings } from './user-home.ts';

/** Where services keep their sockets, and where a step keeps its temporary files. */
const PRIVATE_FOLDERS = ['/tmp', '/var/tmp', '/run', '/var/run', '/var/snap', '/mnt/wslg'];

/** With `cache`, the user's home is rebuilt around the caches in that folder. */
export function baseMounts(host: Host, place: Place, grants: string[], cache?: string): Mounts {
  const mounts = new Mounts(constantFile(host.home, ''));
  const covered = PRIVATE_FOLDERS.flatMap((folder) => realPath(folder) ?? []);
  for (const folder of covered) mounts.blank(folder);

  const userHome = place.env.HOME === undefined ? undefined : realPath(place.env.HOME);
  if (cache !== undefined && userHome !== undefined && !['/', ...covered].includes(userHome)) {
    mirrorHome(mounts, userHome, cache);
  }
  // SSH, for one, goes by the account's home and not by `$HOME`.
  for (const folder of new Set([userHome, accountHome()])) {
    if (folder !== undefined) hideCredentials(mounts, folder, grants);
  }
  if (userHome !== undefined) showRegistrySettings(mounts, host.home, userHome);
  for (const folder of [host.home.root, ...host.hidden]) mounts.hide(folder);
  return mounts;
}

function accountHome(): string | undefined {
  try {
    return realPath(userInfo().homedir);
  } catch {
    return undefined;
  }
}

/** Keeps the starter's programs runnable, wherever they are. */
export function revealPrograms(mounts: Mounts, env: Record<string, string>): void {
  for (const folder of pathFolders(env)) {
    // The programs in these folders are links to, or depend on, what lies beside them.
    if (basename(folder) === '.bin') mounts.reveal(dirname(folder));
    if (basename(folder) === 'bin') {
      for (const name of ['lib', 'libexec', 'share', 'pyvenv.cfg'])
        mounts.reveal(join(dirname(folder), name));
    }
    mounts.reveal(folder);
  }
}

export function ancestorsOf(folder: string): string[] {
  const parent = dirname(folder);
  return parent === folder ? [folder] : [folder, ...ancestorsOf(parent)];
}

/** Keeps the repository around `folder` readable, and gives the folder that holds its objects and settings. */
export function revealRepository(mounts: Mounts, folder: string): string | undefined {
  const root = ancestorsOf(folder).find(
    (each) => smallFile(join(each, '.git')) ?? smallFile(join(each, '.git', 'HEAD')),
  );
  if (root === undefined) return undefined;
  const dotGit = join(root, '.git');
  const gitFolder = resolve(root, smallFile(dotGit)?.replace(/^gitdir: /, '') ?? dotGit);
  const common = resolve(gitFolder, smallFile(join(gitFolder, 'commondir')) ?? '.');
  mounts.reveal(root);
  // A step may have written these pointers, so only what has the shape of a repository is revealed.
  if (!existsSync(join(common, 'HEAD')) || !existsSync(join(common, 'objects'))) return undefined;
  mounts.reveal(common);
  const objects = join(common, 'objects');
  for (const line of smallFile(join(objects, 'info', 'alternates'))?.split('\n') ?? []) {
    if (existsSync(resolve(objects, line, 'pack'))) mounts.reveal(resolve(objects, line));
  }
  return common;
}

function smallFile(path: string): string | undefined {
  const stats = realPath(path) === undefined ? undefined : statSync(path);
  return stats?.isFile() && stats.size < 65_536 ? readFileSync(path, 'utf8').trim() : undefined;
}
