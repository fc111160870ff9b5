// One scenario against a real coordinator. All three clients must come to the same outcomes.

import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { PASSPHRASE, stepOf, World } from '../support/world.ts';
import { build, Client, LANGUAGES, WITH_BUILD, type Language } from './clients.ts';
import { lossyProxy } from './servers.ts';

const LIMIT = '123456789012345678901234567890';
const SIGNAL = 'Gö-İı-漢字😀';
const REQUEST = 'Stärt/ǅ-😀';
const DATA = { zebra: null, Apple: [LIMIT, 0.1] };

const WORKFLOW = {
  name: 'interchange',
  inputs: { word: { type: 'string' } },
  steps: {
    write: {
      run: `echo "$WORD" | tee -a ledger; printf '\\000\\377' > "$PRAXIS_ARTIFACTS/bytes"`,
      env: { WORD: '${{ inputs.word }}' },
    },
    signal: { needs: 'write', wait: { signal: SIGNAL } },
    review: { needs: 'signal', approve: 'Go on?' },
    last: { needs: 'review', run: 'echo last >> ledger' },
  },
  output: '${{ steps.signal.output }}',
};

/** Starts the world's coordinator if none runs. */
async function addressOf(world: World): Promise<{ url: string; token: string }> {
  await world.praxis.query({ type: 'whoami' });
  const read = (name: string): string => readFileSync(join(world.home, name), 'utf8');
  return { url: JSON.parse(read('coordinator.json')).url, token: read('operator.token') };
}

async function scenario(language: Language) {
  const world = await World.create({ separate: true });
  await world.enroll();
  const { url, token } = await addressOf(world);
  const proxy = await lossyProxy(url);
  const client = new Client(language);
  const outcomes: Record<string, unknown> = {};
  const note = async (name: string, call: string, options: object) => {
    const { ok, error } = (outcomes[name] = await client.outcome({ call, ...options }));
    return error?.code ?? ok;
  };
  const watched = [];
  const watchUntil = async (isLast: (entry) => boolean) => {
    while (!watched.some(isLast)) watched.push(...[(await client.ok('next')).entry].filter(Boolean));
  };

  expect(await note('stranger', 'connect', { url: proxy.url, token: 'wrong' })).toBe('UNAUTHENTICATED');
  await client.ok('connect', { url: proxy.url, token });
  expect((await note('features', 'capabilities', { requires: ['receipts'] })).features).toContain('receipts');
  expect(await note('no such feature', 'capabilities', { requires: ['time-travel'] })).toBe('UNSUPPORTED');

  const start = { workflow: WORKFLOW, inputs: { word: 'Grüße' }, cwd: world.cwd, requestId: REQUEST };
  proxy.repliesToLose = 1;
  const workOrderId = await note('start', 'run', start);
  expect(proxy.commands).toEqual([proxy.commands[0], proxy.commands[0]]);
  expect(await note('start again', 'run', start)).toBe(workOrderId);
  expect(await note('conflict', 'run', { ...start, inputs: { word: 'other' } })).toBe('REQUEST_CONFLICT');
  expect(await note('receipt', 'receipt', { requestId: REQUEST })).toMatchObject({ workOrderId });
  expect(await note('no receipt', 'receipt', { requestId: REQUEST.toLowerCase() })).toBeNull();
  await client.ok('watch', { workOrderId, cursor: '' });

  const waiting = await note('waiting', 'wait', { workOrderId });
  const [{ digest }] = stepOf(waiting, 'write').artifacts!;
  expect(await note('artifact', 'artifact', { digest })).toBe('00ff');
  expect(await note('no artifact', 'artifact', { digest: '0'.repeat(64) })).toBe('NOT_FOUND');
  const [{ attemptId }] = (await note('logs', 'query', { query: { type: 'logs', workOrderId } })).logs;
  expect(Buffer.from(await note('log', 'log', { attemptId, offset: 2 }), 'hex').toString()).toBe('üße\n');

  const limit = { type: 'limit', workOrderId, limits: { tokens: LIMIT } };
  const onLimit = { command: limit, challenge: await client.ok('challenge', { command: limit }) };
  const { session } = await note('limit', 'decide', { ...onLimit, passphrase: PASSPHRASE });
  const limited = await note('limited', 'query', { query: { type: 'status', workOrderId } });
  expect(limited.usage.tokens.limit).toBe(LIMIT);

  const signal = { command: { type: 'signal', workOrderId, name: SIGNAL, data: DATA } };
  expect(await note('stale', 'command', { ...signal, expectedRevision: waiting.revision })).toBe(
    'STALE_REVISION',
  );
  // Applied twice, it would be refused for its revision.
  proxy.repliesToLose = 2;
  const signaled = await note('signal', 'command', { ...signal, expectedRevision: limited.revision });
  expect([signaled, proxy.repliesToLose]).toMatchObject([{ workOrderId }, 0]);
  await note('at the gate', 'wait', { workOrderId });
  await watchUntil((entry) => entry.step === 'review');

  await world.kill();
  expect((await addressOf(world)).url).toBe(url);
  const command = { type: 'approve', workOrderId, note: 'Sieht gut aus ✓' };
  const decide = async (name: string, proof: object) =>
    note(name, 'decide', {
      command,
      challenge: await note(`${name}, shown`, 'challenge', { command }),
      ...proof,
    });
  expect(await note('no human', 'command', { command })).toBe('HUMAN_REQUIRED');
  expect(await decide('old session', { session })).toBe('VERIFICATION_FAILED');
  expect(await decide('wrong passphrase', { passphrase: 'not the phrase' })).toBe('VERIFICATION_FAILED');
  proxy.repliesToLose = 1;
  expect(await decide('approved', { passphrase: PASSPHRASE })).toMatchObject({ workOrderId });

  const ended = await note('ended', 'wait', { workOrderId });
  expect([ended.disposition, JSON.stringify(ended.output)]).toEqual(['COMPLETED', JSON.stringify(DATA)]);
  expect(world.ledger()).toEqual(['Grüße', 'last']);
  const { workOrders } = await note('list', 'query', { query: { type: 'list', filter: 'all' } });
  expect(workOrders).toHaveLength(1);

  const pages = await client.ok('history', { workOrderId, limit: 5 });
  const history = pages.flatMap(({ entries }) => entries);
  expect(pages.length).toBeGreaterThan(2);
  expect(history).toEqual(await world.history(world.praxis.work(workOrderId)));
  await watchUntil(({ cursor }) => cursor === history.at(-1).cursor);
  expect(watched).toEqual(history);
  outcomes.history = history.map(({ type, step }) => [type, step]);

  const text = JSON.stringify(outcomes, (key, value) => (VARYING.test(key) ? typeof value : value));
  return JSON.parse(text.replaceAll(workOrderId, 'WORK').replaceAll(world.root, 'ROOT'));
}

/** What differs between any two runs: times, random values, and digests that cover those or a folder. */
const VARYING = /At$|^(since|active|elapsed|session|challengeId|digest|planDigest|materialDigest|revision)$/;

let reference: ReturnType<typeof scenario> | undefined;

describe.for(LANGUAGES)('%s', WITH_BUILD, (language) => {
  test("comes to the same outcomes as another run of TypeScript's", async (context) => {
    await build(context, language);
    const expected = await (reference ??= scenario('TypeScript'));
    expect(await scenario(language)).toEqual(expected);
  });

  test("lends a variable to a home's coordinator, and not to a URL", async (context) => {
    await build(context, language);
    const file = 'steps: { use: { run: echo "$LENT" >> ledger, secrets: [LENT] } }';
    const world = await World.create({ separate: true, files: { '.praxis/workflows/borrow.yaml': file } });
    const { url, token } = await addressOf(world);
    const proxy = await lossyProxy(url);
    const client = new Client(language, { LENT: 'a-lent-value' });
    const run = async (workflow: string) =>
      client.ok('wait', { workOrderId: await client.ok('run', { workflow, cwd: world.cwd }) });

    await client.ok('connect', { url: proxy.url, token });
    const { workOrderId, holds } = await run('borrow');
    expect(holds).toMatchObject([{ reason: 'CREDENTIAL_REQUIRED' }]);
    expect(proxy.commands.join()).not.toContain('a-lent-value');

    await client.ok('connect', { home: world.home });
    expect((await run('.praxis/workflows/borrow.yaml')).disposition).toBe('COMPLETED');
    await client.ok('resume', { workOrderId });
    await client.ok('wait', { workOrderId });
    expect(world.ledger()).toEqual(['a-lent-value', 'a-lent-value']);
  });

  test("follows a home's coordinator over a restart", async (context) => {
    await build(context, language);
    const world = await World.create({ separate: true });
    const { work } = await world.run({ steps: { first: { wait: { signal: 'go' } } } });
    const client = new Client(language);
    await client.ok('connect', { home: world.home });
    await client.ok('watch', { workOrderId: work.id, cursor: '' });
    const watched = [(await client.ok('next')).entry];
    await world.kill();
    await work.signal('go');
    expect((await client.ok('wait', { workOrderId: work.id })).disposition).toBe('COMPLETED');
    const history = await world.history(work);
    while (watched.length < history.length)
      watched.push(...[(await client.ok('next')).entry].filter(Boolean));
    expect(watched).toEqual(history);
  });
});
