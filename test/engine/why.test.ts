import { expect, test } from 'vitest';
import type { Work } from '../../src/client/work.ts';
import { scriptedAgent } from '../support/scripted-agent.ts';
import { World } from '../support/world.ts';

const BROKEN = { run: 'echo broken; exit 1' };

/** The steps whose logs `why` suggests, each of which must have one. */
async function suggested(world: World, work: Work, about?: string): Promise<string[]> {
  const lines = (await world.why(work, about)).matchAll(
    new RegExp(`^praxis logs ${work.id} '?([^'\n]+)`, 'gm'),
  );
  const steps = lines.map(([, step]) => step!).toArray();
  for (const step of steps)
    expect((await world.praxis.query({ type: 'logs', workOrderId: work.id, step })).logs).not.toEqual([]);
  return steps;
}

test.for<[string, object, string]>([
  ['a held command', BROKEN, 'a'],
  ['a command that failed the run', { ...BROKEN, onFailure: 'fail' }, 'a'],
  ['a command whose effect is unknown', { run: 'echo begun; kill -9 $$' }, 'a'],
  ['a held member', { each: ['x'], steps: { b: BROKEN } }, 'a[0].b'],
  ['an exhausted loop', { loop: { max: 1, until: 'false' }, steps: { b: { run: 'echo again' } } }, 'a'],
])('why suggests the log of %s', async ([, a, path]) => {
  const world = await World.create();
  const { work } = await world.run({ steps: { a } });
  expect(await suggested(world, work)).toEqual([path]);
  expect(await suggested(world, work, 'a')).toEqual([path]);
});

test('why suggests the log of a held agent, also for the step that waits for it', async () => {
  const world = await World.create();
  const work = await world.startUnconfined({
    ...scriptedAgent(
      `say({ type: 'text', text: 'Trying' }); say({ type: 'error', kind: 'other', message: 'No' });`,
    ),
    workspace: 'directory',
    steps: { think: { agent: 'scripted', prompt: 'Go' }, next: { needs: 'think', run: 'true' } },
  });
  await work.wait();
  expect(await suggested(world, work)).toEqual(['think']);
  expect(await suggested(world, work, 'next')).toEqual(['think']);
});

test('why suggests the log of the step inside a branch that failed the run', async () => {
  const world = await World.create();
  const { work } = await world.run({
    steps: { a: { each: ['x'], onFailure: 'fail', steps: { b: BROKEN } } },
  });
  expect(await suggested(world, work)).toEqual(['a[0].b']);
  expect(await suggested(world, work, 'a')).toEqual(['a[0].b']);
});

test('why suggests the log of a failed acceptance check', async () => {
  const world = await World.create({ git: true, files: { 'a.txt': '' } });
  const { work } = await world.run({
    steps: { a: { run: 'true' } },
    accept: { checks: { tests: BROKEN.run } },
  });
  expect(await suggested(world, work)).toEqual(['@accept.tests']);
});

test('why suggests no log of a step that ran nothing', async () => {
  const world = await World.create();
  const limited = await world.run({ limits: { cost: '$1' }, steps: { a: { run: 'true', maxCost: '$2' } } });
  expect(await suggested(world, limited.work)).toEqual([]);
  const { work } = await world.run({ steps: { gate: { approve: 'Go?', onFailure: 'fail' } } });
  await world.enroll();
  await world.decide({ type: 'reject', workOrderId: work.id, step: 'gate', reason: 'No' });
  expect((await work.wait()).run.state).toBe('FAILED');
  expect(await suggested(world, work)).toEqual([]);
  expect(await suggested(world, work, 'gate')).toEqual([]);
});
