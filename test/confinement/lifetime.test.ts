// A grandchild that ignores SIGTERM and has left its session must be gone before the engine says so.

import { describe, expect, test } from 'vitest';
import { needs } from '../support/needs.ts';
import { eventually, stepOf, World } from '../support/world.ts';
import { isTicking, STUBBORN_TICKER, untilTicking } from '../worker/harness.ts';

/** The first attempt starts the ticker and hangs. The second says whether the ticks go on. */
const TICK_THEN_LOOK = `
  if [ -e ticks ]; then
    before=$(wc -c < ticks); sleep 0.3
    [ "$before" = "$(wc -c < ticks)" ] && echo still || echo ticking
  else
    (${STUBBORN_TICKER})
    sleep 600
  fi`;

describe.for([
  { name: 'unconfined', sandbox: false, network: undefined },
  { name: 'confined', sandbox: true, network: false },
  { name: 'confined with a list of hosts', sandbox: true, network: ['listed.test'] },
])('a stubborn grandchild, $name,', ({ sandbox, network }) => {
  test.beforeEach((context) => needs(context, sandbox ? 'bubblewrap' : 'proc'));

  const workflow = (more: object = {}): object => ({
    sandbox,
    steps: { tick: { run: TICK_THEN_LOOK, network, effect: 'idempotent', ...more } },
  });

  test('has stopped when the step shows as canceled', async () => {
    const world = await World.create();
    const work = await world.start(workflow());
    await untilTicking(world.cwd);
    await world.praxis.command({ type: 'cancel', workOrderId: work.id });
    await world.reaches(work, 'tick', 'canceled');
    expect(await isTicking(world.cwd)).toBe(false);
  });

  test('has stopped before the retry after a timeout', async () => {
    const world = await World.create();
    const { status } = await world.run(workflow({ timeout: '4s', retries: 3 }));
    expect(stepOf(status, 'tick')).toMatchObject({ status: 'succeeded', output: 'still' });
  });

  test('has stopped before the retry after the coordinator was killed', async () => {
    const world = await World.create({ separate: true });
    const work = await world.start(workflow());
    await untilTicking(world.cwd);
    await world.kill();
    expect(stepOf(await work.wait(), 'tick')).toMatchObject({ attempts: 2, output: 'still' });
  });

  test('stops when the coordinator is killed and no other starts', async () => {
    const world = await World.create({ separate: true });
    await world.start(workflow());
    await untilTicking(world.cwd);
    await world.kill();
    await eventually(async () => expect(await isTicking(world.cwd)).toBe(false));
  });
});
