import { existsSync } from 'node:fs';
import { DatabaseSync } from 'node:sqlite';
import { requirePresent } from './format.ts';
import { commitOn } from './sqlite-commit.ts';
import { BUSY_TIMEOUT_MS, Connection, DURABILITY } from './sqlite-connection.ts';
import { SCHEMA } from './sqlite-schema.ts';
import {
  KEY_END,
  Locked,
  ORDER_CONDITIONS,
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
  readonly #sql: Connection;

  /** Without a lock it only reads, and sees the store as it was at one moment, beside any coordinator. */
  constructor(files: { database: string; lock?: string }) {
    this.#lock = files.lock === undefined ? undefined : takeLock(files.lock);
    try {
      this.#sql = new Connection(openDatabase(files.database, !this.#lock));
      if (this.#lock) this.#sql.run('UPDATE coordinator SET epoch = epoch + 1');
      else this.#sql.run('BEGIN');
      this.epoch = this.#sql.get<{ epoch: number }>('SELECT epoch FROM coordinator')!.epoch;
    } catch (error) {
      this.#lock?.close();
      throw error;
    }
    this.lastRootNo = this.#sql.get<{ no: number }>('SELECT coalesce(max(no), 0) AS no FROM roots')!.no;
    this.#sql.database.exec(`PRAGMA busy_timeout = ${BUSY_TIMEOUT_MS}`);
  }

  async commit(batch: Batch): Promise<void> {
    commitOn(this.#sql, this.epoch, batch);
  }

  async root(id: string): Promise<RootRow | undefined> {
    const row = this.#sql.get<Stored<RootRow>>(
      'SELECT no, id, seq, busy, due_at AS dueAt FROM roots WHERE id = ?',
      id,
    );
    return row && { ...row, busy: row.busy === 1 };
  }

  async busyRoots(): Promise<string[]> {
    return this.#sql.all<{ id: string }>('SELECT id FROM roots WHERE busy ORDER BY no').map(({ id }) => id);
  }

  async timers(limit: number): Promise<{ id: string; dueAt: number }[]> {
    return this.#sql.all(
      'SELECT id, due_at AS dueAt FROM roots WHERE due_at IS NOT NULL ORDER BY due_at LIMIT ?',
      limit,
    );
  }

  async journal(root: number, afterSeq: number, limit: number): Promise<JournalRow[]> {
    return this.#sql.all(
      'SELECT * FROM journal WHERE root = ? AND seq > ? ORDER BY seq LIMIT ?',
      root,
      afterSeq,
      limit,
    );
  }

  async lastSeq(root: number): Promise<number> {
    return this.#sql.get<{ seq: number }>(
      'SELECT coalesce(max(seq), 0) AS seq FROM journal WHERE root = ?',
      root,
    )!.seq;
  }

  async snapshot(root: number, version: string): Promise<SnapshotRow | undefined> {
    return this.#sql.get('SELECT * FROM snapshots WHERE root = ? AND version = ?', root, version);
  }

  async document(key: string): Promise<string | undefined> {
    return this.#sql.get<{ body: string }>('SELECT body FROM documents WHERE key = ?', key)?.body;
  }

  async results(root: number, keys: string[]): Promise<ResultRow[]> {
    const select =
      'SELECT key, stale, body FROM results WHERE root = ? AND key IN (SELECT value FROM json_each(?))';
    return this.#sql.all<Stored<ResultRow>>(select, root, JSON.stringify(keys)).map(resultRow);
  }

  async resultsBelow(root: number, prefix: string, after: string, limit: number): Promise<ResultRow[]> {
    const select =
      'SELECT key, stale, body FROM results WHERE root = ? AND key > ? AND key < ? ORDER BY key LIMIT ?';
    return this.#sql
      .all<Stored<ResultRow>>(select, root, after > prefix ? after : prefix, prefix + KEY_END, limit)
      .map(resultRow);
  }

  async order(id: string): Promise<OrderRow | undefined> {
    const row = this.#sql.get<Stored<OrderRow>>('SELECT * FROM work_orders WHERE id = ?', id);
    return row && orderRow(row);
  }

  async orders(filter: OrderFilter, beforeRoot: number, limit: number): Promise<OrderRow[]> {
    const select = `SELECT * FROM work_orders WHERE path = '' ${ORDER_CONDITIONS[filter]} AND root < ? ORDER BY root DESC LIMIT ?`;
    return this.#sql.all<Stored<OrderRow>>(select, beforeRoot, limit).map(orderRow);
  }

  async receipt(requestId: string): Promise<Receipt | undefined> {
    return this.#sql.get(
      'SELECT request_id AS requestId, digest, result FROM receipts WHERE request_id = ?',
      requestId,
    );
  }

  async notices(limit: number, skip = 0): Promise<Notice[]> {
    return this.#sql.all('SELECT id, body FROM outbox ORDER BY rowid LIMIT ? OFFSET ?', limit, skip);
  }

  async settings(prefix: string): Promise<string[]> {
    const select = 'SELECT value FROM settings WHERE name >= ? AND name < ? ORDER BY name';
    return this.#sql.all<{ value: string }>(select, prefix, prefix + KEY_END).map(({ value }) => value);
  }

  async audit(beforeNo: number, limit: number): Promise<AuditRow[]> {
    return this.#sql.all('SELECT no, body FROM audit WHERE no < ? ORDER BY no DESC LIMIT ?', beforeNo, limit);
  }

  /** What SQLite finds wrong with its own file. */
  damage(): string[] {
    return this.#sql
      .all<{ integrity_check: string }>('PRAGMA integrity_check(20)')
      .map((row) => row.integrity_check)
      .filter((line) => line !== 'ok');
  }

  /** Every root that any table has rows for, with its id if that is still known. */
  everyRoot(): { no: number; id: string | null }[] {
    const mentioned = ['journal', 'results', 'work_orders']
      .map((table) => `SELECT root FROM ${table}`)
      .join(' UNION ');
    return this.#sql.all(
      `SELECT root AS no, id FROM (${mentioned} UNION SELECT no FROM roots) LEFT JOIN roots ON no = root`,
    );
  }

  async close(): Promise<void> {
    this.#sql.database.close();
    this.#lock?.close();
  }
}
