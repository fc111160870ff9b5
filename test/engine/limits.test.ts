import { describe, expect, test } from 'vitest';
import type { Work } from '../../src/index.ts';
import { scriptedAgent } from '../support/scripted-agent.ts';
import { holdsOf, refusal, statuses, stepOf, World } from '../support/world.ts';

const paid = (cost = '$0.30') => ({ run: 'echo x >> ledger', maxCost: cost, effect: 'idempotent' });
const tenPaid = Object.fromEntries(Array.from({ length: 10 }, (_, at) => [`s${at}`, paid()]));

async function raise(world: World, work: Work, limits: object, more: object = {}) {
  await world.decide({ type: 'limit', workOrderId: work.id, limits, ...more });
  return work.wait();
}

describe('cost', () => {
  test('of ten parallel steps of $0.30 under $1, three run, and no restart, retry or resume resets that', async () => {
    const world = await World.create({ separate: true });
    const { work, status } = await world.run({ limits: { cost: '$1' }, steps: tenPaid });
    expect(status).toMatchObject({
      holds: [{ reason: 'LIMIT', limit: { scope: 'workOrder', revision: 1 } }],
      usage: { cost: { spent: '900000', reserved: '0' } },
    });
    await world.kill();
    await work.resume();
    const retry = world.decide({ type: 'retry', workOrderId: work.id, step: status.holds[0]!.step! });
    await expect(retry).rejects.toMatchObject(refusal('WRONG_STATE', 'praxis limit'));
    expect((await work.wait()).usage.cost.spent).toBe('900000');
    expect(world.ledger()).toHaveLength(3);
    expect((await raise(world, work, { cost: '3000000' })).disposition).toBe('COMPLETED');
    expect(world.ledger()).toHaveLength(10);
  });

  test('children that reserve at once cannot oversubscribe their parent, whatever their own limits', async () => {
    const world = await World.create({
      files: { 'child.json': JSON.stringify({ limits: { cost: '$100' }, steps: tenPaid }) },
    });
    const child = { workflow: 'child.json' };
    const { status } = await world.run({ limits: { cost: '$1' }, steps: { a: child, b: child, c: child } });
    expect(world.ledger()).toHaveLength(3);
    expect(status.holds).toHaveLength(1);
    const children = await Promise.all(
      ['a', 'b', 'c'].map((path) => world.praxis.work(stepOf(status, path).childWorkOrderId!).status()),
    );
    expect(children.reduce((sum, { usage }) => sum + Number(usage.cost.spent), 0)).toBe(900_000);
    expect(children.map(({ holds }) => holds[0]?.holdId)).toEqual(Array(3).fill(status.holds[0]!.holdId));
  });

  test('a rerun carries on from what its predecessor spent', async () => {
    const world = await World.create();
    const steps = {
      a: paid(),
      b: paid(),
      end: { needs: ['a', 'b'], run: 'exit 1', effect: 'none', onFailure: 'fail' },
    };
    const { work } = await world.run({ limits: { cost: '$1' }, steps });
    await world.praxis.command({ type: 'rerun', workOrderId: work.id });
    expect(await work.wait()).toMatchObject({
      holds: [{ reason: 'LIMIT' }],
      usage: { cost: { spent: '900000' } },
    });
  });

  test('work that does not fit waits for reservations that may come back', async () => {
    const world = await World.create();
    const cheap = { run: `echo '{"cost":"0.01"}' > "$PRAXIS_USAGE"`, maxCost: '$0.60' };
    const { status } = await world.run({ limits: { cost: '$1' }, steps: { a: cheap, b: cheap, c: cheap } });
    expect(status).toMatchObject({
      disposition: 'COMPLETED',
      usage: { cost: { spent: '30000', reserved: '0' } },
    });
  });

  test('the reservation of an unknown effect is not waited for, nor refunded', async () => {
    const world = await World.create();
    const { work, status } = await world.run({
      limits: { cost: '$1' },
      steps: { lost: { run: 'kill -9 $$', maxCost: '$0.80' }, next: paid() },
    });
    expect(holdsOf(status)).toEqual(['LIMIT next', 'UNKNOWN_EFFECT lost']);
    await expect(raise(world, work, { cost: '700000' })).rejects.toMatchObject(
      refusal('LIMIT_TOO_LOW', '$0.80'),
    );
    await world.decide({
      type: 'reconcile',
      workOrderId: work.id,
      steps: ['lost'],
      applied: true,
      note: 'it went',
    });
    const after = await work.wait();
    expect(after.usage.cost).toMatchObject({ spent: '800000', reserved: '0' });
    expect(holdsOf(after)).toEqual(['LIMIT next']);
  });

  test('a limit that is reached refuses free work too, but blocks nobody outside it', async () => {
    const world = await World.create();
    const { status } = await world.run({
      steps: {
        exact: { limits: { cost: '$0.30' }, steps: { a: paid() } },
        afterExact: { needs: 'exact', run: 'true' },
        more: { limits: { cost: '$0.30' }, steps: { a: paid(), free: { needs: 'a', run: 'true' } } },
        afterMore: { needs: 'more', run: 'true' },
      },
    });
    expect(statuses(status)).toMatchObject({
      afterExact: 'succeeded',
      'more.free': 'held',
      afterMore: 'pending',
    });
    expect(status.holds[0]!.commands[0]).toMatch(/^praxis limit \w+ more --cost 0.60$/);
  });

  test('neither a loop nor a redo gets around the limit of a step inside', async () => {
    const world = await World.create();
    const passes = { loop: { max: 2 }, steps: { pay: { ...paid(), limits: { cost: '$1' } } } };
    const { work } = await world.run({
      steps: { passes, review: { needs: 'passes', approve: '?', redo: 'passes' } },
    });
    await world.decide({ type: 'reject', workOrderId: work.id, reason: 'again' });
    expect(holdsOf(await work.wait())).toEqual(['LIMIT passes[1].pay']);
    expect(world.ledger()).toHaveLength(3);
  });

  test('"continue" gives up on the step\'s own limit, but an ancestor\'s always holds', async () => {
    const world = await World.create();
    const own = { limits: { cost: '$0.10' }, onFailure: 'continue', steps: { a: paid() } };
    const { status } = await world.run({
      limits: { cost: '$1' },
      steps: { own, big: { ...paid('$2'), onFailure: 'continue' } },
    });
    expect(stepOf(status, 'own')).toMatchObject({ status: 'failed', error: { kind: 'limit' } });
    expect(holdsOf(status)).toEqual(['LIMIT big']);
  });

  test("the reserve is spent only on a human's word", async () => {
    const world = await World.create();
    const { work, status } = await world.run({
      limits: { cost: '$1', reserve: '$0.40' },
      steps: { a: paid('$0.50'), b: { ...paid(), needs: 'a' } },
    });
    expect(holdsOf(status)).toEqual(['LIMIT b']);
    const retry = { type: 'retry', workOrderId: work.id, step: 'b', fromReserve: true } as const;
    await expect(world.praxis.command(retry)).rejects.toMatchObject(refusal('HUMAN_REQUIRED'));
    await world.decide(retry);
    expect(await work.wait()).toMatchObject({
      disposition: 'COMPLETED',
      usage: { cost: { spent: '800000' } },
    });
  });
});

describe('the other dimensions', () => {
  test('holds on several scopes coexist, and work goes on only when all have cleared', async () => {
    const world = await World.create();
    const group = { limits: { attempts: 1 }, steps: { a: paid(), b: { ...paid(), needs: 'a' } } };
    const { work, status } = await world.run({
      limits: { attempts: 1, perRun: { cost: '$0.30' } },
      steps: { group },
    });
    const scopes = ({ holds }: typeof status) =>
      holds.map(({ limit }) => `${limit!.scope} ${limit!.dimension}`).toSorted();
    expect(scopes(status)).toEqual(['run cost', 'step attempts', 'workOrder attempts']);
    expect(scopes(await raise(world, work, { attempts: '5' }))).toEqual(['run cost', 'step attempts']);
    expect(scopes(await raise(world, work, { attempts: '5' }, { step: 'group' }))).toEqual(['run cost']);
    expect(world.ledger()).toHaveLength(1);
    // Too little: the work is admitted afresh, and refused afresh.
    expect((await raise(world, work, { cost: '400000' }, { perRun: true })).holds).toMatchObject([
      { limit: { revision: 2 } },
    ]);
    expect((await raise(world, work, { cost: '600000' }, { perRun: true })).disposition).toBe('COMPLETED');
  });

  test('an expired deadline blocks until a human extends it', async () => {
    const world = await World.create();
    const { work } = await world.run({
      limits: { elapsed: '2d' },
      steps: { gate: { approve: '?' }, late: { needs: 'gate', run: 'true' } },
    });
    world.moveClock(3 * 86_400_000);
    expect((await world.approve(work)).holds).toMatchObject([
      { step: 'late', limit: { dimension: 'elapsed' } },
    ]);
    await work.resume();
    expect(holdsOf(await work.wait())).toEqual(['LIMIT late']);
    expect((await raise(world, work, { elapsed: String(4 * 86_400_000) })).disposition).toBe('COMPLETED');
  });

  test('active time stops a step that may be interrupted, and counts no waiting', async () => {
    const world = await World.create();
    const work = await world.start({
      limits: { active: '500ms' },
      steps: { nap: { wait: { for: '1h' } }, spin: { needs: 'nap', run: 'sleep 600', effect: 'none' } },
    });
    await world.reaches(work, 'nap', 'waiting');
    world.moveClock(3_600_000);
    const status = await work.wait();
    expect(status.holds).toMatchObject([{ step: 'spin', limit: { dimension: 'active' } }]);
    expect(stepOf(status, 'spin').attempts).toBe(1);
    expect(Number(status.usage.active.spent)).toBeGreaterThanOrEqual(500);
    expect(Number(status.usage.active.spent)).toBeLessThan(3_600_000);
  });
});

describe('agents', () => {
  const spender = scriptedAgent(
    `for (let n = 0; n < Number(prompt); n++) await call('0.30', 400); return 'done';`,
  );
  const think = (calls: number, rest: object = {}) => ({
    agent: 'scripted',
    access: 'read',
    prompt: String(calls),
    ...rest,
  });

  test('an agent is charged what is metered, under $10 unless the workflow says otherwise', async () => {
    const world = await World.create();
    const work = await world.startUnconfined({ ...spender, steps: { think: think(3) } });
    expect(await work.wait()).toMatchObject({
      disposition: 'COMPLETED',
      usage: { cost: { spent: '900000', reserved: '0', limit: '10000000' }, tokens: { spent: '1200' } },
    });
  });

  test.for([
    [{ limits: { cost: '$1' } }, {}, 'cost'],
    [{ limits: { tokens: 1500 } }, {}, 'tokens'],
    [{}, { maxCost: '$1' }, 'cost'],
  ] as const)('it overshoots %j %j by one call, which is recorded in full', async ([top, own, dimension]) => {
    const world = await World.create();
    const work = await world.startUnconfined({ ...spender, ...top, steps: { think: think(50, own) } });
    expect(await work.wait()).toMatchObject({
      holds: [{ reason: 'LIMIT', step: 'think', limit: { dimension } }],
      usage: { cost: { spent: '1200000', reserved: '0' }, tokens: { spent: '1600' } },
    });
  });

  test('an interrupted agent is charged its whole maxCost, and still goes on', async () => {
    const world = await World.create();
    const agent = scriptedAgent(`
      await call('0.30');
      if (fs.existsSync('died')) return 'done';
      fs.writeFileSync('died', '');
      process.kill(process.pid, 'SIGKILL');`);
    const work = await world.startUnconfined({
      ...agent,
      steps: { think: think(1, { maxCost: '$1', effect: 'none' }) },
    });
    expect(await work.wait()).toMatchObject({
      disposition: 'COMPLETED',
      usage: { cost: { spent: '1300000' } },
    });
  });

  test('a deadline on its maxCost is not renewed by a clock that goes back', async () => {
    const world = await World.create();
    const work = await world.startUnconfined({
      ...spender,
      steps: { think: think(2, { maxCost: '$0.10' }) },
    });
    await work.wait();
    const limit = (limits: object) =>
      world.decide({ type: 'limit', workOrderId: work.id, step: 'think', limits });
    await limit({ elapsed: '3600000' });
    world.moveClock(2 * 3_600_000);
    await work.signal('the time is noted');
    world.moveClock(-2 * 3_600_000);
    await world.decide({ type: 'resume', workOrderId: work.id });
    await limit({ cost: '5000000' });
    expect((await work.wait()).holds).toMatchObject([{ limit: { dimension: 'elapsed' } }]);
  });

  test('once an agent has run, a command cannot lower its own charge', async () => {
    const world = await World.create();
    const cheap = { run: `echo '{"cost":"0.01"}' > "$PRAXIS_USAGE"`, maxCost: '$0.50' };
    const work = await world.startUnconfined({
      ...spender,
      steps: { before: cheap, think: think(0, { needs: 'before' }), after: { ...cheap, needs: 'think' } },
    });
    expect((await work.wait()).steps.map(({ cost }) => cost)).toEqual(['10000', '0', '500000']);
  });

  test("a provider's quota is waited for across a restart, and uses no retry", async () => {
    const world = await World.create();
    const agent = scriptedAgent(`
      fs.appendFileSync('ledger', 'call\\n');
      if (fs.readFileSync('ledger', 'utf8').length > 5) return 'done';
      say({ type: 'error', kind: 'quota', message: 'limit reached', retryAt: Date.now() + 2 * 3600000 });`);
    const work = await world.startUnconfined({ ...agent, steps: { think: think(0) } });
    await world.reaches(work, 'think', 'waiting');
    await world.restart(3_600_000);
    expect(await world.why(work)).toContain('limit reached');
    expect(world.ledger()).toHaveLength(1);
    world.moveClock(3_600_000);
    expect((await work.wait()).disposition).toBe('COMPLETED');
  });

  test("running without a sandbox is a human's decision", async () => {
    const world = await World.create();
    const start = {
      type: 'start',
      ...(await world.prepared({ ...spender, steps: { think: think(1) } })),
      inputs: {},
      unconfined: true,
    } as const;
    await expect(world.praxis.command(start)).rejects.toMatchObject(refusal('HUMAN_REQUIRED'));
    expect((await world.praxis.query({ type: 'list', filter: 'all' })).workOrders).toEqual([]);
  });
});
