import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { sample } from 'openapi-sampler';
import { describe, expect, test, type TestContext } from 'vitest';
import { ROOT } from '../support/docs.ts';
import { build, Client, CLIENTS, LANGUAGES, WITH_BUILD, type Language } from './clients.ts';
import { scriptedServer, type Received } from './servers.ts';

const read = (path: string) => JSON.parse(readFileSync(path, 'utf8'));
const vectors = (name: string) => read(join(CLIENTS, 'vectors', `${name}.json`));
const openApi = read(join(ROOT, 'openapi.json'));
const { schemas } = openApi.components;

const ORDERED = ['document', 'workflows', 'inputs', 'data', 'value', 'output', 'event'];

/** Equal for two messages only if their ordered parts have their keys in the same order. */
const withOrder = (message: unknown) =>
  JSON.parse(
    JSON.stringify(message, (key, value) =>
      ORDERED.includes(key) && !Array.isArray(value) ? JSON.stringify(value) : value,
    ),
  );

function expectRequests(received: Received[], exchanges): void {
  const arrived = received.map(({ path, search, text }) => ({
    path: decodeURI(path),
    search,
    body: text ? withOrder(JSON.parse(text)) : undefined,
  }));
  expect(arrived).toHaveLength(exchanges.length);
  for (const [index, { request }] of exchanges.entries()) {
    expect(arrived[index]).toMatchObject({ path: request.path, search: request.search ?? {} });
    expect(arrived[index]!.body).toEqual(request.body && withOrder(request.body));
  }
  expect(new Set(received.map(({ text }) => text)).size).toBe(1);
  expect(new Set(received.map(({ authorization }) => authorization))).toEqual(new Set(['Bearer Tok.en-1']));
}

async function connected(context: TestContext, language: Language) {
  await build(context, language);
  const server = await scriptedServer();
  const client = new Client(language);
  await client.ok('connect', { url: server.url, token: 'Tok.en-1', retries: 3 });
  return { server, client };
}

test('every error code has a vector, with its status', () => {
  const statuses = schemas.ErrorCode.enum.map((code) => [code, openApi['x-errors'][code].status]);
  expect(vectors('errors')).toEqual(Object.fromEntries(statuses));
});

describe.for(LANGUAGES)('%s', WITH_BUILD, (language) => {
  test.for(['values', 'transport'])('passes the vectors of %s', async (file, context) => {
    const { server, client } = await connected(context, language);
    for (const { name, call, exchanges, outcome } of vectors(file)) {
      const received = server.play(...exchanges.map(({ reply }) => reply));
      expect(withOrder(await client.outcome(call)), name).toEqual(withOrder(outcome));
      expect(() => expectRequests(received, exchanges), name).not.toThrow();
    }
  });

  test('passes the vectors of streams', async (context) => {
    const { server, client } = await connected(context, language);
    for (const { name, watch, exchanges, events } of vectors('streams')) {
      const received = server.play(...exchanges.map(({ reply }) => reply));
      await client.ok('watch', watch);
      for (const event of events)
        expect(withOrder(await client.outcome({ call: 'next' })), name).toEqual(withOrder(event));
      expect(() => expectRequests(received, exchanges), name).not.toThrow();
    }
  });

  test('raises every error with its code and message', async (context) => {
    const { server, client } = await connected(context, language);
    for (const [code, status] of Object.entries<number>(vectors('errors'))) {
      const refusal = { error: { code, message: `Wëgen "${code}" 😀.` } };
      const received = server.play({ status, json: refusal });
      expect(await client.outcome({ call: 'command', command: { type: 'pause', workOrderId: 'w' } })).toEqual(
        refusal,
      );
      if (code !== 'UNAVAILABLE') expect(received, code).toHaveLength(1);
    }
  });

  test.for([
    ['every field', {}],
    ['only its required fields', { skipNonRequired: true }],
  ] as const)('carries each command, query and result with %s', async ([, options], context) => {
    const { server, client } = await connected(context, language);
    const example = (schema) => sample(schema, { ...options, quiet: true }, openApi);
    for (const command of schemas.Command.oneOf.map(example)) {
      const json = example(schemas.Challenge);
      const received = server.play({ json });
      expect(await client.ok('challenge', { command })).toEqual(json);
      expect(JSON.parse(received[0]!.text)).toEqual({ command });
    }
    for (const query of schemas.Query.oneOf.map(example)) {
      const json = example(schemas.QueryResults.properties[query.type]);
      const received = server.play({ json });
      expect(await client.ok('query', { query })).toEqual(json);
      expect(JSON.parse(received[0]!.text)).toEqual(query);
    }
  });
});
