import { cpSync, existsSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { DatabaseSync } from 'node:sqlite';
import { describe, expect, test, type TestContext } from 'vitest';
import { backUp } from '../../src/host/backup/backup.ts';
import { readManifest } from '../../src/host/backup/manifest.ts';
import { migrate } from '../../src/host/backup/migrate.ts';
import { withTables } from '../../src/host/backup/open-tables.ts';
import { restore } from '../../src/host/backup/restore.ts';
import { startHost } from '../../src/host/host.ts';
import { verifyHome } from '../../src/host/verify.ts';
import { FORMAT_VERSION } from '../../src/store/sqlite-schema.ts';
import type { Rows } from '../../src/store/tables.ts';
import { praxis } from '../support/cli.ts';
import { execute } from '../support/stores.ts';
import { eventually, gatesOf, holdsOf, refusal, stepOf, type World } from '../support/world.ts';
import {
  contentsOf,
  emptyWorld,
  filesIn,
  killedAt,
  KINDS,
  PATIENT,
  setFormat,
  STORED_HOMES,
  storedWorld,
  textIn,
  type Kind,
} from './backup-rig.ts';
import { FROM_OLDER, fromOlder, OLDER, TO_OLDER } from './upgrade-older.ts';

/** Takes each work order of a stored home from where it stood to its end. */
async function finishStoredWork(world: World): Promise<void> {
  const { workOrders } = await world.praxis.query({ type: 'list', filter: 'all' });
  const names = ['closed', 'gate', 'held', 'loop', 'timer', 'scheduled'];
  const [closed, gate, held, loop, timer, scheduled] = names.map((name) =>
    world.praxis.work(workOrders.find((order) => order.name === name)!.workOrderId),
  );
  const done = (output: string) => ({ disposition: 'COMPLETED', output });
  expect(await closed!.status()).toMatchObject(done('finished'));
  expect(await timer!.wait()).toMatchObject(done('awake'));

  expect(gatesOf(await gate!.status())).toEqual(['review']);
  const published = await world.approve(gate!);
  expect([published, stepOf(published, 'build').attempts]).toMatchObject([done('built kept'), 1]);

  expect(holdsOf(await held!.status())).toEqual(['LIMIT dear', 'UNKNOWN_EFFECT lost']);
  await world.decide({
    type: 'reconcile',
    workOrderId: held!.id,
    steps: ['lost'],
    applied: true,
    note: 'Seen.',
  });
  await world.decide({ type: 'limit', workOrderId: held!.id, limits: { cost: '3000000' } });
  expect(await held!.wait()).toMatchObject({ ...done('both'), usage: { cost: { spent: '2000000' } } });

  for (const _ of [1, 2]) await world.praxis.command({ type: 'signal', workOrderId: loop!.id, name: 'next' });
  expect(await loop!.wait()).toMatchObject(done('looped'));
  expect(await world.history(loop!, 'attempt.started')).toHaveLength(3);

  await world.reaches(scheduled!, 'tick[0]', 'succeeded');
  await world.praxis.command({ type: 'unschedule', workOrderId: scheduled!.id });
  await eventually(async () =>
    expect((await world.praxis.query({ type: 'list', filter: 'open' })).workOrders).toEqual([]),
  );
}

async function olderWorld(context: TestContext, kind: Kind): Promise<World> {
  const world = await storedWorld(context, kind);
  execute(world.home, `INSERT INTO settings VALUES ('token:t1', '{"tokenId":"t1","hash":"of-a-token"}')`);
  execute(world.home, TO_OLDER);
  setFormat(world, OLDER);
  return world;
}

test.for(readdirSync(STORED_HOMES))('the stored home of %s opens and finishes', async (name, context) => {
  const world = await emptyWorld(context, 'SQLite');
  cpSync(join(STORED_HOMES, name), world.home, { recursive: true });
  expect(await praxis(['migrate'], world)).toMatchObject({ code: 0, stderr: '' });
  expect(await verifyHome(world.praxis.home, undefined)).toMatchObject({
    checked: { workOrders: 6, files: 1 },
    problems: [],
  });
  await finishStoredWork(world);
});

describe.for(KINDS)('on %s', PATIENT, (kind) => {
  test('an older store is refused until it is migrated, which backs it up first and loses nothing', async (context) => {
    const world = await olderWorld(context, kind);
    const { home } = world.praxis;
    const before = await contentsOf(world);
    const named = new RegExp(`format ${OLDER}, .*run "praxis migrate"`);
    expect(await praxis(['list'], world)).toMatchObject({ code: 1, stderr: expect.stringMatching(named) });
    await expect(backUp(home, join(world.root, 'backup'))).rejects.toThrow(named);
    expect(await contentsOf(world)).toEqual(before);

    const { backup, ...formats } = await migrate(home, undefined, FROM_OLDER);
    expect(formats).toEqual({ from: OLDER, to: FORMAT_VERSION });
    expect(readManifest(backup!.folder).storeFormat).toBe(OLDER);
    expect(await textIn(backup!.folder)).toMatch(/^(?![^]*of-a-token)[^]*\["answers",/);
    const renamed = before.rows.map((row) =>
      row.replace('["answers"', '["receipts"').replace('"events":', '"body":'),
    );
    expect(await contentsOf(world)).toEqual({ format: FORMAT_VERSION, rows: renamed.sort() });
    await finishStoredWork(world);
    expect(await migrate(home, undefined, FROM_OLDER)).toEqual({ from: FORMAT_VERSION, to: FORMAT_VERSION });

    const other = await emptyWorld(context, kind);
    await expect(restore(other.praxis.home, backup!.folder, undefined, {})).rejects.toMatchObject(
      refusal('UNSUPPORTED', `no migration from ${OLDER}`),
    );
    expect((await restore(other.praxis.home, backup!.folder, undefined, FROM_OLDER)).held).toHaveLength(5);
  });

  test('a migration that cannot be done, backed up or verified changes nothing', async (context) => {
    const world = await olderWorld(context, kind);
    const { home } = world.praxis;
    const before = await contentsOf(world);
    async function* losing(rows: Rows): Rows {
      for await (const row of fromOlder(rows)) if (row[0] !== 'journal' || row[1].seq !== 2) yield row;
    }
    await expect(migrate(home, undefined, {})).rejects.toThrow(`no migration from ${OLDER}`);
    await expect(migrate(home, undefined, { [OLDER]: (rows) => rows })).rejects.toThrow('no table "answers"');
    await expect(migrate(home, undefined, { [OLDER]: losing })).rejects.toThrow(
      /would not verify.*Row 2 .* missing/,
    );
    writeFileSync(join(world.cwd, 'taken'), '');
    await expect(migrate(home, world.cwd, FROM_OLDER)).rejects.toThrow('is not empty');
    await withTables(home, 'alone', () =>
      expect(migrate(home, undefined, FROM_OLDER)).rejects.toMatchObject(
        refusal('ALREADY_RUNNING', 'praxis stop'),
      ),
    );
    expect(await contentsOf(world)).toEqual(before);
    expect(['backups', 'migrating'].filter((name) => existsSync(join(world.home, name)))).toEqual([]);
    world.damaged = true;
  });

  test('F10: a killed migration leaves the older store whole, or the new one with its backup', async (context) => {
    const world = await olderWorld(context, kind);
    const folder = join(world.root, 'backup');
    const older = await contentsOf(world);
    const outcomes: (typeof older)[] = [];
    for (let nth = 1; await killedAt(nth, { type: 'migrate', home: world.home, folder }); nth++) {
      outcomes.push(await contentsOf(world));
      if (outcomes.at(-1)!.format === FORMAT_VERSION) {
        expect(readManifest(folder).storeFormat).toBe(OLDER);
        execute(world.home, TO_OLDER);
        setFormat(world, OLDER);
      }
      rmSync(folder, { recursive: true, force: true });
    }
    expect(new Set(outcomes.map((outcome) => JSON.stringify(outcome)))).toEqual(
      new Set([older, await contentsOf(world)].map((outcome) => JSON.stringify(outcome))),
    );
    expect(outcomes.length).toBeGreaterThan(6);
  });

  test('a newer store is refused by everything, and not changed', async (context) => {
    const world = await storedWorld(context, kind);
    const { home } = world.praxis;
    const folder = join(world.root, 'backup');
    await backUp(home, folder);
    const before = await contentsOf(world);
    setFormat(world, 99);
    const newer = /format 99, .*upgrade Praxis/;
    await expect(startHost(world.home)).rejects.toThrow(newer);
    await expect(migrate(home)).rejects.toThrow(newer);
    await expect(backUp(home, `${folder}2`)).rejects.toThrow(newer);
    await expect(restore(home, folder)).rejects.toThrow(newer);
    setFormat(world, FORMAT_VERSION);
    expect(await contentsOf(world)).toEqual(before);
  });
});

test.for(['closed', 'killed'])(
  'not one byte changes in the files of a newer release that was %s',
  async (how, context) => {
    const [source, world] = [await storedWorld(context, 'SQLite'), await emptyWorld(context, 'SQLite')];
    source.damaged = world.damaged = true;
    const database = new DatabaseSync(source.praxis.home.database);
    database.exec('PRAGMA journal_mode = WAL; PRAGMA user_version = 99');
    if (how === 'closed') database.close();
    cpSync(source.home, world.home, { recursive: true });
    if (how === 'killed') database.close();
    // SQLite rebuilds its shared-memory file at each opening.
    const { 'praxis.db-shm': _, ...before } = filesIn(world.home);
    expect('praxis.db-wal' in before).toBe(how === 'killed');
    await expect(startHost(world.home)).rejects.toThrow('format 99');
    await expect(migrate(world.praxis.home)).rejects.toThrow('format 99');
    expect(filesIn(world.home)).toMatchObject(before);
  },
);
