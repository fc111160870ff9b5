// Takes a backup of a home, beside its coordinator if one runs.

import { existsSync, mkdirSync, realpathSync, rmSync, statSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { entriesOf, rowsAfter } from '../../engine/journal.ts';
import type { Backup } from '../../protocol/chores.ts';
import { PraxisError } from '../../protocol/errors.ts';
import type { HomeLayout } from '../../protocol/home.ts';
import type { Migration } from '../../store/format.ts';
import type { Store } from '../../store/store.ts';
import { rowsOf, type Rows, type Tables } from '../../store/tables.ts';
import { isWithin } from '../../worker/process/programs.ts';
import { syncFolder } from '../../worker/store/content-store.ts';
import { readConfig } from '../config.ts';
import { holdOffGc } from '../gc-lock.ts';
import { cannotOpen, readStore } from '../open-store.ts';
import { lastingFiles, namesIn, openOrders, workingFolders } from './contents.ts';
import { SAVED_FOLDERS, type Entry } from './entries.ts';
import { checkParts, partFile, SNAPSHOT_FORMAT, writeManifest, type Manifest } from './manifest.ts';
import { withTables } from './open-tables.ts';
import { Packer } from './pack.ts';
import { readPart, writePart, type Part } from './parts.ts';
import { Scratch } from './scratch.ts';
import { withoutGrants } from './secrets.ts';

/** For a moment in which no step starts in a workspace that is being copied. */
const TRIES = 3;
const UNFINISHED = 'unfinished';

/** The store at one moment, and the working files of the roots that were open then. */
interface Moment extends Pick<Manifest, 'takenAt' | 'storeFormat' | 'epoch' | 'ahead'> {
  rows: Part;
  work: Part;
  packer: Packer;
  /** The roots whose working files are in `work`. */
  packed: Set<string>;
}

export async function backUp(home: HomeLayout, folder: string): Promise<Backup> {
  await reading(home, async () => {});
  using _ = await holdOffGc(home);
  return await into(home, folder, async () => {
    for (let tries = 1; ; tries++) {
      const mayBeOpen = await reading(home, openFromNow);
      const moment = await withTables(home, 'beside', (tables) =>
        runningMoment(home, folder, tables, mayBeOpen, tries === TRIES),
      );
      if (moment) return finish(home, folder, moment, (rows) => rows);
    }
  });
}

/** Of a store in an older format, which nothing runs on. The backup keeps that format, so the older release can restore it. */
export function backUpOlder(
  home: HomeLayout,
  folder: string,
  tables: Tables,
  migration: Migration,
): Promise<Backup> {
  return into(home, folder, async () => {
    const work = await writePart(partFile(folder, 'work'), []);
    const rest = {
      takenAt: Date.now(),
      work,
      packer: new Packer(home.root),
      packed: new Set<string>(),
      ahead: [],
    };
    return finish(home, folder, { ...rest, ...(await saveRows(folder, tables)) }, migration);
  });
}

async function reading<Result>(home: HomeLayout, read: (store: Store) => Promise<Result>): Promise<Result> {
  const store = await readStore(home, await readConfig(home.config)).catch((error: unknown) => {
    throw cannotOpen(home.database, error);
  });
  // A mistyped home must not give a backup that looks sound.
  if (!store)
    throw new PraxisError('NOT_FOUND', `There is nothing to back up: nothing has run in ${home.root}.`);
  return read(store).finally(() => store.close());
}

async function openFromNow(store: Store): Promise<(root: number) => boolean> {
  const open = new Set(await Array.fromAsync(openOrders(store), ({ root }) => root));
  const { lastRootNo } = store;
  return (root) => root > lastRootNo || open.has(root);
}

function realOf(path: string): string {
  return existsSync(path) ? realpathSync(path) : join(realOf(dirname(path)), basename(path));
}

/** After a failure, the folder is as it was. */
async function into(home: HomeLayout, folder: string, write: () => Promise<Backup>): Promise<Backup> {
  const refusal = (cause: string): PraxisError =>
    new PraxisError('INVALID_INPUT', `${folder} ${cause}. Name a new or empty folder for the backup.`);
  if (SAVED_FOLDERS.some((name) => isWithin(realOf(folder), realOf(join(home.root, name)))))
    throw refusal('lies in what is to be backed up');
  if (existsSync(folder) && !statSync(folder).isDirectory()) throw refusal('is a file');
  if (namesIn(folder).length > 0) throw refusal('is not empty');
  const isNew = !existsSync(folder);
  let isOurs = false;
  try {
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    // Of two backups into one folder, only one gets past this.
    mkdirSync(join(folder, UNFINISHED), { mode: 0o700 });
    isOurs = true;
    if (isNew) await syncFolder(dirname(folder));
    return await write();
  } catch (error) {
    const made = isNew ? [folder] : namesIn(folder).map((name) => join(folder, name));
    for (const path of isOurs ? made : []) rmSync(path, { recursive: true, force: true });
    if (error instanceof PraxisError) throw error;
    throw new PraxisError('UNAVAILABLE', `No backup was made in ${folder}: ${(error as Error).message}.`);
  }
}

/** Undefined if steps started while their files were copied, unless this is the last try. */
async function runningMoment(
  home: HomeLayout,
  folder: string,
  tables: Tables,
  mayBeOpen: (root: number) => boolean,
  isLast: boolean,
): Promise<Moment | undefined> {
  const takenAt = Date.now();
  const folders = workingFolders(home);
  const open = new Map<string, { no: number; seq: number }>();
  for await (const values of tables.read('roots')) {
    const root = values as { id: string; no: number; seq: number; busy: number };
    if (folders.has(root.id) && (root.busy || mayBeOpen(root.no))) open.set(root.id, root);
  }

  const packer = new Packer(home.root);
  const ahead: Moment['ahead'] = [];
  async function* entries(): AsyncGenerator<Entry> {
    for (const [workOrderId, { no, seq }] of open) {
      let hasFiles = false;
      for (const path of folders.get(workOrderId)!) {
        for (const entry of packer.tree(path)) {
          hasFiles ||= entry[0] !== 'folder';
          yield entry;
        }
      }
      const steps = hasFiles ? await reading(home, (now) => stepsStarted(now, no, seq)) : [];
      if (steps.length > 0) ahead.push({ workOrderId, steps });
      if (ahead.length > 0 && !isLast) return;
    }
  }
  const work = await writePart(partFile(folder, 'work'), entries());
  if (ahead.length > 0 && !isLast) return undefined;
  return { takenAt, work, packer, packed: new Set(open.keys()), ahead, ...(await saveRows(folder, tables)) };
}

async function stepsStarted(store: Store, root: number, afterSeq: number): Promise<string[]> {
  const steps = new Set<string>();
  for await (const row of rowsAfter(store, root, afterSeq))
    for (const [, event] of entriesOf(row)) if (event.type === 'attempt.started') steps.add(event.step);
  return [...steps];
}

async function saveRows(
  folder: string,
  tables: Tables,
): Promise<Pick<Moment, 'rows' | 'storeFormat' | 'epoch'>> {
  const { format, epoch } = tables.standing!;
  const rows = await writePart(partFile(folder, 'rows'), withoutGrants(rowsOf(tables)));
  return { rows, storeFormat: format, epoch };
}

/** It goes on from the rows as they were written, so what is verified is the backup itself. */
async function finish(
  home: HomeLayout,
  folder: string,
  moment: Moment,
  migration: Migration,
): Promise<Backup> {
  const { takenAt, storeFormat, epoch, rows, work, packer, packed, ahead } = moment;
  const written = readPart(partFile(folder, 'rows'), rows) as Rows;
  const scratch = await Scratch.load(join(folder, UNFINISHED), migration(written));
  const files = await scratch.withStore((store) =>
    writePart(partFile(folder, 'files'), lastingFiles(packer, home, store, packed)),
  );
  const { checked, problems } = await scratch.verify(home);
  const parts = { rows, work, files };
  await checkParts(folder, parts);
  const notes = { problems, ahead, leftOut: [...new Set(packer.leftOut)] };
  rmSync(join(folder, UNFINISHED), { recursive: true });
  const digest = await writeManifest(folder, {
    format: SNAPSHOT_FORMAT,
    storeFormat,
    takenAt,
    epoch,
    home: home.root,
    parts,
    ...notes,
  });
  return { folder, digest, takenAt, bytes: rows.bytes + work.bytes + files.bytes, checked, ...notes };
}
