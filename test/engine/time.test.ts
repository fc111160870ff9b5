import { describe, expect, test } from 'vitest';
import type { Command, Work } from '../../src/index.ts';
import { eventually, gatesOf, holdsOf, refusal, statuses, stepOf, World } from '../support/world.ts';

const HOUR = 3_600_000;

describe('waits', () => {
  test('a timer keeps its time across a restart, and fires once', async () => {
    const world = await World.create();
    const work = await world.start({
      steps: { nap: { wait: { for: '2h' } }, line: { needs: 'nap', run: 'echo x >> ledger' } },
    });
    await world.restart(HOUR);
    expect(stepOf(await work.status(), 'nap').status).toBe('waiting');
    await world.restart(HOUR);
    // Nobody asks about it: the timer alone brings it back.
    await eventually(() => expect(world.ledger()).toEqual(['x']));
    expect((await work.wait()).disposition).toBe('COMPLETED');
  });

  test('a time in the past does not wait', async () => {
    const world = await World.create();
    expect(
      (await world.run({ steps: { old: { wait: { until: '2020-01-01T00:00:00Z' } } } })).status.disposition,
    ).toBe('COMPLETED');
  });

  test('a signal that comes early is kept, across a restart, for one step each', async () => {
    const world = await World.create();
    const hear = { wait: { signal: 'data' } };
    const { work } = await world.run({
      steps: {
        gate: { approve: '?' },
        a: { ...hear, needs: 'gate' },
        b: { ...hear, needs: 'a' },
        c: { ...hear, needs: 'b' },
      },
    });
    await work.signal('data', 1);
    await work.signal('data', { n: 2 });
    await world.restart();
    const status = await world.approve(work);
    expect(['a', 'b', 'c'].map((path) => stepOf(status, path).output)).toEqual([1, { n: 2 }, null]);
    expect(await world.why(work)).toContain(`praxis signal ${work.id} data`);
  });

  test('a signal whose data does not fit is refused, and the step goes on waiting', async () => {
    const world = await World.create();
    const { work } = await world.run({
      steps: { hear: { wait: { signal: 'n' }, schema: { type: 'integer' } } },
    });
    await expect(work.signal('n', 'text')).rejects.toMatchObject(refusal('INVALID_INPUT'));
    await expect(work.signal('other', 'x'.repeat(1e6))).rejects.toMatchObject(refusal('TOO_LARGE'));
    await work.signal('n', 4);
    expect(stepOf(await work.wait(), 'hear').output).toBe(4);
  });

  test('"every" rests between passes', async () => {
    const world = await World.create();
    const poll = {
      loop: { max: 5, every: '1h', until: 'index == 1' },
      steps: { look: { run: 'echo x >> ledger' } },
    };
    const work = await world.start({ steps: { poll } });
    await world.reaches(work, 'poll', 'waiting');
    expect(world.ledger()).toHaveLength(1);
    world.moveClock(HOUR);
    expect((await work.wait()).disposition).toBe('COMPLETED');
    expect(world.ledger()).toHaveLength(2);
  });

  test('a gate that times out can be escalated, and is no approval', async () => {
    const world = await World.create();
    const { work } = await world.run({
      steps: {
        gate: { approve: '?', timeout: '3d', onFailure: 'continue' },
        send: { needs: 'gate', run: 'true' },
        escalate: { needs: 'gate', if: "steps.gate.error.kind == 'timeout'", approve: 'Overdue' },
      },
    });
    world.moveClock(72 * HOUR);
    await expect(world.approve(work, 'gate')).rejects.toMatchObject(refusal('WRONG_STATE', 'Open: escalate'));
    const status = await work.wait();
    expect(statuses(status)).toEqual({ gate: 'failed', send: 'skipped', escalate: 'waiting' });
    expect(gatesOf(status)).toEqual(['escalate']);
  });

  test('a clock that goes back holds the run for a human, and gives back no elapsed time', async () => {
    const world = await World.create();
    const hear = { wait: { signal: 'go' } };
    const { work } = await world.run({
      steps: { a: hear, b: { ...hear, needs: 'a' }, line: { needs: 'b', run: 'echo x >> ledger' } },
    });
    world.moveClock(2 * HOUR);
    await work.signal('go');
    world.moveClock(-30_000);
    expect((await work.status()).holds).toEqual([]);
    world.moveClock(-HOUR);
    await work.signal('go');
    expect(holdsOf(await work.wait())).toEqual(['CLOCK_UNCERTAIN null']);
    await expect(work.resume()).rejects.toMatchObject(refusal('HUMAN_REQUIRED'));
    expect(world.ledger()).toEqual([]);
    await world.decide({ type: 'resume', workOrderId: work.id });
    const status = await work.wait();
    expect(status.disposition).toBe('COMPLETED');
    expect(Number(status.usage.elapsed.spent)).toBeGreaterThanOrEqual(2 * HOUR);
  });
});

describe('schedules', () => {
  const TICK = { workspace: 'directory', steps: { line: { run: 'echo x >> ledger', maxCost: '$1' } } };

  async function schedule(
    world: World,
    options: object,
    workflow: object = TICK,
    limits = {},
  ): Promise<Work> {
    const rule = { timing: { everyMs: HOUR }, overlap: 'skip', catchUp: 'once', ...options };
    const command = {
      type: 'schedule',
      ...(await world.prepared(workflow)),
      inputs: {},
      schedule: rule,
      limits,
    } as Command;
    await expect(world.praxis.command(command)).rejects.toMatchObject(refusal('HUMAN_REQUIRED'));
    return world.praxis.work((await world.decide(command)).workOrderId!);
  }

  /** The status once all that is due has been done. */
  const caughtUp = (world: World, work: Work) =>
    eventually(async () => {
      const status = await work.status();
      expect(status.run.state).not.toBe('RUNNING');
      expect(status.schedule!.nextAt ?? Infinity).toBeGreaterThan(Date.now() + world.offsetMs);
      return status;
    });

  test.for([
    ['skip', 0],
    ['once', 1],
    ['all', 5],
  ] as const)(
    'after five hours of downtime, catch-up "%s" gives %i ticks, and none follows removal',
    async ([catchUp, ticks]) => {
      const world = await World.create();
      const work = await schedule(world, { catchUp });
      await world.restart(5.5 * HOUR);
      expect((await caughtUp(world, work)).schedule!.ticks).toBe(ticks);
      await world.restart(0.5 * HOUR);
      await caughtUp(world, work);
      expect(world.ledger()).toHaveLength(ticks + 1);
      await world.praxis.command({ type: 'unschedule', workOrderId: work.id });
      await world.restart(5 * HOUR);
      expect(await work.wait()).toMatchObject({ disposition: 'COMPLETED', schedule: { ticks: ticks + 1 } });
      expect((await world.praxis.query({ type: 'list', filter: 'schedules' })).workOrders).toEqual([]);
    },
  );

  test.for([
    ['skip', 1, 1],
    ['queue', 1, 2],
    ['allow', 2, 2],
  ] as const)('overlap "%s"', async ([overlap, whileOpen, afterwards]) => {
    const world = await World.create();
    const work = await schedule(
      world,
      { overlap },
      { workspace: 'directory', steps: { gate: { approve: '?' } } },
    );
    for (const _ of [1, 2]) {
      world.moveClock(HOUR);
      await work.status();
    }
    expect((await work.status()).schedule!.ticks).toBe(whileOpen);
    await world.decide({ type: 'approve', workOrderId: work.id, step: 'tick[0].gate' });
    expect((await work.status()).schedule!.ticks).toBe(afterwards);
  });

  test('ticks are children of one work order, and share its total limit', async () => {
    const world = await World.create();
    const work = await schedule(world, { overlap: 'allow' }, TICK, { cost: '2000000' });
    for (let hour = 0; hour < 5; hour++) {
      world.moveClock(HOUR);
      await caughtUp(world, work);
    }
    const status = await work.status();
    expect(world.ledger()).toHaveLength(2);
    expect(holdsOf(status)).toEqual(['LIMIT tick[2].line']);
    expect(status.schedule!.ticks).toBe(3);
    const first = await world.praxis.work(stepOf(status, 'tick[0]').childWorkOrderId!).status();
    expect(first).toMatchObject({ parentWorkOrderId: work.id, disposition: 'COMPLETED' });
  });

  test('a failed tick does not end its schedule', async () => {
    const world = await World.create();
    const work = await schedule(
      world,
      {},
      { workspace: 'directory', steps: { bad: { run: 'exit 1', onFailure: 'fail' } } },
    );
    for (const _ of [1, 2]) {
      world.moveClock(HOUR);
      await caughtUp(world, work);
    }
    expect(statuses(await work.status())).toMatchObject({
      tick: 'waiting',
      'tick[0]': 'failed',
      'tick[1]': 'failed',
    });
  });

  test('a one-off schedule fires once, on a branch of its own, and closes', async () => {
    const world = await World.create({ git: true });
    const work = await schedule(
      world,
      { timing: { at: Date.now() + HOUR } },
      { steps: { where: { run: 'git branch --show-current' } } },
    );
    world.moveClock(HOUR);
    const status = await work.wait();
    expect(status.disposition).toBe('COMPLETED');
    expect(stepOf(status, 'tick[0].where').output).toBe(`praxis/${work.id}-tick-0`);
  });

  test('in New York, a tick in the hour that is skipped fires once, when the clocks have moved', async () => {
    const world = await World.create();
    world.moveClock(Date.parse('2027-03-14T00:00:00Z') - Date.now());
    const work = await schedule(world, {
      timing: { cron: '30 2 * * *', timeZone: 'America/New_York' },
      catchUp: 'all',
    });
    world.moveClock(23 * HOUR);
    await caughtUp(world, work);
    const fired = (await world.history(work, 'schedule.advanced')).flatMap(({ event }) => event.due ?? []);
    expect(fired).toEqual([Date.parse('2027-03-14T07:00:00Z')]);
  });
});

test('whoever adds a schedule is shown the inputs of its ticks', async () => {
  const world = await World.create({ git: true });
  const { material } = await world.praxis.challenge({
    type: 'schedule',
    ...(await world.prepared({ inputs: { target: { type: 'string' } }, steps: { a: { run: 'true' } } })),
    inputs: { target: 'production' },
    schedule: { timing: { everyMs: HOUR }, overlap: 'skip', catchUp: 'once' },
    limits: {},
  });
  expect(material.sections).toContainEqual({
    heading: 'Inputs',
    text: '{\n  "target": "production"\n}',
    format: 'code',
  });
});

test('a queued tick starts when the earlier one has closed, also with catch-up skip', async () => {
  const world = await World.create();
  const { workOrderId } = await world.decide({
    type: 'schedule',
    ...(await world.prepared({ workspace: 'directory', steps: { hear: { wait: { signal: 'go' } } } })),
    inputs: {},
    limits: {},
    schedule: { timing: { everyMs: HOUR }, overlap: 'queue', catchUp: 'skip' },
  });
  const work = world.praxis.work(workOrderId!);
  for (const ms of [HOUR, HOUR, 5 * 60_000]) {
    world.moveClock(ms);
    await work.status();
  }
  expect((await work.status()).schedule!.ticks).toBe(1);
  await work.signal('go');
  expect((await work.status()).schedule!.ticks).toBe(2);
});
