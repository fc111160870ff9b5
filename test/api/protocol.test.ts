import { readFileSync } from 'node:fs';
import { buffer, text } from 'node:stream/consumers';
import { Validator } from '@seriousme/openapi-schema-validator';
import { expect, test } from 'vitest';
import type { Query } from '../../src/index.ts';
import { approval, GATE, MINUTE, refused, Team, whoIs } from '../access/team.ts';
import { stepOf } from '../support/world.ts';
import { open, send, type Sending } from './http.ts';
import { misfits, OPENAPI_FILE } from './openapi.ts';

const HEAR = { steps: { hear: { wait: { signal: 'go' } } } };

test('openapi.json is valid OpenAPI 3.1, is what the server gives, and tells a wrong answer', async () => {
  const document = JSON.parse(readFileSync(OPENAPI_FILE, 'utf8'));
  const validator = new Validator();
  expect(await validator.validate(structuredClone(document))).toEqual({ valid: true });
  expect(validator.version).toBe('3.1');
  const { url, owner } = await Team.create();
  expect((await send({ at: url, token: owner.token }, '/openapi.json')).json).toEqual(document);
  expect(misfits('command', 200, { message: 1 })).not.toEqual([]);
  expect(misfits('query', 200, { users: [{}] }, 'users')).not.toEqual([]);
  expect(misfits('query', 403, { error: { code: 'NEW', message: '' } })).not.toEqual([]);
});

test('another version or a missing feature is UNSUPPORTED, before anything else is looked at', async () => {
  const team = await Team.create();
  const { praxis, token } = team.owner;
  const sending = { at: team.url, token };
  const work = await team.run(praxis, HEAR);
  expect(await praxis.capabilities(['receipts', 'policy'])).toMatchObject({
    protocol: 'aiws-engine/1',
    schemaVersion: 'praxis-1',
  });
  await refused(praxis.capabilities(['receipts', 'clusters']), 'UNSUPPORTED', 'lacks ["clusters"]');
  for (const search of ['schemaVersion=1.1.0', 'protocol=aiws-engine/2', 'requires=holds&requires=clusters'])
    expect((await send(sending, `/capabilities?${search}`)).code).toBe('UNSUPPORTED');
  const foreign = { schemaVersion: '1.1.0', commandType: 'CancelWorkOrder', payload: {} };
  expect(await send(sending, '/commands', foreign)).toMatchObject({ status: 400, code: 'UNSUPPORTED' });
  await refused(
    praxis.command({ type: 'cancel', workOrderId: work.id }, { requires: ['clusters'] }),
    'UNSUPPORTED',
  );
  expect((await work.status()).state).toBe('OPEN');
});

test("a receipt is its caller's alone, outlives a restart, and keeps no secret", async () => {
  const team = await Team.create();
  const { owner, world } = team;
  const start = { type: 'start', ...(await world.prepared(HEAR)), inputs: {} } as const;
  const requestId = 'Réq/😀\0';
  const receipt = async ({ praxis } = owner, id = requestId) =>
    (await praxis.query({ type: 'receipt', requestId: id })).result;
  await refused(owner.praxis.command({ type: 'pause', workOrderId: 'absent' }, { requestId }), 'NOT_FOUND');
  expect(await receipt()).toBeUndefined();
  const [first, ...again] = await Promise.all(
    [1, 2, 3].map(() => owner.praxis.command(start, { requestId })),
  );
  expect(again).toEqual([first, first]);
  expect(await receipt(world as never)).toBeUndefined();
  expect((await world.praxis.command(start, { requestId })).workOrderId).not.toBe(first!.workOrderId);

  const create = { type: 'token.create', name: 'ci', kind: 'SERVICE', role: 'viewer' } as const;
  const proof = {
    challengeId: (await owner.praxis.challenge(create)).challengeId,
    session: await owner.session(),
  };
  const make = (given = proof) => owner.praxis.command(create, { requestId: 'token', proof: given });
  const { secret, tokenId, message } = await make();
  expect(await make()).toEqual({ secret, tokenId, message });
  const bare = { tokenId, message };
  expect([await make({ ...proof, challengeId: 'a guess' }), await receipt(owner, 'token')]).toEqual([
    bare,
    bare,
  ]);
  world.moveClock(5 * MINUTE);
  expect(await make()).toEqual(bare);

  await world.restart();
  expect([await receipt(), await owner.praxis.command(start, { requestId })]).toEqual([first, first]);
  await refused(owner.praxis.command({ ...start, inputs: { a: 1 } }, { requestId }), 'REQUEST_CONFLICT');
  expect((await whoIs(team.as(secret))).tokenId).toBe(tokenId);
  expect((await owner.praxis.query({ type: 'list', filter: 'all' })).workOrders).toHaveLength(2);
});

test('an expected revision lets one of two commands through, and is the same after a restart', async () => {
  const team = await Team.create();
  const { praxis } = team.owner;
  const work = await team.run(praxis, GATE);
  const { revision: expectedRevision } = await work.status();
  await team.world.restart();
  const signal = (name: string) =>
    praxis.command({ type: 'signal', workOrderId: work.id, name }, { expectedRevision, requestId: name });
  const raced = await Promise.allSettled(['a', 'b'].map(signal));
  expect(raced.filter(({ status }) => status === 'rejected')).toMatchObject([
    { reason: { code: 'STALE_REVISION' } },
  ]);
  await signal(raced[0]!.status === 'fulfilled' ? 'a' : 'b');
  expect(await team.world.history(work, 'signal.received')).toHaveLength(1);

  const proof = {
    challengeId: (await praxis.challenge(approval(work))).challengeId,
    session: await team.owner.session(),
  };
  await refused(praxis.command(approval(work), { proof, expectedRevision }), 'STALE_REVISION');
  await praxis.command(approval(work), { proof, expectedRevision: (await work.status()).revision });
  await refused(praxis.command({ type: 'waive', unconfined: false }, { expectedRevision }), 'BAD_REQUEST');
});

test('lists come in pages with no gap, and can be searched', async () => {
  const team = await Team.create();
  const { owner, world } = team;
  const ids: string[] = [];
  for (const name of ['Nightly', 'fix', 'nightly-ß', 'review', 'fix'])
    ids.unshift(
      (
        await team.run(name === 'review' ? owner.praxis : world.praxis, {
          name,
          ...(name === 'fix' ? GATE : HEAR),
        })
      ).id,
    );
  await world.praxis.work(ids[1]!).pause();
  for (const name of ['b', 'a', 'c']) await team.invitation(name, 'viewer');
  const scoped = await team.token({ onlyWorkOrder: ids[3] });

  async function all(query: object, field: string, key: string, { praxis } = owner) {
    const rows = [];
    for (let cursor: string | undefined, more = true; more; more = cursor !== undefined) {
      const page = await praxis.query({ ...query, cursor, limit: 2 } as Query);
      expect(page[field].length).toBeLessThanOrEqual(2);
      rows.push(...page[field].map((row) => row[key]));
      cursor = page.nextCursor;
    }
    return rows;
  }
  const listed = (rest: object, caller = owner) =>
    all({ type: 'list', filter: 'all', ...rest }, 'workOrders', 'workOrderId', caller);
  expect(await listed({})).toEqual(ids);
  expect(await listed({ search: ' NIGHT ' })).toEqual([ids[2], ids[4]]);
  expect(await listed({ search: 'owner' })).toEqual([ids[1]]);
  expect(await listed({ search: '%' })).toEqual([]);
  expect(await listed({ state: 'PAUSED' })).toEqual([ids[1]]);
  expect(await listed({ filter: 'inbox' })).toEqual([ids[0], ids[3]]);
  expect(await listed({}, scoped as never)).toEqual([ids[3]]);
  expect(await all({ type: 'users' }, 'users', 'name')).toEqual(['a', 'b', 'c', 'owner']);
  expect(await all({ type: 'tokens' }, 'tokens', 'name')).toEqual(['owner', 'service:ci']);
  expect(await all({ type: 'audit' }, 'entries', 'action')).toEqual([
    'token.create',
    ...Array(3).fill('user.invite'),
    'enroll',
  ]);
});

/** The messages of a stream up to one that holds this text, each checked against openapi.json. */
async function readUntil(stream: AsyncIterable<Buffer>, last: string) {
  let read = '';
  for await (const chunk of stream) if ((read += chunk).includes(last) && read.endsWith('\n\n')) break;
  const messages = Array.from(read.matchAll(/^data: (.*)$/gm), ([, data]) => JSON.parse(data!));
  expect(messages.flatMap((message) => misfits('events', 200, message))).toEqual([]);
  return { messages, ids: Array.from(read.matchAll(/^id: (.+)$/gm), ([, id]) => id) };
}

test('a stream goes on from any Last-Event-ID, refuses a bad cursor, and of all work names what changes', async () => {
  const team = await Team.create();
  const { owner, world } = team;
  const sending: Sending = { at: team.url, token: owner.token };
  const [work, other] = [await team.run(owner.praxis, HEAR), await team.run(owner.praxis, HEAR)];
  const path = `/events?workOrderId=${work.id}`;
  const { token } = await team.token({ onlyWorkOrder: work.id });
  const [ofAll, ofScope] = [await open(sending, '/events'), await open({ at: team.url, token }, '/events')];
  await other.pause();
  await work.signal('go');
  await work.wait();
  const changed = async (stream: typeof ofAll) =>
    new Set((await readUntil(stream, work.id)).messages.map(({ changed }) => changed.workOrderId));
  expect([await changed(ofAll), await changed(ofScope)]).toEqual([
    new Set([other.id, work.id]),
    new Set([work.id]),
  ]);

  const entries = await world.history(work);
  for (const [at, { cursor }] of entries.slice(0, -1).entries()) {
    const stream = await open({ ...sending, headers: { 'last-event-id': cursor } }, `${path}&cursor=now`);
    const { messages, ids } = await readUntil(stream, 'order.closed');
    expect(messages.map(({ entry }) => entry)).toEqual(entries.slice(at + 1));
    expect(ids).toEqual(entries.slice(at).map((entry) => entry.cursor));
  }
  for (const cursor of ['soon', '1.0%0A%0Adata:%20{}', '999.0'])
    expect(await send(sending, `${path}&cursor=${cursor}`), cursor).toMatchObject({
      status: 400,
      code: 'BAD_REQUEST',
    });
  expect((await send(sending, '/events?workOrderId=absent')).code).toBe('NOT_FOUND');
});

test('artifacts and logs are streamed from any offset, and never as a page', async () => {
  const team = await Team.create();
  const { praxis, token } = team.owner;
  const sending = { at: team.url, token };
  const make = {
    run: 'echo "<b>made</b>"; head -c 3000000 /dev/urandom | tee random > "$PRAXIS_ARTIFACTS/page.html"',
  };
  const work = await team.run(praxis, { steps: { make } });
  const { digest } = stepOf(await work.status(), 'make').artifacts![0]!;
  const bytes = readFileSync(`${team.world.cwd}/random`);
  expect((await buffer(await praxis.artifact(digest))).equals(bytes)).toBe(true);
  const rest = await open(sending, `/artifacts/${digest}?offset=2999990`);
  expect(rest.headers).toMatchObject({
    'content-type': 'application/octet-stream',
    'content-disposition': 'attachment',
  });
  expect(await buffer(rest)).toEqual(bytes.subarray(-10));
  const [{ attemptId }] = (await praxis.query({ type: 'logs', workOrderId: work.id })).logs;
  expect([await text(await praxis.log(attemptId, 3)), await text(await praxis.log(attemptId, 99))]).toEqual([
    'made</b>\n',
    '',
  ]);
  for (const name of ['0'.repeat(64), '../operator.token', digest.slice(0, 2)])
    await refused(praxis.artifact(name), 'NOT_FOUND');
  await refused(praxis.log(attemptId, -1), 'BAD_REQUEST');
});
