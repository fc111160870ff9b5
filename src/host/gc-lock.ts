// Keeps `gc` from removing files that a backup, an export or a verification has found in its view of the store.

import { DatabaseSync } from 'node:sqlite';
import { setTimeout as sleep } from 'node:timers/promises';
import type { HomeLayout } from '../protocol/home.ts';

const SQLITE_BUSY = 5;
const SQLITE_CANTOPEN = 14;
const LOOK_AGAIN_MS = 100;

/** Readers share it. The operating system frees it when its process dies. */
export function tryLock(home: HomeLayout, purpose: 'read' | 'remove'): Disposable | undefined {
  const lock = new DatabaseSync(home.gcLock);
  try {
    lock.exec(
      purpose === 'read'
        ? 'BEGIN; SELECT 1 FROM sqlite_schema'
        : 'PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE',
    );
    return lock;
  } catch (error) {
    lock.close();
    if ((error as { errcode?: number }).errcode === SQLITE_BUSY) return undefined;
    throw error;
  }
}

/** Waits for a `gc` that is under way. Take it before opening the store. */
export async function holdOffGc(home: HomeLayout): Promise<Disposable | undefined> {
  try {
    for (; ; await sleep(LOOK_AGAIN_MS)) {
      const lock = tryLock(home, 'read');
      if (lock) return lock;
    }
  } catch (error) {
    // Nothing is removed from a home that is missing or cannot be written.
    if ((error as { errcode?: number }).errcode === SQLITE_CANTOPEN) return undefined;
    throw error;
  }
}
