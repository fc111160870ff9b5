// A store in memory. store.test.ts holds it to the behaviour of the real one.

import {
  Fenced,
  type AuditRow,
  type Batch,
  type JournalRow,
  type Notice,
  type OrderFilter,
  type OrderRow,
  type Receipt,
  type ResultRow,
  type ResultWrite,
  type RootRow,
  type SnapshotRow,
  type Store,
} from '../../../src/store/store.ts';

const FILTERS: Record<OrderFilter, (row: OrderRow) => boolean> = {
  all: () => true,
  open: (row) => row.open,
  inbox: (row) => row.inbox,
  schedules: (row) => row.schedule,
};

/** A `~` after a key makes a sibling of it, and not a descendant. */
const isInRange = (key: string, outer: string): boolean => key >= outer && key < `${outer}~`;
const byKey = (a: ResultRow, b: ResultRow): number => (a.key < b.key ? -1 : 1);

function keepFirst<Key, Value>(rows: Map<Key, Value>, key: Key, value: Value): void {
  if (!rows.has(key)) rows.set(key, value);
}

function tableOf<Key, Row>(tables: Map<number, Map<Key, Row>>, root: number): Map<Key, Row> {
  keepFirst(tables, root, new Map<Key, Row>());
  return tables.get(root)!;
}

/** What outlives a coordinator. */
export class Disk {
  epoch = 0;
  readonly roots = new Map<number, RootRow>();
  readonly journals = new Map<number, Map<number, JournalRow>>();
  /** The last hash of each journal, archived or not. */
  readonly heads = new Map<number, string>();
  readonly snapshots = new Map<number, SnapshotRow>();
  readonly documents = new Map<string, string>();
  readonly results = new Map<number, Map<string, ResultRow>>();
  readonly orders = new Map<string, OrderRow>();
  readonly receipts = new Map<string, Receipt>();
  readonly notices = new Map<string, Notice>();
  readonly audit = new Map<number, AuditRow>();
  readonly settings = new Map<string, string>();

  write(batch: Batch): void {
    for (const [key, body] of batch.documents) keepFirst(this.documents, key, body);
    for (const row of batch.audit) keepFirst(this.audit, row.no, row);
    for (const row of batch.journal) keepFirst(tableOf(this.journals, row.root), row.seq, row);
    for (const receipt of batch.receipts) keepFirst(this.receipts, receipt.requestId, receipt);
    for (const [name, value] of batch.settings) {
      if (value === null) this.settings.delete(name);
      else this.settings.set(name, value);
    }
    for (const row of batch.roots) this.roots.set(row.no, row);
    for (const row of batch.snapshots) this.snapshots.set(row.root, row);
    for (const write of batch.results) this.#writeResult(write);
    for (const row of batch.orders.values()) this.orders.set(row.id, row);
    for (const notice of batch.notices) keepFirst(this.notices, notice.id, notice);
    for (const id of batch.delivered) this.notices.delete(id);
    for (const { root, hash } of batch.journal) this.heads.set(root, hash);
    for (const { root, seq, documents } of batch.archived) {
      for (let row = 1; row <= seq; row++) this.journals.get(root)?.delete(row);
      this.results.delete(root);
      this.snapshots.delete(root);
      for (const key of documents) this.documents.delete(key);
    }
  }

  markRestored(takenAt: number): void {
    this.epoch += 1000;
    this.settings.set('restored', JSON.stringify({ epoch: this.epoch, takenAt }));
    for (const row of this.roots.values())
      if (this.orders.get(row.id)!.open) this.roots.set(row.no, { ...row, busy: true });
  }

  #writeResult({ root, key, body }: ResultWrite): void {
    const rows = tableOf(this.results, root);
    if (body !== undefined) return void rows.set(key, { key, stale: false, body });
    for (const row of rows.values()) if (isInRange(row.key, key)) rows.set(row.key, { ...row, stale: true });
  }
}

export class MemoryStore implements Store {
  readonly epoch: number;
  readonly lastRootNo: number;
  readonly #disk: Disk;

  /** With `epoch`, it only looks on, and fences nobody. */
  constructor(disk: Disk, epoch: number = ++disk.epoch) {
    this.#disk = disk;
    this.epoch = epoch;
    this.lastRootNo = Math.max(0, ...disk.roots.keys());
  }

  async commit(batch: Batch): Promise<void> {
    if (this.#disk.epoch !== this.epoch) throw new Fenced();
    this.#disk.write(batch);
  }

  async root(id: string): Promise<RootRow | undefined> {
    return this.#disk.roots.values().find((row) => row.id === id);
  }

  async busyRoots(): Promise<string[]> {
    return this.#roots().flatMap(({ id, busy }) => (busy ? [id] : []));
  }

  async timers(limit: number): Promise<{ id: string; dueAt: number }[]> {
    const timers = this.#roots().flatMap(({ id, dueAt }) => (dueAt === null ? [] : [{ id, dueAt }]));
    return timers.sort((a, b) => a.dueAt - b.dueAt).slice(0, limit);
  }

  async journal(root: number, afterSeq: number, limit: number): Promise<JournalRow[]> {
    const rows = [...tableOf(this.#disk.journals, root).values()].filter(({ seq }) => seq > afterSeq);
    return rows.sort((a, b) => a.seq - b.seq).slice(0, limit);
  }

  async lastSeq(root: number): Promise<number> {
    return Math.max(0, ...tableOf(this.#disk.journals, root).keys());
  }

  async snapshot(root: number, version: string): Promise<SnapshotRow | undefined> {
    const row = this.#disk.snapshots.get(root);
    return row?.version === version ? row : undefined;
  }

  async document(key: string): Promise<string | undefined> {
    return this.#disk.documents.get(key);
  }

  async results(root: number, keys: string[]): Promise<ResultRow[]> {
    const rows = tableOf(this.#disk.results, root);
    return [...new Set(keys)].flatMap((key) => rows.get(key) ?? []).sort(byKey);
  }

  async resultsBelow(root: number, prefix: string, after: string, limit: number): Promise<ResultRow[]> {
    const rows = [...tableOf(this.#disk.results, root).values()];
    const below = rows.filter(({ key }) => isInRange(key, prefix) && key > prefix && key > after);
    return below.sort(byKey).slice(0, limit);
  }

  async order(id: string): Promise<OrderRow | undefined> {
    return this.#disk.orders.get(id);
  }

  async orders(filter: OrderFilter, beforeRoot: number, limit: number): Promise<OrderRow[]> {
    const roots = [...this.#disk.orders.values()].filter(
      ({ path, root }) => path === '' && root < beforeRoot,
    );
    return roots
      .filter(FILTERS[filter])
      .sort((a, b) => b.root - a.root)
      .slice(0, limit);
  }

  async receipt(requestId: string): Promise<Receipt | undefined> {
    return this.#disk.receipts.get(requestId);
  }

  async notices(limit: number, skip = 0): Promise<Notice[]> {
    return this.#disk.notices.values().drop(skip).take(limit).toArray();
  }

  async settings(prefix: string): Promise<string[]> {
    const { settings } = this.#disk;
    return [...settings.keys()]
      .filter((name) => name.startsWith(prefix))
      .sort()
      .map((name) => settings.get(name)!);
  }

  async audit(beforeNo: number, limit: number): Promise<AuditRow[]> {
    const rows = [...this.#disk.audit.values()].filter(({ no }) => no < beforeNo);
    return rows.sort((a, b) => b.no - a.no).slice(0, limit);
  }

  async close(): Promise<void> {}

  #roots(): RootRow[] {
    return [...this.#disk.roots.values()].sort((a, b) => a.no - b.no);
  }
}
