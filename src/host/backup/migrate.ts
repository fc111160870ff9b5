// Brings a store of an older format to the present one, with no coordinator running.

import { existsSync, mkdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import type { Migrated } from '../../protocol/chores.ts';
import { PraxisError } from '../../protocol/errors.ts';
import type { HomeLayout } from '../../protocol/home.ts';
import { migrationFrom, MIGRATIONS, type Migrations } from '../../store/format.ts';
import { FORMAT_VERSION } from '../../store/sqlite-schema.ts';
import { loadChecked, rowsOf, type Tables } from '../../store/tables.ts';
import { backUpOlder } from './backup.ts';
import { withTables } from './open-tables.ts';
import { firstOf, Scratch } from './scratch.ts';

export async function migrate(
  home: HomeLayout,
  backupFolder?: string,
  migrations = MIGRATIONS,
): Promise<Migrated> {
  const formatOf = async ({ standing }: Tables): Promise<number | undefined> => standing?.format;
  const format = existsSync(home.root) ? await withTables(home, 'beside', formatOf) : undefined;
  // It is safe to run before every start, and so must not mind a new home or a running coordinator.
  if (format === undefined || format === FORMAT_VERSION) return { from: FORMAT_VERSION, to: FORMAT_VERSION };
  const stamp = new Date().toISOString().replaceAll(/[-:]|\..*/g, '');
  const folder = backupFolder ?? join(home.root, 'backups', `format-${format}-${stamp}-${process.pid}`);
  return withTables(home, 'alone', (tables) => convert(home, tables, folder, migrations));
}

async function convert(
  home: HomeLayout,
  tables: Tables,
  folder: string,
  migrations: Migrations,
): Promise<Migrated> {
  const { format, epoch } = tables.standing!;
  const stage = join(home.root, 'migrating');
  rmSync(stage, { recursive: true, force: true });
  try {
    const migration = migrationFrom(format, migrations);
    mkdirSync(stage, { mode: 0o700 });
    const scratch = await Scratch.load(stage, migration(rowsOf(tables)));
    const { problems } = await scratch.verify(home);
    if (problems.length > 0)
      throw new PraxisError(
        'WRONG_STATE',
        `${home.root} would not verify after the migration, so nothing was changed. ${firstOf(problems)} See whether the release that wrote it finds the same with "praxis verify".`,
      );
    const backup = await backUpOlder(home, folder, tables, migration);
    await scratch.withTables((verified) => loadChecked(tables, epoch, rowsOf(verified)));
    return { from: format, to: FORMAT_VERSION, backup };
  } catch (error) {
    if (error instanceof PraxisError) throw error;
    throw new PraxisError('UNAVAILABLE', `Cannot migrate ${home.root}: ${(error as Error).message}.`);
  } finally {
    rmSync(stage, { recursive: true, force: true });
  }
}
