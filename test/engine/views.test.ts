// What status, history and logs show of work that was changed or redone.

import { expect, test } from 'vitest';
import { change, fails, hear } from '../support/changes.ts';
import { World } from '../support/world.ts';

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
