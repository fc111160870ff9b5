// Whatever is sent, the answer is a value or a coded refusal. A hang runs into the request's time limit.

import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { request, type IncomingMessage } from 'node:http';
import { connect } from 'node:net';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import type { Command, Query } from '../../src/index.ts';
import { ERRORS, type ErrorCode } from '../../src/protocol/errors.ts';
import { insightQueries } from '../../src/protocol/insights.ts';
import { query as querySchema } from '../../src/protocol/queries.ts';
import { ROUTES, type Route } from '../../src/protocol/routes.ts';
import { API_PATH } from '../../src/protocol/version.ts';
import { Authenticator } from '../access/authenticator.ts';
import { Team } from '../access/team.ts';
import { logIn, startProvider } from '../support/oidc.ts';
import { freePort } from '../support/ports.ts';
import { PASSPHRASE, World } from '../support/world.ts';
import { mutate, mutation } from './mutation.ts';

const ANSWER_MS = 20_000;
const mutations = fc.array(mutation, { minLength: 1, maxLength: 2 });

/** It has no command, so no mutation of it can make the coordinator run one. */
const WAITING = {
  inputs: { size: { type: 'integer', default: 1 } },
  limits: { cost: '$1' },
  steps: {
    gate: { approve: 'Go on?' },
    question: { ask: 'How many?', schema: { type: 'integer' } },
    hear: { wait: { signal: 'go' } },
    passes: { loop: { max: 1, until: 'inputs.size > 1' }, steps: { nap: { wait: { for: '1ms' } } } },
  },
};

const socketOf = (world: World) => join(world.home, 'socket');
const authorizationOf = (world: World) => `Bearer ${readFileSync(world.praxis.home.operatorToken, 'utf8')}`;

async function open(world: World, path: string, body?: Uint8Array | object) {
  const outgoing = request({
    socketPath: socketOf(world),
    path: API_PATH + path,
    method: body ? 'POST' : 'GET',
    headers: { authorization: authorizationOf(world) },
    signal: AbortSignal.timeout(ANSWER_MS),
  }).end(body instanceof Uint8Array ? body : JSON.stringify(body));
  return ((await once(outgoing, 'response')) as [IncomingMessage])[0];
}

/** Gives the value, or undefined for a refusal. */
async function decode(response: IncomingMessage, sent: unknown) {
  const answer = JSON.parse(await text(response)) as { error: { code: ErrorCode; message: string } };
  if (response.statusCode === 200) return answer as unknown as Record<string, string>;
  const context = `${JSON.stringify(sent).slice(0, 2000)} gave ${JSON.stringify(answer)}`;
  expect(response.statusCode, context).toBeLessThan(500);
  expect(ERRORS[answer.error.code].status, context).toBe(response.statusCode);
  expect(answer.error.message, context).not.toBe('');
  return undefined;
}

const post = async (world: World, path: string, body: Uint8Array | object) =>
  decode(await open(world, path, body), body);

test('any bytes in the body of a request are refused with a code', async () => {
  const world = await World.create();
  const valid = Buffer.from('{"requestId":"r","command":{"type":"pause","workOrderId":"x"}}');
  const spliced = fc
    .tuple(fc.nat(valid.length), fc.nat(4), fc.uint8Array({ maxLength: 4 }))
    .map(([at, cut, put]) => Buffer.concat([valid.subarray(0, at), put, valid.subarray(at + cut)]));
  const bytes = fc.oneof(
    fc.uint8Array(),
    fc.json().map((json) => Buffer.from(json)),
    spliced,
  );
  const path = fc.constantFrom(
    ...Object.values<Route>(ROUTES).flatMap(({ takes, path }) => (takes ? [path] : [])),
  );
  await fc.assert(
    fc.asyncProperty(path, bytes, async (to, body) => (await post(world, to, body)) === undefined),
    { seed: 1, numRuns: 400 },
  );
});

test('any bytes on the socket end with the connection closed, and no fault in the server', async () => {
  const world = await World.create();
  const body = '{"type":"list","filter":"all"}';
  const head = [
    `POST ${API_PATH}/queries HTTP/1.1`,
    'Host: praxis',
    `Authorization: ${authorizationOf(world)}`,
  ];
  const valid = Buffer.from([...head, `Content-Length: ${body.length}`, '', body].join('\r\n'));
  const spliced = fc
    .tuple(fc.noBias(fc.nat(valid.length)), fc.nat(8), fc.uint8Array({ maxLength: 4 }))
    .map(([at, cut, put]) => Buffer.concat([valid.subarray(0, at), put, valid.subarray(at + cut)]));
  await fc.assert(
    fc.asyncProperty(fc.oneof(fc.uint8Array(), spliced, spliced), async (bytes) => {
      const socket = connect({ path: socketOf(world), signal: AbortSignal.timeout(ANSWER_MS) });
      expect(await text(socket.end(bytes))).toMatch(/^$|^HTTP\/1\.1 [24]\d\d /);
    }),
    { seed: 1, numRuns: 300 },
  );
  expect((await world.run(WAITING)).status.gates).toHaveLength(2);
});

test('a mutated query gives a value or a coded refusal', async () => {
  const team = await Team.create();
  const { world } = team;
  const { cwd } = world;
  const workOrderId = (await world.run(WAITING)).work.id;
  await team.join('reader', 'viewer');
  const cursorOf = async (query: Query) =>
    ((await world.praxis.query(query)) as { nextCursor: string }).nextCursor;
  await world.run(WAITING);
  const paged: Query[] = [
    { type: 'status', workOrderId, limit: 2 },
    { type: 'wait', workOrderId, limit: 2 },
    { type: 'history', workOrderId, limit: 2 },
    { type: 'list', filter: 'all', search: 'o', limit: 1 },
    ...(['users', 'tokens', 'audit'] as const).map((type) => ({ type, limit: 1 })),
  ];
  const queries: { type: string }[] = [
    ...(await Promise.all(paged.map(async (query) => ({ ...query, cursor: await cursorOf(query) })))),
    ...(['why', 'logs', 'diff'] as const).map((type) => ({ type, workOrderId, step: 'passes' })),
    { type: 'inputs', workOrderId },
    ...insightQueries.map(({ shape }) => ({
      type: shape.type.value,
      workOrderId,
      ...('step' in shape && { step: 'passes' }),
      ...('cursor' in shape && { limit: 1, cursor: '' }),
    })),
    { type: 'material', materialDigest: (await team.audit()).at(-1)!.materialDigest },
    { type: 'receipt', requestId: 'r' },
    { type: 'whoami' },
    { type: 'gcPreview', olderThanMs: 86_400_000 },
    { type: 'gcProgress' },
    { type: 'probe', env: { LANG: 'C' }, credentials: { KEY: 'x' }, agents: [], thorough: false },
    { type: 'workflows', cwd },
    { type: 'prepare', cwd, file: 'fix', inputs: { issue: 'x' } },
    { type: 'prepare', cwd, document: WAITING },
  ];
  expect(new Set(queries.map(({ type }) => type)).size).toBe(querySchema.options.length);
  let answered = 0;
  await fc.assert(
    fc.asyncProperty(fc.constantFrom(...queries), mutations, async (query, changes) => {
      if (await post(world, '/queries', mutate(query, changes))) answered++;
    }),
    { seed: 1, numRuns: 2000 },
  );
  expect(answered).toBeGreaterThan(50);
});

test('a mutated command, and its challenge, give a value or a coded refusal, and leave the work order readable', async () => {
  const world = await World.create();
  const source = await world.prepared(WAITING);
  const start: Command = { type: 'start', ...source, inputs: { size: 1 } };
  const standing = await world.prepared({ workspace: 'directory', steps: { hear: WAITING.steps.hear } });
  const changed = await world.prepared({ ...WAITING, steps: { ...WAITING.steps, more: WAITING.steps.gate } });
  const rules = { overlap: 'skip', catchUp: 'once' } as const;
  const timings = [{ cron: '0 3 1 1 *', timeZone: 'Europe/Paris' }, { everyMs: 3_600_000 }, { at: 4e12 }];
  const commandsOn = (workOrderId: string): Command[] => [
    start,
    ...timings.map((timing): Command => ({
      type: 'schedule',
      ...standing,
      inputs: {},
      limits: { cost: '5' },
      schedule: { ...rules, timing },
    })),
    { type: 'rerun', workOrderId, replacement: source, inputs: { size: 2 }, reuse: true, repeat: ['gate'] },
    ...(['pause', 'resume', 'cancel'] as const).map((type) => ({ type, workOrderId, step: 'hear' })),
    { type: 'unschedule', workOrderId },
    { type: 'retry', workOrderId, step: 'passes', passes: 1, repeat: ['gate'] },
    { type: 'signal', workOrderId, name: 'go', data: { list: [1] } },
    { type: 'approve', workOrderId, step: 'gate', note: 'Yes.' },
    { type: 'reject', workOrderId, step: 'gate', reason: 'No.', repeat: [] },
    { type: 'answer', workOrderId, step: 'question', value: 3 },
    { type: 'limit', workOrderId, perRun: false, limits: { cost: '9', elapsed: '9000000', reserve: '1' } },
    { type: 'reconcile', workOrderId, steps: ['gate'], applied: true, note: 'Seen.', output: 1 },
    { type: 'invalidate', workOrderId, reason: 'Wrong.' },
    { type: 'enroll', name: 'owner' },
    ...(['change', 'propose'] as const).map((type) => ({
      type,
      workOrderId,
      definition: changed.definition,
      folder: changed.origin.folder,
      reason: 'More.',
    })),
    { type: 'replace', workOrderId, step: 'gate', agent: 'codex', model: 'large', reason: 'Cheaper.' },
  ];
  await world.enroll();
  const { challengeId } = await world.praxis.challenge({ ...start, unconfined: true });
  let { session } = await world.praxis.command(start, { proof: { challengeId, passphrase: PASSPHRASE } });

  let applied = 0;
  const choice = fc.noBias(fc.nat(commandsOn('').length - 1));
  await fc.assert(
    fc.asyncProperty(choice, mutations, fc.nat(4), async (chosen, changes, target) => {
      const work = world.praxis.work((await world.praxis.command(start)).workOrderId!);
      const { revision } = await work.wait();
      // Now and then the envelope is changed, and not the command in it.
      const [ofCommand, ofEnvelope] = target === 0 ? [[], changes] : [changes, []];
      const command = mutate(commandsOn(work.id)[chosen]!, ofCommand);
      const challenge = await post(world, '/approval-challenges', { command });
      const proof = challenge && { challengeId: challenge.challengeId, session };
      const terms = { expectedRevision: revision, schemaVersion: 'praxis-1', requires: ['receipts'] };
      const message = mutate(
        { requestId: randomUUID(), command, proof, credentials: { NAME: 'x' }, ...(target === 0 && terms) },
        ofEnvelope,
      );
      const result = await post(world, '/commands', message);
      if (result) applied++;
      session = result?.session ?? session;
      await post(world, '/queries', { type: 'status', workOrderId: result?.workOrderId ?? work.id });
    }),
    { seed: 1, numRuns: 500 },
  );
  expect(applied).toBeGreaterThan(25);
});

test('a mutated command about users or tokens gives a value or a coded refusal, and leaves them readable', async () => {
  const team = await Team.create();
  const { world, owner } = team;
  const onlyWorkOrder = (await world.run(WAITING)).work.id;
  const commandsOn = (name: string, tokenId: string): Command[] => [
    { type: 'user.invite', name: `new-${name}`, role: 'viewer', email: `new-${name}@example.com` },
    { type: 'user.assign', name, role: 'approver', email: `${name}@example.com` },
    ...(['user.remove', 'user.reset', 'user.recover'] as const).map((type) => ({ type, name })),
    { type: 'user.recoveryCode' },
    { type: 'passkey.remove', passkeyId: 'absent' },
    { type: 'token.create', name, kind: 'AGENT', role: 'viewer', onlyWorkOrder, lifeMs: 60_000 },
    { type: 'token.revoke', tokenId },
    { type: 'waive', unconfined: true },
  ];
  let [runs, applied] = [0, 0];
  await fc.assert(
    fc.asyncProperty(fc.noBias(fc.nat(commandsOn('', '').length - 1)), mutations, async (chosen, changes) => {
      const name = `user${++runs}`;
      await team.invitation(name, 'owner');
      const command = mutate(commandsOn(name, (await team.token()).tokenId)[chosen]!, changes);
      const challenge = await post(world, '/approval-challenges', { command });
      const proof = challenge && { challengeId: challenge.challengeId, session: await owner.session() };
      if (await post(world, '/commands', { requestId: name, command, proof })) applied++;
    }),
    { seed: 1, numRuns: 300 },
  );
  expect(applied).toBeGreaterThan(5);
  await world.restart();
  for (const type of ['users', 'tokens', 'audit'])
    expect(await post(world, '/queries', { type })).toBeDefined();
});

test('a mutated credential or attempt gives a value or a coded refusal', async () => {
  const port = await freePort();
  const { config } = await startProvider(`http://localhost:${port}`);
  const team = await Team.create({ config: `port: ${port}\n${config}` });
  const { world, owner, nobody } = team;
  await team.invitation('reviewer', 'approver', 'reviewer@example.com');
  const oidc = { type: 'oidc', returnTo: team.url, fresh: true } as const;
  let users = 0;
  const credentials = [
    () => owner.passkey.get(nobody),
    async () => ({ type: 'link', code: await team.linkCode(world.praxis) }),
    async () => ({
      type: 'invitation',
      code: await team.invitation(`user${++users}`, 'viewer'),
      newPasskey: await new Authenticator().create(nobody, 'user'),
    }),
    async () => {
      const { attempt, url } = await nobody.attempt(oidc);
      return { type: 'oidc', attempt, callback: new URL(await logIn(url!, 'reviewer')).search };
    },
  ];
  const attempts = [oidc, { type: 'newPasskey', user: 'reviewer' }];
  const path = fc.constantFrom('/sign-in', '/verifications');
  let accepted = 0;
  await fc.assert(
    fc.asyncProperty(
      fc.constantFrom(...credentials),
      fc.constantFrom(...attempts),
      path,
      mutations,
      async (make, attempt, to, changes) => {
        await post(world, '/sign-in/attempts', mutate(attempt, changes));
        if (await post(world, to, { credential: mutate(await make(), changes) })) accepted++;
        await owner.signIn();
      },
    ),
    { seed: 1, numRuns: 300 },
  );
  expect(accepted).toBeGreaterThan(5);
});

test('any text in the address of a stream or a file gives it or a coded refusal', async () => {
  const world = await World.create();
  const { work } = await world.run(WAITING);
  const part = fc.oneof(
    fc.string({ unit: 'grapheme' }).map(encodeURIComponent),
    fc.constantFrom(
      '%',
      '%ff',
      '%00',
      '..%2Fpraxis.db',
      '-1',
      '1e999',
      'NaN',
      '1.-1',
      '9'.repeat(30),
      `${work.id}.a1`,
    ),
  );
  const address = fc
    .tuple(part, part)
    .chain(([first, second]) =>
      fc.constantFrom(
        `/events?workOrderId=${work.id}&cursor=${first}`,
        `/events?workOrderId=${first}`,
        `/capabilities?protocol=${first}&requires=${second}`,
        `/sign-in/callback?state=${first}&code=${second}`,
        `/artifacts/${first}`,
        `/logs/${first}?offset=${second}`,
        `/${first}`,
      ),
    );
  await fc.assert(
    fc.asyncProperty(address, async (path) => {
      const response = await open(world, path);
      if (response.statusCode === 200) response.destroy();
      else await decode(response, path);
    }),
    { seed: 1, numRuns: 300 },
  );
});

test('half of a surrogate pair is refused or shown, and never makes a decision impossible', async () => {
  const world = await World.create({ files: { 'cut.mjs': "export default () => '😀'.slice(0, 1);" } });
  const { work } = await world.run({
    steps: {
      cut: { call: './cut.mjs' },
      gate: { needs: 'cut', approve: 'Is ${{ steps.cut.output }} right?' },
    },
  });
  expect((await world.approve(work)).disposition).toBe('COMPLETED');
  await post(world, '/approval-challenges', { command: { type: 'enroll', name: '\ud800' } });
});
