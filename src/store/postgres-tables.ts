import { refuseNewer } from './format.ts';
import { Session } from './postgres-session.ts';
import { create, lock, requireFit, storedStanding, type Standing, type Tie } from './postgres-tenure.ts';
import { plainArray, textArray } from './postgres-values.ts';
import { quoted, type Insert, type Tables, type Values } from './tables.ts';

const ROWS_PER_READ = 200;
/** A coordinator's plans are for single rows. */
const FOR_WHOLE_TABLES =
  'RESET enable_seqscan; RESET enable_hashjoin; RESET enable_mergejoin; RESET lock_timeout';

interface Column {
  name: string;
  type: string;
}

export class PostgresTables implements Tables {
  readonly standing: Standing | undefined;
  readonly #session: Session;
  readonly #tie: Tie;
  readonly #columns = new Map<string, Column[]>();
  #cursors = 0;

  private constructor(session: Session, tie: Tie, standing: Standing | undefined) {
    this.#session = session;
    this.#tie = tie;
    this.standing = standing;
  }

  /** It sees the store as it was at one moment: beside any coordinator, or with the lock that rebuilding takes. */
  static async open(url: string, tie: Tie, locked: boolean): Promise<PostgresTables> {
    const session = await Session.open(url);
    try {
      if (locked) {
        await requireFit(session);
        await lock(session);
      }
      await session.script(FOR_WHOLE_TABLES);
      await session.script('BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY');
      const standing = await storedStanding(session);
      if (standing) refuseNewer(standing.format);
      tie.check(standing?.mark, standing?.commits);
      return new PostgresTables(session, tie, standing);
    } catch (error) {
      await session.end();
      throw error;
    }
  }

  async names(): Promise<string[]> {
    const select = `SELECT tablename::text AS name FROM pg_tables WHERE schemaname = 'praxis'`;
    return (await this.#session.rows<{ name: string }>(select)).map(({ name }) => name);
  }

  async *read(table: string): AsyncIterable<Values> {
    const columns = (await this.#columnsOf(table)).map(({ name, type }) =>
      type === 'boolean' ? `${quoted(name)}::int` : quoted(name),
    );
    const order = { journal: 'ORDER BY root, seq', outbox: 'ORDER BY position' }[table] ?? '';
    const cursor = `rows${++this.#cursors}`;
    await this.#session.script(
      `DECLARE ${cursor} NO SCROLL CURSOR FOR SELECT ${columns.join()} FROM ${quoted(table)} ${order}`,
    );
    for (let more = true; more;) {
      const rows = await this.#session.rows<Values>(`FETCH ${ROWS_PER_READ} FROM ${cursor}`);
      more = rows.length === ROWS_PER_READ;
      yield* rows;
    }
    await this.#session.script(`CLOSE ${cursor}`);
  }

  async rebuild(epoch: number, fill: (insert: Insert) => Promise<void>): Promise<void> {
    const session = this.#session;
    await session.script('ROLLBACK; BEGIN');
    for (const table of this.standing ? await this.names() : [])
      await session.script(`DROP TABLE ${quoted(table)}`);
    this.#columns.clear();
    await create(session);
    // After a failure, the end of the session rolls it back.
    await fill((table, rows) => this.#insert(table, rows));
    for (const table of await this.names()) await session.script(`ANALYZE ${quoted(table)}`);
    await this.#tie.renew(async (mark) => {
      await session.rows('UPDATE coordinator SET epoch = $1, mark = $2', epoch, mark);
      await session.script('COMMIT');
    });
  }

  async #insert(table: string, rows: Values[]): Promise<void> {
    const columns = await this.#columnsOf(table);
    const arrays = columns.map(({ type }, at) => `$${at + 1}::${type}[]`);
    const names = columns.map(({ name }) => quoted(name));
    await this.#session.rows(
      `INSERT INTO ${quoted(table)} (${names.join()}) SELECT * FROM unnest(${arrays.join()})`,
      ...columns.map(({ name, type }) =>
        (type === 'text' ? textArray : plainArray)(rows.map((values) => values[name]) as never),
      ),
    );
  }

  /** Less those that the server fills in. */
  async #columnsOf(table: string): Promise<Column[]> {
    const select = `SELECT attname::text AS name, atttypid::regtype::text AS type FROM pg_attribute
      WHERE attrelid = $1::text::regclass AND attnum > 0 AND NOT attisdropped AND attidentity = '' ORDER BY attnum`;
    if (!this.#columns.has(table)) this.#columns.set(table, await this.#session.rows(select, quoted(table)));
    return this.#columns.get(table)!;
  }

  close(): Promise<void> {
    return this.#session.end();
  }
}
