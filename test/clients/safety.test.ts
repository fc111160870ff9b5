// Where a client sends its token and the user's variables, and when it gives up.

import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { generate } from 'selfsigned';
import { describe, expect, test } from 'vitest';
import { project } from '../support/cli.ts';
import { build, Client, LANGUAGES, WITH_BUILD } from './clients.ts';
import { CAPABILITIES, scriptedServer } from './servers.ts';

const token = 'token';
const command = { type: 'pause', workOrderId: 'w' };

describe.for(LANGUAGES)('%s', WITH_BUILD, (language) => {
  test('follows no redirect, and uses no proxy for loopback', async (context) => {
    await build(context, language);
    const [server, other] = [await scriptedServer(), await scriptedServer()];
    const strayed = other.play({ json: CAPABILITIES });
    const proxies = ['http_proxy', 'HTTP_PROXY', 'ALL_PROXY'].map((name) => [name, other.url]);
    const client = new Client(language, { ...Object.fromEntries(proxies), NODE_USE_ENV_PROXY: '1' });
    await client.ok('connect', { url: server.url, token });
    for (const status of [302, 307]) {
      server.play({ status, headers: { location: other.url }, text: 'Moved' });
      expect(await client.refusal('capabilities', { requires: [] })).toBeDefined();
      expect(await client.refusal('command', { command })).toBeDefined();
    }
    expect(strayed).toEqual([]);
  });

  test('refuses plain http to a host that is not named as loopback', async (context) => {
    await build(context, language);
    const server = await scriptedServer();
    const received = server.play({ json: CAPABILITIES });
    // Without the guard, this address would lead to the test's own server.
    const url = server.url.replace('127.0.0.1', '0.0.0.0');
    const { error } = await new Client(language).outcome({ call: 'connect', url, token });
    expect(error).toEqual({ code: 'INVALID_INPUT', message: expect.stringContaining('https') });
    expect(received).toEqual([]);
  });

  test('trusts a certificate only with its authority', async (context) => {
    await build(context, language);
    const [authority, stranger] = [await certificates(), await certificates()];
    const server = await scriptedServer(authority.server);
    const received = server.play({ json: CAPABILITIES });
    const client = new Client(language);
    for (const ca of [undefined, stranger.file]) {
      const { error } = await client.outcome({ call: 'connect', url: server.url, token, ca });
      expect(error.message).toMatch(/certificate/);
    }
    expect(received).toEqual([]);
    await client.ok('connect', { url: server.url, token, ca: authority.file });
    expect(received).toHaveLength(1);
  });

  test('gives up on a server that never replies, having sent one request id', async (context) => {
    await build(context, language);
    const server = await scriptedServer();
    const client = new Client(language);
    await client.ok('connect', { url: server.url, token, retries: 2 });
    const received = server.play({ cut: true });
    expect(await client.refusal('command', { command })).toBe('UNAVAILABLE');
    expect(received.length).toBeGreaterThan(2);
    expect(new Set(received.map(({ text }) => text)).size).toBe(1);
  });
});

describe.for(['Python', 'Rust'] as const)('%s', WITH_BUILD, (language) => {
  test.beforeEach((context) => build(context, language), WITH_BUILD.timeout);

  async function connected() {
    const server = await scriptedServer();
    const client = new Client(language);
    await client.ok('connect', { url: server.url, token, retries: 2 });
    return { server, client };
  }

  test('goes on with a download from the byte where it broke', async () => {
    const { server, client } = await connected();
    const parts = ['0001', '02', '03', '04'].map((hex) => ({ hex, cut: true as const }));
    const received = server.play(...parts, { hex: 'ff' });
    expect(await client.ok('log', { attemptId: 'a', offset: 10 })).toBe('0001020304ff');
    expect(received.map(({ search }) => search.offset)).toEqual(['10', '12', '13', '14', '15']);
  });

  test('sends a command again past a gateway that is down, but never a stop', async () => {
    const { server, client } = await connected();
    const replies = [{ status: 502, text: '<h1>Bad Gateway</h1>' }, { json: { message: 'Done.' } }];
    server.play(...replies);
    expect(await client.ok('command', { command })).toEqual({ message: 'Done.' });
    server.play(...replies);
    expect(await client.refusal('command', { command: { type: 'stop' } })).toBe('UNAVAILABLE');
  });

  test('gives up on a stream that keeps ending', async () => {
    const { server, client } = await connected();
    server.play({ events: 'id: 1.0\n\n' });
    await client.ok('watch', { workOrderId: 'w', cursor: '' });
    expect(await client.refusal('next')).toBe('UNAVAILABLE');
  });

  test('reads a reply with an unknown field and half of a surrogate pair', async () => {
    const { server, client } = await connected();
    server.play({ json: { message: 'a\ud83d 😀 \ude00\\ud83d', later: true } });
    const { message } = await client.ok('command', { command });
    expect(message.toWellFormed()).toBe('a\ufffd 😀 \ufffd\\ud83d');
  });

  test('reads a deeply nested value, and refuses one that would overflow its stack', async () => {
    const { server, client } = await connected();
    const query = { type: 'inputs', workOrderId: 'w' };
    const nested = (depth: number): string =>
      `{"values":{"text":"${'['.repeat(600)}","deep":${'['.repeat(depth)}${']'.repeat(depth)}},"schemas":{}}`;
    server.play({ text: nested(300) });
    expect(await client.ok('query', { query })).toEqual(JSON.parse(nested(300)));
    server.play({ text: nested(100_000) });
    expect(await client.refusal('query', { query })).toBe('TOO_LARGE');
  });

  test('says how to start the coordinator of a home that has none', async () => {
    const { error } = await new Client(language).outcome({ call: 'connect', home: project().home });
    expect(error).toEqual({ code: 'UNAVAILABLE', message: expect.stringContaining('praxis serve') });
  });

  test('asks for an authority only where one would help', async () => {
    const { file, server, authority } = await certificates();
    const [proper, selfSigned] = [await scriptedServer(server), await scriptedServer(authority)];
    for (const [url, ca, advice] of [
      [proper.url, undefined, 'Give its authority'],
      [proper.url.replace('127.0.0.1', 'localhost'), file, 'names and dates'],
      ...(language === 'Rust' ? [[selfSigned.url, file, 'CA:FALSE']] : []),
    ]) {
      const { error } = await new Client(language).outcome({ call: 'connect', url, token, ca });
      expect(error.message).toContain(advice);
    }
  });

  test("does not take a proxy's refusal for another version", async () => {
    const server = await scriptedServer();
    const client = new Client(language);
    await client.ok('connect', { url: server.url, token, retries: 0 });
    for (const [status, code, advice] of [
      [413, 'TOO_LARGE', "the proxy's limit"],
      [502, 'UNAVAILABLE', `${server.url} is up`],
    ] as const) {
      server.play({ status, text: '<h1>No</h1>' });
      const { error } = await client.outcome({ call: 'command', command });
      expect(error).toMatchObject({ code, message: expect.stringContaining(advice) });
    }
  });
});

async function certificates() {
  const options = { keyType: 'ec', algorithm: 'sha256' } as const;
  const authority = await generate([{ name: 'commonName', value: 'Test authority' }], {
    ...options,
    extensions: [
      { name: 'basicConstraints', cA: true, critical: true },
      { name: 'keyUsage', keyCertSign: true, critical: true },
    ],
  });
  const server = await generate([{ name: 'commonName', value: 'Test server' }], {
    ...options,
    ca: { key: authority.private, cert: authority.cert },
    extensions: [{ name: 'subjectAltName', altNames: [{ type: 7, ip: '127.0.0.1' }] }],
  });
  const file = join(project().cwd, 'authority.pem');
  writeFileSync(file, authority.cert);
  return {
    file,
    server: { key: server.private, cert: server.cert },
    authority: { key: authority.private, cert: authority.cert },
  };
}
