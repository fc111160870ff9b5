import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import {
  eventually,
  gatesOf,
  git,
  holdsOf,
  ledgerReaches,
  refusal,
  statuses,
  stepOf,
  untilFile,
  World,
} from '../support/world.ts';

const slow = (name: string, rest: object = {}) => ({
  run: `echo ${name} >> ledger; ${untilFile('go')}`,
  ...rest,
});

describe('pause and cancel', () => {
  test('a pause interrupts what is safe to repeat, lets an external step finish, and starts nothing', async () => {
    const world = await World.create();
    const work = await world.start({
      steps: {
        safe: slow('safe', { effect: 'none' }),
        outside: slow('outside'),
        next: { needs: 'outside', run: 'true' },
      },
    });
    await ledgerReaches(world, 2);
    await work.pause();
    expect(stepOf(await world.reaches(work, 'safe', 'pending'), 'outside').status).toBe('running');
    world.write('go', '');
    const paused = await work.wait();
    expect(paused).toMatchObject({ state: 'SUSPENDED', run: { state: 'PAUSED' } });
    expect(statuses(paused)).toEqual({ safe: 'pending', outside: 'succeeded', next: 'pending' });
    await world.restart();
    expect(await world.why(work)).toContain(`praxis resume ${work.id}`);
    await work.resume();
    expect((await work.wait()).steps.map(({ attempts }) => attempts)).toEqual([2, 1, 1]);
  });

  test('one branch can be paused while the others go on', async () => {
    const world = await World.create();
    const branch = (name: string) => ({
      steps: { hear: { wait: { signal: 'go' } }, line: { needs: 'hear', run: `echo ${name} >> ledger` } },
    });
    const { work } = await world.run({ steps: { a: branch('a'), b: branch('b') } });
    await work.pause('a');
    await work.signal('go');
    expect(await work.wait()).toMatchObject({ state: 'OPEN', run: { state: 'WAITING' } });
    expect(world.ledger()).toEqual(['b']);
    await work.resume('a');
    expect((await work.wait()).disposition).toBe('COMPLETED');
  });

  test('a resumed run uses the text that was pinned at its start', async () => {
    const world = await World.create({ files: { 'f.mjs': 'export default () => "pinned";' } });
    const { work } = await world.run({
      steps: { gate: { approve: '?' }, f: { needs: 'gate', call: './f.mjs#default' } },
    });
    world.write('f.mjs', 'export default () => "edited";');
    await world.restart();
    expect(stepOf(await world.approve(work), 'f').output).toBe('pinned');
  });

  test('cancellation waits for an external step, and starts nothing after it', async () => {
    const world = await World.create();
    const work = await world.start({
      steps: { outside: slow('outside'), next: { needs: 'outside', join: 'always', run: 'true' } },
    });
    await ledgerReaches(world, 1);
    await work.cancel();
    expect(await work.status()).toMatchObject({ state: 'OPEN', run: { state: 'CANCELING' } });
    world.write('go', '');
    const status = await work.wait();
    expect(status).toMatchObject({ state: 'CLOSED', disposition: 'CANCELED' });
    expect(status.acceptance).toBeUndefined();
    expect(statuses(status)).toEqual({ outside: 'succeeded', next: 'canceled' });
  });

  test('cancellation stays pending, with a named owner, while an effect is unknown', async () => {
    const world = await World.create();
    await world.enroll('keeper');
    const work = await world.start({
      steps: {
        outside: slow('outside', { stop: 'interrupt' }),
        next: { needs: 'outside', run: 'echo next >> ledger' },
      },
    });
    await ledgerReaches(world, 1);
    await work.cancel();
    await work.wait();
    await world.restart();
    const pending = await work.wait();
    expect(pending).toMatchObject({
      state: 'OPEN',
      disposition: null,
      run: { state: 'CANCELING' },
      cancellation: { owner: 'keeper' },
    });
    expect(holdsOf(pending)).toEqual(['UNKNOWN_EFFECT outside']);
    await world.decide({
      type: 'reconcile',
      workOrderId: work.id,
      steps: ['outside'],
      applied: false,
      note: 'nothing went out',
    });
    expect((await work.wait()).disposition).toBe('CANCELED');
    expect(world.ledger()).toEqual(['outside']);
  });

  test('an unknown id or step is named, with the nearest one', async () => {
    const world = await World.create();
    const { work } = await world.run({ steps: { review: { approve: '?' } } });
    await expect(world.praxis.work('nothing').status()).rejects.toMatchObject(
      refusal('NOT_FOUND', 'praxis list'),
    );
    await expect(world.praxis.work(`${work.id}-9`).cancel()).rejects.toMatchObject(refusal('NOT_FOUND'));
    await expect(work.cancel('reveiw')).rejects.toMatchObject(refusal('NOT_FOUND', 'Did you mean review?'));
  });

  test('work that left memory while it was paused and queued stays canceled', async () => {
    const world = await World.create({ config: 'concurrency: { run: 1 }' });
    const first = await world.start({ steps: { busy: slow('busy') } });
    await ledgerReaches(world, 1);
    const work = await world.start({
      steps: { queued: slow('queued'), hear: { wait: { signal: 'go' }, timeout: '10m' } },
    });
    await work.pause();
    await Promise.all(
      Array.from({ length: 200 }, () => world.run({ steps: { a: { wait: { for: '1ms' } } } })),
    );
    await work.cancel();
    await work.wait();
    world.moveClock(20 * 60_000);
    world.write('go', '');
    await first.wait();
    expect(await work.status()).toMatchObject({ disposition: 'CANCELED', holds: [] });
    expect(world.ledger()).toEqual(['busy']);
  });
});

describe('rerun', () => {
  const line = (name: string, rest: object = {}) => ({ run: `echo ${name} >> ledger`, ...rest });
  const check = { run: 'test -e fixed', effect: 'none', onFailure: 'fail' };
  const FAILING = {
    steps: { post: line('post'), check: { ...check, needs: 'post' }, last: line('last', { needs: 'check' }) },
  };

  test('a failed run is never reopened; a linked run repeats an effect only with a yes to it', async () => {
    const world = await World.create();
    const { work, status } = await world.run(FAILING);
    await expect(work.resume()).rejects.toMatchObject(refusal('WRONG_STATE', 'praxis rerun'));
    world.write('fixed', '');
    const rerun = { type: 'rerun', workOrderId: work.id } as const;
    await expect(world.praxis.command({ ...rerun, repeat: ['post'] })).rejects.toMatchObject(
      refusal('HUMAN_REQUIRED'),
    );
    await expect(world.decide(rerun)).rejects.toMatchObject(refusal('REPEAT_UNCONFIRMED', '--repeat post'));
    await world.decide({ ...rerun, repeat: ['post'] });
    const second = await work.wait();
    expect(second).toMatchObject({
      disposition: 'COMPLETED',
      contract: status.contract,
      run: { predecessorRunId: status.run.runId },
      usage: { attempts: { spent: '5' } },
    });
    expect(stepOf(second, 'post').operationId).not.toBe(stepOf(status, 'post').operationId);
    expect(world.ledger()).toEqual(['post', 'post', 'last']);
  });

  test('"reuse" keeps finished steps, inside a fan-out too, and says where they came from', async () => {
    const world = await World.create();
    const all = {
      each: ['a', 'b'],
      parallel: 1,
      steps: {
        post: { run: 'echo "$X" >> ledger', env: { X: '${{ item }}' } },
        check: { ...check, needs: 'post', if: "item == 'b'" },
      },
    };
    const { work, status } = await world.run({ steps: { all } });
    await world.decide({ type: 'rerun', workOrderId: work.id, reuse: true });
    await work.wait();
    world.write('fixed', '');
    await world.restart();
    await world.decide({ type: 'rerun', workOrderId: work.id, reuse: true });
    const third = await work.wait();
    expect(third.disposition).toBe('COMPLETED');
    expect(world.ledger()).toEqual(['a', 'b']);
    expect(stepOf(third, 'all[0].post')).toMatchObject({
      attempts: 0,
      reusedFrom: third.run.predecessorRunId,
    });
    expect(third.run.predecessorRunId).not.toBe(status.run.runId);
  });

  test('under "reuse", an external step whose material has changed is held, not repeated', async () => {
    const world = await World.create();
    const { work } = await world.run(FAILING);
    const replacement = await world.prepared({ steps: { first: { run: 'true' }, post: line('changed') } });
    await world.decide({ type: 'rerun', workOrderId: work.id, reuse: true, replacement });
    const held = await work.wait();
    expect(held.holds).toMatchObject([
      {
        step: 'post',
        commands: [`praxis retry ${work.id} post --repeat post`, `praxis cancel ${work.id} post`],
      },
    ]);
    await world.decide({ type: 'retry', workOrderId: work.id, step: 'post', repeat: ['post'] });
    await work.wait();
    expect(world.ledger()).toEqual(['post', 'changed']);
  });

  test('another contract needs a human, and is the next revision of the same one', async () => {
    const world = await World.create();
    const steps = { check: { ...check, maxCost: '$1' } };
    const { work, status } = await world.run({ limits: { cost: '$1' }, steps });
    const rerun = {
      type: 'rerun',
      workOrderId: work.id,
      replacement: await world.prepared({ limits: { cost: '$9' }, steps }),
    } as const;
    await expect(world.praxis.command(rerun)).rejects.toMatchObject(refusal('HUMAN_REQUIRED'));
    await world.decide(rerun);
    expect(await work.wait()).toMatchObject({
      contract: { contractId: status.contract.contractId, revision: 2 },
      usage: { cost: { spent: '2000000', limit: '9000000' } },
    });
  });
});

describe('acceptance', () => {
  const steps = { write: { run: 'echo new > file; echo junk > ignored' } };

  test('a run whose steps are done does not complete without the acceptance that it requires', async () => {
    const world = await World.create();
    const { work, status } = await world.run({
      steps,
      accept: { by: 'human', checks: { there: 'test -e file' } },
    });
    expect(status).toMatchObject({
      state: 'OPEN',
      disposition: null,
      gates: [{ step: '@accept', kind: 'accept' }],
    });
    await expect(work.cancel('@accept')).rejects.toMatchObject(refusal('WRONG_STATE', 'contract'));
    await world.decide({ type: 'reject', workOrderId: work.id, reason: 'not this' });
    expect(holdsOf(await work.wait())).toEqual(['ACCEPTANCE_FAILED @accept']);
    await world.praxis.command({ type: 'retry', workOrderId: work.id, step: '@accept' });
    expect(gatesOf(await work.wait())).toEqual(['@accept']);
    expect((await world.approve(work)).acceptance).toEqual({ state: 'ACCEPTED', by: 'owner' });
  });

  test('checks run in a fresh checkout of the pinned commit, after setup', async () => {
    const world = await World.create({ git: true, files: { '.gitignore': 'ignored\nprepared\n' } });
    const checks = { fresh: 'test -e file && test -e prepared && test ! -e ignored' };
    const { work, status } = await world.run({
      workspace: 'branch',
      setup: 'touch prepared',
      steps,
      accept: { checks },
    });
    expect(status.acceptance).toEqual({
      state: 'ACCEPTED',
      by: 'checks',
      commit: git(world.cwd, 'rev-parse', `praxis/${work.id}`),
    });
    expect(git(world.cwd, 'status', '--porcelain')).toBe('');
    expect((await world.praxis.query({ type: 'diff', workOrderId: work.id })).diff).toContain('+new');
  });

  test('a failing check holds, and canceling a step does not get around it', async () => {
    const world = await World.create();
    const accept = { checks: { red: 'exit 1' } };
    expect(holdsOf((await world.run({ steps, accept })).status)).toEqual(['ACCEPTANCE_FAILED @accept.red']);
    const hear = { wait: { signal: 'never' }, onFailure: 'continue' };
    const { work } = await world.run({ steps: { hear, next: { needs: 'hear', run: 'true' } }, accept });
    await work.cancel('hear');
    expect((await work.wait()).disposition).toBeNull();
  });

  test('later evidence invalidates the acceptance, and the closure stays as it was', async () => {
    const world = await World.create();
    const { work, status } = await world.run({ steps });
    const before = await world.history(work);
    const invalidate = { type: 'invalidate', workOrderId: work.id, reason: 'the test was wrong' } as const;
    await expect(world.praxis.command(invalidate)).rejects.toMatchObject(refusal('HUMAN_REQUIRED'));
    await world.decide(invalidate);
    await world.restart();
    expect(await work.status()).toEqual({
      ...status,
      acceptance: { state: 'INVALIDATED', by: 'checks', reason: 'the test was wrong' },
    });
    expect((await world.history(work)).slice(0, before.length)).toEqual(before);
    for (const type of ['rerun', 'resume', 'cancel'] as const) {
      await expect(world.praxis.command({ type, workOrderId: work.id })).rejects.toMatchObject(
        refusal('WRONG_STATE', 'closed'),
      );
    }
  });

  test('a workflow that needs a repository is refused outside one, and nothing is stored', async () => {
    const world = await World.create();
    await expect(world.start({ workspace: 'branch', steps })).rejects.toMatchObject(
      refusal('NO_REPOSITORY', 'workspace: directory'),
    );
    expect((await world.praxis.query({ type: 'list', filter: 'all' })).workOrders).toEqual([]);
  });

  test('in a folder, a work order does not complete on a check that passed on other files', async () => {
    const world = await World.create({ git: true });
    const { work, status } = await world.run({
      steps: { build: { run: 'echo a > built', effect: 'workspace' } },
      accept: { checks: { first: 'grep a built', second: 'grep b built' } },
    });
    expect(holdsOf(status)).toEqual(['ACCEPTANCE_FAILED @accept.second']);
    world.write('built', 'b\n');
    await world.praxis.command({ type: 'retry', workOrderId: work.id, step: '@accept.second' });
    expect(holdsOf(await work.wait())).toEqual(['ACCEPTANCE_FAILED @accept.first']);
    world.write('built', 'a b\n');
    await world.praxis.command({ type: 'retry', workOrderId: work.id, step: '@accept.first' });
    expect((await work.wait()).disposition).toBe('COMPLETED');
  });

  test('in a folder, the checks run again when a rejected acceptance is retried', async () => {
    const world = await World.create({ git: true });
    const { work } = await world.run({
      steps: { build: { run: 'echo a > built', effect: 'workspace' } },
      accept: { by: 'human', checks: { first: 'grep a built' } },
    });
    await world.decide({ type: 'reject', workOrderId: work.id, reason: 'no' });
    expect(holdsOf(await work.wait())).toEqual(['ACCEPTANCE_FAILED @accept']);
    world.write('built', 'b\n');
    await world.praxis.command({ type: 'retry', workOrderId: work.id, step: '@accept' });
    const after = await work.wait();
    expect([gatesOf(after), holdsOf(after)]).toEqual([[], ['ACCEPTANCE_FAILED @accept.first']]);
  });
});

describe('notify', () => {
  test('gates, holds and ends are delivered at least once, under ids that stay the same', async () => {
    const world = await World.create({ config: 'notify: cat >> tried; test -e open\n' });
    const tried = (): { id: string; type: string }[] =>
      readFileSync(join(world.home, 'tried'), 'utf8')
        .trim()
        .split('\n')
        .map((text) => JSON.parse(text));
    const { work } = await world.run({
      steps: { gate: { approve: 'Go $(touch canary)?' }, broken: { run: 'exit 1' } },
    });
    await work.cancel();
    await eventually(() => expect(tried().length).toBeGreaterThan(0));
    const refused = tried()[0]!;
    expect(refused).toMatchObject({
      type: 'gate',
      workOrderId: work.id,
      gate: { step: 'gate', text: 'Go $(touch canary)?' },
    });
    // With a coordinator running, a delivery that is counted here could still succeed.
    let failures = 0;
    await world.restart(0, async () => {
      failures = tried().length;
      world.write('../home/open', '');
    });
    await eventually(() =>
      expect(
        [
          ...new Set(
            tried()
              .slice(failures)
              .map(({ type }) => type),
          ),
        ].toSorted(),
      ).toEqual(['end', 'gate', 'hold']),
    );
    expect(new Set(tried().map(({ id }) => id)).size).toBe(3);
    expect(tried().slice(failures)).toContainEqual(refused);
  });
});
