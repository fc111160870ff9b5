import { beforeEach, describe, expect, test } from 'vitest';
import { needs } from '../support/needs.ts';
import { eventually, holdsOf, refusal, statuses, stepOf, untilFile, World } from '../support/world.ts';
import { commandOnce, startRequest } from './support/rigged.ts';
import { DISK_BYTES, homeOnSmallDisk } from './support/small-disk.ts';
import { TWO_STEPS } from './support/workflows.ts';

beforeEach((context) => needs(context, 'tmpfs'));

async function midStep(workflow: object = TWO_STEPS) {
  const world = await World.create({ separate: true, database: false });
  const disk = await homeOnSmallDisk(world);
  const work = await world.start(workflow);
  await eventually(() => expect(world.ledger()).toEqual(['first']));
  return { world, disk, work, pid: await world.praxis.coordinatorPid() };
}

test('while the disk is full nothing is dispatched or acknowledged; with room, it goes on with the result', async () => {
  const { world, disk, work, pid } = await midStep();
  disk.fill();
  world.write('go', '');
  await eventually(() => expect(work.status()).rejects.toMatchObject(refusal('UNAVAILABLE', 'full')));
  const request = await startRequest(world, { steps: { late: { run: 'echo late >> ledger' } } });
  await expect(commandOnce(world, request)).rejects.toMatchObject(refusal('UNAVAILABLE', 'full'));
  expect(world.ledger()).toEqual(['first']);

  disk.makeRoom();
  await eventually(() => expect(world.ledger()).toEqual(['first', 'second receipt-17']));
  expect((await work.wait()).disposition).toBe('COMPLETED');
  expect(await world.praxis.coordinatorPid()).toBe(pid);
});

test('killed on a full disk, it says why it cannot start, and recovers once there is room', async () => {
  const { world, disk, work } = await midStep();
  disk.fill();
  await world.kill();
  // Whatever the dead coordinator's steps gave back is taken too.
  disk.fill();
  expect(await disk.praxis('status', work.id)).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/full|no space/i),
  });
  disk.makeRoom();
  await eventually(async () => expect(await disk.praxis('status', work.id)).toMatchObject({ code: 0 }));
  expect(holdsOf(await work.wait())).toEqual(['UNKNOWN_EFFECT first']);
  expect(world.ledger()).toEqual(['first']);
});

test('a step that finds no room to start in has not failed, and starts by itself once there is', async () => {
  const world = await World.create({ separate: true, database: false });
  const disk = await homeOnSmallDisk(world);
  // After a checkpoint SQLite writes over its old log, so a home that has been in use commits on a full disk.
  for (let round = 0; round < 20; round++) await world.run({ steps: { nap: { wait: { for: '1ms' } } } });
  const checkpoint = `new (require('node:sqlite').DatabaseSync)(process.argv[1], { timeout: 10000 })
    .exec('PRAGMA wal_checkpoint(RESTART)')`;
  expect(await disk.node('-e', checkpoint, world.praxis.home.database)).toMatchObject({ code: 0 });
  disk.fill();
  const work = await world.start({ steps: { send: { run: 'echo sent >> ledger', onFailure: 'fail' } } });
  await eventually(async () => expect(await world.history(work, 'attempt.ended')).not.toEqual([]));
  expect((await work.status()).run.state).not.toBe('FAILED');
  expect(world.ledger()).toEqual([]);

  disk.makeRoom();
  await eventually(() => expect(world.ledger()).toEqual(['sent']));
  expect((await work.wait()).disposition).toBe('COMPLETED');
});

describe('what does not fit on the disk', () => {
  const bytes = (share: number) => `head -c ${share * DISK_BYTES} /dev/zero | tr '\\0' x`;
  const files = {
    'big.mjs': `import { appendFileSync } from 'node:fs';
      export default () => (appendFileSync('ledger', 'big\\n'), 'x'.repeat(${2 * DISK_BYTES}));`,
  };
  const command = (run: string) => ({ run: `echo big >> ledger; ${run}` });

  test.for<[string, object]>([
    ["a command's output", command(bytes(2))],
    ["a function's result", { call: './big.mjs' }],
    // It fits where the step writes it, but not a second time in the store.
    ['an artifact', command(`${bytes(0.625)} > "$PRAXIS_ARTIFACTS/big"`)],
  ])('%s is no success, is not made again, and harms no other step', async ([, big]) => {
    const world = await World.create({ separate: true, files });
    await homeOnSmallDisk(world);
    const pid = await world.praxis.coordinatorPid();
    const bystander = { run: `echo x >> started; ${untilFile('go')}` };
    const hear = { wait: { signal: 'go' } };
    const next = { needs: 'big', run: 'echo next >> ledger' };
    const work = await world.start({ steps: { bystander, hear, big: { ...big, needs: 'hear' }, next } });
    await eventually(() => expect(world.ledger('started')).toHaveLength(1));
    await work.signal('go');
    const held = await world.reaches(work, 'big', 'held');
    expect(held.holds).toMatchObject([{ step: 'big', message: expect.stringMatching(/full|no space/i) }]);
    expect(stepOf(held, 'big').stored ?? stepOf(held, 'big').artifacts).toBeUndefined();

    world.write('go', '');
    expect(statuses(await work.wait())).toMatchObject({
      bystander: 'succeeded',
      big: 'held',
      next: 'pending',
    });
    expect(world.ledger()).toEqual(['big']);
    expect(await world.praxis.coordinatorPid()).toBe(pid);
  });

  test('a log does not cut its step short, and says that it is incomplete', async () => {
    const world = await World.create({ separate: true, database: false });
    const disk = await homeOnSmallDisk(world);
    const big = { run: `echo big >> ledger; ${untilFile('go')}; seq 100000 >&2; echo done >> ledger` };
    const next = { needs: 'big', run: 'tail -n 3', stdin: '${{ steps.big.log }}' };
    const work = await world.start({ steps: { big, next } });
    await eventually(() => expect(world.ledger()).toEqual(['big']));
    disk.fill();
    world.write('go', '');
    await eventually(() => expect(world.ledger()).toEqual(['big', 'done']));
    disk.makeRoom();
    expect(stepOf(await eventually(() => work.wait()), 'next').output).toMatch(
      /100000[^]*could not be stored/,
    );
  });
});
