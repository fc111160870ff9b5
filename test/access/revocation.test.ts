import { once } from 'node:events';
import { text } from 'node:stream/consumers';
import { expect, test } from 'vitest';
import { createExecutor } from '../../src/host/executor.ts';
import { answerOf, begin, open } from '../api/http.ts';
import { gatesOf, stepOf } from '../support/world.ts';
import { approval, decide, GATE, MINUTE, refused, Team, whoIs } from './team.ts';

const lastMessage = (stream: string) => JSON.parse(stream.trimEnd().split('data: ').at(-1)!);

test('revoking a token ends its streams, waits, downloads and half-sent commands', async () => {
  const team = await Team.create();
  const { world } = team;
  const make = { run: 'head -c 50000000 /dev/zero > "$PRAXIS_ARTIFACTS/large"' };
  const work = await world.start({ steps: { make, nap: { wait: { for: '1d' } } } });
  const { digest } = stepOf(await world.reaches(work, 'make', 'succeeded'), 'make').artifacts![0]!;
  const { token, tokenId, praxis } = await team.token();
  const sending = { at: team.url, token };

  const waiting = refused(praxis.work(work.id).wait(), 'UNAUTHENTICATED');
  const command = begin(sending, '/commands');
  command.outgoing.write('{"requestId":"r",');
  const streams = [await open(sending, `/events?workOrderId=${work.id}`), await open(sending, '/events')];
  const download = await open(sending, `/artifacts/${digest}`);
  await once(download, 'readable');
  await world.praxis.command({ type: 'token.revoke', tokenId });

  await waiting;
  for (const stream of streams) expect(lastMessage(await text(stream)).error.code).toBe('UNAUTHENTICATED');
  await expect(text(download)).rejects.toThrow('aborted');
  command.outgoing.end(`"command":{"type":"cancel","workOrderId":"${work.id}"}}`);
  expect((await answerOf(await command.response)).code).toBe('UNAUTHENTICATED');
  expect((await work.status()).cancellation).toBeUndefined();
  await world.restart();
  await refused(whoIs(praxis), 'UNAUTHENTICATED');
});

test('an open stream gives nothing more once its token has expired', async () => {
  const team = await Team.create();
  const work = await team.run(team.world.praxis, GATE);
  const { token } = await team.token({ lifeMs: 10 * MINUTE });
  const stream = await open({ at: team.url, token }, `/events?workOrderId=${work.id}&cursor=now`);
  team.world.moveClock(10 * MINUTE);
  await work.pause();
  expect(await text(stream)).toMatch(/^id: \S+\n\ndata: {"error":{"code":"UNAUTHENTICATED"[^\n]*\n\n$/);
});

test('a decision that is under way is refused if its token or its human goes meanwhile', async () => {
  let meanwhile: (() => Promise<unknown>) | undefined;
  const team = await Team.create({
    executor(home, options) {
      const executor = createExecutor(home, options);
      const inspect = executor.inspect.bind(executor);
      executor.inspect = async (place) => (await meanwhile?.(), inspect(place));
      return executor;
    },
  });
  const { owner, world } = team;
  const reviewer = await team.join('reviewer', 'approver');
  const work = await team.run(world.praxis, GATE);
  const service = await team.token();
  const { challengeId } = await world.praxis.challenge(approval(work));
  const proof = { challengeId, session: await reviewer.session() };

  meanwhile = () => world.praxis.command({ type: 'token.revoke', tokenId: service.tokenId });
  await refused(service.praxis.command(approval(work), { proof }), 'UNAUTHENTICATED');
  meanwhile = () => owner.decide({ type: 'user.assign', name: 'reviewer', role: 'viewer' });
  await refused(world.praxis.command(approval(work), { proof }), 'VERIFICATION_FAILED');
  expect(gatesOf(await work.status())).toEqual(['gate']);
  meanwhile = undefined;
  await decide(world.praxis, approval(work), { session: await owner.session() });
});
