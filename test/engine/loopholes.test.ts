// Ordinary features, combined in ways that could get around a promise.

import { describe, expect, test } from 'vitest';
import { scriptedAgent } from '../support/scripted-agent.ts';
import { eventually, gatesOf, holdsOf, refusal, stepOf, untilFile, World } from '../support/world.ts';

const line = (text: string, rest: object = {}) => ({ run: `echo ${text} >> ledger`, ...rest });
const failsUntilFixed = (needs: string) => ({
  needs,
  run: 'test -e fixed',
  effect: 'none',
  onFailure: 'fail',
});

describe('nothing silently happens twice', () => {
  const BESIDE_GATE = {
    build: { run: 'true', effect: 'none' },
    mail: { needs: 'build', run: `echo sent >> ledger; ${untilFile('go')}` },
    review: { needs: 'build', approve: '?', redo: 'build' },
  };

  test('a redo lists an external step that is still running, and the gate cannot be canceled meanwhile', async () => {
    const world = await World.create();
    const work = await world.start({ steps: BESIDE_GATE });
    await world.reaches(work, 'mail', 'running');
    const reject = { type: 'reject', workOrderId: work.id, reason: 'no' } as const;
    await expect(world.decide(reject)).rejects.toMatchObject(refusal('REPEAT_UNCONFIRMED', '--repeat mail'));
    await world.decide({ ...reject, repeat: ['mail'] });
    await expect(work.cancel('review')).rejects.toMatchObject(refusal('WRONG_STATE', 'already rejected'));
    expect(await world.why(work)).toContain('review was rejected, and waits');
    world.write('go', '');
    expect(gatesOf(await work.wait())).toEqual(['review']);
  });

  test('two redos that overlap both take place', async () => {
    const world = await World.create();
    const other = { run: 'true', effect: 'none' };
    const review = { ...BESIDE_GATE.review, needs: ['build', 'other'] };
    const steps = {
      ...BESIDE_GATE,
      other,
      review,
      second: { needs: 'other', approve: '?', redo: 'other' },
      after: line('after', { needs: 'mail' }),
    };
    const work = await world.start({ steps });
    await world.reaches(work, 'mail', 'running');
    await world.reaches(work, 'review', 'waiting');
    for (const step of ['review', 'second'])
      await world.decide({ type: 'reject', workOrderId: work.id, step, reason: 'no', repeat: ['mail'] });
    world.write('go', '');
    const status = await work.wait();
    expect(gatesOf(status)).toEqual(['review', 'second']);
    expect(['build', 'other', 'after'].map((path) => stepOf(status, path).attempts)).toEqual([2, 2, 1]);
  });

  test('a redo lists an external step whose result was reused', async () => {
    const world = await World.create();
    const { work } = await world.run({
      steps: {
        mail: line('sent'),
        check: failsUntilFixed('mail'),
        review: { needs: 'check', approve: '?', redo: 'mail' },
      },
    });
    world.write('fixed', '');
    await world.decide({ type: 'rerun', workOrderId: work.id, reuse: true });
    await work.wait();
    await expect(world.decide({ type: 'reject', workOrderId: work.id, reason: 'no' })).rejects.toMatchObject(
      refusal('REPEAT_UNCONFIRMED'),
    );
    await world.decide({ type: 'reject', workOrderId: work.id, reason: 'no', repeat: ['mail'] });
    expect(gatesOf(await work.wait())).toEqual(['review']);
    expect(world.ledger()).toEqual(['sent', 'sent']);
  });

  test('an item that has moved in its list is not given its effect again', async () => {
    const world = await World.create();
    const all = {
      each: 'inputs.to',
      parallel: 1,
      steps: { mail: { run: 'echo "$TO" >> ledger', env: { TO: '${{ item }}' } } },
    };
    const { work } = await world.run(
      { inputs: { to: {} }, steps: { all, check: failsUntilFixed('all') } },
      { inputs: { to: ['a', 'c'] } },
    );
    await world.decide({ type: 'rerun', workOrderId: work.id, reuse: true, inputs: { to: ['a', 'b', 'c'] } });
    expect(holdsOf(await work.wait())).toEqual(['STEP_FAILED all[1].mail', 'STEP_FAILED all[2].mail']);
    expect(world.ledger()).toEqual(['a', 'c']);
  });
});

describe('a budget is a budget', () => {
  const pay = (maxCost: string, rest: object = {}) =>
    line('paid', { maxCost, effect: 'idempotent', ...rest });

  test("a program cannot renew a branch's limit by canceling it and running again", async () => {
    const world = await World.create();
    const { work } = await world.run({
      steps: { all: { limits: { cost: '$1' }, loop: { max: 9 }, steps: { pay: pay('$0.50') } } },
    });
    await work.cancel('all');
    await expect(world.praxis.command({ type: 'rerun', workOrderId: work.id })).rejects.toMatchObject(
      refusal('HUMAN_REQUIRED'),
    );
  });

  test('a step that the reserve cannot pay for goes on under a raised limit', async () => {
    const world = await World.create();
    const { work } = await world.run({
      limits: { cost: '$1', reserve: '$0.50' },
      steps: { big: pay('$0.70') },
    });
    await world.decide({ type: 'retry', workOrderId: work.id, step: 'big', fromReserve: true });
    expect(holdsOf(await work.wait())).toEqual(['LIMIT big']);
    await world.decide({ type: 'limit', workOrderId: work.id, limits: { cost: '2000000' } });
    expect((await work.wait()).disposition).toBe('COMPLETED');
  });

  test('the hint for an expired deadline is still enough the next morning', async () => {
    const world = await World.create();
    const { work } = await world.run({
      limits: { elapsed: '1h' },
      steps: { hear: { wait: { signal: 'go' } }, late: line('x', { needs: 'hear' }) },
    });
    world.moveClock(3_600_000);
    await work.signal('go');
    await work.wait();
    world.moveClock(9 * 3_600_000);
    expect((await work.status()).holds[0]!.commands[0]).toMatch(/--elapsed 20h/);
  });
});

describe('no work gets past a human', () => {
  const fanOut = { each: ['a'], steps: { ok: { approve: '?' } } };

  test("canceling a member's gate does not open what follows the fan-out", async () => {
    const world = await World.create();
    const sum = line('summed', { needs: 'docs', if: 'size(steps.docs.output) > 0' });
    const { work } = await world.run({
      steps: { docs: fanOut, publish: line('published', { needs: 'docs' }), sum },
    });
    await work.cancel('docs[0].ok');
    await work.wait();
    expect(world.ledger()).toEqual(['summed']);
  });

  test("a member's approval is about the tree that it showed", async () => {
    const world = await World.create({ git: true });
    const steps = {
      docs: fanOut,
      more: { needs: 'docs', run: 'touch extra', effect: 'workspace' },
      publish: { needs: 'more', run: 'true' },
    };
    const { work } = await world.run({ workspace: 'branch', steps });
    expect(gatesOf(await world.approve(work))).toEqual(['publish']);
  });

  test('outside git, a gate approved while an agent is running has not seen its work', async () => {
    const world = await World.create();
    const agent = scriptedAgent(
      `while (!fs.existsSync('go')) await sleep(20); fs.writeFileSync('written', 'x'); return 'done';`,
    );
    const work = await world.startUnconfined({
      ...agent,
      workspace: 'directory',
      steps: { code: { agent: 'scripted', prompt: 'Go' }, gate: { approve: 'Something else?' } },
    });
    await world.reaches(work, 'code', 'running');
    await world.decide({ type: 'approve', workOrderId: work.id, step: 'gate' });
    world.write('go', '');
    const after = await work.wait();
    expect([after.disposition, gatesOf(after)]).toEqual([null, ['@accept']]);
  });

  test("what a failed run's agent left in a reused workspace still needs a human's acceptance", async () => {
    const world = await World.create({ git: true });
    const agent = scriptedAgent(
      `fs.writeFileSync('left', 'behind'); say({ type: 'error', kind: 'other', message: 'no' });`,
    );
    const code = { agent: 'scripted', prompt: 'Go', if: 'inputs.code', onFailure: 'fail' };
    const work = await world.startUnconfined(
      { ...agent, inputs: { code: {} }, steps: { code } },
      { code: true },
    );
    await work.wait();
    await world.decide({ type: 'rerun', workOrderId: work.id, reuse: true, inputs: { code: false } });
    expect(gatesOf(await work.wait())).toEqual(['@accept']);
  });
});

describe('there is always a way on', () => {
  test.for([
    ['@accept.red', { accept: { checks: { red: 'test -e fixed' } } }],
    ['@setup', { setup: 'test -e fixed' }],
  ] as const)('giving up on %s fails the run, which a linked run can correct', async ([step, keys]) => {
    const world = await World.create();
    const { work, status } = await world.run({ ...keys, steps: { a: line('a', { effect: 'none' }) } });
    expect(status.holds[0]!.commands.at(-1)).toBe(`praxis cancel ${work.id} ${step}`);
    await work.cancel(step);
    expect(await work.wait()).toMatchObject({ state: 'OPEN', run: { state: 'FAILED' } });
    world.write('fixed', '');
    await world.praxis.command({ type: 'rerun', workOrderId: work.id, reuse: true });
    expect((await work.wait()).disposition).toBe('COMPLETED');
    expect(world.ledger()).toEqual(['a']);
  });

  test('a wait follows a dependency while that moves, and returns when it needs a human', async () => {
    const world = await World.create();
    const first = await world.start({
      steps: { slow: { run: untilFile('go') }, gate: { needs: 'slow', approve: '?' } },
    });
    const second = await world.start({ steps: { other: { wait: { workOrder: first.id } } } });
    let returned = false;
    const waited = second.wait().finally(() => (returned = true));
    await world.reaches(first, 'slow', 'running');
    await eventually(async () => expect(await world.why(second)).toContain(`praxis why ${first.id}`));
    expect(returned).toBe(false);
    world.write('go', '');
    expect((await waited).state).toBe('OPEN');
    await world.approve(first);
    expect((await second.wait()).disposition).toBe('COMPLETED');
  });

  test("a child without an output gives its parent its steps' results", async () => {
    const world = await World.create({ files: { 'child.yaml': 'steps: { x: { run: echo found } }' } });
    const { status } = await world.run({
      steps: { child: { workflow: 'child.yaml' } },
      output: '${{ steps.child.output.x.output }}',
    });
    expect(status.output).toBe('found');
  });
});
