import { readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { runChore } from '../../src/client/chores.ts';
import type { StandIn } from '../../src/protocol/chores.ts';
import { example } from '../support/coding.ts';
import { refusal, World } from '../support/world.ts';

async function walk(
  workflow: string | object,
  standIns: Record<string, StandIn | StandIn[]> = {},
  inputs = {},
) {
  const world = await World.create({ database: false, separate: true });
  const { definition } = await world.prepared(workflow);
  const result = await runChore({
    type: 'dry-run',
    definition,
    cwd: world.cwd,
    inputs,
    unconfined: false,
    standIns,
  });
  expect([...readdirSync(world.home), ...readdirSync(world.cwd)]).toEqual([]);
  return {
    ...result,
    path: result.steps.filter(({ kind }) => kind !== 'branch').map(({ path, status }) => `${path} ${status}`),
  };
}

test('stand-ins steer it through a red pass, a rejection and an approval', async () => {
  const standIns = {
    plan: { output: 'The plan' },
    'fix.test': [{ exitCode: 1, output: 'red' }, {}],
    review: { reject: 'shorter' },
  };
  const { path, steps, end, worstCase } = await walk(example('fix.yaml'), standIns, { issue: 'a bug' });
  expect(path.filter((line) => /test|review|publish/.test(line))).toEqual([
    'fix[0].test failed',
    'fix[1].test succeeded',
    'review stale',
    'fix[0].test succeeded',
    'review succeeded',
    'publish succeeded',
    '@accept.tests succeeded',
  ]);
  expect(steps.filter(({ kind }) => kind === 'agent').map(({ text }) => text)).toEqual([
    'Plan a fix for: a bug',
    'The plan\n\n',
    'The plan\nred\n',
    'The plan\n\nshorter',
  ]);
  expect(steps.find((step) => step.path === 'publish')).toMatchObject({
    effect: 'external',
    permissions: { secrets: ['git'] },
  });
  expect([end, worstCase]).toEqual(['COMPLETED', { cost: '5000000', overshoots: true }]);
});

test('schemas give values, and waits take no time', async () => {
  const steps = {
    list: { run: 'touch canary', schema: { type: 'array', items: { enum: ['first'] } } },
    nap: { needs: 'list', wait: { for: '3d' } },
    hear: { needs: 'nap', wait: { signal: 'go' } },
    size: { needs: 'hear', ask: 'How many?', schema: { type: 'integer', minimum: 4 } },
    all: {
      needs: 'size',
      each: 'steps.list.output',
      steps: { a: { run: 'true', maxCost: 1 } },
      output: '${{ [item, steps.size.output] }}',
    },
  };
  const { output, worstCase } = await walk({ steps, output: '${{ steps.all.output[0].output }}' });
  expect([output, worstCase]).toEqual([['first', 4], { cost: null, overshoots: false }]);
});

test('the worst case counts every pass, member and retry, and it shows where a limit would hold', async () => {
  const pay = { run: 'true', maxCost: 1, effect: 'none', retries: 1 };
  const steps = {
    passes: { loop: { max: 3 }, steps: { all: { each: [1, 2], steps: { pay } } } },
    never: { ...pay, if: 'false' },
  };
  expect((await walk({ steps })).worstCase.cost).toBe('14000000');
  const limited = await walk({ limits: { cost: 3 }, steps });
  expect(limited).toMatchObject({
    end: 'HELD',
    worstCase: { cost: '3000000' },
    reasons: [expect.stringContaining('passes[1].all[1].pay would be held (LIMIT)')],
  });
});

test('a stand-in for no step, or against its schema, is refused', async () => {
  const steps = { count: { run: 'true', schema: { type: 'integer' } } };
  await expect(walk({ steps }, { cuont: {} })).rejects.toMatchObject(refusal('INVALID_INPUT', 'cuont'));
  await expect(walk({ steps }, { count: { output: 'many' } })).rejects.toMatchObject(
    refusal('INVALID_INPUT', 'schema'),
  );
});
