import { describe, expect, test } from 'vitest';
import { holdsOf, stepOf, World } from '../support/world.ts';
import type { CrashPoint } from './support/crash-point.ts';
import { runInto } from './support/rigged.ts';

const files = {
  'send.mjs': `import { appendFileSync } from 'node:fs';
    export default (_, { operationId }) => appendFileSync('ledger', operationId + '\\n');`,
};
const COMMAND = { run: 'echo "$PRAXIS_OPERATION_ID" >> ledger' };
const FUNCTION = { call: './send.mjs' };

const BEFORE_DISPATCH: CrashPoint = { at: 'before dispatch', step: 'send' };
const BEFORE_RESULT: CrashPoint = { at: 'before commit', event: 'attempt.ended', step: 'send' };

const paid = (step: object) => ({ steps: { send: { ...step, maxCost: '$0.10' } } });

describe.for([
  { moment: 'a command is admitted and not dispatched', point: BEFORE_DISPATCH, step: COMMAND, effects: 0 },
  { moment: "a command's effect has no committed result", point: BEFORE_RESULT, step: COMMAND, effects: 1 },
  { moment: "a function's effect has no committed result", point: BEFORE_RESULT, step: FUNCTION, effects: 1 },
])('killed when $moment', ({ point, step, effects }) => {
  test('an external step waits for a human with its reservation, and has its effect once', async () => {
    const world = await World.create({ separate: true, files });
    const work = await runInto(world, point, paid(step));
    const held = await work.wait();
    expect(holdsOf(held)).toEqual(['UNKNOWN_EFFECT send']);
    expect(held.usage.cost).toMatchObject({ spent: '0', reserved: '100000' });
    expect(world.ledger()).toHaveLength(effects);

    const applied = effects > 0;
    await world.decide({
      type: 'reconcile',
      workOrderId: work.id,
      steps: ['send'],
      applied,
      note: 'Looked.',
    });
    expect(await work.wait()).toMatchObject({
      disposition: 'COMPLETED',
      usage: { cost: { spent: applied ? '100000' : '200000', reserved: '0' } },
    });
    expect(world.ledger()).toHaveLength(1);
  });

  test('an idempotent step runs again as the same operation, and the lost attempt is not refunded', async () => {
    const world = await World.create({ separate: true, files });
    const status = await (await runInto(world, point, paid({ ...step, effect: 'idempotent' }))).wait();
    expect(status).toMatchObject({ disposition: 'COMPLETED', usage: { cost: { spent: '200000' } } });
    expect(world.ledger()).toEqual(Array(effects + 1).fill(stepOf(status, 'send').operationId));
  });
});

test('killed once a result is committed, an external step is finished and nobody is asked', async () => {
  const world = await World.create({ separate: true });
  const work = await runInto(world, { ...BEFORE_RESULT, at: 'after commit' }, paid(COMMAND));
  expect(await work.wait()).toMatchObject({ disposition: 'COMPLETED', usage: { cost: { spent: '100000' } } });
  expect(world.ledger()).toHaveLength(1);
});

test('a lost attempt that used up the limit leaves no room for another', async () => {
  const world = await World.create({ separate: true });
  const workflow = { ...paid({ ...COMMAND, effect: 'idempotent' }), limits: { cost: '$0.15' } };
  const work = await runInto(world, BEFORE_RESULT, workflow);
  expect(holdsOf(await work.wait())).toEqual(['LIMIT send']);
  expect(world.ledger()).toHaveLength(1);
});
