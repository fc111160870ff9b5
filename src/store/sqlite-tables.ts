import { existsSync, writeFileSync } from 'node:fs';
import { DatabaseSync, type StatementSync } from 'node:sqlite';
import { refuseNewer } from './format.ts';
import { DURABILITY } from './sqlite-connection.ts';
import { SCHEMA } from './sqlite-schema.ts';
import { formatOf } from './sqlite.ts';
import { quoted, UNSAVED_TABLES, type Insert, type Standing, type Tables, type Values } from './tables.ts';

const TIMEOUT_MS = 5000;

/**
 * It sees the store as it was at one moment, beside any coordinator. To rebuild it takes the home's lock.
 * A `scratch` store is thrown away after a failure, and so needs no journal.
 */
export class SqliteTables implements Tables {
  readonly standing: Standing | undefined;
  readonly #file: string;
  readonly #isScratch: boolean;
  readonly #inserts = new Map<string, StatementSync>();
  /** Until the first write, it is one that cannot change the file. */
  #database: DatabaseSync | undefined;

  constructor(file: string, { scratch = false } = {}) {
    this.#file = file;
    this.#isScratch = scratch;
    if (!existsSync(file)) return;
    const database = (this.#database = new DatabaseSync(file, { timeout: TIMEOUT_MS, readOnly: true }));
    try {
      database.exec('BEGIN');
      const format = formatOf(database);
      if (format === undefined) return;
      refuseNewer(format);
      this.standing = {
        format,
        epoch: database.prepare('SELECT epoch FROM coordinator').get()!.epoch as number,
      };
    } catch (error) {
      database.close();
      throw error;
    }
  }

  async names(): Promise<string[]> {
    const select = `SELECT name FROM sqlite_schema WHERE type = 'table' AND name NOT GLOB 'sqlite_*'`;
    return this.#database!.prepare(select)
      .all()
      .map(({ name }) => name as string);
  }

  *read(table: string): Iterable<Values> {
    const order = { journal: 'ORDER BY root, seq', outbox: 'ORDER BY rowid' }[table] ?? '';
    yield* this.#database!.prepare(`SELECT * FROM ${quoted(table)} ${order}`).iterate() as Iterable<Values>;
  }

  async rebuild(epoch: number, fill: (insert: Insert) => Promise<void>): Promise<void> {
    this.#database?.close();
    writeFileSync(this.#file, '', { flag: 'a', mode: 0o600 });
    const database = (this.#database = new DatabaseSync(this.#file, { timeout: TIMEOUT_MS }));
    // A kill during the switch to WAL must leave no journal, which a reader could not roll back.
    if (!this.standing) database.exec('PRAGMA journal_mode = OFF');
    database.exec(this.#isScratch ? 'PRAGMA synchronous = OFF' : DURABILITY);
    database.exec('BEGIN IMMEDIATE');
    for (const table of await this.names()) database.exec(`DROP TABLE ${quoted(table)}`);
    database.exec(SCHEMA);
    database.prepare('UPDATE coordinator SET epoch = ?').run(epoch);
    // After a failure, closing rolls it back.
    await fill((table, rows) => {
      const insert = this.#insertInto(table);
      for (const values of rows) insert.run(values);
    });
    database.exec('COMMIT');
  }

  #insertInto(table: string): StatementSync {
    let insert = this.#inserts.get(table);
    if (insert) return insert;
    const database = this.#database!;
    const columns = database.prepare('SELECT name FROM pragma_table_info(?)').all(table);
    if (columns.length === 0 || UNSAVED_TABLES.includes(table) || /^sqlite_|[^a-z_]/.test(table))
      throw new Error(`there is no table ${JSON.stringify(table.slice(0, 100))} to fill`);
    const values = columns.map(({ name }) => `:${name as string}`);
    this.#inserts.set(table, (insert = database.prepare(`INSERT INTO ${table} VALUES (${values.join()})`)));
    return insert;
  }

  async close(): Promise<void> {
    this.#database?.close();
  }
}
