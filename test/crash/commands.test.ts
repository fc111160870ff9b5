import { describe, expect, test } from 'vitest';
import type { Command, Work } from '../../src/index.ts';
import { gatesOf, holdsOf, PASSPHRASE, refusal, stepOf, World } from '../support/world.ts';
import { commandOnce, serve, startRequest } from './support/rigged.ts';

const listed = async (world: World) =>
  (await world.praxis.query({ type: 'list', filter: 'all' })).workOrders.map((view) => view.workOrderId);

async function signedRequest(world: World, command: Command) {
  await world.enroll();
  const { challengeId } = await world.praxis.challenge(command);
  return { requestId: 'decision', command, proof: { challengeId, passphrase: PASSPHRASE } };
}

const count = async (world: World, work: Work, type: string) => (await world.history(work, type)).length;

describe.for([
  { at: 'before commit', landed: false },
  { at: 'after commit', landed: true },
] as const)('killed $at', ({ at, landed }) => {
  test('a start gets no answer, and sent again makes one work order with one attempt', async () => {
    const world = await World.create({ separate: true });
    const rigged = await serve(world, { point: { at, event: 'order.opened' } });
    const request = await startRequest(world, {
      steps: { hear: { wait: { signal: 'go' } }, send: { needs: 'hear', run: 'echo sent >> ledger' } },
    });
    expect(await commandOnce(world, request)).toBeUndefined();
    await rigged.crashed();
    const before = await listed(world);
    expect(before).toHaveLength(landed ? 1 : 0);

    const work = world.praxis.work((await commandOnce(world, request))!.workOrderId!);
    expect(await listed(world)).toEqual(landed ? before : [work.id]);
    await work.signal('go');
    expect(stepOf(await work.wait(), 'send')).toMatchObject({ status: 'succeeded', attempts: 1 });
    expect(world.ledger()).toEqual(['sent']);
  });

  test('a signal that is sent again releases one step, not two', async () => {
    const world = await World.create({ separate: true });
    const rigged = await serve(world, { point: { at, event: 'signal.received' } });
    const hear = { wait: { signal: 'go' } };
    const { work } = await world.run({ steps: { first: hear, second: { ...hear, needs: 'first' } } });
    const request = {
      requestId: 'go',
      command: { type: 'signal', workOrderId: work.id, name: 'go' },
    } as const;
    expect(await commandOnce(world, request)).toBeUndefined();
    await rigged.crashed();
    expect(stepOf(await work.wait(), 'first').status).toBe(landed ? 'succeeded' : 'waiting');

    await commandOnce(world, request);
    expect((await work.wait()).steps.map(({ status }) => status)).toEqual(['succeeded', 'waiting']);
  });

  test('an approval stands with its record, or the gate is open and its challenge is void', async () => {
    const world = await World.create({ separate: true });
    const rigged = await serve(world, { point: { at, event: 'gate.decided' } });
    const { work } = await world.run({
      steps: {
        gate: { approve: 'Send?' },
        send: { needs: 'gate', run: 'echo x >> ledger', effect: 'idempotent' },
      },
    });
    const request = await signedRequest(world, { type: 'approve', workOrderId: work.id });
    expect(await commandOnce(world, request)).toBeUndefined();
    await rigged.crashed();
    expect(world.ledger()).toEqual([]);
    expect(gatesOf(await work.wait())).toEqual(landed ? [] : ['gate']);

    if (landed) {
      expect(await commandOnce(world, request)).toMatchObject({ workOrderId: work.id });
    } else {
      await expect(commandOnce(world, request)).rejects.toMatchObject(refusal('CHALLENGE_INVALID'));
      await world.praxis.command(request.command, {
        proof: { ...request.proof, challengeId: (await world.praxis.challenge(request.command)).challengeId },
      });
    }
    expect((await work.wait()).disposition).toBe('COMPLETED');
    expect(await count(world, work, 'human.decided')).toBe(1);
    expect(world.ledger()).toEqual(['x']);
  });

  test('a raised limit is wholly old or wholly new', async () => {
    const world = await World.create({ separate: true });
    const rigged = await serve(world, { point: { at, event: 'limit.changed' } });
    const { work } = await world.run({
      limits: { cost: '$1', attempts: 5 },
      steps: { buy: { run: 'echo x >> ledger', maxCost: '$2', effect: 'idempotent' } },
    });
    const limits = { cost: '4000000', attempts: '9' };
    const request = await signedRequest(world, { type: 'limit', workOrderId: work.id, limits });
    expect(await commandOnce(world, request)).toBeUndefined();
    await rigged.crashed();

    const status = await work.wait();
    expect({
      cost: status.usage.cost.limit,
      attempts: status.usage.attempts.limit,
      holds: holdsOf(status),
      decisions: await count(world, work, 'human.decided'),
      ledger: world.ledger(),
    }).toEqual(
      landed
        ? { ...limits, holds: [], decisions: 1, ledger: ['x'] }
        : { cost: '1000000', attempts: '5', holds: ['LIMIT buy'], decisions: 0, ledger: [] },
    );
  });
});
