// A store whose reads go through something else.

import type { Store } from './store.ts';

export type Reads = Omit<Store, 'epoch' | 'lastRootNo' | 'commit' | 'close'>;
export type Read = (...values: unknown[]) => Promise<unknown>;

const NAMES = Object.keys({
  root: true,
  busyRoots: true,
  timers: true,
  journal: true,
  lastSeq: true,
  snapshot: true,
  document: true,
  results: true,
  resultsBelow: true,
  order: true,
  orders: true,
  receipt: true,
  notices: true,
  settings: true,
  audit: true,
} satisfies Record<keyof Reads, true>) as (keyof Reads)[];

/** A plain object, since a proxy would be paid for in every step. */
export function withReads(store: Store, replace: (read: Read, name: keyof Reads) => Read): Store {
  const reads = NAMES.map((name) => [name, replace((store[name] as Read).bind(store), name)]);
  return {
    ...(Object.fromEntries(reads) as Reads),
    epoch: store.epoch,
    lastRootNo: store.lastRootNo,
    commit: (batch) => store.commit(batch),
    close: () => store.close(),
  };
}
