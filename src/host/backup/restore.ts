// Fills an empty home from a backup. All is unpacked and verified in a folder of its own first, and while that
// folder exists no coordinator starts.

import { existsSync, mkdirSync, renameSync, statfsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { z } from 'zod';
import { OPERATOR } from '../../access/caller.ts';
import type { User } from '../../access/directory.ts';
import { viewOf } from '../../engine/order-rows.ts';
import type { Restoration, Verification } from '../../protocol/chores.ts';
import { PraxisError } from '../../protocol/errors.ts';
import { homeLayout, type HomeLayout } from '../../protocol/home.ts';
import type { AuditEntry } from '../../protocol/identity.ts';
import { migrationFrom, MIGRATIONS, type Migration, type Migrations } from '../../store/format.ts';
import { RESTORED_SETTING, type Store } from '../../store/store.ts';
import { loadChecked, rowsOf, type Rows, type Tables, type Values } from '../../store/tables.ts';
import { syncFolder } from '../../worker/store/content-store.ts';
import { removeTree } from '../../worker/store/step-files.ts';
import { namesIn, openOrders } from './contents.ts';
import { SAVED_FOLDERS } from './entries.ts';
import { checkParts, digestOf, partFile, readManifest, type Manifest } from './manifest.ts';
import { withTables } from './open-tables.ts';
import { Damage, readPart } from './parts.ts';
import { firstOf, Scratch } from './scratch.ts';
import { withoutGrants } from './secrets.ts';
import { unpack } from './unpack.ts';

/** More starts than the original can have had since. */
const EPOCH_LEAP = 1_000_000;
/** SQLite's codes for a failed read or write, a full disk, and a file that cannot be opened. */
const DISK_FAILURES = [10, 13, 14];

const row = z.tuple([z.string(), z.record(z.string(), z.union([z.string(), z.int(), z.null()]))]);

interface Source {
  folder: string;
  manifest: Manifest;
  migration: Migration;
}

export async function restore(
  home: HomeLayout,
  folder: string,
  digest?: string,
  migrations = MIGRATIONS,
): Promise<Restoration> {
  const isNew = !existsSync(home.root);
  try {
    const source = await openBackup(folder, digest, migrations);
    mkdirSync(home.root, { recursive: true, mode: 0o700 });
    return await withTables(home, 'alone', (tables) => fill(home, tables, source, isNew));
  } catch (error) {
    if (error instanceof PraxisError) throw error;
    const { message } = error as Error;
    const state = existsSync(home.restoring) ? 'Run the restore again.' : 'Nothing was changed.';
    if (!(error instanceof Damage))
      throw new PraxisError('UNAVAILABLE', `${home.root} was not restored: ${message}. ${state}`);
    throw new PraxisError(
      'INVALID_INPUT',
      `The backup is damaged: ${message.replace(/\.$/, '')}. Nothing was restored. Use another copy, or an earlier backup.`,
    );
  }
}

async function openBackup(
  folder: string,
  digest: string | undefined,
  migrations: Migrations,
): Promise<Source> {
  const manifest = readManifest(folder);
  if (digest !== undefined && digest.trim().toLowerCase() !== digestOf(manifest))
    throw new PraxisError(
      'INVALID_INPUT',
      `${folder} is not the backup with that digest: it is another, or has been altered. Nothing was restored.`,
    );
  let migration: Migration;
  try {
    migration = migrationFrom(manifest.storeFormat, migrations);
  } catch (error) {
    throw new PraxisError('UNSUPPORTED', `Cannot restore ${folder}: ${(error as Error).message}.`);
  }
  await checkParts(folder, manifest.parts);
  return { folder, manifest, migration };
}

async function fill(home: HomeLayout, tables: Tables, source: Source, isNew: boolean): Promise<Restoration> {
  const { manifest } = source;
  const wasCutShort = existsSync(home.restoring);
  if (!wasCutShort) await requireEmpty(home, tables);
  else if (!(await isUnopened(tables))) throw notEmpty(home, 'its store has records');
  // Two restores of one backup must not share an epoch either.
  const epoch = Math.max(manifest.epoch + EPOCH_LEAP, Math.floor(Date.now() / 1000));
  const stage = homeLayout(join(home.restoring, 'home'));

  await removeTree(stage.root);
  mkdirSync(stage.root, { recursive: true, mode: 0o700 });
  await syncFolder(home.root);
  const { scratch, report } = await prepare(home, stage, source, epoch).catch(async (error: unknown) => {
    await removeTree(wasCutShort ? stage.root : isNew ? home.root : home.restoring);
    throw error;
  });

  for (const name of SAVED_FOLDERS) {
    await removeTree(join(home.root, name));
    if (existsSync(join(stage.root, name))) renameSync(join(stage.root, name), join(home.root, name));
  }
  await syncFolder(home.root);
  const held = new Set(report.held.map(({ workOrderId }) => workOrderId));
  await scratch.withTables((verified) => loadChecked(tables, epoch, markedBusy(rowsOf(verified), held)));
  await removeTree(home.restoring);
  await syncFolder(home.root);
  if (isNew) await syncFolder(dirname(home.root));
  return report;
}

function notEmpty(home: HomeLayout, cause: string): PraxisError {
  return new PraxisError(
    'WRONG_STATE',
    `${home.root} is not empty: ${cause}. Restore into a new home, which --home names. Nothing was changed.`,
  );
}

/** A coordinator that has merely started leaves a home empty. */
async function requireEmpty(home: HomeLayout, tables: Tables): Promise<void> {
  for await (const [table] of rowsOf(tables)) throw notEmpty(home, `its store has rows in "${table}"`);
  const used = SAVED_FOLDERS.find((name) => namesIn(join(home.root, name)).length > 0);
  if (used) throw notEmpty(home, `it has files in ${used}/`);
}

/** It is empty, or no coordinator has opened it since a restore filled it. */
async function isUnopened(tables: Tables): Promise<boolean> {
  let isEmpty = true;
  for await (const [table, { name, value }] of rowsOf(tables)) {
    isEmpty = false;
    if (table === 'settings' && name === RESTORED_SETTING)
      return (JSON.parse(value as string) as { epoch: number }).epoch === tables.standing!.epoch;
  }
  return isEmpty;
}

async function prepare(
  home: HomeLayout,
  stage: HomeLayout,
  { folder, manifest, migration }: Source,
  epoch: number,
): Promise<{ scratch: Scratch; report: Restoration }> {
  const { parts, takenAt, ahead, leftOut } = manifest;
  requireRoom(home, manifest);
  for (const name of ['work', 'files'] as const)
    await unpack(readPart(partFile(folder, name), parts[name]), stage.root, {
      from: manifest.home,
      to: home.root,
    });
  try {
    const saved = wellFormed(readPart(partFile(folder, 'rows'), parts.rows));
    const scratch = await Scratch.load(
      stage.root,
      settledIn(home, withoutGrants(migration(saved)), manifest, epoch),
    );
    const { checked, problems } = await scratch.verify(stage);
    const unexpected = beyond(problems, manifest.problems);
    if (unexpected.length > 0) throw new Damage(`it does not verify. ${firstOf(unexpected)}`);
    const found = await scratch.withStore(survey);
    const notes = { problems: manifest.problems, ahead, leftOut };
    return { scratch, report: { digest: digestOf(manifest), takenAt, epoch, checked, ...found, ...notes } };
  } catch (error) {
    const { errcode = 0, message } = error as Error & { errcode?: number };
    const isDisk = 'syscall' in (error as Error) || DISK_FAILURES.includes(errcode & 0xff);
    throw isDisk || error instanceof Damage ? error : new Damage(`its rows cannot be loaded (${message})`);
  }
}

/** A small file can unpack to any size. Base64 has four bytes for three, and the rows are stored twice for a while. */
function requireRoom(home: HomeLayout, { parts: { rows, work, files } }: Manifest): void {
  const needed = 2 * rows.unpackedBytes + 0.75 * (work.unpackedBytes + files.unpackedBytes);
  const { bavail, bsize } = statfsSync(home.root);
  const mebibytes = (bytes: number): string => `${Math.ceil(bytes / 1024 ** 2)} MiB`;
  if (needed > bavail * bsize)
    throw new Error(`it needs ${mebibytes(needed)}, and its disk has ${mebibytes(bavail * bsize)} free`);
}

async function* wellFormed(values: AsyncIterable<unknown>): Rows {
  for await (const value of values) {
    const parsed = row.safeParse(value).data;
    if (!parsed) throw new Error('a line is no row');
    yield parsed;
  }
}

/** A home that was damaged before its backup comes back as it was. Paths in the texts differ, so they are counted. */
function beyond(
  problems: Verification['problems'],
  known: Verification['problems'],
): Verification['problems'] {
  const allowed = Map.groupBy(known, ({ workOrderId }) => workOrderId);
  return problems.filter(({ workOrderId }) => !allowed.get(workOrderId)?.pop());
}

/** The rows as the new home has them, with a record of the restore. The engine holds open work by that record. */
async function* settledIn(home: HomeLayout, rows: Rows, manifest: Manifest, epoch: number): Rows {
  let lastAudit = 0;
  for await (const [table, values] of rows) {
    if (table === 'audit') lastAudit = Math.max(lastAudit, values.no as number);
    if (table === 'work_orders') yield [table, withClonePath(home, values)];
    else if (table !== 'settings' || values.name !== RESTORED_SETTING) yield [table, values];
  }
  const { takenAt } = manifest;
  const text = `Restored from the backup of ${new Date(takenAt).toISOString()}, whose digest is ${digestOf(manifest)}.`;
  const entry: AuditEntry = { at: Date.now(), by: OPERATOR.name, action: 'restore', text };
  yield ['audit', { no: lastAudit + 1, body: JSON.stringify(entry) }];
  yield ['settings', { name: RESTORED_SETTING, value: JSON.stringify({ epoch, takenAt }) }];
}

function withClonePath(home: HomeLayout, values: Values): Values {
  const view = viewOf({ view: values.view as string });
  if (!view.workspace?.branch) return values;
  view.workspace.path = join(home.workspaces, view.workspace.path.split(/[/\\]/).at(-1)!);
  return { ...values, view: JSON.stringify(view) };
}

async function survey(store: Store): Promise<Pick<Restoration, 'held' | 'users' | 'missingFolders'>> {
  const held: Restoration['held'] = [];
  const sources = new Set<string>();
  for await (const { id, view } of openOrders(store)) {
    const { name, source } = viewOf({ view });
    held.push({ workOrderId: id, name });
    if (source) sources.add(source);
  }
  const users = (await store.settings('user:')).map((text) => JSON.parse(text) as User);
  return {
    held,
    users: users.map(({ name, role }) => ({ name, role })),
    missingFolders: [...sources].filter((source) => !existsSync(source)),
  };
}

/** So that the first coordinator raises their holds unasked. */
async function* markedBusy(rows: Rows, open: Set<string>): Rows {
  for await (const [table, values] of rows)
    yield [table, table === 'roots' && open.has(values.id as string) ? { ...values, busy: 1 } : values];
}
