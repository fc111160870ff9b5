import { describe, expect, test } from 'vitest';
import { eventually, holdsOf, statuses, stepOf, untilFile, World } from '../support/world.ts';
import { launch, serve } from './support/rigged.ts';

const HOUR = 3_600_000;
const line = { run: 'echo "$PRAXIS_OPERATION_ID" >> ledger', effect: 'idempotent' };

describe.for(['before commit', 'after commit'] as const)('killed %s of its firing', (at) => {
  test('a timer fires once', async () => {
    const world = await World.create({ separate: true });
    const first = await serve(world);
    const work = await world.start({
      steps: { nap: { wait: { for: '1h' } }, line: { ...line, needs: 'nap' } },
    });
    await first.kill();
    const clockOffsetMs = 2 * HOUR;
    await launch(world, { clockOffsetMs, point: { at, event: 'step.ended', step: 'nap' } }).crashed();
    await serve(world, { clockOffsetMs });
    // No request is made until then, because a request would wake the work order too.
    await eventually(() => expect(world.ledger()).not.toEqual([]));
    expect((await work.wait()).disposition).toBe('COMPLETED');
    expect((await world.history(work, 'step.ended')).filter(({ step }) => step === 'nap')).toHaveLength(1);
    expect(world.ledger()).toHaveLength(1);
  });

  test('a schedule ticks once', async () => {
    const world = await World.create({ separate: true });
    const first = await serve(world);
    const { workOrderId } = await world.decide({
      type: 'schedule',
      ...(await world.prepared({ workspace: 'directory', steps: { line } })),
      inputs: {},
      limits: {},
      schedule: { timing: { everyMs: HOUR }, overlap: 'allow', catchUp: 'all' },
    });
    await first.kill();
    const clockOffsetMs = 1.5 * HOUR;
    await launch(world, { clockOffsetMs, point: { at, event: 'member.opened' } }).crashed();
    await serve(world, { clockOffsetMs });
    await eventually(() => expect(world.ledger()).not.toEqual([]));
    await world.praxis.command({ type: 'unschedule', workOrderId: workOrderId! });
    const status = await world.praxis.work(workOrderId!).wait();
    expect(status).toMatchObject({ disposition: 'COMPLETED', schedule: { ticks: 1 } });
    expect(world.ledger()).toHaveLength(1);
  });
});

describe('killed mid-step, and started again', () => {
  const slow = { run: `echo x >> ledger; ${untilFile('go')}`, maxCost: '$0.10', effect: 'idempotent' };

  async function restartedWith(clockOffsetMs: number, workflow: object) {
    const world = await World.create({ separate: true });
    const first = await serve(world);
    const work = await world.start(workflow);
    await eventually(() => expect(world.ledger()).toHaveLength(1));
    await first.kill();
    world.write('go', '');
    await serve(world, { clockOffsetMs });
    return { world, work };
  }

  test('with the clock an hour back, nothing runs until a human accepts the time', async () => {
    const { world, work } = await restartedWith(-HOUR, { steps: { slow } });
    expect(holdsOf(await work.wait())).toEqual(['CLOCK_UNCERTAIN null']);
    expect(world.ledger()).toHaveLength(1);
    await world.decide({ type: 'resume', workOrderId: work.id });
    expect(await work.wait()).toMatchObject({
      disposition: 'COMPLETED',
      usage: { cost: { spent: '200000' } },
    });
  });

  test('a month later, deadlines have passed and nothing is refunded', async () => {
    const { world, work } = await restartedWith(31 * 24 * HOUR, {
      limits: { elapsed: '2d' },
      steps: { slow, gate: { approve: '?', timeout: '1d', onFailure: 'continue' } },
    });
    const status = await work.wait();
    expect(statuses(status)).toEqual({ slow: 'held', gate: 'failed' });
    expect(stepOf(status, 'gate').error?.kind).toBe('timeout');
    expect(status.holds).toMatchObject([{ reason: 'LIMIT', limit: { dimension: 'elapsed' } }]);
    expect(status.usage.cost).toMatchObject({ spent: '100000', reserved: '0' });
    expect(world.ledger()).toHaveLength(1);
  });
});
