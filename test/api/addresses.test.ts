import { existsSync } from 'node:fs';
import { createServer, Server } from 'node:net';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { readConfig } from '../../src/host/config.ts';
import { startHost } from '../../src/host/host.ts';
import { approval, clientAt, decide, GATE, refused, Team, whoIs } from '../access/team.ts';
import { projectFile } from '../support/docs.ts';
import { listening } from '../support/listening.ts';
import { logIn, startProvider } from '../support/oidc.ts';
import { freePort } from '../support/ports.ts';
import { configure } from '../support/stores.ts';
import { PASSPHRASE, World } from '../support/world.ts';
import { certificate } from './certificate.ts';
import { send } from './http.ts';

const occupy = (port?: number): Promise<number> => listening(createServer(), port);

test('by default it listens on loopback alone, under its own name, for its own pages', async () => {
  using listen = vi.spyOn(Server.prototype, 'listen');
  const team = await Team.create();
  const addresses = listen.mock.contexts.flatMap((server) => (server as Server).address() ?? []);
  const hosts = addresses.flatMap((address) => (typeof address === 'string' ? [] : address.address));
  expect(hosts.filter((host) => host !== '::1')).toEqual(['127.0.0.1']);

  const { port } = new URL(team.url);
  const codeOf = async (path: string, headers: Record<string, string>) =>
    (await send({ at: team.url, token: team.owner.token, headers }, path)).code;
  for (const path of ['/capabilities', '/sign-in', '/events']) {
    for (const host of [`example.com:${port}`, `localhost.example.com:${port}`, `0.0.0.0:${port}`])
      expect(await codeOf(path, { host }), host).toBe('WRONG_ORIGIN');
    for (const origin of [
      'https://example.com',
      'null',
      `http://localhost:1${port}`,
      `https://localhost:${port}`,
    ])
      expect(await codeOf(path, { origin }), origin).toBe('WRONG_ORIGIN');
    for (const host of [`localhost:${port}`, `127.0.0.1:${port}`, 'localhost:9000'])
      expect(await codeOf(path, { host, origin: `http://${host}` }), host).toBeUndefined();
  }
  const { headers } = await send(
    { at: team.url, method: 'OPTIONS', headers: { origin: 'https://example.com' } },
    '/commands',
  );
  expect(Object.keys(headers).filter((name) => /^access-control|cookie/.test(name))).toEqual([]);
  expect(headers).toMatchObject({ 'cache-control': 'no-store', 'x-content-type-options': 'nosniff' });
});

test('no address takes the word of a worker or a step', async () => {
  const { world, url, owner } = await Team.create();
  for (const at of [url, join(world.home, 'socket')]) {
    const sending = { at, token: owner.token };
    for (const path of ['/workers', '/workers/enroll', '/reports', '/step'])
      expect((await send(sending, path, { type: 'budget' })).code, path).toBe('NOT_FOUND');
    for (const type of ['worker.enroll', 'report', 'attempt.ended'])
      expect((await send(sending, '/commands', { requestId: 'r', command: { type } })).code).toBe(
        'BAD_REQUEST',
      );
  }
});

test('the port is kept over a restart, unless something else has taken it', async () => {
  const world = await World.create({ separate: true });
  async function portOfAStart(): Promise<number> {
    const host = await startHost(world.home);
    await host.stop(true);
    await host.ended;
    return Number(new URL(host.url).port);
  }
  const first = await portOfAStart();
  expect(await portOfAStart()).toBe(first);
  await occupy(first);
  expect(await portOfAStart()).not.toBe(first);
});

test('through a gateway, people sign in by OIDC alone and decide over TLS', async () => {
  const url = `https://127.0.0.1:${await freePort()}`;
  const [{ cert, key }, provider, team] = [
    await certificate(),
    await startProvider(url),
    await Team.create(),
  ];
  const { world } = team;
  const code = await team.invitation('reviewer', 'approver', 'reviewer@example.com');
  world.write('cert.pem', cert);
  world.write('key.pem', key);
  const gateway = { url, address: '127.0.0.1', cert: '../project/cert.pem', key: join(world.cwd, 'key.pem') };
  configure(world.home, `${provider.config}gateway: ${JSON.stringify(gateway)}`);
  await world.restart();
  const as = (token?: string) => clientAt(url, token, cert);
  const nobody = as();

  await refused(clientAt(url).signInMethods(), 'INVALID_INPUT', 'certificate');
  await refused(
    clientAt(url, undefined, (await certificate()).cert).signInMethods(),
    'INVALID_INPUT',
    'certificate',
  );
  expect(await nobody.signInMethods()).toEqual({ methods: ['oidc'] });
  for (const credential of [
    { type: 'passphrase', passphrase: PASSPHRASE },
    { type: 'invitation', code, newPassphrase: PASSPHRASE },
    await team.owner.passkey.get(team.nobody),
  ] as const)
    await refused(nobody.signIn(credential), 'FORBIDDEN', 'OIDC');
  await refused(nobody.signIn({ type: 'link', code: await team.linkCode(world.praxis) }), 'UNAUTHENTICATED');
  for (const token of [team.homeToken('operator'), team.homeToken('agent'), await team.follow(world.praxis)])
    await refused(whoIs(as(token)), 'UNAUTHENTICATED', 'on its machine only');
  for (const headers of [{ host: new URL(team.url).host }, { origin: team.url }])
    expect((await send({ at: url, ca: cert, headers }, '/sign-in')).code).toBe('WRONG_ORIGIN');
  const proxied = await send({ at: url, ca: cert, headers: { host: '127.0.0.1' } }, '/sign-in');
  expect(proxied.message).toMatch(/asked as 127\.0\.0\.1\. .*Host header/);

  const work = await team.run(as((await team.token()).token), GATE);
  const { attempt, url: page } = await nobody.attempt({ type: 'oidc', returnTo: url, fresh: true });
  const { token, session } = await nobody.signIn({
    type: 'oidc',
    attempt,
    callback: new URL(await logIn(page!, 'reviewer')).search,
  });
  await decide(as(token), approval(work), { session });
  expect((await work.wait()).disposition).toBe('COMPLETED');
  expect((await as(token).link()).url).toMatch(`${url}/#link=`);
});

test('a gateway that is unsafe or cannot be used is named, and nothing starts', async () => {
  const { cert, key } = await certificate();
  const files = { cert, key, other: (await certificate()).key, junk: 'no certificate', empty: '' };
  const world = await World.create({ separate: true, files });
  const { home } = world.praxis;
  const identity = { oidc: { issuer: 'https://127.0.0.1:1', clientId: 'praxis' } };
  const [port, taken] = [await freePort(), await occupy()];
  const at = (name: string) => join(world.cwd, name);
  const gateway = {
    url: `https://127.0.0.1:${port}`,
    address: '127.0.0.1',
    cert: at('cert'),
    key: at('key'),
  };
  const varied = (change: object) => ({ identity, gateway: { ...gateway, ...change } });
  for (const [config, message] of [
    [{ gateway }, 'needs identity.oidc'],
    [varied({ url: `http://127.0.0.1:${port}` }), 'gateway.url'],
    [varied({ cert: undefined }), 'gateway.cert'],
    [{ identity: { oidc: { ...identity.oidc, issuer: 'http://login.example.com' } } }, 'https://'],
    [varied({ cert: at('absent') }), /gateway.*absent/],
    [varied({ cert: at('junk') }), /gateway.cert/],
    [varied({ cert: at('empty') }), /gateway.cert/],
    [varied({ key: at('empty') }), /gateway.key/],
    [varied({ key: at('other') }), /gateway.*mismatch/],
    [varied({ port: taken }), /gateway.*EADDRINUSE/],
    [{ port: taken }, /port.*EADDRINUSE/],
  ] as const) {
    configure(world.home, JSON.stringify(config));
    await refused(startHost(world.home), 'INVALID_CONFIG', message);
    expect([existsSync(home.address), existsSync(join(world.home, 'socket'))]).toEqual([false, false]);
  }

  const guide = projectFile('docs/teams.md');
  configure(world.home, /```yaml\n(.*?)```/s.exec(guide)![1]!);
  expect((await readConfig(home.config)).gateway).toMatchObject({ port: 8443 });
});
