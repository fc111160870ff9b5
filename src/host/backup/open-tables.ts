import { PraxisError } from '../../protocol/errors.ts';
import type { HomeLayout } from '../../protocol/home.ts';
import { SqliteTables } from '../../store/sqlite-tables.ts';
import { takeLock } from '../../store/sqlite.ts';
import { Locked } from '../../store/store.ts';
import type { Tables } from '../../store/tables.ts';
import { readConfig } from '../config.ts';
import { tieOf } from '../database-tie.ts';
import { addressOf, cannotOpen } from '../open-store.ts';

/** A home's store of any format up to the present one. With `alone`, no coordinator runs or starts meanwhile. */
export async function withTables<Result>(
  home: HomeLayout,
  how: 'alone' | 'beside',
  use: (tables: Tables) => Promise<Result>,
): Promise<Result> {
  const address = await addressOf(home, await readConfig(home.config));
  let lock: { close(): void } | undefined;
  async function open(): Promise<Tables> {
    if (how === 'alone') lock = takeLock(home.lock);
    if (!address) return new SqliteTables(home.database);
    const { PostgresTables } = await import('../../store/postgres-tables.ts');
    return PostgresTables.open(address.url, tieOf(home), how === 'alone');
  }
  try {
    const tables = await open().catch((error: unknown) => {
      if (lock || !(error instanceof Locked)) throw cannotOpen(address?.name ?? home.database, error);
      throw new PraxisError(
        'ALREADY_RUNNING',
        `${home.root} is in use by its coordinator, a restore or a migration. End a coordinator with "praxis stop", or stop its service.`,
      );
    });
    return await use(tables).finally(() => tables.close());
  } finally {
    lock?.close();
  }
}
