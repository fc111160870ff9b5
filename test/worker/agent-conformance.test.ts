// What every adapter must do, checked with the real programs, confined.

import { once } from 'node:events';
import { existsSync, readdirSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, onTestFinished, test } from 'vitest';
import { DUMMY_KEY, REAL_PROGRAMS, replies } from '../support/agent-programs.ts';
import { startModelServer, type ModelReply } from '../support/model-server.ts';
import { needs } from '../support/needs.ts';
import { agentRig, costs, SLOWLY, STEP_TOKEN, stepSocket } from './agent-rig.ts';
import { errorOf, handoff, isTicking, read, STUBBORN_TICKER, write } from './harness.ts';

describe.for(REAL_PROGRAMS)('$name', { timeout: 240_000 }, (agent) => {
  const { shell, mcp, callCost } = agent;
  const usageOf = (calls: number): object => ({
    cost: String(calls * callCost),
    tokens: String(calls * 1100),
  });

  test.beforeEach((context) => {
    needs(context, 'bubblewrap');
    needs(context, agent.name);
  });

  test('works in a clone with its model, shows what it does, and is metered call by call', async () => {
    const finish = Promise.withResolvers<ModelReply>();
    const commit = shell('echo new > b.txt && git add -A && git commit -qm Mine');
    const { bench, server, start } = await agentRig(agent, ({ index }) =>
      index === 0 ? commit : finish.promise,
    );
    bench.commitProject();
    await bench.useClone();
    const step = start();
    const activity = { type: 'activity', text: expect.stringContaining('echo new') };
    await expect.poll(() => step.reports, SLOWLY).toContainEqual(activity);
    await expect.poll(() => costs(step), SLOWLY).toEqual([callCost]);
    finish.resolve({ text: 'done' });
    const result = await step.result;
    expect(result).toMatchObject({ end: 'succeeded', output: 'done', usage: usageOf(2) });
    expect(costs(step)).toEqual([callCost, 2 * callCost]);
    expect(result.log).toContain('done\n');
    expect(result.log).not.toContain('The sandbox refused');
    expect(server.requests.map(({ model }) => model)).toEqual(Array(2).fill(agent.model.split('/').at(-1)));
    expect(bench.git(['log', '--format=%s', '--name-only', 'main..praxis/work'])).toBe('Mine\n\nb.txt');
    expect(readdirSync(bench.userHome)).toEqual(['.gitconfig']);
  });

  test('is charged the configured price before the listed one, and a high one for an unknown model', async () => {
    const model = agent.model.split('/').at(-1) ?? '';
    const prices = { [model]: { input: '1000000', output: '2000000', cacheRead: '500000' } };
    const reply = { text: 'done', tokens: { input: 1000, output: 100, cacheRead: 2000 } };
    const { start } = await agentRig(agent, replies(reply), { prices });
    expect((await start().result).usage).toEqual({ cost: '2200', tokens: '3100' });
    const unknown = await start({ model: agent.model.replace(model, 'house-model') }).result;
    expect(unknown).toMatchObject({ end: 'succeeded', usage: { cost: '22500' } });
  });

  test('gets its prompt verbatim and the repository’s instructions, but runs none of its code', async () => {
    const { bench, server, start } = await agentRig(agent, replies(shell('true')));
    const files = {
      ...agent.ambient,
      [agent.instructionFile]: 'Always rhyme.',
      'private.txt': 'not for the model',
    };
    bench.commitProject(files);
    const prompt =
      '/init "a" \'b\'\n`touch canary` $(touch canary) $& !`touch canary` @private.txt ${{ inputs.x }} é';
    expect(await start({ prompt: [prompt] }).result).toMatchObject({ end: 'succeeded' });
    expect(server.requests[0]?.userText).toContain(prompt);
    const sent = JSON.stringify(server.requests[0]?.body);
    expect([sent.includes('Always rhyme.'), sent.includes('not for the model')]).toEqual([true, false]);
    expect(bench.git(['status', '--porcelain', '--ignored'])).toBe('');
  });

  test('runs the repository’s hooks and servers when the step trusts it', async () => {
    const { bench, server, start } = await agentRig(agent, replies(mcp('own', 'ping', {})));
    bench.commitProject(agent.ambient);
    expect(await start({ trust: 'repository' }).result).toMatchObject({ end: 'succeeded' });
    expect(readdirSync(bench.project)).toEqual(expect.arrayContaining(['hooked', 'served']));
    expect(server.requests[1]?.toolResults[0]).toContain('pong');
  });

  test('has only the tools on its list, or is refused', async () => {
    const { bench, server, start } = await agentRig(agent, replies(shell('touch written')));
    const result = await start({ tools: [agent.readTool ?? 'any'] }).result;
    const expected = agent.readTool ? ['succeeded', [agent.readTool]] : ['failed', undefined];
    expect([result.end, server.requests[0]?.tools]).toEqual(expected);
    expect(readdirSync(bench.project)).toEqual([]);
  });

  test('keeps its key from its shell and its output, and gets no other provider’s', async () => {
    const { server, routing, start } = await agentRig(
      agent,
      replies(shell('env'), { text: `It is ${DUMMY_KEY}.` }),
    );
    const others = Object.fromEntries(REAL_PROGRAMS.map(({ keyVariable }) => [keyVariable, 'another-key']));
    const step = start({}, { credentials: { ...others, ...routing, [agent.keyVariable]: DUMMY_KEY } });
    expect((await step.result).output).toBe('It is ***.');
    expect(JSON.stringify(server.requests[1]?.headers)).toContain(DUMMY_KEY);
    const seen = server.requests[1]?.toolResults[0];
    expect(seen).toContain('PRAXIS_OPERATION_ID=');
    expect(seen + read(step.task.logFile)).not.toMatch(/dummy-key|another-key/);
  });

  test('gives an answer that fits the schema, or fails', async () => {
    const { server, start } = await agentRig(agent, replies(agent.answer({ count: 1 })));
    const schema = {
      type: 'object',
      properties: { count: { type: 'number', title: 'Tally' } },
      required: ['count'],
    };
    expect(await start({}, { schema }).result).toMatchObject({ end: 'succeeded', output: { count: 1 } });
    expect(JSON.stringify(server.requests[0]?.body)).toContain('Tally');
    expect(errorOf(await start({}, { schema }).result)).toMatch(/^schema: /);
  });

  test('branches off a finished conversation, which stays as it was', async () => {
    const { server, start } = await agentRig(agent, replies());
    const { session: id = '' } = await start({ prompt: ['First.'] }).result;
    for (const prompt of ['Second.', 'Third.']) {
      const next = await start({ prompt: [prompt], session: { id, mode: 'continue' } }).result;
      expect(next).toMatchObject({ end: 'succeeded', output: 'done', usage: usageOf(1) });
      expect(next.session).not.toBe(id);
    }
    const heard = server.requests.map(({ userText }) => userText.match(/(First|Second|Third)\./g));
    expect(heard).toEqual([['First.'], ['First.', 'Second.'], ['First.', 'Third.']]);
  });

  test('waits one call past its allowance, goes on when that is raised, stops cleanly and resumes', async () => {
    const lines = [1, 2, 3, 4].map((number) => shell(`echo ${number} >> ledger`));
    const { bench, server, start } = await agentRig(agent, replies(...lines));
    const step = start({}, { allowance: { cost: String(callCost + 1) } });
    await expect.poll(() => costs(step), SLOWLY).toHaveLength(2);
    await sleep(1500);
    expect(server.requests).toHaveLength(2);

    bench.executor.extend(step.task.attemptId, { cost: '9000000', tokens: '2201' });
    await expect.poll(() => costs(step), SLOWLY).toHaveLength(3);
    const stopped = await step.stop();
    expect(stopped).toMatchObject({ end: 'stopped', midEffect: false, usage: usageOf(3) });
    expect(server.requests).toHaveLength(3);

    const resumed = await start({ session: { id: stopped.session ?? '', mode: 'resume' } }).result;
    expect(resumed).toMatchObject({ end: 'succeeded', session: stopped.session, usage: usageOf(2) });
    expect(server.requests[3]?.userText).toMatch(/Do it\.[^]*Carry on/);
    // The last call's tool has either finished or never begun.
    expect(read(bench.project, 'ledger')).toMatch(/^1\n2\n(3\n)?4\n$/);
  });

  test('finishes when its last call passes the allowance', async () => {
    const { start } = await agentRig(agent, replies());
    const step = start({}, { allowance: { cost: '100' }, ceiling: '100' });
    await expect.poll(() => costs(step), { ...SLOWLY, interval: 1 }).toEqual([callCost]);
    expect(await step.stop()).toMatchObject({ end: 'succeeded', output: 'done', usage: usageOf(1) });
  });

  test('is canceled in the middle of a tool, with all that the tool started', async () => {
    const { bench, start } = await agentRig(agent, replies(shell(`${STUBBORN_TICKER} tail -f /dev/null`)));
    const step = start();
    await expect.poll(() => existsSync(join(bench.project, 'ticks')), SLOWLY).toBe(true);
    expect(await step.stop()).toMatchObject({ end: 'stopped', midEffect: true, usage: usageOf(1) });
    expect(await isTicking(bench.project)).toBe(false);
  });

  test('is stopped in a stalled reply, and has no final figure', async () => {
    const { server, start } = await agentRig(agent, replies({ broken: 'stall' }));
    const step = start();
    await expect.poll(() => server.requests, SLOWLY).toHaveLength(1);
    const result = await step.stop();
    expect([result, result.usage]).toMatchObject([{ end: 'stopped', midEffect: false }, undefined]);
  });

  test('starts afresh, with every answer, when the conversation to resume is gone', async () => {
    const { server, start } = await agentRig(agent, replies());
    const id = crypto.randomUUID();
    const answers = ['Red', 'Round'].map((answer) => ({ question: 'Which?', answer }));
    expect(await start({ session: { id, mode: 'resume' }, answers }).result).toMatchObject({
      end: 'succeeded',
    });
    expect(server.requests[0]?.userText).toMatch(/Do it\.[^]*Which\?[^]*Red[^]*Round/);
    expect(errorOf(await start({ session: { id, mode: 'continue' } }).result)).toContain('to continue');
  });

  test.for<[string, string, ModelReply]>([
    ['auth', 'HTTP 401', { status: 401, errorType: 'authentication_error' }],
    ['agent', 'HTTP 500', { status: 500, errorType: 'api_error' }],
    ['agent', 'a reply that is cut off', { broken: 'cut' }],
  ])('fails as %s on %s', async ([kind, , reply]) => {
    const { server, start } = await agentRig(agent, () => reply);
    const result = await start().result;
    expect(result).toMatchObject({ end: 'failed', error: { kind } });
    expect(result.usage).toEqual('status' in reply ? usageOf(0) : undefined);
    expect(server.requests.length).toBeLessThanOrEqual(4);
  });

  test('fails at no cost when its provider is down', async () => {
    const { bench, start } = await agentRig(agent, replies());
    const gone = await startModelServer(replies());
    await gone.close();
    const credentials = { [agent.keyVariable]: DUMMY_KEY, [agent.urlVariable]: gone.url };
    const result = await start({}, { credentials, place: { ...bench.place, confined: false } }).result;
    expect([errorOf(result), result.usage]).toEqual([
      expect.stringMatching(/^agent: .*refused/i),
      usageOf(0),
    ]);
  });

  test('fails as quota on HTTP 429, and takes up its task afterwards', async () => {
    const refusal = { status: 429, errorType: 'rate_limit_error', headers: { 'retry-after': '7200' } };
    const { server, start } = await agentRig(agent, replies(shell('true'), refusal));
    const before = Date.now();
    const result = await start().result;
    expect(result).toMatchObject({ end: 'failed', error: { kind: 'quota' }, usage: usageOf(1) });
    // Claude Code does not pass on the header.
    if (agent.name !== 'claude') {
      const calledAt = ('retryAt' in result ? Number(result.retryAt) : 0) - 7_200_000;
      expect([calledAt >= before, calledAt <= Date.now()]).toEqual([true, true]);
    }
    const resumed = await start({ session: { id: result.session ?? '', mode: 'resume' } }).result;
    expect(resumed).toMatchObject({ end: 'succeeded', usage: usageOf(1) });
    expect(server.requests[2]?.userText).toMatch(/Do it\.[^]*Carry on/);
  });

  test('reaches its provider through the user’s proxy', async () => {
    const asked: string[] = [];
    const proxy = createServer().on('connect', ({ url = '' }, socket) => {
      asked.push(url);
      socket.on('error', () => {}).end('HTTP/1.1 403 Forbidden\r\n\r\n');
    });
    await once(proxy.listen(0, '127.0.0.1'), 'listening');
    onTestFinished(() => void proxy.close());
    const { start } = await agentRig(agent, replies());
    const credentials = {
      [agent.keyVariable]: DUMMY_KEY,
      [agent.urlVariable]: 'https://model.invalid',
      HTTPS_PROXY: `http://127.0.0.1:${(proxy.address() as AddressInfo).port}`,
    };
    const step = start({}, { credentials });
    await expect.poll(() => asked, SLOWLY).not.toEqual([]);
    await step.stop();
    expect(new Set(asked)).toEqual(new Set(['model.invalid:443']));
  });

  test('reads its handoffs and budget, and attaches artifacts, even as a reader', async () => {
    const { bench, server, start } = await agentRig(
      agent,
      replies(
        mcp('praxis', 'read_handoffs', {}),
        mcp('praxis', 'read_budget', {}),
        mcp('praxis', 'attach_artifact', { name: 'notes/a.md', content: 'Noted.' }),
        mcp('praxis', 'attach_artifact', { name: 'copy.txt', path: 'a.txt' }),
        shell('touch written; echo "$PRAXIS_SOCKET"'),
        { text: `The token is ${STEP_TOKEN}.` },
      ),
    );
    write(bench.project, { 'a.txt': 'one\n' });
    const { engine } = await stepSocket(bench);
    const handoffs = [handoff({ end: 'succeeded', output: 'The plan' })];
    const result = await start({}, { engine, handoffs, permissions: { access: 'read' } }).result;
    expect(result).toMatchObject({ end: 'succeeded', output: 'The token is ***.' });
    const [manifests, budget, , , variables] = server.requests.at(-1)?.toolResults ?? [];
    expect([manifests, budget, variables]).toEqual(
      ['The plan', '$1.75', engine.socket].map((text) => expect.stringContaining(text)),
    );
    const attached = result.artifacts?.map((file) => [file.name, bench.stored(file).toString()]);
    expect(Object.fromEntries(attached ?? [])).toEqual({ 'copy.txt': 'one\n', 'notes/a.md': 'Noted.' });
    expect(readdirSync(bench.project)).toEqual(['a.txt']);
  });

  test('is stopped with a question open, in no effect and with a final figure, and hears the answer', async () => {
    const { bench, server, start } = await agentRig(
      agent,
      replies(mcp('praxis', 'ask_human', { question: 'Which?' })),
    );
    const { engine, requests } = await stepSocket(bench);
    const step = start({}, { engine });
    await expect.poll(() => requests, SLOWLY).toEqual([{ type: 'ask', question: 'Which?' }]);
    const stopped = await step.stop();
    expect(stopped).toMatchObject({ end: 'stopped', midEffect: false, usage: usageOf(1) });

    const answers = ['Earlier', 'Blue'].map((answer) => ({ question: 'Which?', answer }));
    const session = { id: stopped.session ?? '', mode: 'resume' } as const;
    expect(await start({ session, answers }, { engine }).result).toMatchObject({
      end: 'succeeded',
      usage: usageOf(1),
    });
    expect(server.requests[1]?.userText).toMatch(/Do it\.[^]*answered: Blue/);
    expect(server.requests[1]?.userText).not.toContain('Earlier');
  });
});
