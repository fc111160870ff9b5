// Writes one work order's audit export, and checks such a file with no home.

import { createHash, hash, type Hash } from 'node:crypto';
import { createReadStream, existsSync, statSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { dirname, resolve } from 'node:path';
import { currentRun, rootOrder } from '../core/tree.ts';
import { rootIdOf } from '../core/names.ts';
import { unknownOrder } from '../engine/coordinator.ts';
import { entriesOf, Journal, rowsAfter, UNWATCHED } from '../engine/journal.ts';
import { originalOf } from '../engine/missions/rows.ts';
import { viewOf } from '../engine/order-rows.ts';
import { Plans } from '../engine/plans.ts';
import { Archives } from '../engine/retention/archives.ts';
import { DamagedRecord, linesOf, readRecord, type FilePart } from '../engine/retention/record.ts';
import type { Chore, CheckedExport, Exported } from '../protocol/chores.ts';
import { PraxisError } from '../protocol/errors.ts';
import { artifactPath, homeLayout, type HomeLayout } from '../protocol/home.ts';
import type { Imported } from '../protocol/missions.ts';
import type { RootRow, Store } from '../store/store.ts';
import { archiveFiles, readLines, RECORD_SUFFIX, writeLines, writeWhole } from './archive-files.ts';
import { readConfig } from './config.ts';
import { holdOffGc } from './gc-lock.ts';
import { readStore } from './open-store.ts';

const BYTES_PER_PART = 3 * 256 * 1024;

/** Notes the digests of the stored files that steps have handed on. */
function noting(digests: Set<string>): typeof UNWATCHED {
  return {
    ...UNWATCHED,
    recorded(_, { stored, artifacts = [] }) {
      for (const { digest } of stored ? [stored, ...artifacts] : artifacts) digests.add(digest);
    },
  };
}

/** Throws a `DamagedRecord`. */
async function check(file: string): Promise<CheckedExport> {
  const named = new Set<string>();
  const sums = new Map<string, Hash>();
  const invalidated = new Set<string>();
  const { journal, head } = await readRecord(readLines(file), {
    root: 0,
    observer: noting(named),
    row(row) {
      for (const [, event] of entriesOf(row))
        if (event.type === 'acceptance.invalidated') invalidated.add(event.workOrderId);
    },
    file: ({ file: digest, base64 }) =>
      void sums.set(digest, (sums.get(digest) ?? createHash('sha256')).update(base64, 'base64')),
  });
  for (const [digest, sum] of sums) {
    if (!named.has(digest))
      throw new DamagedRecord(`It has a file that its journal does not name: ${digest}.`);
    if (sum.digest('hex') !== digest) throw new DamagedRecord(`The stored file ${digest} is altered.`);
  }
  const order = rootOrder(journal.tree);
  return {
    workOrderId: order.id,
    name: currentRun(order).workflow.name,
    outcome: invalidated.has(order.id) ? 'INVALIDATED' : (order.closure?.disposition ?? 'OPEN'),
    cost: String(order.scope.spent.cost),
    journalRows: head.seq,
    head: head.hash,
    files: { included: sums.size, absent: named.size - sums.size },
  };
}

export async function checkExport(file: string): Promise<CheckedExport | { problem: string }> {
  if (!statSync(file, { throwIfNoEntry: false })?.isFile())
    throw new PraxisError('INVALID_INPUT', `${file} is not a file. Name an export, or an archive.`);
  return check(file).catch((error: unknown) => {
    if (error instanceof DamagedRecord) return { problem: error.message };
    throw new PraxisError('INVALID_INPUT', `${file} cannot be read: ${(error as Error).message}.`);
  });
}

async function* filesOf(store: Store, home: HomeLayout, { no, id }: RootRow): AsyncGenerator<FilePart> {
  const [journal, plans, digests] = [new Journal(no, id), new Plans(store), new Set<string>()];
  const observer = noting(digests);
  for await (const row of rowsAfter(store, no, 0)) await journal.replay(row, plans, observer);
  for (const file of digests.values().filter((digest) => existsSync(artifactPath(home, digest)))) {
    // An empty file has no other part.
    yield { file, base64: '' };
    for await (const bytes of createReadStream(artifactPath(home, file), { highWaterMark: BYTES_PER_PART }))
      yield { file, base64: (bytes as Buffer).toString('base64') };
  }
}

async function writeNew(file: string, fill: (draft: string) => Promise<void>): Promise<void> {
  if (existsSync(file))
    throw new PraxisError('INVALID_INPUT', `${file} exists already. Name a new file with --out.`);
  if (!statSync(dirname(file), { throwIfNoEntry: false })?.isDirectory())
    throw new PraxisError('INVALID_INPUT', `There is no folder ${dirname(file)}. Make it first.`);
  await writeWhole(file, fill).catch((error: unknown) => {
    if (error instanceof PraxisError) throw error;
    const next = error instanceof DamagedRecord ? ' Run "praxis verify".' : '';
    throw new PraxisError('INTERNAL', `Nothing was exported. ${(error as Error).message}${next}`);
  });
}

type Destination = (usualName: string) => string;

async function exportRecord(
  store: Store,
  home: HomeLayout,
  root: RootRow,
  to: Destination,
): Promise<Exported> {
  const file = to(root.id + RECORD_SUFFIX);
  let checked!: CheckedExport;
  await writeNew(file, async (draft) => {
    await writeLines(
      draft,
      linesOf(store, root, () => filesOf(store, home, root)),
    );
    checked = await check(draft);
  });
  return { file, ...checked };
}

/** The file is named by its digest, since a mission's id is anyone's text. */
async function exportOriginal(
  store: Store,
  root: number,
  imported: Imported,
  to: Destination,
): Promise<Exported> {
  const { form, sha256 } = imported.original;
  const file = to(`finite-v1-${sha256.slice(0, 12)}.${form === 'journal' ? 'db' : 'json'}`);
  await writeNew(file, async (draft) => {
    const bytes = await originalOf(store, root);
    if (hash('sha256', bytes) !== sha256)
      throw new DamagedRecord('Its original bytes are missing or altered.');
    await writeFile(draft, bytes, { mode: 0o600, flush: true });
  });
  return { file, workOrderId: imported.missionId, sha256 };
}

/** A child's export is its root's, since they share one journal. */
export async function exportOrder(chore: Extract<Chore, { type: 'export' }>): Promise<Exported> {
  const { workOrderId, cwd, out } = chore;
  const home = homeLayout(chore.home);
  using _ = await holdOffGc(home);
  const live = await readStore(home, await readConfig(home.config));
  try {
    const row = await live?.order(workOrderId);
    if (!live || !row) throw unknownOrder(workOrderId);
    const { store } = new Archives(live, archiveFiles(home));
    const { imported } = viewOf(row);
    const to: Destination = (usualName) => resolve(cwd, out ?? usualName);
    return await (imported
      ? exportOriginal(store, row.root, imported, to)
      : exportRecord(store, home, (await store.root(rootIdOf(workOrderId)))!, to));
  } finally {
    await live?.close();
  }
}
