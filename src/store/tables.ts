// A whole store as plain rows, which are the same for SQLite and PostgreSQL. Backups and migrations work on these.

import { hash } from 'node:crypto';

/** By column. A flag is 0 or 1. */
export type Values = Record<string, string | number | null>;
type Row = [table: string, values: Values];
export type Rows = AsyncIterable<Row>;

/** The first is about the store itself, and the second is a cache that depends on the version of Node. */
export const UNSAVED_TABLES = ['coordinator', 'snapshots'];

const ROWS_PER_WRITE = 500;
const CHARACTERS_PER_WRITE = 4 * 1024 * 1024;

export interface Standing {
  format: number;
  epoch: number;
}

/** What a kind of store has to provide. It reads whatever tables there are, and so any format. */
export interface Tables {
  /** Undefined if there is no store yet. */
  readonly standing: Standing | undefined;
  names(): Promise<string[]>;
  /** The journal by root and number, and notices oldest first. */
  read(table: string): AsyncIterable<Values> | Iterable<Values>;
  /** One transaction, which puts empty tables of the present format in the place of all that there are, and fills them. */
  rebuild(epoch: number, fill: (insert: Insert) => Promise<void>): Promise<void>;
  close(): Promise<void>;
}

export type Insert = (table: string, rows: Values[]) => Promise<void> | void;

export async function* rowsOf(tables: Tables): Rows {
  if (!tables.standing) return;
  yield* everyRow(tables);
}

async function* everyRow(tables: Tables): Rows {
  for (const table of (await tables.names()).sort()) {
    if (UNSAVED_TABLES.includes(table)) continue;
    for await (const values of tables.read(table)) yield [table, values];
  }
}

async function insertAll(rows: Rows, insert: Insert): Promise<void> {
  let [batch, characters, into] = [[] as Values[], 0, ''];
  for await (const [table, values] of rows) {
    if (table !== into || batch.length === ROWS_PER_WRITE || characters > CHARACTERS_PER_WRITE) {
      if (batch.length > 0) await insert(into, batch);
      [batch, characters, into] = [[], 0, table];
    }
    batch.push(values);
    for (const value of Object.values(values)) characters += typeof value === 'string' ? value.length : 0;
  }
  if (batch.length > 0) await insert(into, batch);
}

/** The store gets exactly these rows, or stays as it was. */
export function load(tables: Tables, epoch: number, rows: Rows): Promise<void> {
  return tables.rebuild(epoch, (insert) => insertAll(rows, insert));
}

/** Like `load`, but it reads all back before it commits. */
export function loadChecked(tables: Tables, epoch: number, rows: Rows): Promise<void> {
  // A sum does not depend on the order, which a store need not keep.
  let difference = 0n;
  async function* summed(): Rows {
    for await (const row of rows) {
      difference += digestOf(row);
      yield row;
    }
  }
  return tables.rebuild(epoch, async (insert) => {
    await insertAll(summed(), insert);
    for await (const row of everyRow(tables)) difference -= digestOf(row);
    if (difference !== 0n) throw new Error('the store gives back other rows than it was given');
  });
}

function digestOf([table, values]: Row): bigint {
  return BigInt(`0x${hash('sha256', table + JSON.stringify(values, Object.keys(values).sort()))}`);
}

export const quoted = (name: string): string => `"${name.replaceAll('"', '""')}"`;
