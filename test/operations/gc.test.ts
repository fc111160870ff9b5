import { fork } from 'node:child_process';
import { once } from 'node:events';
import {
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { backUp } from '../../src/host/backup/backup.ts';
import { restore } from '../../src/host/backup/restore.ts';
import { createExecutor } from '../../src/host/executor.ts';
import { holdOffGc, tryLock } from '../../src/host/gc-lock.ts';
import { readConfig } from '../../src/host/config.ts';
import { readStore } from '../../src/host/open-store.ts';
import { verifyHome } from '../../src/host/verify.ts';
import type { Query } from '../../src/index.ts';
import { homeLayout } from '../../src/protocol/home.ts';
import { needsTerminal, onTerminal } from '../cli/terminal.ts';
import { sendOnce } from '../crash/support/send-once.ts';
import { importing, Mission } from '../import/finite-mission.ts';
import { BIN, praxis, project } from '../support/cli.ts';
import { projectFile } from '../support/docs.ts';
import { execute } from '../support/stores.ts';
import { eventually, refusal, stepOf, untilFile, World } from '../support/world.ts';
import { databaseOn, fileOf, filesIn, gc, making } from './gc-support.ts';

const DAY = 24 * 60 * 60_000;
const NAP = { wait: { for: '1ms' } };

function plant(path: string, ageMs: number): string {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, 'left behind');
  utimesSync(path, new Date(Date.now() - ageMs), new Date(Date.now() - ageMs));
  return path;
}

async function rowsInStore({ praxis: { home } }: World, id: string) {
  const store = (await readStore(home, await readConfig(home.config)))!;
  try {
    const { no } = (await store.root(id))!;
    const journal = await store.journal(no, 0, 1000);
    return { no, journal: journal.length, results: (await store.resultsBelow(no, '', '', 1000)).length };
  } finally {
    await store.close();
  }
}

test.for(['SQLite', 'PostgreSQL'])(
  'on %s, archived work reads as before, and nothing about it happens twice',
  async (store, context) => {
    const world = await World.create({
      database: await databaseOn(context, store),
      files: { 'child.json': JSON.stringify({ steps: { NAP } }) },
    });
    const workflow = {
      steps: {
        make: making('one'),
        count: { run: 'echo ran >> ledger' },
        child: { workflow: 'child.json' },
        gate: { needs: ['make', 'count', 'child'], approve: 'Good?' },
      },
      output: 'done',
    };
    const { work } = await world.run(workflow, { requestId: 'first' });
    const workOrderId = work.id;
    const childId = stepOf(await world.approve(work), 'child').childWorkOrderId!;
    const [decided] = await world.history(work, 'human.decided');
    const queries = [
      ...['status', 'why', 'history', 'inputs', 'steps', 'ledgers', 'runs', 'plan'].map((type) => ({
        type,
        workOrderId,
      })),
      ...['status', 'history'].map((type) => ({ type, workOrderId: childId })),
      { type: 'status', workOrderId, limit: 2, cursor: (await work.status({ limit: 2 })).nextCursor },
      { type: 'why', workOrderId, step: 'make' },
      { type: 'material', workOrderId, materialDigest: decided!.event.materialDigest },
      { type: 'list', filter: 'all' },
    ] as Query[];
    const answers = () =>
      Promise.all(
        queries.map(async (query) => ({ ...(await world.praxis.query(query)), archivedAt: undefined })),
      );
    const [before, files, { no }] = [await answers(), filesIn(world), await rowsInStore(world, workOrderId)];

    world.moveClock(29 * DAY);
    expect(await gc(world, 30 * DAY)).toMatchObject({ archived: { count: 0 }, artifacts: { count: 0 } });
    world.moveClock(2 * DAY);
    const preview = await world.praxis.query({ type: 'gcPreview', olderThanMs: 30 * DAY });
    expect(filesIn(world)).toEqual(files);
    expect((await work.status()).archivedAt).toBeUndefined();
    expect(await gc(world, 30 * DAY)).toEqual(preview);
    expect(preview).toMatchObject({
      archived: { count: 1, ids: [workOrderId] },
      logs: { count: 1, bytes: 5 },
      artifacts: { count: 1, bytes: 3 },
      runFolders: { count: 1 },
      kept: { count: 0 },
    });
    expect(filesIn(world)).toEqual([`archive/${workOrderId}.audit.jsonl.gz`]);
    expect(await rowsInStore(world, workOrderId)).toEqual({ no, journal: 0, results: 0 });

    await world.restart();
    expect(await answers()).toEqual(before);
    expect((await work.wait()).archivedAt).toBeGreaterThan(Date.now());
    await expect(world.praxis.query({ type: 'logs', workOrderId })).rejects.toMatchObject(
      refusal('NOT_FOUND', 'is archived'),
    );
    expect((await world.start(workflow, { requestId: 'first' })).id).toBe(workOrderId);
    await expect(world.praxis.command({ type: 'rerun', workOrderId })).rejects.toMatchObject(
      refusal('WRONG_STATE', 'closed'),
    );
    expect(world.ledger()).toEqual(['ran']);

    await world.decide({ type: 'invalidate', workOrderId, reason: 'It was wrong.' });
    const later = await world.run({ steps: { after: { wait: { workOrder: workOrderId } } } });
    expect(stepOf(later.status, 'after').output).toBe('done');
    expect((await rowsInStore(world, later.work.id)).no).toBe(no + 1);
    await gc(world);
    await world.restart();
    expect((await work.status()).acceptance).toMatchObject({ state: 'INVALIDATED' });
    expect((await world.history(work)).map(({ type }) => type).slice(-3)).toEqual([
      'order.closed',
      'human.decided',
      'acceptance.invalidated',
    ]);
    const { entries } = await world.praxis.query({ type: 'audit' });
    expect(entries[0]).toMatchObject({ by: 'operator', action: 'gc' });
  },
);

test('it keeps what open work or a kept result refers to', async () => {
  const world = await World.create();
  const [shared, awaited, unneeded] = await Promise.all(
    ['shared', 'awaited', 'unneeded'].map(
      async (text) => (await world.run({ steps: { make: making(text) } })).work,
    ),
  );
  const stop = { run: 'exit 1', effect: 'none', onFailure: 'fail' };
  const failed = await world.run({ steps: { make: making('failed'), stop: { needs: 'make', ...stop } } });
  const waiting = await world.run({
    steps: { hear: { wait: { signal: 'go' } }, after: { needs: 'hear', wait: { workOrder: awaited!.id } } },
  });
  world.moveClock(2 * DAY);
  await world.run({ steps: { make: making('shared') } });

  const { archived, kept } = await gc(world, DAY);
  expect(archived.ids.toSorted()).toEqual([shared!.id, unneeded!.id].toSorted());
  expect(kept.reasons).toEqual([
    { what: awaited!.id, why: `the open work order ${waiting.work.id} refers to it` },
  ]);
  expect(
    ['shared', 'awaited', 'failed', 'unneeded'].filter((text) => existsSync(fileOf(world, text))),
  ).toEqual(['shared', 'awaited', 'failed']);
  for (const { id } of [awaited!, failed.work]) {
    expect(existsSync(join(world.home, 'runs', id, 'shared', 'left'))).toBe(true);
    expect((await world.praxis.query({ type: 'logs', workOrderId: id })).logs).toHaveLength(1);
  }
});

describe('beside a running step', () => {
  test('it keeps a file that is stored and not yet recorded, and one that is being stored', async () => {
    let release: (() => void) | undefined;
    const world = await World.create({
      executor(...settings) {
        const executor = createExecutor(...settings);
        const start = executor.start.bind(executor);
        executor.start = (task, hear) =>
          start(task, (report) => {
            if (report.type === 'ended' && task.step === 'unheard') release = () => hear(report);
            else hear(report);
          });
        return executor;
      },
    });
    await world.run({ steps: { make: making('again') } });
    const incoming = join(world.home, 'artifacts', 'incoming');
    const debris = [plant(join(incoming, 'cut-short'), DAY), plant(fileOf(world, 'left behind'), DAY)];
    const work = await world.start({
      steps: {
        unheard: making('again'),
        large: { run: `head -c 70000 /dev/zero | tr '\\0' x; ${untilFile('go')}` },
      },
    });
    await eventually(() =>
      expect([release, readdirSync(incoming).length]).toEqual([expect.any(Function), 2]),
    );

    expect(await gc(world)).toMatchObject({ archived: { count: 1 }, artifacts: { count: 2 } });
    expect(debris.filter((path) => existsSync(path))).toEqual([]);
    release!();
    world.write('go', '');
    expect(stepOf(await work.wait(), 'large').stored).toMatchObject({ size: 70_000 });
    expect(readFileSync(fileOf(world, 'again'), 'utf8')).toBe('again');
  });

  test('it keeps a file that is stored again after it was found unneeded', async () => {
    const world: World = await World.create({
      executor(...settings) {
        const executor = createExecutor(...settings);
        const real = { ...executor.housekeeping };
        executor.housekeeping.discardStored = async (...what) => {
          await world.run({ steps: { make: making('again') } });
          return real.discardStored(...what);
        };
        return executor;
      },
    });
    await world.run({ steps: { make: making('again') } });
    utimesSync(fileOf(world, 'again'), 1, 1);
    expect(await world.praxis.query({ type: 'gcPreview', olderThanMs: 0 })).toMatchObject({
      artifacts: { count: 1 },
    });
    expect(await gc(world)).toMatchObject({ archived: { count: 1 }, artifacts: { count: 0 } });
    expect(existsSync(fileOf(world, 'again'))).toBe(true);
  });
});

test("it clears the folders of a schedule's old ticks, and leaves the schedule its record", async () => {
  const world = await World.create({ git: true });
  const schedule = { timing: { everyMs: 10 * DAY }, overlap: 'skip', catchUp: 'once' } as const;
  const source = await world.prepared({ steps: { make: making('tick') } });
  const { workOrderId: id } = await world.decide({
    type: 'schedule',
    ...source,
    inputs: {},
    schedule,
    limits: {},
  });
  const work = world.praxis.work(id!);
  for (const tick of [0, 1]) {
    await world.restart(10 * DAY + 1000);
    await world.reaches(work, `tick[${tick}]`, 'succeeded');
  }
  expect(await gc(world, 5 * DAY)).toMatchObject({
    archived: { count: 0 },
    workspaces: { count: 1 },
    kept: { reasons: [] },
  });
  for (const kind of ['workspaces', 'writes', 'runs'])
    expect(readdirSync(join(world.home, kind))).toEqual([`${id}.tick.1`]);
  const { logs } = await world.praxis.query({ type: 'logs', workOrderId: id! });
  expect(logs.map(({ step }) => step)).toEqual(['tick[1].make']);
  expect(existsSync(fileOf(world, 'tick'))).toBe(true);
});

test('damaged work is not archived, and a damaged archive is named', async () => {
  const world = await World.create();
  world.damaged = true;
  const [harmed, sound, other] = await Promise.all(
    ['harmed', 'sound', 'other'].map(
      async (text) => (await world.run({ steps: { make: making(text) } })).work,
    ),
  );
  const { no } = await rowsInStore(world, harmed!.id);
  execute(world.home, `UPDATE journal SET body = replace(body, 'made', 'mode') WHERE root = ${no}`);
  const { archived, kept } = await gc(world);
  expect(archived.count).toBe(2);
  expect(kept.reasons).toEqual([
    { what: harmed!.id, why: 'Row 2 of the journal is missing or altered.' },
    { what: world.praxis.home.artifacts, why: expect.stringContaining(`${harmed!.id} is damaged`) },
  ]);
  expect(existsSync(fileOf(world, 'harmed'))).toBe(true);
  expect(readdirSync(world.praxis.home.archive)).toHaveLength(2);

  const archive = ({ id }: { id: string }) => join(world.praxis.home.archive, `${id}.audit.jsonl.gz`);
  renameSync(archive(other!), archive(sound!));
  for (const [work, cause] of [
    [other!, 'It is missing.'],
    [sound!, 'It is not the one that was written.'],
  ] as const) {
    await expect(work.status()).rejects.toMatchObject(
      refusal('INTERNAL', `${cause} Put ${archive(work)} back`),
    );
    const { problems } = await verifyHome(world.praxis.home, work.id);
    expect(problems).toEqual([{ workOrderId: work.id, text: expect.stringContaining(cause) }]);
  }
});

test('it waits for a reader of the home, runs one at a time, and ends when its caller leaves', async () => {
  const world = await World.create();
  const { work } = await world.run({ steps: { NAP } });
  const progress = async () => (await world.praxis.query({ type: 'gcProgress' })).progress;
  const reader = (await holdOffGc(world.praxis.home))!;
  const leaving = fork(BIN, ['--home', world.home, 'gc', '--older-than', '0s'], { execArgv: [] });
  onTestFinished(() => void leaving.kill());
  await eventually(async () => expect(await progress()).toBeDefined());
  await expect(gc(world)).rejects.toMatchObject(refusal('WRONG_STATE', 'under way'));
  leaving.kill('SIGINT');
  await eventually(async () => expect(await progress()).toBeUndefined());

  const patient = gc(world);
  await eventually(async () => expect(await progress()).toBeDefined());
  expect((await work.status()).archivedAt).toBeUndefined();
  reader[Symbol.dispose]();
  expect((await patient).archived.ids).toEqual([work.id]);
});

test(
  'killed at any point, it leaves a sound home, and the next one finishes',
  { timeout: 180_000 },
  async () => {
    const world = await World.create({ separate: true, git: true });
    const { work } = await world.run({ workspace: 'branch', steps: { make: making('one') } });
    const history = await world.history(work);
    await world.praxis.stop();
    plant(join(world.praxis.home.archive, `${work.id}.audit.jsonl.gz.partial`), 0);
    plant(join(world.praxis.home.workspaces, '.trash', 'half', 'removed'), 0);
    const request = { requestId: 'tidy', command: { type: 'gc', olderThanMs: 0 } } as const;
    for (const point of ['before the rows go', 'after the rows go', 'after workspaces', 'after artifacts']) {
      const child = fork(join(import.meta.dirname, 'gc-main.ts'), [world.home, point], { execArgv: [] });
      onTestFinished(() => void child.kill('SIGKILL'));
      const exited = once(child, 'exit');
      await once(child, 'message');
      expect(await sendOnce(world.praxis.home, '/commands', request), point).toBeUndefined();
      expect(await exited).toEqual([null, 'SIGKILL']);
      expect((await verifyHome(world.praxis.home, undefined)).problems, point).toEqual([]);
    }
    await world.praxis.command(request.command, { requestId: request.requestId });
    expect(filesIn(world)).toEqual([`archive/${work.id}.audit.jsonl.gz`]);
    expect(await world.history(work)).toEqual(history);
  },
);

test('a backup waits for it, and carries archives and imported missions to the other store', async (context) => {
  const [collecting, goOn] = [Promise.withResolvers<void>(), Promise.withResolvers<void>()];
  const world = await World.create({
    database: false,
    executor(...settings) {
      const executor = createExecutor(...settings);
      const real = { ...executor.housekeeping };
      executor.housekeeping.survey = () => (collecting.resolve(), goOn.promise.then(() => real.survey()));
      return executor;
    },
  });
  const { work } = await world.run({ steps: { make: making('one') } });
  await world.praxis.command(importing(new Mission('spring-1')));
  const pass = gc(world);
  await collecting.promise;
  expect(tryLock(world.praxis.home, 'read')).toBeUndefined();
  const backup = backUp(world.praxis.home, join(world.root, 'backup'));
  goOn.resolve();
  expect([await pass, await backup]).toMatchObject([{ artifacts: { count: 1 } }, { problems: [] }]);

  const copy = await World.create({ separate: true, database: await databaseOn(context, 'PostgreSQL') });
  await restore(copy.praxis.home, join(world.root, 'backup'));
  expect(filesIn(copy)).toEqual(filesIn(world));
  for (const workOrderId of [work.id, 'spring-1'])
    for (const type of ['status', 'history'] as const)
      expect(await copy.praxis.query({ type, workOrderId })).toEqual(
        await world.praxis.query({ type, workOrderId }),
      );
  await expect(copy.praxis.work('spring-1').pause()).rejects.toMatchObject(
    refusal('WRONG_STATE', 'read-only'),
  );
  expect(await copy.praxis.command(importing(new Mission('autumn')))).toMatchObject({
    workOrderId: 'autumn',
  });
});

describe('the command', () => {
  test("follows the operations guide, and refuses a bad age or a home that isn't one", async () => {
    const world = await World.create();
    const cli = (...args: string[]) => praxis(args, { home: world.home, cwd: world.cwd });
    const { work } = await world.run({ steps: { make: making('one') } });
    expect((await cli('gc')).stdout).toBe('Nothing older than 30d is left to reclaim.\n');
    world.moveClock(91 * DAY);
    const guide = projectFile('docs/operations.md');
    const lines = guide
      .split('## Reclaim space')[1]!
      .split('\n## ')[0]!
      .matchAll(/^praxis ([^#\n]*[^#\s])/gm);
    const printed = [];
    for (const [, line] of lines) {
      const { code, stdout } = await cli(...line!.replace('ID', work.id).split(' '));
      printed.push(`${code} ${stdout}`);
    }
    const removal = '1 log folder (5 B), 1 artifact (3 B), 1 run folder (0 B).\n';
    expect(printed).toEqual([
      `0 Would archive 1 work order: ${work.id}\nWould remove ${removal}`,
      `0 Archived 1 work order: ${work.id}\nRemoved ${removal}`,
      expect.stringMatching(/^0 Wrote /),
      expect.stringMatching(/^0 .*No problems/s),
    ]);
    expect((await cli('status', work.id)).stdout).toMatch(
      /make.*\n.*Archived .*its logs and files are gone/s,
    );
    expect(await cli('gc', '--older-than', '30')).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('3d'),
    });
    const nowhere = join(world.root, 'nowhere');
    expect([(await cli('gc', '--home', nowhere)).code, existsSync(nowhere)]).toEqual([1, false]);
  });

  test('shows a progress bar on a terminal', async (context) => {
    needsTerminal(context);
    const here = project({ 'nap.json': JSON.stringify({ steps: { NAP } }) });
    await here.praxis(['run', 'nap.json']);
    const reader = (await holdOffGc(homeLayout(here.home)))!;
    const terminal = onTerminal(here, ['gc', '--older-than', '0s']);
    await terminal.sees(/░{24} Waiting for a backup/);
    reader[Symbol.dispose]();
    await terminal.sees(/Archived 1 work order/);
    expect((await terminal.ended).code).toBe(0);
  });
});
