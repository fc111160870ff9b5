// Lists and removes the home's files for `gc`, which has decided what may go.

import { randomUUID } from 'node:crypto';
import { lstatSync, mkdirSync, renameSync, rmSync, type Stats } from 'node:fs';
import { lstat, readdir } from 'node:fs/promises';
import { join } from 'node:path';
import {
  FOLDER_KINDS,
  type FolderKind,
  type Holding,
  type Housekeeping,
} from '../../protocol/housekeeping.ts';
import type { Host } from '../attempt.ts';
import { removeTree } from './step-files.ts';

const DIGEST = /^[0-9a-f]{64}$/;
const COARSEST_TIME_MS = 2000;

function namesIn(folder: string): Promise<string[]> {
  return readdir(folder).catch((error: NodeJS.ErrnoException) => {
    if (error.code === 'ENOENT' || error.code === 'ENOTDIR') return [];
    throw error;
  });
}

/** Never too early, even on a file system that keeps only whole seconds. */
const storedAt = ({ mtimeMs }: Stats): number => mtimeMs + (mtimeMs % 1000 === 0 ? COARSEST_TIME_MS : 0);

/** It follows no link, and leaves out what it may not read. */
async function sizeOf(path: string): Promise<number | null> {
  const top = lstatSync(path, { throwIfNoEntry: false });
  if (!top?.isDirectory()) return top?.size ?? null;
  let bytes = 0;
  const folders = [path];
  for (const folder of folders) {
    for (const entry of await readdir(folder, { withFileTypes: true }).catch(() => [])) {
      const inside = join(folder, entry.name);
      if (entry.isDirectory()) folders.push(inside);
      else bytes += (await lstat(inside).catch(() => undefined))?.size ?? 0;
    }
  }
  return bytes;
}

export function housekeeping(host: Host): Housekeeping {
  const { home } = host;
  // One for each kind, which may lie on a disk of its own.
  const trashOf = (kind: FolderKind): string => join(home[kind], '.trash');

  async function filesIn(folder: string): Promise<Holding[]> {
    return (await namesIn(join(home.artifacts, folder))).flatMap((file) => {
      const stats = lstatSync(join(home.artifacts, folder, file), { throwIfNoEntry: false });
      return stats?.isFile()
        ? { name: `${folder}/${file}`, bytes: stats.size, storedAt: storedAt(stats) }
        : [];
    });
  }

  return {
    async survey() {
      const artifacts = [];
      for (const folder of (await namesIn(home.artifacts)).filter(({ length }) => length === 2))
        for (const file of await filesIn(folder)) artifacts.push({ ...file, digest: file.name.slice(3) });
      return {
        logs: await namesIn(home.logs),
        runs: await namesIn(home.runs),
        workspaces: await namesIn(home.workspaces),
        writes: await namesIn(home.writes),
        artifacts: artifacts.filter(({ digest }) => DIGEST.test(digest)),
        incoming: await filesIn('incoming'),
      };
    },

    async unsavedWork(place) {
      return (await import('../git/unsaved.ts')).unsavedWork(host, {
        ...place,
        folder: trashOf('workspaces'),
      });
    },

    async discard(kind, names, dryRun) {
      const sizes: (number | null)[] = [];
      for (const name of names) {
        const path = join(home[kind], name);
        const size = await sizeOf(path);
        sizes.push(size);
        if (dryRun || size === null) continue;
        // Half a workspace would pass for one in which files were deleted, and be kept for ever.
        const doomed = join(trashOf(kind), randomUUID());
        mkdirSync(trashOf(kind), { recursive: true });
        renameSync(path, doomed);
        await removeTree(doomed);
      }
      return sizes;
    },

    // This process alone stores files, with a synchronous rename, so none can arrive between the look and the removal.
    discardStored: async (names, before) =>
      names.filter((name) => {
        const path = join(home.artifacts, name);
        const stats = lstatSync(path, { throwIfNoEntry: false });
        if (!stats || storedAt(stats) >= before) return false;
        rmSync(path, { force: true });
        return true;
      }),

    async emptyTrash() {
      for (const kind of FOLDER_KINDS) await removeTree(trashOf(kind));
    },
  };
}
