import { describe, expect, test } from 'vitest';
import { holdsOf, refusal, statuses, stepOf, untilFile, World } from '../support/world.ts';

describe('steps and needs', () => {
  test('the smallest workflow completes and closes', async () => {
    const world = await World.create();
    const { status } = await world.run({ steps: { hello: { run: 'echo hi' } } });
    expect(status).toMatchObject({
      state: 'CLOSED',
      disposition: 'COMPLETED',
      run: { state: 'COMPLETED' },
      steps: [{ path: 'hello', status: 'succeeded', attempts: 1, output: 'hi', exitCode: 0 }],
      gates: [],
      holds: [],
      usage: { cost: { spent: '0', reserved: '0' } },
      output: null,
    });
  });

  test('a step starts the moment its own needs allow, while an unrelated one is still running', async () => {
    const world = await World.create();
    const { status } = await world.run({
      steps: {
        slow: { run: untilFile('done') },
        first: { run: 'true' },
        second: { needs: 'first', run: 'touch done' },
      },
    });
    expect(status.disposition).toBe('COMPLETED');
  });

  test('values flow from inputs through commands and functions to the output', async () => {
    const world = await World.create({
      files: { 'math.ts': 'export const double = (n: number): number => n * 2;' },
    });
    const { status } = await world.run(
      `
inputs: { n: { type: integer } }
steps:
  count: { run: 'echo "{\\"n\\": $N}"', env: { N: '\${{ inputs.n + 1 }}' }, schema: { type: object } }
  group:
    needs: count
    steps:
      twice: { call: ./math.ts#double, with: '\${{ steps.count.output.n }}' }
output: { answer: '\${{ steps.group.output.twice.output }}' }
`,
      { inputs: { n: 20 } },
    );
    expect(status.output).toEqual({ answer: 42 });
    expect(stepOf(status, 'group').output).toMatchObject({ twice: { status: 'succeeded', output: 42 } });
  });

  test('a skip spreads through "all", stops at "any", and does not matter to "always"', async () => {
    const world = await World.create();
    const { status } = await world.run({
      steps: {
        off: { if: 'false', run: 'true' },
        on: { run: 'true' },
        all: { needs: ['off', 'on'], run: 'true' },
        any: { needs: ['off', 'on'], join: 'any', run: 'true' },
        none: { needs: ['off', 'all'], join: 'any', run: 'true' },
        always: { needs: 'off', join: 'always', run: 'true' },
      },
    });
    expect(statuses(status)).toEqual({
      off: 'skipped',
      on: 'succeeded',
      all: 'skipped',
      any: 'succeeded',
      none: 'skipped',
      always: 'succeeded',
    });
    expect(status.disposition).toBe('COMPLETED');
  });

  test('a long list of steps is paged in order, live and ended steps together', async () => {
    const world = await World.create();
    const ids = Array.from({ length: 45 }, (_, at) => `s${at}`);
    const steps = Object.fromEntries(
      ids.map((id, at) => [id, at % 2 ? { approve: '?' } : { if: 'false', run: 'true' }]),
    );
    const { work } = await world.run({ steps });
    const seen: string[] = [];
    let cursor: string | undefined;
    do {
      const page = await work.status({ cursor, limit: 10 });
      seen.push(...page.steps.map(({ path }) => path));
      cursor = page.nextCursor;
    } while (cursor);
    expect(seen).toEqual(ids);
  });
});

describe('failures', () => {
  const aboveJoin = (check: object) => ({
    steps: {
      check,
      middle: { needs: 'check', run: 'true' },
      other: { run: 'true' },
      join: { needs: ['middle', 'other'], join: 'any', run: 'echo joined >> ledger' },
    },
  });

  test.for(['hold', 'fail'])(
    'a failed check two steps above a join keeps it back under "%s"',
    async (onFailure) => {
      const world = await World.create();
      const { work, status } = await world.run(aboveJoin({ run: 'exit 1', onFailure }));
      expect(world.ledger()).toEqual([]);
      expect(status.disposition).toBeNull();
      expect(await world.why(work, 'join')).toMatch(/check (is held|failed)/);
      expect(await world.why(work)).toMatch(/check (is held|failed)/);
    },
  );

  test('the same join runs when the check was skipped by its "if"', async () => {
    const world = await World.create();
    await world.run(aboveJoin({ run: 'exit 1', if: 'false' }));
    expect(world.ledger()).toEqual(['joined']);
  });

  test('a canceled step does not turn into a skip that a join can pass, nor into optional work', async () => {
    const world = await World.create();
    const { work } = await world.run(aboveJoin({ run: 'exit 1' }));
    await work.cancel('check');
    const status = await work.wait();
    expect(world.ledger()).toEqual([]);
    expect(status.run).toMatchObject({ state: 'FAILED', error: { message: 'check was canceled' } });
    expect(await world.why(work, 'join')).toContain('check was canceled');
  });

  test('a held step lets other branches go on, and a retry is a new attempt of the same operation', async () => {
    const world = await World.create();
    const { work, status } = await world.run({
      steps: {
        flaky: {
          run: 'echo "$PRAXIS_OPERATION_ID $PRAXIS_ATTEMPT_ID" >> ledger; test -e fixed',
          effect: 'idempotent',
        },
        after: { needs: 'flaky', run: 'true' },
        other: { run: 'true' },
      },
    });
    expect(statuses(status)).toEqual({ flaky: 'held', after: 'pending', other: 'succeeded' });
    expect(holdsOf(status)).toEqual(['STEP_FAILED flaky']);
    world.write('fixed', '');
    await world.praxis.command({ type: 'retry', workOrderId: work.id, step: 'flaky' });
    expect((await work.wait()).disposition).toBe('COMPLETED');
    const [first, second] = world.ledger().map((line) => line.split(' '));
    expect(second![0]).toBe(first![0]);
    expect(second![1]).not.toBe(first![1]);
  });

  test("a failed external step repeats only on a human's word", async () => {
    const world = await World.create();
    const { work } = await world.run({ steps: { send: { run: 'echo x >> ledger; exit 1' } } });
    const retry = { type: 'retry', workOrderId: work.id, step: 'send' } as const;
    await expect(world.praxis.command(retry)).rejects.toMatchObject(refusal('HUMAN_REQUIRED'));
    expect(world.ledger()).toHaveLength(1);
    await world.decide(retry);
    await work.wait();
    expect(world.ledger()).toHaveLength(2);
  });

  test('"retries" tries again after a back-off, then leaves it to onFailure', async () => {
    const world = await World.create();
    const { status } = await world.run({
      steps: {
        flaky: { run: 'echo x >> ledger; exit 7', effect: 'idempotent', retries: 1, onFailure: 'continue' },
      },
    });
    expect(stepOf(status, 'flaky')).toMatchObject({ status: 'failed', attempts: 2, exitCode: 7 });
    expect(world.ledger()).toHaveLength(2);
  });

  test('"continue" lets dependents read the failure', async () => {
    const world = await World.create();
    const { status } = await world.run(`
steps:
  broken: { run: 'echo oops >&2; exit 3', onFailure: continue }
  reader:
    needs: broken
    run: cat
    stdin: '\${{ steps.broken.status }} \${{ steps.broken.exitCode }} \${{ steps.broken.error.kind }} \${{ steps.broken.log }}'
`);
    expect(stepOf(status, 'reader').output).toBe('failed 3 exit oops');
    expect(status.disposition).toBe('COMPLETED');
  });

  test('"fail" ends the run, stops the rest, and still runs "join: always" steps', async () => {
    const world = await World.create();
    const { status } = await world.run({
      steps: {
        slow: { run: 'touch started; sleep 600', effect: 'none' },
        broken: { run: `${untilFile('started')}; exit 1`, onFailure: 'fail' },
        next: { needs: 'broken', run: 'true' },
        tidy: { needs: ['next', 'slow'], join: 'always', run: 'true' },
      },
    });
    expect(statuses(status)).toEqual({
      slow: 'canceled',
      broken: 'failed',
      next: 'canceled',
      tidy: 'succeeded',
    });
    expect(status).toMatchObject({
      state: 'OPEN',
      disposition: null,
      run: { state: 'FAILED' },
      settled: true,
    });
  });

  test('"continue" on a branch covers what is inside it', async () => {
    const world = await World.create();
    const { status } = await world.run({
      steps: {
        outer: {
          onFailure: 'continue',
          steps: { inner: { steps: { a: { run: 'exit 1' }, b: { needs: 'a', run: 'true' } } } },
        },
        after: { needs: 'outer', run: 'cat', stdin: '${{ steps.outer.error.message }}' },
      },
    });
    expect(statuses(status)).toMatchObject({
      outer: 'failed',
      'outer.inner.b': 'canceled',
      after: 'succeeded',
    });
    expect(stepOf(status, 'after').output).toContain('outer.inner.a failed');
  });

  test('a timeout fails a step that is safe to repeat, and leaves an external one unknown', async () => {
    const world = await World.create();
    const slow = { run: 'sleep 600', timeout: '200ms' };
    const { status } = await world.run({ steps: { safe: { ...slow, effect: 'none' }, outside: slow } });
    expect(holdsOf(status)).toEqual(['STEP_FAILED safe', 'UNKNOWN_EFFECT outside']);
    expect(stepOf(status, 'safe').error?.kind).toBe('timeout');
  });

  test('a branch that times out is stopped, held, and can be started again', async () => {
    const world = await World.create();
    const inner = { run: untilFile('go'), effect: 'none' };
    const work = await world.start({ steps: { group: { timeout: '1h', steps: { inner } } } });
    await world.reaches(work, 'group.inner', 'running');
    world.moveClock(3_600_000);
    expect(statuses(await work.wait())).toEqual({ group: 'held', 'group.inner': 'canceled' });
    world.write('go', '');
    await world.decide({ type: 'retry', workOrderId: work.id, step: 'group' });
    expect((await work.wait()).disposition).toBe('COMPLETED');
  });

  test('a step that keeps dying is held', async () => {
    const world = await World.create();
    const { status } = await world.run({
      steps: { doomed: { run: 'echo x >> ledger; kill -9 $$', effect: 'none' } },
    });
    expect(holdsOf(status)).toEqual(['STEP_FAILED doomed']);
    expect(world.ledger()).toHaveLength(5);
  });

  test('an expression that cannot be evaluated fails its step and names the cause', async () => {
    const world = await World.create();
    const { status } = await world.run({
      steps: {
        data: { run: 'echo {}', schema: {} },
        user: { needs: 'data', if: 'steps.data.output.missing', run: 'true' },
      },
    });
    expect(stepOf(status, 'user')).toMatchObject({
      status: 'held',
      attempts: 0,
      error: { kind: 'expression' },
    });
    expect(status.holds[0]!.message).toContain('missing');
  });

  test('a process that reads stdin to its end, and one that leaves a child holding stdout, both finish', async () => {
    const world = await World.create();
    const { status } = await world.run({
      steps: { reader: { run: 'cat; echo read' }, parent: { run: 'sleep 600 & echo left' } },
    });
    expect(status.steps.map(({ output }) => output)).toEqual(['read', 'left']);
  });
});

describe('loops', () => {
  test('each pass sees the one before, and is its own operation', async () => {
    const world = await World.create();
    const { status } = await world.run(`
steps:
  grow:
    loop: { max: 5, until: "steps.add.output == '012'" }
    steps:
      add: { run: cat, stdin: '\${{ previous.add.output }}\${{ index }}' }
output: \${{ steps.grow.output.add.output }}
`);
    expect(status.output).toBe('012');
    const passes = status.steps.filter(({ kind }) => kind === 'run');
    expect(passes.map(({ path }) => path)).toEqual(['grow[0].add', 'grow[1].add', 'grow[2].add']);
    expect(new Set(passes.map(({ operationId }) => operationId)).size).toBe(3);
  });

  test('an exhausted loop gives up under "continue"', async () => {
    const world = await World.create();
    const loop = { loop: { max: 2, until: 'false' }, onFailure: 'continue', steps: { a: { run: 'true' } } };
    const { status } = await world.run({ steps: { loop }, output: '${{ steps.loop.error.kind }}' });
    expect(status.output).toBe('exhausted');
  });

  test('a long run is picked up from its snapshot with nothing lost', async () => {
    const world = await World.create({ files: { 'f.mjs': 'export const next = (n) => (n || 0) + 1;' } });
    const count = {
      loop: { max: 1500 },
      steps: { add: { call: './f.mjs#next', with: '${{ previous.add.output }}' } },
    };
    const steps = { count, gate: { needs: 'count', approve: 'Go on?' } };
    const { work, status } = await world.run({ steps, output: '${{ steps.count.output.add.output }}' });
    await world.restart();
    expect({ ...(await work.status()), usage: null }).toEqual({ ...status, usage: null });
    expect(await world.approve(work)).toMatchObject({ output: 1500, usage: { attempts: { spent: '1500' } } });
  });
});
