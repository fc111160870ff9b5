// Work orders that wait for another.

import { setTimeout as sleep } from 'node:timers/promises';
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { expect, onTestFinished, test } from 'vitest';
import { Coordinator } from '../../src/engine/coordinator.ts';
import { hear } from '../support/changes.ts';
import { holdsOf, statuses, stepOf, World } from '../support/world.ts';

/** Which of the trees that have waited for another work order are still in memory. */
function watchFollowers(): () => Promise<string[]> {
  setFlagsFromString('--expose-gc');
  const collect = runInNewContext('gc') as () => void;
  const trees: WeakRef<{ id: string }>[] = [];
  const dependsOn = Reflect.get(Coordinator.prototype, 'dependsOn');
  Coordinator.prototype.dependsOn = function (live, id) {
    trees.push(new WeakRef(live.tree));
    dependsOn.call(this, live, id);
  };
  onTestFinished(() => void (Coordinator.prototype.dependsOn = dependsOn));
  return async () => {
    await sleep(0);
    collect();
    return trees.flatMap((tree) => tree.deref()?.id ?? []);
  };
}

test('closed work orders that have waited for another leave memory', async () => {
  const kept = watchFollowers();
  const world = await World.create();
  const follow = async (id: string) => (await world.run({ steps: { a: { wait: { workOrder: id } } } })).work;
  const { work: first } = await world.run({ steps: { hear: hear() } });
  const inTime = await follow(first.id);
  await first.signal('go');
  await inTime.wait();
  const late = await follow(first.id);
  const { work: open } = await world.run({ steps: { hear: hear() } });
  const canceled = await follow(open.id);
  await canceled.cancel();
  await canceled.wait();
  // More than the idle trees that are kept.
  await Promise.all(Array.from({ length: 200 }, () => world.run({ steps: { a: { wait: { for: '1ms' } } } })));
  const names = { [inTime.id]: 'in time', [late.id]: 'came after the end', [canceled.id]: 'canceled' };
  expect((await kept()).map((id) => names[id])).toEqual([]);
});

test('a wait for a work order that did not exist yet finds it on a retry', async () => {
  const world = await World.create({ files: { 'child.yaml': 'steps: { hear: { wait: { signal: end } } }' } });
  const { work: parent } = await world.run({
    steps: { hear: hear(), child: { needs: 'hear', workflow: './child.yaml' } },
  });
  const childId = `${parent.id}-1`;
  const { work, status } = await world.run({ steps: { follow: { wait: { workOrder: childId } } } });
  expect(holdsOf(status)).toEqual(['STEP_FAILED follow']);
  await parent.signal('go');
  expect(stepOf(await parent.wait(), 'child').childWorkOrderId).toBe(childId);
  await world.praxis.command({ type: 'retry', workOrderId: work.id, step: 'follow' });
  const after = await work.wait();
  expect([after.holds.map(({ message }) => message), statuses(after)]).toEqual([[], { follow: 'waiting' }]);
});
