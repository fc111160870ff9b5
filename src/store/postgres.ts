// The store in PostgreSQL. One connection has the lock and does everything, so that reads and commits keep
// the order in which they were asked for.

import { commitStatement } from './postgres-commit.ts';
import { Session } from './postgres-session.ts';
import { standingOf, Tenure, type Tie } from './postgres-tenure.ts';
import { textArray } from './postgres-values.ts';
import {
  Fenced,
  KEY_END,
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

const SILENCE_MS = 30_000;

/** A caller's cursor may be any number, and a bigint is whole and bounded. */
const bounded = (whole: number): number => Math.max(-1, Math.min(whole, Number.MAX_SAFE_INTEGER));
const below = (cursor: number): number => bounded(Math.ceil(cursor));
const above = (cursor: number): number => bounded(Math.floor(cursor));

type Hold = Pick<Tenure, 'epoch' | 'counted' | 'session' | 'end'>;

export class PostgresStore implements Store {
  readonly epoch: number;
  lastRootNo = 0;
  readonly #hold: Hold;

  private constructor(hold: Hold) {
    this.#hold = hold;
    this.epoch = hold.epoch;
  }

  static async #over(hold: Hold): Promise<PostgresStore> {
    const store = new PostgresStore(hold);
    try {
      store.lastRootNo = (await store.#row<{ no: number }>(
        'SELECT coalesce(max(no), 0) AS no FROM roots',
      ))!.no;
      return store;
    } catch (error) {
      await hold.end();
      throw error;
    }
  }

  /** As the coordinator: it takes the lock, makes the tables if there are none, and raises the epoch. */
  static async open(url: string, tie: Tie, silenceMs = SILENCE_MS): Promise<PostgresStore> {
    return PostgresStore.#over(await Tenure.begin(url, tie, silenceMs));
  }

  /** It only reads, and sees the store as it was at one moment, beside any coordinator. Undefined if there is none. */
  static async read(url: string, tie: Pick<Tie, 'check'>): Promise<PostgresStore | undefined> {
    const session = await Session.open(url);
    let hold: Hold | undefined;
    try {
      await session.script('BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY');
      const standing = await standingOf(session);
      tie.check(standing?.mark, standing?.commits);
      hold = standing && {
        epoch: standing.epoch,
        counted() {},
        session: () => session,
        end: () => session.end(),
      };
    } finally {
      if (!hold) await session.end();
    }
    return hold && PostgresStore.#over(hold);
  }

  /** One statement, in the session that has the lock, or in the reader's moment. */
  async rows<Row>(sql: string, ...values: unknown[]): Promise<Row[]> {
    return (await this.#hold.session()).rows<Row>(sql, ...values);
  }

  async #row<Row>(sql: string, ...values: unknown[]): Promise<Row | undefined> {
    return (await this.rows<Row>(sql, ...values))[0];
  }

  async commit(batch: Batch): Promise<void> {
    const { sql, values } = commitStatement(batch, this.epoch);
    const done = await this.#row<{ commits: number }>(sql, ...values);
    if (!done) throw new Fenced();
    this.#hold.counted(done.commits);
  }

  root(id: string): Promise<RootRow | undefined> {
    return this.#row('SELECT no, id, seq, busy, due_at AS "dueAt" FROM roots WHERE id = $1', id);
  }

  async busyRoots(): Promise<string[]> {
    return (await this.rows<{ id: string }>('SELECT id FROM roots WHERE busy ORDER BY no')).map(
      ({ id }) => id,
    );
  }

  timers(limit: number): Promise<{ id: string; dueAt: number }[]> {
    return this.rows(
      'SELECT id, due_at AS "dueAt" FROM roots WHERE due_at IS NOT NULL ORDER BY due_at LIMIT $1',
      limit,
    );
  }

  journal(root: number, afterSeq: number, limit: number): Promise<JournalRow[]> {
    const select = 'SELECT * FROM journal WHERE root = $1 AND seq > $2 ORDER BY seq LIMIT $3';
    return this.rows(select, root, above(afterSeq), limit);
  }

  async lastSeq(root: number): Promise<number> {
    const select = 'SELECT coalesce(max(seq), 0) AS seq FROM journal WHERE root = $1';
    return (await this.#row<{ seq: number }>(select, root))!.seq;
  }

  snapshot(root: number, version: string): Promise<SnapshotRow | undefined> {
    return this.#row('SELECT * FROM snapshots WHERE root = $1 AND version = $2', root, version);
  }

  async document(key: string): Promise<string | undefined> {
    return (await this.#row<{ body: string }>('SELECT body FROM documents WHERE key = $1', key))?.body;
  }

  results(root: number, keys: string[]): Promise<ResultRow[]> {
    const select = 'SELECT key, stale, body FROM results WHERE root = $1 AND key = ANY ($2::text[])';
    return this.rows(select, root, textArray(keys));
  }

  resultsBelow(root: number, prefix: string, after: string, limit: number): Promise<ResultRow[]> {
    const select =
      'SELECT key, stale, body FROM results WHERE root = $1 AND key > $2 AND key < $3 ORDER BY key LIMIT $4';
    return this.rows(select, root, after > prefix ? after : prefix, prefix + KEY_END, limit);
  }

  order(id: string): Promise<OrderRow | undefined> {
    return this.#row('SELECT * FROM work_orders WHERE id = $1', id);
  }

  orders(filter: OrderFilter, beforeRoot: number, limit: number): Promise<OrderRow[]> {
    const select = `SELECT * FROM work_orders WHERE path = '' ${ORDER_CONDITIONS[filter]} AND root < $1 ORDER BY root DESC LIMIT $2`;
    return this.rows(select, below(beforeRoot), limit);
  }

  receipt(requestId: string): Promise<Receipt | undefined> {
    const select = 'SELECT request_id AS "requestId", digest, result FROM receipts WHERE request_id = $1';
    return this.#row(select, requestId);
  }

  notices(limit: number, skip = 0): Promise<Notice[]> {
    return this.rows('SELECT id, body FROM outbox ORDER BY position LIMIT $1 OFFSET $2', limit, skip);
  }

  async settings(prefix: string): Promise<string[]> {
    const select = 'SELECT value FROM settings WHERE name >= $1 AND name < $2 ORDER BY name';
    return (await this.rows<{ value: string }>(select, prefix, prefix + KEY_END)).map(({ value }) => value);
  }

  audit(beforeNo: number, limit: number): Promise<AuditRow[]> {
    return this.rows(
      'SELECT no, body FROM audit WHERE no < $1 ORDER BY no DESC LIMIT $2',
      below(beforeNo),
      limit,
    );
  }

  /** PostgreSQL has no check of its files that an ordinary role may run. It reports damage when a read meets it. */
  damage(): string[] {
    return [];
  }

  /** Every root that any table has rows for, with its id if that is still known. */
  everyRoot(): Promise<{ no: number; id: string | null }[]> {
    const mentioned = ['journal', 'results', 'work_orders']
      .map((table) => `SELECT root FROM ${table}`)
      .join(' UNION ');
    return this.rows(
      `SELECT root AS no, id FROM (${mentioned} UNION SELECT no FROM roots) AS mentioned
       LEFT JOIN roots ON no = root ORDER BY root`,
    );
  }

  close(): Promise<void> {
    return this.#hold.end();
  }
}
