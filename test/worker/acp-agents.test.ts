// ACP agents that Praxis has no profile for, and so cannot meter.

import { join } from 'node:path';
import { expect, test } from 'vitest';
import type { Job } from '../../src/protocol/executor.ts';
import { needs } from '../support/needs.ts';
import { stepOf, World } from '../support/world.ts';
import { costs, type AgentJob } from './agent-rig.ts';
import { Bench, errorOf, PATIENTLY, write } from './harness.ts';
import type { Move } from './stand-in-acp-agent.ts';

const argv = [process.execPath, join(import.meta.dirname, 'stand-in-acp-agent.ts')];

function agent(moves: Move[], job: AgentJob = {}): Job {
  return { kind: 'agent', program: { type: 'acp', argv }, prompt: [JSON.stringify(moves)], ...job };
}

test.beforeEach((context) => needs(context, 'bubblewrap'));

test('is charged what it reports, and not again when its conversation goes on', async () => {
  const bench = new Bench({ confined: true });
  const step = bench.start(agent([{ spend: 0.25 }, { say: 'do' }, { say: 'ne' }, { spend: 0.25 }]));
  const { session: id = '', ...first } = await step.result;
  expect([first, costs(step)]).toMatchObject([
    { output: 'done', usage: { cost: '500000' } },
    [250_000, 500_000],
  ]);
  const next = await bench.run(
    agent([{ say: 'more' }, { spend: 0.125 }], { session: { id, mode: 'continue' } }),
  );
  expect(next).toMatchObject({ output: 'more', usage: { cost: '125000' } });
});

test.for<[string, Move[]]>([
  ['none', [{ say: 'done' }]],
  ['zero', [{ say: 'done' }, { spend: 0 }]],
  ['one from before its last tool', [{ spend: 0.25 }, { tool: 'read' }]],
])('has no final figure when it reports %s', async ([, moves]) => {
  const result = await new Bench({ confined: true }).run(agent(moves));
  expect([result.end, result.usage]).toEqual(['succeeded', undefined]);
});

test.for<[string, Move[], RegExp]>([
  ['makes no turn', [], /^agent: .*without calling a model/],
  ['exits with 0 in mid-turn', [{ say: 'done' }, { exit: 0 }], /^agent: .*code 0 before it gave a result/],
  ['runs out of tokens', [{ say: 'do' }, { end: 'max_tokens' }], /^agent: .*max_tokens/],
  ['wants a login', [{ refuse: -32_000 }], /^auth: Refused/],
  ['passes on a 429', [{ refuse: 429 }], /^quota: Refused/],
])('fails when it %s', async ([, moves, reason]) => {
  expect(errorOf(await new Bench({ confined: true }).run(agent(moves)))).toMatch(reason);
});

test('is stopped, with no final figure', async () => {
  const step = new Bench({ confined: true }).start(agent([{ say: 'Hm' }, { spend: 0.25 }, { wait: true }]));
  await expect.poll(() => costs(step), PATIENTLY).toEqual([250_000]);
  const result = await step.stop();
  expect([result, result.usage]).toMatchObject([{ end: 'stopped', midEffect: false }, undefined]);
});

test('takes a model that it offers, and is refused one or a tool list otherwise', async () => {
  const bench = new Bench({ confined: true });
  expect((await bench.run(agent([{ show: 'model' }], { model: 'large' }))).output).toBe('large');
  const program = { type: 'acp', argv: [...argv, '--one-model'] } satisfies AgentJob['program'];
  expect(errorOf(await bench.run(agent([], { model: 'large', program })))).toContain('no choice of `model`');
  expect(errorOf(await bench.run(agent([], { tools: ['read'] })))).toContain('cannot be enforced');
});

test('may edit only with write access', async () => {
  const bench = new Bench({ confined: true });
  const edit = agent([{ tool: 'edit' }]);
  expect((await bench.run(edit)).output).toBe('allow_once');
  expect((await bench.run(edit, { permissions: { access: 'read' } })).output).toBe('reject_once');
});

test('is lent the login that its entry names, which may not lie in the Praxis home', async () => {
  const bench = new Bench({ confined: true });
  write(bench.userHome, { '.aws/own': 'profile' });
  const job = (read: string): Job =>
    agent([{ show: 'login' }], { program: { type: 'acp', argv, secrets: ['OWN_KEY'], read: [read] } });
  const credentials = { OWN_KEY: 'hunter2' };
  expect((await bench.run(job('~/.aws/own'), { credentials })).output).toBe('*** profile');
  expect(await bench.run(job('~/.aws/own'))).toMatchObject({ obstacle: 'CREDENTIAL_REQUIRED' });
  expect(errorOf(await bench.run(job(bench.home.root), { credentials }))).toContain('Praxis home');
});

test('needs `maxCost`, and is charged that unless it reports its cost', async () => {
  const world = await World.create();
  const step = (moves: Move[]): object => ({ agent: 'own', access: 'read', prompt: JSON.stringify(moves) });
  const agents = { own: { acp: argv } };
  await expect(world.start({ agents, steps: { a: step([]) } })).rejects.toThrow('only time bounds it');
  const steps = {
    silent: { ...step([{ say: 'done' }]), maxCost: '$2' },
    frank: { ...step([{ say: 'done' }, { spend: 0.25 }]), maxCost: '$2' },
  };
  const { status } = await world.run({ agents, steps });
  expect([stepOf(status, 'silent').output, status.usage.cost.spent]).toEqual(['done', '2250000']);
});
