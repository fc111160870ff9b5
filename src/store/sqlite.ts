import { existsSync } from 'node:fs';
import { DatabaseSync, type SQLInputValue, type StatementSync } from 'node:sqlite';
import { requirePresent } from './format.ts';
import { SCHEMA } from './sqlite-schema.ts';
import {
  Fenced,
  Locked,
  type Archived,
  type AuditRow,
  type Batch,
  type JournalRow,
  type Notice,
  type OrderFilter,
  type OrderRow,
  type Receipt,
  type ResultRow,
  type RootRow,
  type SnapshotRow,
  type Store,
} from './store.ts';

const SQLITE_BUSY = 5;
/** Short, because waiting here blocks the coordinator; the engine tries a failed commit again. */
const BUSY_TIMEOUT_MS = 100;
/** Sorts after every character of a key. */
const KEY_END = '~';

const FILTERS: Record<OrderFilter, string> = {
  all: '',
  open: 'AND open',
  inbox: 'AND inbox',
  schedules: 'AND schedule',
};

/** SQLite has no booleans. */
type Stored<Row> = { [Name in keyof Row]: Row[Name] extends boolean ? number : Row[Name] };

const resultRow = (row: Stored<ResultRow>): ResultRow => ({
  key: row.key,
  stale: row.stale === 1,
  body: row.body,
});

function orderRow(row: Stored<OrderRow>): OrderRow {
  return { ...row, open: row.open === 1, inbox: row.inbox === 1, schedule: row.schedule === 1 };
}

/** The operating system frees this lock when its process dies, however it dies. */
export function takeLock(file: string): DatabaseSync {
  const lock = new DatabaseSync(file, { timeout: BUSY_TIMEOUT_MS });
  try {
    lock.exec('PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE');
    return lock;
  } catch (error) {
    lock.close();
    throw (error as { errcode?: number }).errcode === SQLITE_BUSY ? new Locked() : error;
  }
}

export const DURABILITY = 'PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA fullfsync = ON';

/** Undefined if it has no tables yet. */
export function formatOf(database: DatabaseSync): number | undefined {
  const format = database.prepare('PRAGMA user_version').get()!.user_version as number;
  return format > 0 || database.prepare('SELECT 1 FROM sqlite_schema').get() ? format : undefined;
}

function openDatabase(file: string, readOnly: boolean): DatabaseSync {
  // A writer that refused the format would still, on closing, fold a log that it found into the file.
  if (!readOnly && existsSync(file) && existsSync(`${file}-wal`)) openDatabase(file, true).close();
  const database = new DatabaseSync(file, { timeout: 5000, readOnly });
  try {
    const format = formatOf(database);
    if (format !== undefined) requirePresent(format);
    if (readOnly) return database;
    database.exec(DURABILITY);
    if (format === undefined) database.exec(`BEGIN; ${SCHEMA} COMMIT`);
    return database;
  } catch (error) {
    database.close();
    throw error;
  }
}

export class SqliteStore implements Store {
  readonly epoch: number;
  readonly lastRootNo: number;
  readonly #lock: DatabaseSync | undefined;
  readonly #database: DatabaseSync;
  readonly #statements = new Map<string, StatementSync>();

  /** Without a lock it only reads, and sees the store as it was at one moment, beside any coordinator. */
  constructor(files: { database: string; lock?: string }) {
    this.#lock = files.lock === undefined ? undefined : takeLock(files.lock);
    try {
      this.#database = openDatabase(files.database, !this.#lock);
      if (this.#lock) this.#run('UPDATE coordinator SET epoch = epoch + 1');
      else this.#run('BEGIN');
      this.epoch = this.#get<{ epoch: number }>('SELECT epoch FROM coordinator')!.epoch;
    } catch (error) {
      this.#lock?.close();
      throw error;
    }
    this.lastRootNo = this.#get<{ no: number }>('SELECT coalesce(max(no), 0) AS no FROM roots')!.no;
    this.#database.exec(`PRAGMA busy_timeout = ${BUSY_TIMEOUT_MS}`);
  }

  async commit(batch: Batch): Promise<void> {
    try {
      this.#run('BEGIN IMMEDIATE');
      if (this.#get<{ epoch: number }>('SELECT epoch FROM coordinator')!.epoch !== this.epoch)
        throw new Fenced();
      this.#writeTruth(batch);
      this.#writeDerived(batch);
      for (const archived of batch.archived) this.#drop(archived);
      this.#run('COMMIT');
    } catch (error) {
      if (this.#database.isTransaction) this.#run('ROLLBACK');
      throw error;
    }
  }

  #writeTruth({ documents, journal, receipts, settings, audit }: Batch): void {
    for (const document of documents)
      this.#run('INSERT INTO documents VALUES (?, ?) ON CONFLICT DO NOTHING', ...document);
    for (const { root, seq, hash, body } of journal) {
      this.#run('INSERT INTO journal VALUES (?, ?, ?, ?) ON CONFLICT DO NOTHING', root, seq, hash, body);
    }
    for (const { requestId, digest, result } of receipts) {
      this.#run('INSERT INTO receipts VALUES (?, ?, ?) ON CONFLICT DO NOTHING', requestId, digest, result);
    }
    for (const [name, value] of settings) {
      if (value === null) this.#run('DELETE FROM settings WHERE name = ?', name);
      else this.#run('REPLACE INTO settings VALUES (?, ?)', name, value);
    }
    for (const { no, body } of audit)
      this.#run('INSERT INTO audit VALUES (?, ?) ON CONFLICT DO NOTHING', no, body);
  }

  #writeDerived({ roots, snapshots, results, orders, notices, delivered }: Batch): void {
    for (const { no, id, seq, busy, dueAt } of roots) {
      const upsert =
        'INSERT INTO roots VALUES (?, ?, ?, ?, ?) ON CONFLICT (no) DO UPDATE SET seq = excluded.seq, busy = excluded.busy, due_at = excluded.due_at';
      this.#run(upsert, no, id, seq, Number(busy), dueAt);
    }
    for (const { root, seq, hash, version, body } of snapshots) {
      this.#run('REPLACE INTO snapshots VALUES (?, ?, ?, ?, ?)', root, seq, hash, version, body);
    }
    for (const { root, key, body } of results) {
      if (body !== undefined) this.#run('REPLACE INTO results VALUES (?, ?, 0, ?)', root, key, body);
      else
        this.#run(
          'UPDATE results SET stale = 1 WHERE root = ? AND key >= ? AND key < ?',
          root,
          key,
          key + KEY_END,
        );
    }
    for (const { id, root, key, path, open, inbox, schedule, view } of orders.values()) {
      const flags = [open, inbox, schedule].map(Number);
      this.#run(
        'REPLACE INTO work_orders VALUES (?, ?, ?, ?, ?, ?, ?, ?)',
        id,
        root,
        key,
        path,
        ...flags,
        view,
      );
    }
    for (const { id, body } of notices)
      this.#run('INSERT INTO outbox VALUES (?, ?) ON CONFLICT DO NOTHING', id, body);
    for (const id of delivered) this.#run('DELETE FROM outbox WHERE id = ?', id);
  }

  #drop({ root, seq, documents }: Archived): void {
    this.#run('DELETE FROM journal WHERE root = ? AND seq <= ?', root, seq);
    this.#run('DELETE FROM results WHERE root = ?', root);
    this.#run('DELETE FROM snapshots WHERE root = ?', root);
    for (const key of documents) this.#run('DELETE FROM documents WHERE key = ?', key);
  }

  async root(id: string): Promise<RootRow | undefined> {
    const row = this.#get<Stored<RootRow>>(
      'SELECT no, id, seq, busy, due_at AS dueAt FROM roots WHERE id = ?',
      id,
    );
    return row && { ...row, busy: row.busy === 1 };
  }

  async busyRoots(): Promise<string[]> {
    return this.#all<{ id: string }>('SELECT id FROM roots WHERE busy ORDER BY no').map(({ id }) => id);
  }

  async timers(limit: number): Promise<{ id: string; dueAt: number }[]> {
    return this.#all(
      'SELECT id, due_at AS dueAt FROM roots WHERE due_at IS NOT NULL ORDER BY due_at LIMIT ?',
      limit,
    );
  }

  async journal(root: number, afterSeq: number, limit: number): Promise<JournalRow[]> {
    return this.#all(
      'SELECT * FROM journal WHERE root = ? AND seq > ? ORDER BY seq LIMIT ?',
      root,
      afterSeq,
      limit,
    );
  }

  async lastSeq(root: number): Promise<number> {
    return this.#get<{ seq: number }>(
      'SELECT coalesce(max(seq), 0) AS seq FROM journal WHERE root = ?',
      root,
    )!.seq;
  }

  async snapshot(root: number, version: string): Promise<SnapshotRow | undefined> {
    return this.#get('SELECT * FROM snapshots WHERE root = ? AND version = ?', root, version);
  }

  async document(key: string): Promise<string | undefined> {
    return this.#get<{ body: string }>('SELECT body FROM documents WHERE key = ?', key)?.body;
  }

  async results(root: number, keys: string[]): Promise<ResultRow[]> {
    const select =
      'SELECT key, stale, body FROM results WHERE root = ? AND key IN (SELECT value FROM json_each(?))';
    return this.#all<Stored<ResultRow>>(select, root, JSON.stringify(keys)).map(resultRow);
  }

  async resultsBelow(root: number, prefix: string, after: string, limit: number): Promise<ResultRow[]> {
    const select =
      'SELECT key, stale, body FROM results WHERE root = ? AND key > ? AND key < ? ORDER BY key LIMIT ?';
    return this.#all<Stored<ResultRow>>(
      select,
      root,
      after > prefix ? after : prefix,
      prefix + KEY_END,
      limit,
    ).map(resultRow);
  }

  async order(id: string): Promise<OrderRow | undefined> {
    const row = this.#get<Stored<OrderRow>>('SELECT * FROM work_orders WHERE id = ?', id);
    return row && orderRow(row);
  }

  async orders(filter: OrderFilter, beforeRoot: number, limit: number): Promise<OrderRow[]> {
    const select = `SELECT * FROM work_orders WHERE path = '' ${FILTERS[filter]} AND root < ? ORDER BY root DESC LIMIT ?`;
    return this.#all<Stored<OrderRow>>(select, beforeRoot, limit).map(orderRow);
  }

  async receipt(requestId: string): Promise<Receipt | undefined> {
    return this.#get(
      'SELECT request_id AS requestId, digest, result FROM receipts WHERE request_id = ?',
      requestId,
    );
  }

  async notices(limit: number): Promise<Notice[]> {
    return this.#all('SELECT id, body FROM outbox ORDER BY rowid LIMIT ?', limit);
  }

  async settings(prefix: string): Promise<string[]> {
    const select = 'SELECT value FROM settings WHERE name >= ? AND name < ? ORDER BY name';
    return this.#all<{ value: string }>(select, prefix, prefix + KEY_END).map(({ value }) => value);
  }

  async audit(beforeNo: number, limit: number): Promise<AuditRow[]> {
    return this.#all('SELECT no, body FROM audit WHERE no < ? ORDER BY no DESC LIMIT ?', beforeNo, limit);
  }

  /** What SQLite finds wrong with its own file. */
  damage(): string[] {
    return this.#all<{ integrity_check: string }>('PRAGMA integrity_check(20)')
      .map((row) => row.integrity_check)
      .filter((line) => line !== 'ok');
  }

  /** Every root that any table has rows for, with its id if that is still known. */
  everyRoot(): { no: number; id: string | null }[] {
    const mentioned = ['journal', 'results', 'work_orders']
      .map((table) => `SELECT root FROM ${table}`)
      .join(' UNION ');
    return this.#all(
      `SELECT root AS no, id FROM (${mentioned} UNION SELECT no FROM roots) LEFT JOIN roots ON no = root`,
    );
  }

  async close(): Promise<void> {
    this.#database.close();
    this.#lock?.close();
  }

  #prepared(sql: string): StatementSync {
    let statement = this.#statements.get(sql);
    if (!statement) this.#statements.set(sql, (statement = this.#database.prepare(sql)));
    return statement;
  }

  #run(sql: string, ...values: SQLInputValue[]): void {
    this.#prepared(sql).run(...values);
  }

  #get<Row>(sql: string, ...values: SQLInputValue[]): Row | undefined {
    return this.#prepared(sql).get(...values) as Row | undefined;
  }

  #all<Row>(sql: string, ...values: SQLInputValue[]): Row[] {
    return this.#prepared(sql).all(...values) as Row[];
  }
}
