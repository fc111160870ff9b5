// The TypeScript client over a URL.

import { createServer as createWebServer } from 'node:http';
import { connect, createServer } from 'node:net';
import { expect, test, vi } from 'vitest';
import { Praxis } from '../../src/index.ts';
import { clientAt, refused, Team } from '../access/team.ts';
import { listening } from '../support/listening.ts';
import { freePort } from '../support/ports.ts';

test('a command whose reply is lost is applied once, and nothing of this process is lent', async () => {
  const team = await Team.create();
  let connections = 0;
  let sent = '';
  const lossy = createServer((near) => {
    const far = connect(Number(new URL(team.url).port), '127.0.0.1');
    for (const socket of [near, far])
      socket.on('error', () => {}).once('close', () => [near.destroy(), far.destroy()]);
    near.on('data', (chunk) => (sent += chunk)).pipe(far);
    if (++connections <= 2) far.once('data', () => near.destroy());
    else far.pipe(near);
  });
  const praxis = clientAt(`http://127.0.0.1:${await listening(lossy)}`, team.owner.token);
  await team.run(praxis, {
    steps: { once: { run: 'echo ran >> ledger' }, keyed: { run: 'true', secrets: ['HOME'] } },
  });
  expect([connections, team.world.ledger()]).toEqual([3, ['ran']]);
  expect((await praxis.query({ type: 'list', filter: 'all' })).workOrders).toHaveLength(1);
  expect(sent).not.toMatch(/"HOME":|"PATH":/);
});

test('a stream and a wait go on across a restart, and stop() ends the coordinator', async () => {
  const team = await Team.create();
  const { owner, world } = team;
  const name = 'line\u2028break';
  const work = await owner.praxis.run({ steps: { nap: { wait: { for: '1h' } } } }, { cwd: world.cwd });
  const waited = work.wait();
  const done = new AbortController();
  const cursors: string[] = [];
  for await (const message of owner.praxis.events(work.id, { signal: done.signal })) {
    if (!('entry' in message)) continue;
    cursors.push(message.entry.cursor);
    if (message.entry.type === 'order.closed') done.abort();
    if (message.entry.type !== 'step.waiting') continue;
    await work.signal(name, name);
    await world.restart(3_600_000);
  }
  expect(cursors).toEqual((await world.history(work)).map(({ cursor }) => cursor));
  expect((await waited).disposition).toBe('COMPLETED');

  await refused((await team.token()).praxis.stop(), 'FORBIDDEN');
  expect(await owner.praxis.stop()).toBe(true);
  expect(await world.praxis.coordinatorPid()).toBeUndefined();
  await refused(owner.praxis.stop(), 'UNAVAILABLE', team.url);
});

test('an address that is dead, silent, foreign or unsafe ends with a clear error', async () => {
  const dead = clientAt(`http://127.0.0.1:${await freePort()}`);
  const silent = clientAt(
    `https://127.0.0.1:${await listening(createServer((socket) => socket.on('error', () => {}).resume()))}`,
  );
  const foreign = clientAt(
    `http://127.0.0.1:${await listening(createWebServer((_, response) => response.end('<html>')))}`,
  );
  const { signal } = new AbortController();
  await Promise.all([
    refused(dead.capabilities(), 'UNAVAILABLE', `Check that Praxis is served at ${dead.url}`),
    refused(dead.events('w', { signal }).next(), 'UNAVAILABLE', 'cannot be reached'),
    refused(silent.stop(), 'UNAVAILABLE', 'does not answer'),
    refused(foreign.capabilities(), 'UNAVAILABLE', 'other than Praxis'),
    refused(foreign.changes({ signal }).next(), 'UNAVAILABLE', 'other than Praxis'),
  ]);
  for (const options of [
    { url: 'http://example.com' },
    { url: 'example.com' },
    { url: dead.url, token: 'two\nlines' },
  ])
    expect(() => new Praxis(options)).toThrow(expect.objectContaining({ code: 'INVALID_INPUT' }));
});

test("a caller that sends no environment is probed with the coordinator's", async () => {
  const { praxis } = (await Team.create()).owner;
  const isFound = async (env: Record<string, string>) => {
    const agents = [{ type: 'command' as const, argv: ['sh'] }];
    const probed = await praxis.query({ type: 'probe', env, credentials: {}, agents, thorough: false });
    return probed.agents[0]!.program.ok;
  };
  expect([await isFound({}), await isFound({ PATH: '/absent' })]).toEqual([true, false]);
});

test('a wait outlasts any number of timeouts at a proxy, while the coordinator is behind it', async () => {
  let waits = 0;
  let isBehind = true;
  using now = vi.spyOn(Date, 'now');
  const proxy = createWebServer(({ method }, response) => {
    if (method === 'GET') return void response.writeHead(isBehind ? 200 : 504).end('{}');
    now.mockReturnValue(Date.now() + 60_000);
    if (++waits === 8) response.end('{"state":"CLOSED"}');
    else response.writeHead(504).end('Gateway Time-out');
  });
  const praxis = clientAt(`http://127.0.0.1:${await listening(proxy)}`, 'token');
  const wait = () => praxis.query({ type: 'wait', workOrderId: 'w' });
  expect((await wait()).state).toBe('CLOSED');
  isBehind = false;
  await refused(wait(), 'UNAVAILABLE', '504');
});
