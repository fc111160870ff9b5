import { expect, test } from 'vitest';
import { praxis } from '../support/cli.ts';
import { refusal, World } from '../support/world.ts';

test('a long list shows its newest rows, and says how to see the rest', async () => {
  const world = await World.create();
  const ids: string[] = [];
  while (ids.length < 51)
    ids.unshift((await world.start({ steps: { hear: { wait: { signal: 'go' } } } })).id);
  const list = async (...flags: string[]) => (await praxis(['list', ...flags], world)).stdout;
  const listed = (text: string) => ids.filter((id) => text.includes(id));
  const newest = await list();
  expect(listed(newest)).toEqual(ids.slice(0, 50));
  expect(newest).toContain('--all shows the rest');
  expect(listed(await list('--all'))).toEqual(ids);
  expect(listed(await list('--json'))).toEqual(ids);
});

test('logs are listed in the order of their attempts, also those that came since the last look', async () => {
  const world = await World.create({ files: { 'child.yaml': 'steps: { inner: { run: echo in } }' } });
  const { work, status } = await world.run({
    steps: {
      talk: { loop: { max: 11 }, steps: { say: { run: 'echo hi' } } },
      quiet: { needs: 'talk', run: 'true' },
      child: { needs: 'quiet', workflow: 'child.yaml' },
      hear: { needs: 'child', wait: { signal: 'go' } },
      late: { needs: 'hear', run: 'echo late' },
    },
  });
  const steps = async (step?: string, workOrderId = work.id) =>
    (await world.praxis.query({ type: 'logs', workOrderId, step })).logs.map((log) => log.step);
  const talk = Array.from({ length: 11 }, (_, pass) => `talk[${pass}].say`);
  expect(await steps()).toEqual([...talk, 'child.inner']);
  expect(await steps('quiet')).toEqual([]);
  await expect(steps('late')).rejects.toMatchObject(refusal('NOT_FOUND'));
  const child = status.steps.find(({ path }) => path === 'child')!.childWorkOrderId;
  expect(await steps(undefined, child)).toEqual(['inner']);
  await work.signal('go');
  await work.wait();
  expect(await steps()).toEqual([...talk, 'child.inner', 'late']);
  expect(await steps('talk')).toEqual(talk);
});
