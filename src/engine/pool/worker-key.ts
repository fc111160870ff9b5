// Which calls may share a function worker.

import { statSync } from 'node:fs';
import type { Permissions, Place, Task } from '../../protocol/executor.ts';
import { loanFor } from '../../protocol/worker-credentials.ts';

interface PlaceKeys {
  place: string;
  /** The whole key for the last task, which is nearly always right for the next one too. */
  last?: { permissions: Permissions; credentials: Task['credentials']; folderId: number; key: string };
}

export class WorkerKeys {
  readonly #byPlace = new WeakMap<Place, PlaceKeys>();
  readonly #folderIds = new Map<string, number | undefined>();

  /** Undefined when the workspace is gone. */
  of(task: Task): string | undefined {
    const { place, permissions, credentials } = task;
    const folderId = this.#folderId(place.workspace.path);
    if (folderId === undefined) return undefined;
    let keys = this.#byPlace.get(place);
    if (!keys) this.#byPlace.set(place, (keys = { place: placeKey(place) }));

    const { last } = keys;
    if (last?.permissions === permissions && last.credentials === credentials && last.folderId === folderId) {
      return last.key;
    }
    const enforced = place.confined ? permissions : permissions.secrets;
    const key = keys.place + JSON.stringify([folderId, enforced, loanFor(task).env]);
    keys.last = { permissions, credentials, folderId, key };
    return key;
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
