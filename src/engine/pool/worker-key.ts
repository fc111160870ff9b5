// Which calls may share a function worker.

import { statSync } from 'node:fs';
import type { Place, Task } from '../../protocol/executor.ts';
import { loanFor } from '../../protocol/worker-credentials.ts';

interface PlaceKeys {
  place: string;
  /** The last task's key is nearly always right for the next one, and a long string is slow to look up afresh. */
  last?: { ending: string; key: string };
}

export class WorkerKeys {
  readonly #byPlace = new WeakMap<Place, PlaceKeys>();
  readonly #folderIds = new Map<string, number | undefined>();

  /** Undefined when the workspace is gone. */
  of(task: Task): string | undefined {
    const { place, permissions } = task;
    const folderId = this.#folderId(place.workspace.path);
    if (folderId === undefined) return undefined;
    let keys = this.#byPlace.get(place);
    if (!keys) this.#byPlace.set(place, (keys = { place: placeKey(place) }));
    const enforced = place.confined ? permissions : permissions.secrets;
    const ending = JSON.stringify([folderId, enforced, loanFor(task).env]);
    if (keys.last?.ending !== ending) keys.last = { ending, key: keys.place + ending };
    return keys.last.key;
  }

  /** The inode tells a folder from one made later in its place. It is read once a tick. */
  #folderId(path: string): number | undefined {
    if (this.#folderIds.has(path)) return this.#folderIds.get(path);
    if (this.#folderIds.size === 0) process.nextTick(() => this.#folderIds.clear());
    const id = inodeOf(path);
    this.#folderIds.set(path, id);
    return id;
  }
}

function inodeOf(path: string): number | undefined {
  try {
    return statSync(path).ino;
  } catch {
    return undefined;
  }
}

function placeKey(place: Place): string {
  // A sandbox is built around one run's folder, so only unconfined runs share workers.
  const sandbox = place.confined ? [place.folder, place.protect] : null;
  return JSON.stringify([place.workspace.path, place.moduleFolder, place.modulesDigest, place.env, sandbox]);
}
