// Checks a whole home: SQLite's own file, every root against its journal, and every stored file.

import { existsSync } from 'node:fs';
import { rootIdOf } from '../core/names.ts';
import { auditProblems, verifyRoot } from '../engine/chores/verify.ts';
import { unknownOrder } from '../engine/coordinator.ts';
import { missionIds } from '../engine/missions/rows.ts';
import { Plans } from '../engine/plans.ts';
import { Archives } from '../engine/retention/archives.ts';
import type { Verification } from '../protocol/chores.ts';
import { PraxisError } from '../protocol/errors.ts';
import { artifactPath, type HomeLayout } from '../protocol/home.ts';
import { Unreachable } from '../store/store.ts';
import { digestOfFile } from '../worker/store/content-store.ts';
import { archiveFiles } from './archive-files.ts';
import { readConfig } from './config.ts';
import { holdOffGc } from './gc-lock.ts';
import { missionProblems } from './verify-mission.ts';
import { readStore, type OpenedStore } from './open-store.ts';

async function fileProblem(home: HomeLayout, digest: string): Promise<string | undefined> {
  const file = artifactPath(home, digest);
  if (!existsSync(file)) return `is missing (${file})`;
  return (await digestOfFile(file)) === digest ? undefined : `is altered (${file})`;
}

export async function verifyStore(
  store: OpenedStore,
  home: HomeLayout,
  only: string | undefined,
  found: Verification,
): Promise<void> {
  const { checked, problems } = found;
  const plans = new Plans(store);
  const archives = new Archives(store, archiveFiles(home));
  const missions = await missionIds(store);
  const wanted = only === undefined || missions.has(only) ? only : rootIdOf(only);
  const files = new Map<string, string | undefined>();
  const roots = (await store.everyRoot()).filter(({ id }) => wanted === undefined || id === wanted);
  if (only !== undefined && roots.length === 0) throw unknownOrder(only);
  for (const text of store.damage()) problems.push({ text: `SQLite reports: ${text}` });
  for (const text of only === undefined ? await auditProblems(store) : []) problems.push({ text });
  for (const { no, id: workOrderId } of roots) {
    if (workOrderId === null) {
      problems.push({ text: `Root ${no} has rows, but is missing from the table "roots".` });
      continue;
    }
    const root = (await store.root(workOrderId))!;
    if (missions.has(workOrderId)) {
      checked.workOrders++;
      for (const text of await missionProblems(store, root)) problems.push({ workOrderId, text });
      continue;
    }
    const report = await verifyRoot(archives.store, plans, home, root);
    checked.workOrders += report.workOrders;
    checked.journalRows += report.journalRows;
    for (const text of report.problems) problems.push({ workOrderId, text });
    for (const [digest, what] of (await archives.marker(no)) ? [] : report.files) {
      if (!files.has(digest)) files.set(digest, await fileProblem(home, digest));
      if (files.get(digest))
        problems.push({ workOrderId, text: `The file of ${what} ${files.get(digest)}.` });
    }
    checked.files = files.size;
  }
}

export async function verifyHome(home: HomeLayout, only: string | undefined): Promise<Verification> {
  const config = await readConfig(home.config);
  const found: Verification = { checked: { workOrders: 0, journalRows: 0, files: 0 }, problems: [] };
  try {
    using _ = await holdOffGc(home);
    const store = await readStore(home, config);
    if (!store)
      throw new PraxisError('NOT_FOUND', `${home.root} has no store, so there is nothing to verify.`);
    await verifyStore(store, home, only, found).finally(() => store.close());
  } catch (error) {
    if (error instanceof PraxisError) throw error;
    if (error instanceof Unreachable)
      throw new PraxisError('UNAVAILABLE', `The database went away (${error.message}). Verify again.`);
    const name = config.database ? 'The database' : home.database;
    found.problems.push({ text: `${name} cannot be read: ${(error as Error).message}.` });
  }
  return found;
}
