// Real workers do not repeat themselves on demand, so here the test passes their reports on a second time.

import { expect, onTestFinished, test } from 'vitest';
import { createExecutor } from '../../src/host/executor.ts';
import type { Executor, Report, Task } from '../../src/protocol/executor.ts';
import { eventually, stepOf, untilFile, World } from '../support/world.ts';

type Relay = (task: Task, report: Report, passOn: (report: Report) => void) => void;

function relayed(relay: Relay) {
  return (...args: Parameters<typeof createExecutor>): Executor => {
    const real = createExecutor(...args);
    onTestFinished(() => real.close());
    const start: Executor['start'] = (task, passOn) =>
      real.start(task, (report) => relay(task, report, passOn));
    return new Proxy(real, {
      get: (_, name: keyof Executor) => (name === 'start' ? start : real[name].bind(real)),
    });
  };
}

test('reports that come twice acknowledge once, and admit the consumer once', async () => {
  const world = await World.create({
    executor: relayed((_, report, passOn) => [report, report].forEach(passOn)),
  });
  const { work, status } = await world.run({
    steps: {
      make: { run: 'echo x > "$PRAXIS_ARTIFACTS/file"', maxCost: '$1' },
      read: { needs: 'make', run: 'echo x >> ledger' },
    },
  });
  expect(status).toMatchObject({
    disposition: 'COMPLETED',
    usage: { cost: { spent: '1000000' }, attempts: { spent: '2' } },
  });
  expect(await world.history(work, 'handoff.acknowledged')).toHaveLength(1);
  expect(world.ledger()).toEqual(['x']);
});

test("a superseded attempt's result is refused, and kept as evidence", async () => {
  let late: (() => void) | undefined;
  const relay: Relay = (_, report, passOn) => {
    late ??= () => passOn({ type: 'ended', result: { end: 'succeeded', output: 'too late' } });
    passOn(report);
  };
  const world = await World.create({ executor: relayed(relay) });
  const run = `echo x >> ledger; [ -e died ] || { touch died; kill -9 $$; }; ${untilFile('go')}; echo fresh`;
  const work = await world.start({ steps: { build: { run, effect: 'idempotent' } } });
  await eventually(() => expect(world.ledger()).toHaveLength(2));
  late!();
  expect(stepOf(await work.status(), 'build').status).toBe('running');
  world.write('go', '');
  expect(stepOf(await work.wait(), 'build').output).toBe('fresh');
  expect(await world.history(work, 'attempt.fenced')).toMatchObject([
    { event: { result: { output: 'too late' } } },
  ]);
});
