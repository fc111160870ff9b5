import { expect, test } from 'vitest';
import { needs } from '../support/needs.ts';
import { eventually, holdsOf, stepOf, untilFile, World } from '../support/world.ts';
import type { CrashPoint } from './support/crash-point.ts';
import { childrenOf, isAlive, sigkill } from './support/processes.ts';
import { launch, serve } from './support/rigged.ts';

const slow = (ledger: string) => ({ run: `echo $$ >> ${ledger}; ${untilFile('go')}`, maxCost: '$0.10' });
const WORKFLOW = { steps: { send: slow('sent'), build: { ...slow('built'), effect: 'idempotent' } } };

const bothRun = (world: World) =>
  eventually(() => expect([...world.ledger('sent'), ...world.ledger('built')]).toHaveLength(2));

test('killed at each stage of its recovery in turn, the next coordinator completes it', async () => {
  const world = await World.create({ separate: true });
  const first = await serve(world);
  const work = await world.start(WORKFLOW);
  await bothRun(world);
  await first.kill();
  const stages: CrashPoint[] = [
    { at: 'before sweep' },
    { at: 'after sweep' },
    { at: 'before commit', event: 'segment.started' },
    { at: 'after commit', event: 'segment.started' },
  ];
  for (const point of stages) await launch(world, { point }).crashed();

  world.write('go', '');
  const status = await work.wait();
  expect(holdsOf(status)).toEqual(['UNKNOWN_EFFECT send']);
  expect(world.ledger('sent')).toHaveLength(1);
  expect(world.ledger('built')).toHaveLength(2);
  // The last stage had admitted an attempt, which is lost and paid for like the first.
  expect(stepOf(status, 'build')).toMatchObject({ status: 'succeeded', attempts: 3 });
  expect(status.usage.cost).toMatchObject({ spent: '300000', reserved: '100000' });
});

test('steps that outlive the coordinator and all its helpers are ended before anything is judged', async (context) => {
  needs(context, 'proc');
  const world = await World.create({ separate: true });
  const work = await world.start(WORKFLOW);
  await bothRun(world);
  const steps = [...world.ledger('sent'), ...world.ledger('built')].map(Number);
  const coordinator = (await world.praxis.coordinatorPid())!;
  // Frozen, it cannot clear up after the others.
  process.kill(coordinator, 'SIGSTOP');
  for (const { pid } of childrenOf(coordinator)) sigkill(pid);
  sigkill(coordinator);
  await eventually(async () => expect(await world.praxis.coordinatorPid()).toBeUndefined());
  expect(steps.filter(isAlive)).toEqual(steps);

  await launch(world, { point: { at: 'before commit', event: 'attempt.ended' } }).crashed();
  expect(steps.filter(isAlive)).toEqual([]);
  world.write('go', '');
  expect(holdsOf(await work.wait())).toEqual(['UNKNOWN_EFFECT send']);
});
