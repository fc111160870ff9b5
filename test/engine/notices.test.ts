// Notices that their receiver refuses.

import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { systemClock } from '../../src/host/system.ts';
import { eventually, World } from '../support/world.ts';

const instant = { steps: { a: { wait: { for: '1ms' } } } };
const many = (world: World, count: number) =>
  Promise.all(Array.from({ length: count }, () => world.run(instant)));

test('a hundred notices that are always refused do not keep back the next', async () => {
  // It wants only gates, and so exits 1 for the rest.
  const world = await World.create({ config: `notify: |\n  grep '"type":"gate"' >> gates\n` });
  await many(world, 100);
  const { work } = await world.run({ steps: { gate: { approve: 'Go?' } } });
  // A start sends at once, without any back-off.
  await world.restart();
  const file = join(world.home, 'gates');
  await eventually(() => expect(existsSync(file) && readFileSync(file, 'utf8')).toContain(work.id));
}, 60_000);

test('a new notice does not wait for the retry of one that was refused', async () => {
  const after = systemClock.after.bind(systemClock);
  // The first retry, a second later, never comes.
  const spy = vi
    .spyOn(systemClock, 'after')
    .mockImplementation((ms, run) => after(ms, ms === 1000 ? () => {} : run));
  onTestFinished(() => spy.mockRestore());
  const world = await World.create({
    config: `notify: |\n  tee -a ../project/tried | grep -q '"type":"gate"'\n`,
  });
  await world.run(instant);
  await eventually(() => expect(spy).toHaveBeenCalledWith(1000, expect.anything()));
  await world.run({ steps: { gate: { approve: 'Go?' } } });
  await eventually(() =>
    expect(world.ledger('tried').map((notice) => JSON.parse(notice).type)).toEqual(['end', 'gate']),
  );
});
