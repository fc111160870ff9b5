// `praxis mcp`, through a real MCP client and through the real Claude Code.

import { execFile } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { expect, onTestFinished, test } from 'vitest';
import { MAX_RESULT_LENGTH } from '../../src/cli/mcp/results.ts';
import { CLAUDE, DUMMY_KEY, replies } from '../support/agent-programs.ts';
import { BIN, praxis, homelessProject, project, startProgram } from '../support/cli.ts';
import { projectFile } from '../support/docs.ts';
import { startModelServer } from '../support/model-server.ts';
import { agentsBin, needs } from '../support/needs.ts';
import { gatesOf, PASSPHRASE, stepOf, untilFile, World } from '../support/world.ts';
import { GATED, HELLO } from './fixtures.ts';
import { printed, server } from './server.ts';

const PAGE = projectFile('docs/mcp.md');

async function assistant(
  { home, cwd }: { home: string; cwd: string },
  env: Record<string, string> = {},
  flags: string[] = [],
) {
  const client = new Client({ name: 'test', version: '1' });
  const args = [BIN, 'mcp', ...flags];
  await client.connect(
    new StdioClientTransport({ command: process.execPath, args, cwd, env: { PRAXIS_HOME: home, ...env } }),
  );
  onTestFinished(() => client.close());
  const text = async (name: string, input: Record<string, unknown> = {}): Promise<string> => {
    const { content, isError } = await client.callTool({ name, arguments: input });
    const said = (content[0] as { text: string }).text;
    expect(said.length).toBeLessThanOrEqual(MAX_RESULT_LENGTH);
    if (isError) throw new Error(said);
    return said;
  };
  return {
    client,
    call: async (name: string, input?: Record<string, unknown>) => JSON.parse(await text(name, input)),
  };
}

/** The human runs the first command that the assistant was given, in a shell that has none of its variables. */
async function humanDoes(result: { humanMust: { decisions: { commands: string[] }[] } }): Promise<void> {
  const args = printed({ stdout: result.humanMust.decisions[0]!.commands[0]!, stderr: '' }, 'approve');
  expect(await project().praxis([...args, '--passphrase-stdin'], { stdin: PASSPHRASE })).toMatchObject({
    code: 0,
  });
}

test('the tools are those of the docs, and reading workflows makes no home', async () => {
  const here = homelessProject({
    '.praxis/workflows/greet.yaml': `description: Greets.\ninputs: { name: { type: string } }\n${HELLO}`,
    '.praxis/workflows/broken.yaml': 'steps: 3',
  });
  const { client, call } = await assistant(here);
  const documented = [...PAGE.matchAll(/^\| `(\w+)`/gm)].map(([, name]) => name);
  expect((await client.listTools()).tools.map(({ name }) => name)).toEqual(documented);
  const { workflows } = await call('list_workflows');
  expect(workflows).toContainEqual({ name: 'greet', description: 'Greets.', inputs: ['name'] });
  expect(workflows).toContainEqual({ name: 'broken', problem: expect.stringContaining('broken.yaml:1') });
  expect(workflows).toContainEqual(
    expect.objectContaining({ name: 'fix', inputs: expect.arrayContaining(['issue']) }),
  );
  for (const source of [{ workflow: 'greet' }, { workflow: '.praxis/workflows/greet.yaml' }, { yaml: HELLO }])
    expect(await call('validate_workflow', source)).toMatchObject({ valid: true, steps: [{ id: 'hello' }] });

  const mistakes: [string, Record<string, unknown>, RegExp][] = [
    ['validate_workflow', { yaml: 'steps:\n  a:\n    run: echo\n    neds: b' }, /workflow:4:5.*needs/],
    ['validate_workflow', { yaml: 'steps: [' }, /workflow:1/],
    ['validate_workflow', { yaml: 'greet' }, /must be a map/],
    ['validate_workflow', {}, /either/],
    ['validate_workflow', { workflow: 'greet', yaml: HELLO }, /either/],
    ['validate_workflow', { workflow: 'gret' }, /Did you mean `greet`/],
    ['list_workflows', { cwd: 'absent' }, /does not exist/],
    ['start_workflow', { workflow: 'greet' }, /INVALID_INPUT.*name/],
    ['start_workflow', { yaml: HELLO, unconfined: true }, /unconfined/],
    ['wait', { workOrderId: 'w1', seconds: 600 }, /seconds/],
    ['status', { workOrderId: 'w1' }, /NOT_FOUND/],
    ['approve', { workOrderId: 'w1' }, /approve/],
  ];
  for (const [name, input, said] of mistakes) await expect(call(name, input)).rejects.toThrow(said);
  expect(await call('list_work_orders')).toEqual({ workOrders: [] });
  expect(existsSync(here.home)).toBe(false);
});

test('what it starts and proposes waits for a human, and sending it again does nothing more', async () => {
  const yaml = GATED.replace('echo a draft', 'echo drafted >> ledger');
  const world = await World.create({ files: { 'release.yaml': yaml } });
  await world.enroll();
  const { call } = await assistant(world);
  const started = await call('start_workflow', { workflow: 'release.yaml' });
  const { workOrderId } = started;
  expect(started).toMatchObject({ startedBy: 'agent', humanMust: { decisions: [{ gate: 'contract' }] } });
  const afterRestart = await assistant(world, { LANG: 'C' });
  expect(await afterRestart.call('start_workflow', { workflow: 'release.yaml' })).toMatchObject({
    workOrderId,
    message: expect.stringContaining('sent before'),
  });
  expect((await call('list_work_orders', { filter: 'inbox' })).workOrders).toMatchObject([{ workOrderId }]);
  expect(await call('wait', { workOrderId })).toMatchObject({ settled: true });
  expect(world.ledger()).toEqual([]);

  await humanDoes(started);
  expect(await call('wait', { workOrderId })).toMatchObject({
    humanMust: { decisions: [{ step: 'review' }] },
  });
  expect((await call('why', { workOrderId })).reasons[0].commands[0]).toContain(
    `--home ${world.home} approve`,
  );
  const change = { workOrderId, yaml: yaml.replace('shipped', 'sent'), reason: 'Say sent' };
  await call('propose_change', change);
  await call('propose_change', change);
  await expect(call('propose_change', { ...change, yaml: `limits: { cost: $99 }${yaml}` })).rejects.toThrow(
    /CONTRACT_CHANGED/,
  );
  const work = world.praxis.work(workOrderId);
  expect(gatesOf(await work.wait())).toEqual(['@change.1', 'review']);
  await world.approve(work, '@change.1');
  expect(stepOf(await world.approve(work), 'ship').output).toBe('sent');
  expect(await call('status', { workOrderId })).toMatchObject({ state: 'completed' });
  expect(world.ledger()).toEqual(['drafted']);

  const second = await call('start_workflow', { workflow: 'release.yaml', requestId: 'again' });
  expect(second.workOrderId).not.toBe(workOrderId);
  await expect(call('start_workflow', { yaml: HELLO, requestId: 'again' })).rejects.toThrow(
    /REQUEST_CONFLICT/,
  );
});

test('a wait ends when its time is up, and every result is bounded', async () => {
  const world = await World.create({ git: true });
  const work = await world.start({
    inputs: { items: { default: Array.from({ length: 50 }, (_, at) => at) } },
    steps: {
      slow: { run: untilFile('go') },
      many: { each: 'inputs.items', steps: { say: { run: 'seq 2000' } } },
      loud: { needs: ['slow', 'many'], run: 'seq 30000 | tee numbers' },
    },
  });
  const { call } = await assistant(world);
  const workOrderId = work.id;
  expect(await call('wait', { workOrderId, seconds: 1 })).toMatchObject({ settled: false });
  world.write('go', '');
  const whole = await work.wait();

  const paths: string[] = [];
  for (
    let page = await call('status', { workOrderId });
    ;
    page = await call('status', { workOrderId, cursor: page.nextCursor })
  ) {
    paths.push(...page.steps.map(({ path }: { path: string }) => path));
    if (!page.nextCursor) break;
  }
  expect(paths).toEqual(whole.steps.map(({ path }) => path));
  expect(await call('logs', { workOrderId })).toMatchObject({ skippedAttempts: 43 });
  const [loud] = (await call('logs', { workOrderId, step: 'loud' })).logs;
  expect(loud.text).toMatch(/\n30000\n$/);
  expect(loud.skippedBytes + loud.text.length).toBe(readFileSync(join(world.cwd, 'numbers')).length);
  let diff = '';
  for (let offset = 0; offset !== undefined;) {
    const part = await call('diff', { workOrderId, offset });
    [diff, offset] = [diff + part.diff, part.nextOffset];
  }
  expect(diff).toContain('+30000');
  expect(diff).toBe((await world.praxis.query({ type: 'diff', workOrderId })).diff);
  const steps = Object.fromEntries(Array.from({ length: 2000 }, (_, at) => [`s${at}`, { run: 'true' }]));
  expect(await call('validate_workflow', { yaml: JSON.stringify({ steps }) })).toHaveProperty('cut');
});

test("over a URL it serves only under an agent's token", async () => {
  const { here, remote, url, world, tokenEnv } = await server();
  await remote(['login', '--passphrase-stdin'], { stdin: PASSPHRASE });
  for (const env of [{}, await tokenEnv()]) {
    expect(await remote(['mcp'], { env })).toEqual({
      code: 1,
      stdout: '',
      stderr: expect.stringContaining('token create NAME --agent'),
    });
  }
  const env = { PRAXIS_URL: url, ...(await tokenEnv({ name: 'helper', kind: 'AGENT' })) };
  const { call } = await assistant(here, env, ['--cwd', world.cwd]);
  const started = await call('start_workflow', { yaml: 'steps: { where: { run: pwd } }' });
  expect(started.startedBy).toBe('agent:helper');
  await humanDoes(started);
  expect((await call('wait', { workOrderId: started.workOrderId })).steps).toContainEqual({
    path: 'where',
    status: 'succeeded',
    output: world.cwd,
  });
  expect(existsSync(join(here.home, 'praxis.db'))).toBe(false);
});

test('inside a step it reaches no home, even one that is named', async () => {
  const { home, cwd } = homelessProject();
  const env = {
    PRAXIS_SOCKET: join(cwd, 'step.sock'),
    PRAXIS_TOKEN: 'of-a-step',
    PRAXIS_HOME: '',
    HOME: home,
  };
  for (const args of [['mcp'], ['mcp', '--home', home]]) {
    expect(await praxis(args, { home, cwd, env })).toEqual({
      code: 1,
      stdout: '',
      stderr: expect.stringContaining('Inside a step'),
    });
  }
  expect(existsSync(home)).toBe(false);
});

test('it ends with its input, even in the middle of a wait', async () => {
  const world = await World.create();
  const work = await world.start({ steps: { slow: { run: untilFile('go') } } });
  const served = startProgram(process.execPath, [BIN, 'mcp'], world);
  const send = (id: number, method: string, params: object): boolean =>
    served.child.stdin.write(`${JSON.stringify({ jsonrpc: '2.0', id, method, params })}\n`);
  send(1, 'initialize', {
    protocolVersion: '2025-06-18',
    capabilities: {},
    clientInfo: { name: 'test', version: '1' },
  });
  served.child.stdin.write('no JSON\n');
  send(2, 'tools/call', { name: 'wait', arguments: { workOrderId: work.id, seconds: 50 } });
  send(3, 'tools/call', { name: 'status', arguments: { workOrderId: work.id } });
  await served.sees(/"id":3/);
  served.child.stdin.end();
  expect(await served.ended).toEqual({ code: 0, stdout: expect.not.stringContaining('"id":2'), stderr: '' });
});

test('Claude Code, set up as the docs say, starts a workflow and is told what its user must do', async (context) => {
  needs(context, 'claude');
  const world = await World.create();
  const model = await startModelServer(replies(CLAUDE.mcp('praxis', 'start_workflow', { yaml: HELLO })));
  onTestFinished(() => model.close());
  const config = JSON.parse(/```json\n(.*?)```/s.exec(PAGE)![1]!);
  const { args } = config.mcpServers.praxis;
  config.mcpServers.praxis = { command: process.execPath, args: [BIN, ...args, '--home', world.home] };
  const HOME = join(world.root, 'user');
  mkdirSync(HOME);
  const env = {
    PATH: process.env.PATH,
    HOME,
    [CLAUDE.keyVariable]: DUMMY_KEY,
    [CLAUDE.urlVariable]: model.url,
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
  };
  const flags = [
    '--model',
    CLAUDE.model,
    '--strict-mcp-config',
    '--mcp-config',
    JSON.stringify(config),
    '--allowedTools',
    'mcp__praxis',
  ];
  const running = promisify(execFile)(join(agentsBin, 'claude'), ['-p', 'Say hi.', ...flags], {
    cwd: world.cwd,
    env,
  });
  running.child.stdin!.end();
  await running;
  const { workOrders } = await world.praxis.query({ type: 'list', filter: 'inbox' });
  expect(workOrders).toMatchObject([{ startedBy: 'agent', gates: [{ kind: 'contract' }] }]);
  expect(model.requests.at(-1)!.toolResults.join()).toContain(`approve ${workOrders[0]!.workOrderId}`);
});
