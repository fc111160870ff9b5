// The metering relay, with a plain HTTP client for the program.

import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { ModelCall } from '../../src/worker/agents/relay/model-call.ts';
import { Relay } from '../../src/worker/agents/relay/relay.ts';
import { refusalOf } from '../../src/worker/agents/relay/setbacks.ts';
import { Attempt } from '../../src/worker/attempt.ts';
import { DUMMY_KEY, replies } from '../support/agent-programs.ts';
import { startModelServer, type ModelScript, type ModelServer } from '../support/model-server.ts';
import { Bench, PATIENTLY, shell } from './harness.ts';

interface Relayed {
  relay: Relay;
  server: ModelServer;
  post: (url?: string) => Promise<Response>;
}

async function open(script: ModelScript, allowance?: { cost: string }): Promise<Relayed> {
  const server = await startModelServer(script);
  const bench = new Bench();
  const host = { home: bench.home, homeTag: '', hidden: [], prices: {}, workerId: '' };
  const task = bench.task(shell(''), { allowance, logFile: join(bench.root, 'log') });
  const relay = await Relay.open(new Attempt(host, task, () => {}), {
    provider: 'openai',
    baseUrl: server.url,
    key: DUMMY_KEY,
  });
  onTestFinished(() => relay.close().then(() => server.close()));
  const body = JSON.stringify({ model: 'gpt-5', input: [] });
  return { relay, server, post: (url = `${relay.url}/responses`) => fetch(url, { method: 'POST', body }) };
}

test('of calls made at once, only one passes the allowance', async () => {
  const { relay, server, post } = await open(replies(), { cost: '1' });
  const calls = Promise.allSettled([post(), post(), post()]);
  await expect.poll(() => relay.calls === 1 && relay.isHolding, PATIENTLY).toBe(true);
  await relay.close();
  await calls;
  expect([server.requests.length, relay.finalUsage]).toEqual([1, { cost: '2250', tokens: '1100' }]);
});

test('the key is put on no request that is not metered, or lacks the secret', async () => {
  const { relay, server, post } = await open(replies());
  const urls = [
    `${relay.url}/batches`,
    `${relay.url}/responses/../batches`,
    `http://${relay.host}/responses`,
  ];
  const statuses = await Promise.all(urls.map(async (url) => (await post(url)).status));
  expect([statuses, server.requests]).toEqual([[403, 403, 404], []]);
});

test('a reply without counts is estimated, and leaves no final figure', async () => {
  const { relay, post } = await open(replies({ text: 'done', tokens: { input: 0, output: 0 } }), {
    cost: '1',
  });
  await (await post()).text();
  await relay.close();
  expect([relay.calls, relay.isExhausted, relay.finalUsage]).toEqual([1, true, undefined]);
});

test('a quota’s reset is read from a date, a subscription’s body or Google’s', () => {
  const date = 'Tue, 01 Jan 2030 00:00:00 GMT';
  expect(refusalOf(429, { 'retry-after': date }, '').retryAt).toBe(Date.parse(date));
  expect(refusalOf(429, {}, '{"error":{"resets_at":1893456000}}').retryAt).toBe(Date.parse(date));
  const before = Date.now();
  expect(refusalOf(429, {}, '{"error":{"details":[{"retryDelay":"60s"}]}}').retryAt).toBeGreaterThanOrEqual(
    before + 60_000,
  );
  expect(refusalOf(429, { 'retry-after': 'soon' }, '')).toMatchObject({ kind: 'quota', retryAt: undefined });
});

test.for([
  [
    'openai',
    { type: 'response.failed', response: { error: { code: 'rate_limit_exceeded', message: 'Later.' } } },
  ],
  ['anthropic', { type: 'error', error: { type: 'overloaded_error', message: 'Later.' } }],
  ['google', { error: { code: 429, message: 'Later.' } }],
] as const)('a quota that %s reports in mid-stream is a quota', ([provider, event]) => {
  const call = new ModelCall(provider, '/', Buffer.from('{}'));
  call.push(Buffer.from(`data: ${JSON.stringify(event)}\n\n`));
  expect(call.settle({}).exact).toBe(false);
  expect(call.setback).toEqual({ kind: 'quota', message: expect.stringContaining('Later.') });
});
