import { describe, expect, test } from 'vitest';
import type { Command, Work } from '../../src/index.ts';
import { insightResults, type InsightQuery, type InsightResults } from '../../src/protocol/insights.ts';
import { change, hear, line } from '../support/changes.ts';
import { scriptedAgent } from '../support/scripted-agent.ts';
import { eventually, refusal, statuses, stepOf, untilFile, World } from '../support/world.ts';

type Fields<Type> = Omit<Extract<InsightQuery, { type: Type }>, 'type' | 'workOrderId'>;

/** Every answer must fit its schema. */
async function ask<Type extends InsightQuery['type']>(
  world: World,
  { id }: Pick<Work, 'id'>,
  type: Type,
  fields: Partial<Fields<Type>> = {},
): Promise<InsightResults[Type]> {
  const answer = await world.praxis.query({ type, workOrderId: id, ...fields } as InsightQuery);
  return insightResults[type].parse(answer) as InsightResults[Type];
}

/** Walks down with `steps`, two to a page, and looks at each with `step`. */
async function walk(world: World, work: Work, step?: string): Promise<string[]> {
  const found: string[] = [];
  let cursor: string | undefined;
  do {
    const page = await ask(world, work, 'steps', { step, cursor, limit: 2 });
    for (const { path, status } of page.steps)
      found.push(`${path} ${status}`, ...(await walk(world, work, path)));
    cursor = page.nextCursor;
  } while (cursor);
  return found;
}

async function expectSameAsStatus(world: World, work: Work): Promise<void> {
  const { steps } = await work.status();
  expect(await walk(world, work)).toEqual(steps.map(({ path, status }) => `${path} ${status}`));
  for (const step of steps) expect((await ask(world, work, 'step', { step: step.path })).step).toEqual(step);
}

const paid = (maxCost: string, rest: object = {}) => ({ run: 'echo paid', maxCost, effect: 'none', ...rest });
const files = {
  'child.json': JSON.stringify({
    limits: { cost: '$2' },
    steps: { pay: paid('$0.20'), gate: { needs: 'pay', approve: 'Fine?' } },
  }),
  'same.mjs': 'export default (input) => input;',
};
const nested = {
  limits: { cost: '$5', reserve: '$1', elapsed: '1d', perRun: { attempts: 50 } },
  steps: {
    fix: { loop: { max: 2 }, steps: { code: paid('$0.10', { limits: { cost: '$1' } }) } },
    fan: {
      each: ['a', 'b', { c: 1 }],
      limits: { attempts: 3 },
      steps: { one: { run: 'test "$I" != 1', env: { I: '${{ index }}' }, effect: 'none' } },
    },
    sub: { workflow: 'child.json' },
    later: { needs: ['fix', 'fan', 'sub'], limits: { tokens: 7 }, steps: { last: paid('$0.05') } },
  },
  accept: { checks: { fine: 'true' } },
};

async function startNested() {
  const world = await World.create({ files });
  const { work, status } = await world.run(nested);
  return { world, work, child: world.praxis.work(stepOf(status, 'sub').childWorkOrderId!) };
}

async function finish(world: World, work: Work): Promise<void> {
  await work.cancel('fan[1]');
  expect((await world.approve(work, 'sub.gate')).disposition).toBe('COMPLETED');
}

describe('steps', () => {
  test('level by level they are those of the status, while open, when closed, after a restart and in a child', async () => {
    const { world, work, child } = await startNested();
    for (const next of [() => finish(world, work), () => world.restart(), async () => {}]) {
      await expectSameAsStatus(world, work);
      await expectSameAsStatus(world, child);
      await next();
    }
    expect((await ask(world, child, 'plan')).steps).toEqual([
      { path: 'pay', kind: 'run', needs: [] },
      { path: 'gate', kind: 'approve', needs: ['pay'] },
    ]);
  });

  test('the plan has what is not reached, and members are tallied, labelled and filtered', async () => {
    const { world, work } = await startNested();
    expect((await ask(world, work, 'plan')).steps.map(({ path }) => path)).toEqual(
      'fix fix.code fan fan.one sub sub.pay sub.gate later later.last @result @accept.fine'.split(' '),
    );
    expect(await ask(world, work, 'steps', { step: 'later' })).toEqual({ steps: [], total: 0 });
    expect(await ask(world, work, 'step', { step: 'later.last' })).toEqual({ paused: false });
    const [fix, fan] = (await ask(world, work, 'steps')).steps;
    expect(fix!.members).toEqual({ opened: 2, tally: [{ status: 'succeeded', count: 2 }] });
    expect(fan!.members).toEqual({
      opened: 3,
      expected: 3,
      tally: [
        { status: 'held', count: 1 },
        { status: 'succeeded', count: 2 },
      ],
    });
    const succeeded = await ask(world, work, 'steps', { step: 'fan', status: 'succeeded' });
    expect(succeeded.steps.map(({ path, label }) => `${path} ${label}`)).toEqual([
      'fan[0] a',
      'fan[2] {"c":1}',
    ]);
    await work.pause('fan');
    expect((await ask(world, work, 'step', { step: 'fan' })).paused).toBe(true);
  });

  test('a redo leaves later passes stale, and takes the steps of the child that it replaces', async () => {
    const world = await World.create({
      files: { 'quick.json': JSON.stringify({ steps: { a: line('a') } }) },
    });
    const { work, status } = await world.run({
      steps: {
        fix: { loop: { max: 3, until: 'feedback != "" || index == 2' }, steps: { code: line('code') } },
        sub: { needs: 'fix', workflow: 'quick.json' },
        review: { needs: 'sub', approve: 'Good?', redo: 'fix' },
      },
    });
    const first = world.praxis.work(stepOf(status, 'sub').childWorkOrderId!);
    await expectSameAsStatus(world, first);
    await world.decide({ type: 'reject', workOrderId: work.id, reason: 'Again' });
    expect(statuses(await work.wait())).toMatchObject({ 'fix[0]': 'succeeded', 'fix[2].code': 'stale' });
    await expectSameAsStatus(world, work);
    expect((await ask(world, work, 'step', { step: 'fix' })).members).toEqual({
      opened: 1,
      tally: [
        { status: 'succeeded', count: 1 },
        { status: 'stale', count: 2 },
      ],
    });
    expect(await walk(world, first)).toEqual([]);
    expect((await ask(world, first, 'attempts')).total).toBe(1);
    expect((await ask(world, work, 'attempts', { step: 'sub' })).total).toBe(2);
  });

  test('they follow a change', async () => {
    const world = await World.create();
    const fan = (text: string) => ({ each: [1, 2], steps: { a: line('a'), b: line(text, { needs: 'a' }) } });
    const { work } = await world.run({ steps: { fan: fan('old'), end: hear({ needs: 'fan' }) } });
    await expectSameAsStatus(world, work);
    await change(world, work, {
      steps: { fan: fan('new'), added: line('added'), end: hear({ needs: 'fan' }) },
    });
    await expectSameAsStatus(world, work);
    expect((await ask(world, work, 'plan')).steps.map(({ path }) => path)).toContain('added');
    expect((await ask(world, work, 'runs')).runs).toMatchObject([{ revision: 2 }]);
  });

  test("a schedule's ticks are its members", async () => {
    const world = await World.create();
    const { workOrderId } = await world.decide({
      type: 'schedule',
      ...(await world.prepared({ workspace: 'directory', steps: { pay: paid('$0.10') } })),
      inputs: {},
      schedule: { timing: { everyMs: 3_600_000 }, overlap: 'allow', catchUp: 'all' },
      limits: { cost: '1000000' },
    } as Command);
    const work = world.praxis.work(workOrderId!);
    await world.restart(2 * 3_600_000);
    await eventually(async () => {
      const [ticks] = (await ask(world, work, 'steps')).steps;
      expect(ticks!.members).toEqual({ opened: 2, tally: [{ status: 'succeeded', count: 2 }] });
    });
    await expectSameAsStatus(world, work);
    expect((await ask(world, work, 'spend')).points.at(-1)).toMatchObject({ spent: '200000' });
    expect((await ask(world, work, 'plan')).steps.map(({ path }) => path)).toEqual(['tick', 'tick.pay']);
  });

  test('a wrong id, path or cursor is refused with its cause', async () => {
    const { world, work } = await startNested();
    const refused = (answer: Promise<unknown>, code: string, message: string) =>
      expect(answer).rejects.toMatchObject(refusal(code, message));
    await refused(ask(world, { id: `${work.id}-9` }, 'spend'), 'NOT_FOUND', 'no work order');
    await refused(ask(world, work, 'steps', { step: 'nope' }), 'NOT_FOUND', 'praxis status');
    await refused(ask(world, work, 'step', { step: 'fix.code' }), 'NOT_FOUND', 'index');
    await refused(ask(world, work, 'attempts', { cursor: '-1' }), 'BAD_REQUEST', 'not a cursor');
  });
});

describe('attempts', () => {
  test('each has its result, charge and log, and a child sees its own', async () => {
    const { world, work, child } = await startNested();
    const all = await ask(world, work, 'attempts');
    expect(all.total).toBe(6);
    expect(all.attempts.reduce((sum, { cost }) => sum + Number(cost), 0)).toBe(400_000);
    const first = await ask(world, work, 'attempts', { step: 'fix', limit: 1 });
    expect(first).toMatchObject({
      total: 2,
      attempts: [{ step: 'fix[1].code', cost: '100000', logSize: 5 }],
    });
    const rest = await ask(world, work, 'attempts', { step: 'fix', cursor: first.nextCursor });
    expect(rest).toEqual({ total: 2, attempts: [expect.objectContaining({ step: 'fix[0].code' })] });
    expect((await ask(world, work, 'attempts', { step: 'fan[1]' })).attempts).toMatchObject([
      { result: 'failed', exitCode: 1, message: expect.stringContaining('1'), logSize: 0 },
    ]);
    const { runId, segmentId } = (await child.status()).run;
    expect((await ask(world, child, 'attempts')).attempts).toMatchObject([{ step: 'pay', runId, segmentId }]);
  });

  test('a running agent shows what is metered and reserved, against its own maxCost too', async () => {
    const world = await World.create();
    const work = await world.startUnconfined({
      ...scriptedAgent("await call('0.03', 40); await sleep(600000);"),
      workspace: 'directory',
      steps: { think: { agent: 'scripted', prompt: 'Go', maxCost: '$0.50' } },
    });
    await eventually(async () =>
      expect((await ask(world, work, 'attempts')).attempts).toMatchObject([
        { result: 'running', cost: '30000', tokens: '40' },
      ]),
    );
    const { spent, reserved } = (await work.status()).usage.cost;
    expect((await ask(world, work, 'spend')).points.at(-1)).toMatchObject({ spent, reserved });
    expect((await ask(world, work, 'ledgers')).ledgers.at(-1)).toMatchObject({
      scope: 'operation',
      step: 'think',
      meters: [{ dimension: 'cost', spent, reserved, limit: '500000' }],
    });
  });

  test('a kill begins a segment, a reconciliation settles the doubt, and a rerun is another run', async () => {
    const world = await World.create({ separate: true });
    const send = { run: `echo x >> ledger; ${untilFile('go')}; exit 1`, maxCost: '$0.25', onFailure: 'fail' };
    const work = await world.start({ steps: { send } });
    await eventually(() => expect(world.ledger()).toHaveLength(1));
    await world.kill();
    await work.wait();
    expect((await ask(world, work, 'attempts')).attempts).toMatchObject([
      { result: 'interrupted', effect: 'unknown' },
    ]);
    world.write('go', '');
    await world.decide({
      type: 'reconcile',
      workOrderId: work.id,
      steps: ['send'],
      applied: false,
      note: 'No',
    });
    await work.wait();
    await world.decide({ type: 'rerun', workOrderId: work.id });
    const { run, usage } = await work.wait();
    const { runs } = await ask(world, work, 'runs');
    expect(runs).toMatchObject([
      { runId: run.runId, state: 'FAILED', attempts: '1', segments: [{ segmentId: run.segmentId }] },
      { runId: run.predecessorRunId, state: 'FAILED', attempts: '2', segments: [{}, {}] },
    ]);
    const { attempts } = await ask(world, work, 'attempts');
    expect(attempts.map(({ segmentId }) => segmentId).toReversed()).toEqual(
      runs.toReversed().flatMap(({ segments }) => segments.map(({ segmentId }) => segmentId)),
    );
    expect(attempts.at(-1)).toMatchObject({ effect: 'not-applied' });
    for (const parts of [runs, attempts])
      expect(String(parts.reduce((sum, { cost }) => sum + Number(cost), 0))).toBe(usage.cost.spent);
  });
});

describe('limits', () => {
  const brief = ({ ledgers }: InsightResults['ledgers']) =>
    ledgers.map(({ scope, path, ended, meters }) => {
      const counted = meters.filter(({ dimension }) => dimension !== 'elapsed');
      const figures = counted.map(({ dimension, spent, limit }) => `${dimension} ${spent}/${limit}`);
      return `${scope} ${path ?? '-'} ${ended ? 'ended' : 'open'}: ${figures.join(', ')}`;
    });

  test('each has one ledger, which outlives what it covers', async () => {
    const { world, work, child } = await startNested();
    await world.decide({ type: 'limit', workOrderId: child.id, limits: { cost: '3000000' } });
    expect(brief(await ask(world, work, 'ledgers'))).toEqual([
      'workOrder - open: cost 400000/5000000, reserve 0/1000000',
      'run - open: attempts 6/50',
      'step fix[1].code ended: cost 200000/1000000',
      'step fan[0] ended: attempts 1/3',
      'step fan[1] open: attempts 1/3',
      'step fan[2] ended: attempts 1/3',
      'workOrder sub open: cost 200000/3000000',
      'step later open: tokens 0/7',
    ]);
    await finish(world, work);
    const closed = await ask(world, work, 'ledgers');
    expect(closed.ledgers.map(({ ended }) => ended)).toEqual(Array(8).fill(true));
    await world.restart(3_600_000);
    expect(await ask(world, work, 'ledgers')).toEqual(closed);
    const { elapsed } = (await work.status()).usage;
    expect(closed.ledgers[0]!.meters).toContainEqual({ dimension: 'elapsed', ...elapsed });
    expect(brief(await ask(world, child, 'ledgers'))).toEqual(['workOrder - ended: cost 200000/3000000']);
  });

  test("milestones say who decided, on a child's page too, and leave out the routine", async () => {
    const { world, work, child } = await startNested();
    await finish(world, work);
    const types = async (of: Work) =>
      (await ask(world, of, 'milestones')).entries.map(({ type }) => type).toReversed();
    expect((await types(child)).join(' ')).toBe(
      'order.opened run.started gate.opened human.decided gate.decided run.ended order.accepted order.closed',
    );
    expect((await types(work)).filter((type) => type === 'order.closed')).toHaveLength(1);
    const { entries } = await ask(world, work, 'milestones');
    expect(await world.history(work)).toEqual(expect.arrayContaining(entries));
    expect(entries.map(({ type }) => type)).toEqual(expect.arrayContaining(['step.stopping', 'hold.raised']));
    expect(entries.find(({ type }) => type === 'human.decided')!.event).toMatchObject({
      by: 'owner',
      method: 'passphrase',
    });
  });
});

test('of 10,000 members, asked about while they run, every answer is small and the totals are exact', async () => {
  const world = await World.create({ files });
  const one = { call: './same.mjs#default', with: '${{ item }}', maxCost: '$0.01', effect: 'none' };
  const work = await world.start({
    steps: { fan: { each: [...Array(10_000).keys()], parallel: 64, steps: { one } } },
  });
  while ((await work.status({ limit: 1 })).state !== 'CLOSED')
    await Promise.all([ask(world, work, 'steps', { step: 'fan' }), ask(world, work, 'spend')]);
  const { steps } = await ask(world, work, 'steps');
  expect(steps[0]!.members).toEqual({ opened: 10_000, tally: [{ status: 'succeeded', count: 10_000 }] });
  expect((await ask(world, work, 'steps', { step: 'fan' })).steps).toHaveLength(200);
  expect(await ask(world, work, 'steps', { step: 'fan', skip: 9999 })).toMatchObject({
    total: 10_000,
    steps: [{ path: 'fan[9999]' }],
  });
  expect(await ask(world, work, 'attempts', { limit: 3 })).toMatchObject({
    total: 10_000,
    attempts: [{}, {}, {}],
  });
  const { points } = await ask(world, work, 'spend');
  expect(points.length).toBeLessThanOrEqual(250);
  expect(points.length).toBeGreaterThan(10);
  expect(points.map(({ at }) => at)).toEqual(points.map(({ at }) => at).toSorted((a, b) => a - b));
  expect([points[0], points.at(-1)]).toMatchObject([{ spent: '0' }, { spent: '100000000', reserved: '0' }]);
});
