import { describe, expect, test } from 'vitest';
import { eventually, gatesOf, holdsOf, statuses, stepOf, untilFile, World } from '../support/world.ts';

/** The most members that were between their "in" and their "out" at once. */
function peak(ledger: string[]): number {
  let inside = 0;
  return Math.max(...ledger.map((line) => (inside += line.startsWith('in') ? 1 : -1)));
}

describe('each', () => {
  test('members are distinct operations, even with the same item, and give a list in order', async () => {
    const world = await World.create();
    const steps = { say: { run: 'cat; [ "$I" != 2 ]', stdin: '${{ item }}', env: { I: '${{ index }}' } } };
    const all = { each: ['a', 'a', 'b'], onFailure: 'continue', steps, output: '${{ steps.say.output }}' };
    const { status } = await world.run({ steps: { all }, output: '${{ steps.all.output }}' });
    expect(status.output).toMatchObject([
      { item: 'a', status: 'succeeded', output: 'a', branch: '' },
      { item: 'a', status: 'succeeded', output: 'a' },
      { item: 'b', status: 'failed', output: null, error: { kind: 'exit' } },
    ]);
    expect(new Set([0, 1, 2].map((at) => stepOf(status, `all[${at}].say`).operationId)).size).toBe(3);
  });

  test('an empty list gives an empty list, and anything but a list is an error', async () => {
    const world = await World.create();
    const steps = { a: { run: 'true' } };
    const { status } = await world.run({
      inputs: { list: { default: [] }, text: { default: 'a b' } },
      steps: { none: { each: 'inputs.list', steps }, wrong: { each: 'inputs.text', steps } },
    });
    expect(stepOf(status, 'none')).toMatchObject({ status: 'succeeded', output: [] });
    expect(status.holds).toMatchObject([{ step: 'wrong', message: expect.stringContaining('not a list') }]);
  });

  test('a member keeps its slot between its steps', async () => {
    const world = await World.create();
    const steps = {
      enter: { run: 'echo in >> ledger; sleep 0.1' },
      leave: { needs: 'enter', run: 'echo out >> ledger' },
    };
    await world.run({ steps: { all: { each: [1, 2, 3, 4, 5, 6, 7], parallel: 3, steps } } });
    expect(world.ledger()).toHaveLength(14);
    expect(peak(world.ledger())).toBeLessThanOrEqual(3);
  });

  test('a held member frees its slot, and canceling it lets the rest complete', async () => {
    const world = await World.create();
    const steps = { work: { run: '[ "$N" != 0 ]', env: { N: '${{ item }}' } } };
    const { work, status } = await world.run({ steps: { all: { each: [0, 1, 2], parallel: 1, steps } } });
    expect(statuses(status)).toMatchObject({
      all: 'held',
      'all[0]': 'held',
      'all[1]': 'succeeded',
      'all[2]': 'succeeded',
    });
    await work.cancel('all[0]');
    const done = await work.wait();
    expect(done.disposition).toBe('COMPLETED');
    expect(stepOf(done, 'all').output).toMatchObject([
      { status: 'canceled' },
      { status: 'succeeded' },
      { status: 'succeeded' },
    ]);
  });

  test('members that come back together still run no more than "parallel" at a time', async () => {
    const world = await World.create();
    const steps = {
      hear: { wait: { signal: 'go' } },
      work: { needs: 'hear', run: 'echo in >> ledger; sleep 0.1; echo out >> ledger' },
    };
    const { work } = await world.run({ steps: { all: { each: [1, 2, 3, 4, 5], parallel: 2, steps } } });
    await work.signal('go');
    expect((await work.wait()).disposition).toBe('COMPLETED');
    expect(peak(world.ledger())).toBeLessThanOrEqual(2);
  });

  test('of three members at their gates, only the approved one advances, across a restart', async () => {
    const world = await World.create({ separate: true });
    const steps = {
      gate: { approve: 'Send ${{ item }}?' },
      send: { needs: 'gate', run: 'echo "$X" >> ledger', env: { X: '${{ item }}' } },
    };
    const { work } = await world.run({
      steps: { all: { each: ['a', 'b', 'c'], steps }, join: { needs: 'all', run: 'true' } },
    });
    await world.approve(work, 'all[1].gate');
    await world.kill();
    const status = await work.wait();
    expect(world.ledger()).toEqual(['b']);
    expect(gatesOf(status)).toEqual(['all[0].gate', 'all[2].gate']);
    expect(stepOf(status, 'join').status).toBe('pending');
  });

  test('limits apply to each member, and one that is held at its own blocks no other', async () => {
    const world = await World.create();
    const pay = { run: 'true', maxCost: '$1' };
    const steps = { one: pay, two: { ...pay, needs: 'one', if: 'item' } };
    const { status } = await world.run({
      steps: { all: { each: [false, true, false], parallel: 1, limits: { cost: '$1.50' }, steps } },
    });
    expect(holdsOf(status)).toEqual(['LIMIT all[1].two']);
    expect(status.holds[0]!.limit).toMatchObject({ scope: 'step', step: 'all[1]' });
    expect(status.usage.cost.spent).toBe('3000000');
  });

  test('no more members are opened while the whole budget is held', async () => {
    const world = await World.create();
    const all = { each: [1, 2, 3, 4, 5], parallel: 1, steps: { pay: { run: 'true', maxCost: '$1' } } };
    const { work, status } = await world.run({ limits: { cost: '$2' }, steps: { all } });
    expect(status.steps.filter(({ kind }) => kind === 'branch')).toHaveLength(3);
    await world.decide({ type: 'limit', workOrderId: work.id, limits: { cost: '5000000' } });
    expect((await work.wait()).disposition).toBe('COMPLETED');
  });

  test('a wide fan-out with large outputs is read back whole from the store', async () => {
    const world = await World.create({
      files: { 'f.mjs': 'export const pad = (n) => String(n).padEnd(5000);' },
    });
    const all = {
      each: [...Array(2000).keys()],
      steps: { pad: { call: './f.mjs#pad', with: '${{ item }}' } },
      output: '${{ steps.pad.output }}',
    };
    const output = '${{ size(steps.all.output.filter(m, m.output.startsWith(string(m.item) + " "))) }}';
    expect((await world.run({ steps: { all }, output })).status.output).toBe(2000);
  });
});

describe('the scheduler', () => {
  test('takes work orders in turn, within the configured concurrency', async () => {
    const world = await World.create({ config: 'concurrency: { run: 1 }' });
    const blocker = await world.start({ steps: { block: { run: untilFile('go') } } });
    await world.reaches(blocker, 'block', 'running');
    const many = (name: string) => ({
      steps: { all: { each: [1, 2, 3], steps: { line: { run: `echo ${name} >> ledger` } } } },
    });
    const [a, b] = [await world.start(many('a')), await world.start(many('b'))];
    expect(await world.why(a)).toContain('waiting for a worker');
    world.write('go', '');
    await Promise.all([a.wait(), b.wait()]);
    expect(world.ledger().join('')).toBe('ababab');
  });

  test('gives waiting, held and paused work no slot', async () => {
    const world = await World.create({ config: 'concurrency: { run: 1 }' });
    await world.run({ steps: { gate: { approve: '?' }, broken: { run: 'exit 1' } } });
    const paused = await world.start({
      steps: { slow: { run: 'echo x >> ledger; sleep 600', effect: 'none' } },
    });
    await eventually(() => expect(world.ledger()).toHaveLength(1));
    await paused.pause();
    expect((await world.run({ steps: { a: { run: 'true' } } })).status.disposition).toBe('COMPLETED');
  });
});
