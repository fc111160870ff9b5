import { once } from 'node:events';
import { readFileSync, statSync } from 'node:fs';
import { createServer, request, type IncomingMessage } from 'node:http';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { expect, onTestFinished, test } from 'vitest';
import { Praxis } from '../../src/index.ts';
import { listening } from '../support/listening.ts';
import { configure } from '../support/stores.ts';
import { eventually, refusal, World } from '../support/world.ts';

async function post(
  world: World,
  path: string,
  body: string,
  token = readFileSync(world.praxis.home.operatorToken, 'utf8'),
) {
  const options = {
    socketPath: join(world.home, 'socket'),
    path: `/engine/v1${path}`,
    method: 'POST',
    headers: { authorization: `Bearer ${token}` },
  };
  const [response] = (await once(request(options).end(body), 'response')) as [IncomingMessage];
  return { status: response.statusCode, ...((await json(response)) as object) };
}

test('the API wants the operator token, and the home keeps its secrets private', async () => {
  const world = await World.create({ database: false });
  expect(await post(world, '/queries', '{"type":"list","filter":"all"}', 'guess')).toMatchObject({
    status: 401,
    error: { code: 'UNAUTHENTICATED' },
  });
  for (const file of ['operator.token', 'praxis.db', 'praxis.db-wal'])
    expect(statSync(join(world.home, file)).mode & 0o077).toBe(0);
});

test.for([
  ['not JSON', '{'],
  ['an unknown field', '{"requestId":"r","command":{"type":"pause","workOrderId":"x","force":true}}'],
  [
    'money as a number',
    '{"requestId":"r","command":{"type":"limit","workOrderId":"x","limits":{"cost":1.5}}}',
  ],
  [
    'deep nesting',
    `{"requestId":"r","command":{"type":"signal","workOrderId":"x","name":"n","data":${'['.repeat(100_000)}${']'.repeat(100_000)}}}`,
  ],
])('a message with %s is refused', async ([, body]) => {
  expect(await post(await World.create(), '/commands', body!)).toMatchObject({
    status: 400,
    error: { code: 'BAD_REQUEST' },
  });
});

test('the coordinator compiles a workflow for itself, and does not take a client at its word', async () => {
  const world = await World.create();
  const { origin } = await world.prepared({ steps: { a: { run: 'true' } } });
  const definition = {
    entry: 'w',
    workflows: { w: { steps: { a: { run: 'true', needs: 'a' } } } },
    files: {},
  };
  await expect(world.praxis.command({ type: 'start', definition, origin, inputs: {} })).rejects.toMatchObject(
    refusal('INVALID_WORKFLOW'),
  );
});

test('the event stream goes on across a kill, with no gap and nothing twice', async () => {
  const world = await World.create({ separate: true });
  const { work } = await world.run({
    steps: { hear: { wait: { signal: 'go' } }, line: { needs: 'hear', run: 'true' } },
  });
  const done = new AbortController();
  const cursors: string[] = [];
  for await (const message of world.praxis.events(work.id, { signal: done.signal })) {
    if (!('entry' in message)) continue;
    cursors.push(message.entry.cursor);
    if (message.entry.type === 'order.closed') done.abort();
    if (message.entry.type !== 'step.waiting') continue;
    await world.kill();
    await work.signal('go');
  }
  expect(cursors).toEqual((await world.history(work)).map(({ cursor }) => cursor));
});

test('a home whose path is too long for a socket works', async () => {
  const world = await World.create();
  const praxis = new Praxis({ home: join(world.root, 'a long name '.repeat(12)) });
  onTestFinished(async () => {
    await praxis.stop();
    await praxis.close();
  });
  expect(
    (await (await praxis.run({ steps: { a: { run: 'true' } } }, { cwd: world.cwd })).wait()).disposition,
  ).toBe('COMPLETED');
});

test('a bad config is named with its line, and a mended one with a BOM and CRLF is read', async () => {
  const world = await World.create({ separate: true, config: 'concurrency:\n  run: 2\n  agents: 1\n' });
  const workflow = { steps: { a: { run: 'true' } } };
  await expect(world.start(workflow)).rejects.toMatchObject(
    refusal('INVALID_CONFIG', /config\.yaml:3: .*agents/),
  );
  configure(world.home, '\uFEFFconcurrency:\r\n  run: 2\r\n');
  expect((await world.run(workflow)).status.disposition).toBe('COMPLETED');
});

test('a webhook gets each notice until it takes it', async () => {
  const heard: unknown[] = [];
  const server = createServer((incoming, response) => {
    void json(incoming).then((notice) => response.writeHead(heard.push(notice) === 1 ? 500 : 204).end());
  });
  const port = await listening(server);
  const world = await World.create({
    separate: true,
    config: `notify: http://127.0.0.1:${port}/hook`,
  });
  const { work } = await world.run({ steps: { a: { run: 'true' } } });
  await eventually(() => expect(heard).toHaveLength(2));
  expect(heard[0]).toMatchObject({ type: 'end', state: 'COMPLETED', workOrderId: work.id });
  expect(heard[1]).toEqual(heard[0]);
});
