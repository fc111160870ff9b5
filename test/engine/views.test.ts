// What status, history and logs show of work that was changed or redone.

import { expect, test } from 'vitest';
import { change, fails, hear } from '../support/changes.ts';
import { stepOf, World } from '../support/world.ts';

test('the pages of a status have every step, in a rerun of a plan whose steps a change has moved', async () => {
  const world = await World.create();
  const [a, b, c] = ['a', 'b', 'c'].map((signal) => ({ wait: { signal } }));
  const ending = { hear: hear(), end: fails({ needs: 'hear' }) };
  const { work } = await world.run({ steps: { a, b, c, ...ending } });
  await change(world, work, { steps: { c, b, a, ...ending, added: a } });
  await work.signal('go');
  expect((await work.wait()).run.state).toBe('FAILED');
  await world.praxis.command({ type: 'rerun', workOrderId: work.id });
  const whole = (await work.wait()).steps.map(({ path }) => path);
  const paged: string[] = [];
  let cursor: string | undefined;
  do {
    const page = await world.praxis.query({ type: 'status', workOrderId: work.id, cursor, limit: 1 });
    paged.push(...page.steps.map(({ path }) => path));
    cursor = page.nextCursor;
  } while (cursor);
  expect(paged).toEqual(whole);
});

test("a child that was redone has its own history and logs, and not its successor's", async () => {
  const world = await World.create({
    files: { 'child.yaml': 'steps: { say: { run: echo hi, effect: none } }' },
  });
  const { work, status } = await world.run({
    steps: { child: { workflow: './child.yaml' }, gate: { needs: 'child', approve: 'Good?', redo: 'child' } },
  });
  await world.decide({ type: 'reject', workOrderId: work.id, step: 'gate', reason: 'Again.' });
  const ids = [status, await work.wait()].map((at) => stepOf(at, 'child').childWorkOrderId!);
  expect(new Set(ids).size).toBe(2);
  const counts = ids.map(async (workOrderId) => ({
    attempts: (await world.history(world.praxis.work(workOrderId), 'attempt.started')).length,
    logs: (await world.praxis.query({ type: 'logs', workOrderId })).logs.length,
  }));
  expect(await Promise.all(counts)).toEqual([
    { attempts: 1, logs: 1 },
    { attempts: 1, logs: 1 },
  ]);

  // A reader may come with a cursor to a coordinator that has read nothing yet.
  for (const workOrderId of ids) {
    const [first, ...rest] = await world.history(world.praxis.work(workOrderId));
    await world.restart();
    const page = await world.praxis.query({ type: 'history', workOrderId, cursor: first!.cursor });
    expect([first!.type, page.entries]).toEqual(['order.opened', rest]);
  }
});
