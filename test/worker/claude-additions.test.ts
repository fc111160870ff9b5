// What a workflow can add to Claude Code, and an agent that goes silent.

import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { CLAUDE, replies } from '../support/agent-programs.ts';
import { codingWorld } from '../support/coding.ts';
import { needs } from '../support/needs.ts';
import { scriptedAgent } from '../support/scripted-agent.ts';
import { holdsOf, stepOf, World } from '../support/world.ts';
import { Bench } from './harness.ts';

test("a workflow's MCP server gets its secret, and its sub-agent no tool that the step lacks", async (context) => {
  const delegate = { subagent_type: 'skimmer', description: 'Skim', prompt: 'Skim it.' };
  const { world, model, cli } = await codingWorld(
    context,
    replies(CLAUDE.mcp('own', 'ping', {}), { tool: 'Agent', input: delegate }, { text: 'skimmed' }),
  );
  const server = CLAUDE.ambient['server.cjs']!.replace(/.*'served'.*/, '').replace(
    "'pong'",
    'process.env.GIVEN.toUpperCase()',
  );
  const claude = {
    mcp: { own: { command: ['node', '-e', server], env: { GIVEN: '${WORD}' } } },
    subagents: { skimmer: { description: 'Skims', prompt: 'You only skim.', tools: ['Read', 'Bash'] } },
  };
  const step = { agent: 'mine', access: 'read', secrets: 'WORD', tools: ['Read', 'Agent'], prompt: 'Go.' };
  world.write('flow.json', JSON.stringify({ agents: { mine: { claude } }, steps: { step } }));
  expect(await cli(['run', 'flow.json'], '', { WORD: 'lent-word' })).toMatchObject({ code: 0 });
  expect(model.requests[1]!.toolResults).toEqual(['LENT-WORD']);
  expect(JSON.stringify(model.requests[2]!.body)).toContain('You only skim.');
  expect(model.requests[2]!.tools).toEqual(['Read']);
});

test('`idleTimeout` stops an agent whose model has stalled', async (context) => {
  const { world, cli } = await codingWorld(context, () => ({ broken: 'stall' }));
  world.write('flow.yaml', 'steps: { a: { agent: claude, access: read, idleTimeout: 2s, prompt: Go. } }');
  const status = JSON.parse((await cli(['run', 'flow.yaml', '--json'])).stdout);
  expect(stepOf(status, 'a').error).toEqual({ kind: 'timeout', message: expect.stringContaining('silent') });
});

test('an agent with outside effects that falls silent midway waits for a human', async (context) => {
  needs(context, 'bubblewrap');
  const world = await World.create();
  const { status } = await world.run({
    ...scriptedAgent('await sleep(600_000);'),
    steps: { a: { agent: 'scripted', access: 'read', network: true, idleTimeout: '1s', prompt: 'Go.' } },
  });
  expect(holdsOf(status)).toEqual(['UNKNOWN_EFFECT a']);
});

test('an agent that waits for more allowance is not idle', async () => {
  const script = `echo '{"type":"usage","cost":"0.30"}'; sleep 1; echo '{"type":"result","output":"done"}'`;
  const bench = new Bench({ confined: false });
  const step = bench.start(
    { kind: 'agent', program: { type: 'command', argv: ['sh', '-c', script] }, prompt: ['Go.'] },
    { allowance: { cost: '1' }, idleTimeoutMs: 3000 },
  );
  await sleep(4000);
  bench.executor.extend(step.task.attemptId, { cost: '1000000' });
  expect(await step.result).toMatchObject({ end: 'succeeded', output: 'done' });
});

test.for<[object, object, RegExp]>([
  [{ claude: { mcp: { praxis: { command: ['x'] } } } }, {}, /every agent has/],
  [{ claude: { mcp: { a: { command: ['x'], url: 'https://example.com' } } } }, {}, /one of the two/],
  [{ claude: {}, acp: ['x'] }, {}, /Give it one/],
])('%j with %j is refused at load', async ([mine, keys, message]) => {
  const world = await World.create();
  const steps = { a: { agent: 'mine', prompt: 'Go.', ...keys } };
  await expect(world.start({ agents: { mine }, steps })).rejects.toThrow(message);
});
