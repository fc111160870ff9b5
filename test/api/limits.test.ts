import { text } from 'node:stream/consumers';
import { expect, test } from 'vitest';
import { GATE, refused, Team, whoIs } from '../access/team.ts';
import { eventually } from '../support/world.ts';
import { answerOf, begin, open, send } from './http.ts';

const MIB = 1024 * 1024;
const signal = (data: string) =>
  `{"requestId":"r","command":{"type":"signal","workOrderId":"x","name":"n","data":${data}}}`;

test('a message past a limit is refused while it is still arriving, and others are answered meanwhile', async () => {
  const team = await Team.create();
  const [viewer, agent, operator] = [
    (await team.token({ role: 'viewer' })).token,
    team.homeToken('agent'),
    team.owner.token,
  ];
  const keys = Array.from({ length: 250_001 }, (_, at) => `"${at}":1,`).join('');
  const cases: [
    token: string | undefined,
    path: string,
    begun: string | number,
    code: string,
    limit: string,
  ][] = [
    [undefined, '/sign-in', 65_537, 'TOO_LARGE', '65536 bytes'],
    [undefined, '/sign-in/attempts', `[${'1,'.repeat(1000)}`, 'TOO_LARGE', '1000 values'],
    [undefined, '/commands', 1000, 'UNAUTHENTICATED', 'token'],
    [viewer, '/queries', `"${'x'.repeat(MIB)}`, 'TOO_LARGE', `${MIB} bytes`],
    [viewer, '/commands', `[${'1,'.repeat(10_000)}`, 'TOO_LARGE', '10000 values'],
    [agent, '/commands', 4 * MIB + 1, 'TOO_LARGE', `${4 * MIB} bytes`],
    [agent, '/commands', `[${'[],'.repeat(10_000)}`, 'TOO_LARGE', '20000 values'],
    [operator, '/queries', 4 * MIB + 1, 'TOO_LARGE', `${4 * MIB} bytes`],
    [operator, '/approval-challenges', 160 * MIB + 1, 'TOO_LARGE', `${160 * MIB} bytes`],
    [operator, '/commands', `[${'1,'.repeat(4_000_000)}`, 'TOO_LARGE', '4000000 values'],
    [operator, '/commands', `{${keys}`, 'TOO_LARGE', '250000 keys'],
    [operator, '/commands', '[{"a":'.repeat(81), 'BAD_REQUEST', '160 deep'],
  ];
  for (const [token, path, begun, code, limit] of cases) {
    // A number is announced as the length. Text goes in chunks, and the request never ends.
    const headers = typeof begun === 'number' ? { 'content-length': begun } : undefined;
    const { outgoing, response } = begin({ at: team.url, token, headers }, path);
    outgoing.write(headers ? '{' : begun);
    expect((await whoIs(team.owner.praxis)).name).toBe('owner');
    expect(await answerOf(await response)).toMatchObject({ code, message: expect.stringContaining(limit) });
  }
  const large = { type: 'status', workOrderId: 'x'.repeat(20 * MIB) } as const;
  await refused(team.as(viewer).query(large), 'TOO_LARGE');
});

test('a malformed message gets a short refusal, and a sound one may come in any chunks', async () => {
  const team = await Team.create();
  const sending = { at: team.url, token: team.owner.token };
  const manyFields = Object.fromEntries(Array.from({ length: 5000 }, (_, at) => [`field${at}`, 1]));
  for (const [body, cause] of [
    ['', 'not JSON'],
    ['{"requestId":"r"}}', 'not JSON'],
    [Buffer.from('{"requestId":"\xe9"}', 'latin1'), 'UTF-8'],
    ['null', 'object'],
    [signal(`[${'1e999,'.repeat(100_000)}1]`), '1e308'],
    [signal('1,"extra":true'), 'extra'],
    [signal('1},"proof":{"challengeId":"c","role":"owner"'), 'role'],
    [manyFields, 'field0'],
    [{ ...JSON.parse(signal('1')), credentials: manyFields }, 'credentials.field0'],
  ] as const) {
    const { code, message } = await send(sending, '/commands', body);
    expect([code, message, message.length <= 2000]).toEqual([
      'BAD_REQUEST',
      expect.stringContaining(cause),
      true,
    ]);
  }

  const work = await team.run(team.owner.praxis, GATE);
  const data = `é😀\\"${'[{:,'.repeat(200)}\\`;
  const { outgoing, response } = begin(sending, '/commands');
  for (const byte of Buffer.from(signal(JSON.stringify(data)).replace('"x"', `"${work.id}"`)))
    outgoing.write(Buffer.of(byte));
  outgoing.end();
  expect((await answerOf(await response)).status).toBe(200);
  expect((await team.world.history(work, 'signal.received'))[0]!.event.data).toBe(data);
});

test("one caller's unfinished uploads and open streams use up its own share alone", async () => {
  const team = await Team.create();
  const [greedy, other] = [
    await team.token({ role: 'viewer', name: 'greedy' }),
    await team.token({ role: 'viewer' }),
  ];
  const sending = { at: team.url, token: greedy.token };
  const padded = `${' '.repeat(MIB - 100)}{"type":"whoami"}`;
  const uploads = Array.from({ length: 25 }, () => begin(sending, '/queries'));
  for (const { outgoing } of uploads) outgoing.write(padded);
  expect((await answerOf(await Promise.any(uploads.map(({ response }) => response)))).code).toBe('THROTTLED');
  expect((await send({ ...sending, token: other.token }, '/queries', padded)).status).toBe(200);
  expect((await whoIs(greedy.praxis)).name).toBe('service:greedy');
  for (const { outgoing } of uploads) outgoing.destroy();
  await eventually(async () => expect((await send(sending, '/queries', padded)).status).toBe(200));

  const streams = await Promise.all(Array.from({ length: 256 }, () => open(sending, '/events')));
  expect((await send(sending, '/events')).code).toBe('THROTTLED');
  expect((await send({ ...sending, token: other.token }, '/events')).status).toBe(200);
  for (const stream of streams) stream.destroy();
  await eventually(async () => expect((await send(sending, '/events')).status).toBe(200));
});

test('a reader that stalls is told so and loses nothing, and unread answers are bounded', async () => {
  const team = await Team.create();
  const { owner, world } = team;
  const work = await team.run(owner.praxis, GATE);
  const slow = await team.token({ role: 'viewer' });
  // A socket's buffers are much smaller than those of TCP.
  const sending = { at: `${world.home}/socket`, token: slow.token };
  const path = `/events?workOrderId=${work.id}`;
  const stalled = await open(sending, path);
  for (let signals = 0; signals < 60; signals++) await work.signal('note', 'x'.repeat(60_000));

  const history = { type: 'history', workOrderId: work.id } as const;
  const answers = [];
  do answers.push(await open(sending, '/queries', history));
  while (answers.at(-1)!.statusCode === 200 && answers.length < 20);
  expect((await answerOf(answers.pop()!)).code).toBe('THROTTLED');
  const { entries } = await owner.praxis.query(history);
  for (const answer of answers) answer.destroy();
  await eventually(() => slow.praxis.query(history));

  // Nothing but the end of the stream shows that the server has given up, and reading it would end the stall.
  await new Promise((done) => setTimeout(done, 5500));
  await whoIs(owner.praxis);
  const read = await text(stalled);
  expect(read.slice(-200)).toContain('"code":"SLOW_READER"');
  const cursors = Array.from(read.matchAll(/^id: (.+)$/gm), ([, id]) => id!);
  const done = new AbortController();
  for await (const message of slow.praxis.events(work.id, { cursor: cursors.at(-1), signal: done.signal }))
    if ('entry' in message && cursors.push(message.entry.cursor) === entries.length) done.abort();
  expect(cursors).toEqual(entries.map(({ cursor }) => cursor));

  for (const mark of 'abcdefg') await work.signal(mark, mark.repeat(900_000));
  const first = await owner.praxis.query(history);
  const rest = await owner.praxis.query({ ...history, cursor: first.nextCursor });
  expect([first, rest].map((page) => page.entries.at(-1)!.event.name)).toEqual(['f', 'g']);
});
