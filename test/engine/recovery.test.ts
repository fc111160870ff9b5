import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, test } from 'vitest';
import { praxis } from '../support/cli.ts';
import { execute, lockStore } from '../support/stores.ts';
import {
  eventually,
  gatesOf,
  holdsOf,
  ledgerReaches,
  PASSPHRASE,
  refusal,
  statuses,
  stepOf,
  untilFile,
  World,
} from '../support/world.ts';

describe('after SIGKILL', () => {
  test('a loop of ledger lines and gates, killed at every gate, writes each line once', async () => {
    const world = await World.create({ separate: true });
    const steps = {
      line: { run: 'echo "$N" >> ledger', env: { N: '${{ index }}' } },
      gate: { needs: 'line', approve: 'Next?' },
    };
    const { work } = await world.run({ steps: { passes: { loop: { max: 3 }, steps } } });
    for (const pass of [0, 1, 2]) {
      await world.kill();
      expect(gatesOf(await work.status())).toEqual([`passes[${pass}].gate`]);
      await world.approve(work);
    }
    expect(world.ledger()).toEqual(['0', '1', '2']);
    expect((await work.status()).disposition).toBe('COMPLETED');
  });

  test('a step killed between its effect and its commit is held, and adds no line however often it restarts', async () => {
    const world = await World.create({ separate: true });
    const work = await world.start({
      steps: { passes: { loop: { max: 3 }, steps: { line: { run: 'echo x >> ledger; sleep 600' } } } },
    });
    await ledgerReaches(world, 1);
    for (let kills = 0; kills < 2; kills++) {
      await world.kill();
      expect(holdsOf(await work.wait())).toEqual(['UNKNOWN_EFFECT passes[0].line']);
    }
    await work.resume();
    const retry = world.decide({ type: 'retry', workOrderId: work.id, step: 'passes[0].line' });
    await expect(retry).rejects.toMatchObject(refusal('WRONG_STATE', 'praxis reconcile'));
    expect(holdsOf(await work.wait())).toEqual(['UNKNOWN_EFFECT passes[0].line']);
    expect(world.ledger()).toEqual(['x']);
  });

  test('status never says running with no process, and its hint works, keeping the run and the spend', async () => {
    const world = await World.create({ separate: true });
    await world.enroll();
    const work = await world.start({
      steps: {
        paid: { run: 'true', maxCost: '$0.40' },
        send: { needs: 'paid', run: 'echo $$ >> ledger; sleep 600', maxCost: '$0.25' },
        last: { needs: 'send', run: 'true' },
      },
    });
    await ledgerReaches(world, 1);
    const before = await work.status();
    await world.kill();
    const shown = await praxis(['status', work.id], world);
    const after = await work.status();
    expect(statuses(after)).toEqual({ paid: 'succeeded', send: 'held', last: 'pending' });
    expect(after.usage.cost).toMatchObject({ spent: '400000', reserved: '250000' });
    await eventually(() => expect(() => process.kill(Number(world.ledger()[0]), 0)).toThrow('ESRCH'));

    const hint = /praxis (reconcile .*--applied.*)/.exec(shown.stdout)![1]!;
    const typed = await praxis([...hint.trim().split(' '), '--passphrase-stdin'], {
      home: world.home,
      stdin: PASSPHRASE,
    });
    expect(typed).toMatchObject({ code: 0 });
    const done = await work.wait();
    expect(done).toMatchObject({
      disposition: 'COMPLETED',
      run: { runId: before.run.runId },
      usage: { cost: { spent: '650000', reserved: '0' } },
    });
    expect(world.ledger()).toHaveLength(1);
  });

  test('a step that is safe to repeat goes on as the same run and operation, in a new segment, with no refund', async () => {
    const world = await World.create({ separate: true });
    const run = `echo "$PRAXIS_OPERATION_ID" >> ledger; ${untilFile('go')}`;
    const work = await world.start({ steps: { build: { run, effect: 'idempotent', maxCost: '$0.10' } } });
    await ledgerReaches(world, 1);
    const before = await work.status();
    await world.kill();
    await work.status();
    await ledgerReaches(world, 2);
    world.write('go', '');
    const after = await work.wait();
    expect(after).toMatchObject({
      disposition: 'COMPLETED',
      run: { runId: before.run.runId },
      usage: { cost: { spent: '200000' } },
    });
    expect(after.run.segmentId).not.toBe(before.run.segmentId);
    expect(world.ledger()).toEqual(Array(2).fill(stepOf(after, 'build').operationId));
    const types = (await world.history(work)).map(({ type }) => type);
    expect(types.indexOf('segment.started')).toBeLessThan(types.lastIndexOf('attempt.started'));
  });

  test.for([
    ['human', true],
    [{ when: 'inputs.safe' }, true],
    [{ when: '!inputs.safe' }, false],
  ] as const)('restart: %j', async ([restart, isHeld]) => {
    const world = await World.create({ separate: true });
    const build = { run: `echo x >> ledger; ${untilFile('go')}`, effect: 'idempotent' };
    const work = await world.start({
      restart,
      inputs: { safe: { type: 'boolean', default: false } },
      steps: { build },
    });
    await ledgerReaches(world, 1);
    await world.kill();
    await work.status();
    world.write('go', '');
    expect(holdsOf(await work.wait())).toEqual(isHeld ? ['RESTART null'] : []);
    if (isHeld) {
      await expect(work.resume()).rejects.toMatchObject(refusal('HUMAN_REQUIRED'));
      expect(world.ledger()).toHaveLength(1);
      await world.decide({ type: 'resume', workOrderId: work.id });
    }
    expect((await work.wait()).disposition).toBe('COMPLETED');
  });

  test('a command that is sent again gives its recorded result, and other content under its id is a conflict', async () => {
    const world = await World.create({ separate: true });
    const workflow = { steps: { line: { run: 'echo x >> ledger' } } };
    const twins = await Promise.all([0, 1, 2].map(() => world.start(workflow, { requestId: 'once' })));
    await twins[0]!.wait();
    await world.kill();
    const again = await world.start(workflow, { requestId: 'once' });
    expect(new Set([...twins, again].map(({ id }) => id)).size).toBe(1);
    expect(world.ledger()).toEqual(['x']);
    const other = world.start({ steps: { line: { run: 'true' } } }, { requestId: 'once' });
    await expect(other).rejects.toMatchObject(refusal('REQUEST_CONFLICT'));
  });
});

describe('unknown effects', () => {
  const dying = (check: string) => ({
    steps: {
      send: { run: 'echo x >> ledger; [ -e again ] || kill -9 $$', check },
      next: { needs: 'send', run: 'cat', stdin: '${{ steps.send.output }}' },
    },
  });

  test.for([
    ['echo order-17', 'applied'],
    ['exit 10', 'not-applied'],
    ['exit 1', 'unknown'],
  ] as const)('the check "%s" is evidence of %s, and decides nothing', async ([check, verdict]) => {
    const world = await World.create();
    const { status } = await world.run(dying(check));
    expect(status.holds).toMatchObject([{ reason: 'UNKNOWN_EFFECT', evidence: { verdict } }]);
    expect(stepOf(status, 'send').attempts).toBe(1);
  });

  test("applied: a command's output is text, however it was given", async () => {
    const world = await World.create();
    const { work } = await world.run(dying('exit 1'));
    const workOrderId = work.id;
    await world.decide({
      type: 'reconcile',
      workOrderId,
      steps: ['send'],
      applied: true,
      note: 'seen',
      output: 3,
    });
    expect(stepOf(await work.wait(), 'send').output).toBe('3');
  });

  test("applied: the step counts as done, with its check's output", async () => {
    const world = await World.create();
    const { work } = await world.run(dying('echo order-17'));
    const reconcile = {
      type: 'reconcile',
      workOrderId: work.id,
      steps: ['send'],
      applied: true,
      note: 'seen',
    } as const;
    await expect(world.praxis.command({ ...reconcile, steps: ['send'] })).rejects.toMatchObject(
      refusal('HUMAN_REQUIRED'),
    );
    await world.decide({ ...reconcile, steps: ['send'] });
    expect(stepOf(await work.wait(), 'next').output).toBe('order-17');
    expect(world.ledger()).toHaveLength(1);
  });

  test('not applied: it runs again', async () => {
    const world = await World.create();
    const { work } = await world.run(dying('exit 10'));
    world.write('again', '');
    await world.decide({
      type: 'reconcile',
      workOrderId: work.id,
      steps: ['send'],
      applied: false,
      note: 'not there',
    });
    expect(stepOf(await work.wait(), 'send')).toMatchObject({ status: 'succeeded', attempts: 2 });
  });

  test('"continue" does not pass one', async () => {
    const world = await World.create();
    const { status } = await world.run({ steps: { send: { run: 'kill -9 $$', onFailure: 'continue' } } });
    expect(holdsOf(status)).toEqual(['UNKNOWN_EFFECT send']);
  });
});

describe('the coordinator', () => {
  test('a second one on the same home declines, naming the first, and the run ends normally', async () => {
    const world = await World.create({ separate: true });
    const work = await world.start({ steps: { slow: { run: `echo x >> ledger; ${untilFile('go')}` } } });
    await ledgerReaches(world, 1);
    const second = await praxis(['serve'], world);
    expect(second.code).toBe(1);
    expect(second.stderr).toContain(`process ${await world.praxis.coordinatorPid()}`);
    world.write('go', '');
    expect((await work.wait()).disposition).toBe('COMPLETED');
    expect(world.ledger()).toEqual(['x']);
  });

  test('freezing and thawing it starts a silent step no second time', async () => {
    const world = await World.create({ separate: true });
    const work = await world.start({
      steps: { slow: { run: `echo x >> ledger; ${untilFile('go')}`, effect: 'idempotent' } },
    });
    await ledgerReaches(world, 1);
    const pid = (await world.praxis.coordinatorPid())!;
    process.kill(pid, 'SIGSTOP');
    await sleep(2000);
    process.kill(pid, 'SIGCONT');
    expect(stepOf(await work.status(), 'slow').status).toBe('running');
    world.write('go', '');
    expect(stepOf(await work.wait(), 'slow')).toMatchObject({ status: 'succeeded', attempts: 1 });
  });

  test('eight hours of sleep time no running step out', async () => {
    const world = await World.create();
    const work = await world.start({
      steps: { slow: { run: `echo x >> ledger; ${untilFile('go')}` }, nap: { wait: { for: '7h' } } },
    });
    await ledgerReaches(world, 1);
    world.moveClock(8 * 3_600_000);
    expect(stepOf(await world.reaches(work, 'nap', 'succeeded'), 'slow').status).toBe('running');
    world.write('go', '');
    expect((await work.wait()).disposition).toBe('COMPLETED');
    expect(world.ledger()).toEqual(['x']);
  });

  test('"stop" lets an external step finish, and interrupts the others for the next start', async () => {
    const world = await World.create({ separate: true });
    const run = (name: string) => `echo ${name} >> ledger; ${untilFile('go')}`;
    const work = await world.start({
      steps: { outside: { run: run('outside') }, safe: { run: run('safe'), effect: 'none' } },
    });
    await ledgerReaches(world, 2);
    const stopped = world.praxis.stop();
    await world.reaches(work, 'safe', 'pending');
    world.write('go', '');
    await stopped;
    expect(await world.praxis.coordinatorPid()).toBeUndefined();
    expect((await work.wait()).steps.map(({ attempts }) => attempts)).toEqual([1, 2]);
  });

  test('while the database is locked nothing is dispatched or acknowledged, and it then goes on by itself', async () => {
    const world = await World.create({ separate: true });
    const first = { run: `echo first >> ledger; ${untilFile('go')}` };
    const work = await world.start({
      steps: { first, second: { needs: 'first', run: 'echo second >> ledger' } },
    });
    await ledgerReaches(world, 1);
    const unlock = await lockStore(world.home);
    world.write('go', '');
    await eventually(() => expect(work.status()).rejects.toMatchObject(refusal('UNAVAILABLE', 'lock')));
    expect(world.ledger()).toEqual(['first']);
    await unlock();
    expect((await eventually(() => work.wait())).disposition).toBe('COMPLETED');
    expect(world.ledger()).toEqual(['first', 'second']);
  });

  test('an altered journal row is refused and named, and other work orders go on', async () => {
    const world = await World.create();
    const { work } = await world.run({ limits: { cost: 1 }, steps: { gate: { approve: '?' } } });
    world.damaged = true;
    execute(world.home, `UPDATE journal SET body = replace(body, '"1000000"', '"9000000"')`);
    await world.restart();
    await expect(work.status()).rejects.toMatchObject(
      refusal('INTERNAL', `Row 1 of the journal of ${work.id}`),
    );
    expect((await world.run({ steps: { a: { run: 'true' } } })).status.disposition).toBe('COMPLETED');
  });

  test('work orders that have left memory come back as they were', async () => {
    const world = await World.create();
    const workflow = { steps: { hear: { wait: { signal: 'go' } } }, output: '${{ steps.hear.output }}' };
    const all = await Promise.all(Array.from({ length: 300 }, () => world.start(workflow)));
    await Promise.all(all.map((work, at) => work.signal('go', at)));
    expect((await Promise.all(all.map((work) => work.wait()))).map(({ output }) => output)).toEqual(
      all.map((_, at) => at),
    );
  });
});

test('a function that is reconciled while its check is queued waits for a slot of its own kind', async () => {
  const functions = `
    import { existsSync, writeFileSync } from 'node:fs';
    import { setTimeout as sleep } from 'node:timers/promises';
    export function dieOnce() {
      if (existsSync('died')) return;
      writeFileSync('died', '');
      process.exit(1);
    }
    export async function linger() {
      while (!existsSync('later')) await sleep(20);
    }`;
  const world = await World.create({
    files: { 'f.mjs': functions },
    config: 'concurrency: { run: 1, call: 1 }',
  });
  const command = await world.start({ steps: { a: { run: untilFile('go') } } });
  await world.reaches(command, 'a', 'running');
  const work = await world.start({ steps: { die: { call: './f.mjs#dieOnce', check: 'true' } } });
  await eventually(async () => expect(holdsOf(await work.status())).toEqual(['UNKNOWN_EFFECT die']));
  await world.reaches(await world.start({ steps: { a: { call: './f.mjs#linger' } } }), 'a', 'running');
  await world.decide({
    type: 'reconcile',
    workOrderId: work.id,
    steps: ['die'],
    applied: false,
    note: 'Looked',
  });
  world.write('go', '');
  await command.wait();
  expect(stepOf(await work.status(), 'die')).toMatchObject({ status: 'pending', attempts: 1 });
  world.write('later', '');
  expect((await work.wait()).disposition).toBe('COMPLETED');
});
