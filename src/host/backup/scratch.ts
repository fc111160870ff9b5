// Rows are first loaded into a SQLite file of their own, where they can be verified with no harm to any store.

import { join } from 'node:path';
import type { Verification } from '../../protocol/chores.ts';
import type { HomeLayout } from '../../protocol/home.ts';
import { SqliteTables } from '../../store/sqlite-tables.ts';
import { SqliteStore } from '../../store/sqlite.ts';
import { load, type Rows, type Tables } from '../../store/tables.ts';
import { verifyStore } from '../verify.ts';

export class Scratch {
  readonly #file: string;

  private constructor(file: string) {
    this.#file = file;
  }

  static async load(folder: string, rows: Rows): Promise<Scratch> {
    const file = join(folder, 'rows.db');
    const tables = new SqliteTables(file, { scratch: true });
    await load(tables, 0, rows).finally(() => tables.close());
    return new Scratch(file);
  }

  withStore<Result>(use: (store: SqliteStore) => Promise<Result>): Promise<Result> {
    const store = new SqliteStore({ database: this.#file });
    return use(store).finally(() => store.close());
  }

  withTables<Result>(use: (tables: Tables) => Promise<Result>): Promise<Result> {
    const tables = new SqliteTables(this.#file);
    return use(tables).finally(() => tables.close());
  }

  /** Against the files of that home. */
  async verify(home: HomeLayout): Promise<Verification> {
    const found: Verification = { checked: { workOrders: 0, journalRows: 0, files: 0 }, problems: [] };
    await this.withStore((store) => verifyStore(store, home, undefined, found));
    return found;
  }
}

export function firstOf(problems: Verification['problems']): string {
  const [{ workOrderId, text }] = problems as [Verification['problems'][number]];
  return `${workOrderId ? `${workOrderId}: ` : ''}${text}${problems.length > 1 ? ` (${problems.length - 1} more)` : ''}`;
}
