// What the engine keeps. A store holds rows and no rules; bodies are opaque text to it.

/** Sorts after every character of a key. */
export const KEY_END = '~';

export interface RootRow {
  /** Keeps one tree's rows together. */
  no: number;
  id: string;
  /** Its journal's last row, so that a lost end is noticed. */
  seq: number;
  /** Has work to pick up when a coordinator starts. */
  busy: boolean;
  dueAt: number | null;
}

/** One commit's events for one root. `hash` chains it to the row before. */
export interface JournalRow {
  root: number;
  seq: number;
  hash: string;
  body: string;
}

/** A cache of the state after journal row `seq`. It can be deleted at any time. */
export interface SnapshotRow {
  root: number;
  seq: number;
  hash: string;
  version: string;
  body: Uint8Array;
}

export interface ResultRow {
  key: string;
  stale: boolean;
  body: string;
}

/** Without a body, it marks the results at and below `key` as stale. */
export interface ResultWrite {
  root: number;
  key: string;
  body?: string;
}

export interface OrderRow {
  id: string;
  root: number;
  /** Where its current run's steps are among the root's. */
  key: string;
  path: string;
  open: boolean;
  inbox: boolean;
  schedule: boolean;
  view: string;
}

export interface Receipt {
  requestId: string;
  digest: string;
  result: string;
}

export interface Notice {
  id: string;
  body: string;
}

export interface AuditRow {
  no: number;
  body: string;
}

/** A closed root's journal up to `seq`, its results, its snapshot and these documents leave the store. */
export interface Archived {
  root: number;
  seq: number;
  documents: string[];
}

export interface Batch {
  /** Texts that never change: plans, their files, and what humans were shown. */
  documents: Map<string, string>;
  roots: RootRow[];
  journal: JournalRow[];
  snapshots: SnapshotRow[];
  /** Applied in order. */
  results: ResultWrite[];
  orders: Map<string, OrderRow>;
  receipts: Receipt[];
  notices: Notice[];
  delivered: string[];
  /** Null deletes one. */
  settings: Map<string, string | null>;
  audit: AuditRow[];
  archived: Archived[];
}

export function emptyBatch(): Batch {
  return {
    documents: new Map(),
    roots: [],
    journal: [],
    snapshots: [],
    results: [],
    orders: new Map(),
    receipts: [],
    notices: [],
    delivered: [],
    settings: new Map(),
    audit: [],
    archived: [],
  };
}

export function isEmpty(batch: Batch): boolean {
  return Object.values(batch).every(
    (rows: unknown[] | Map<string, unknown>) => (Array.isArray(rows) ? rows.length : rows.size) === 0,
  );
}

export type OrderFilter = 'all' | 'open' | 'inbox' | 'schedules';

/** In SQL, the same for both stores. */
export const ORDER_CONDITIONS: Record<OrderFilter, string> = {
  all: '',
  open: 'AND open',
  inbox: 'AND inbox',
  schedules: 'AND schedule',
};

/** The setting in which a restore leaves its epoch and its backup's time. */
export const RESTORED_SETTING = 'restored';

/** Another coordinator has taken the store over. This one must not act again. */
export class Fenced extends Error {}

/** Another coordinator has the store open. */
export class Locked extends Error {}

/** The store cannot answer now, and may later. */
export class Unreachable extends Error {}

export interface Store {
  /** Raised at each opening, and checked in each commit. */
  readonly epoch: number;
  readonly lastRootNo: number;
  /** Durable when it resolves. A batch whose commit failed may have landed; committing it again is harmless. */
  commit(batch: Batch): Promise<void>;
  root(id: string): Promise<RootRow | undefined>;
  busyRoots(): Promise<string[]>;
  /** The roots with a timer, earliest first. */
  timers(limit: number): Promise<{ id: string; dueAt: number }[]>;
  journal(root: number, afterSeq: number, limit: number): Promise<JournalRow[]>;
  lastSeq(root: number): Promise<number>;
  snapshot(root: number, version: string): Promise<SnapshotRow | undefined>;
  document(key: string): Promise<string | undefined>;
  results(root: number, keys: string[]): Promise<ResultRow[]>;
  /** The results below `prefix` whose keys come after `after`, in order. */
  resultsBelow(root: number, prefix: string, after: string, limit: number): Promise<ResultRow[]>;
  order(id: string): Promise<OrderRow | undefined>;
  /** Root work orders, newest first. */
  orders(filter: OrderFilter, beforeRoot: number, limit: number): Promise<OrderRow[]>;
  receipt(requestId: string): Promise<Receipt | undefined>;
  /** Oldest first, without the first `skip`. */
  notices(limit: number, skip?: number): Promise<Notice[]>;
  /** The values of the settings whose names begin so, in the order of their names. */
  settings(prefix: string): Promise<string[]>;
  /** Newest first. */
  audit(beforeNo: number, limit: number): Promise<AuditRow[]>;
  close(): Promise<void>;
}
