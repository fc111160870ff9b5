import { chmodSync, rmSync, writeFileSync } from 'node:fs';
import { describe, expect, onTestFinished, test } from 'vitest';
import { startHost } from '../../src/host/host.ts';
import { artifactPath } from '../../src/protocol/home.ts';
import type { Batch } from '../../src/store/store.ts';
import { lockStore, query } from '../support/stores.ts';
import { eventually, holdsOf, refusal, stepOf, untilFile, World } from '../support/world.ts';
import { commandOnce, startRequest } from './support/rigged.ts';
import { line } from './support/workflows.ts';

const hear = { wait: { signal: 'go' } };

describe('a database that another program has locked', () => {
  test('a command is not acknowledged or acted on, and sent again afterwards it applies once', async () => {
    const world = await World.create();
    const unlock = await lockStore(world.home);
    const request = await startRequest(world, { steps: { send: line('sent') } });
    await expect(commandOnce(world, request)).rejects.toMatchObject(refusal('UNAVAILABLE', 'lock'));
    expect(world.ledger()).toEqual([]);
    await unlock();
    const answer = await eventually(() => commandOnce(world, request));
    expect((await world.praxis.work(answer!.workOrderId!).wait()).disposition).toBe('COMPLETED');
    expect((await world.praxis.query({ type: 'list', filter: 'all' })).workOrders).toHaveLength(1);
    expect(world.ledger()).toEqual(['sent']);
  });

  test('killed with a result that it could not commit, the coordinator does not repeat the step', async () => {
    const world = await World.create({ separate: true });
    const send = { run: `${untilFile('go')}; echo sent >> ledger` };
    const work = await world.start({ steps: { send, next: { ...line('next'), needs: 'send' } } });
    const unlock = await lockStore(world.home);
    world.write('go', '');
    await eventually(() => expect(work.status()).rejects.toMatchObject(refusal('UNAVAILABLE')));
    await world.kill();
    await unlock();
    expect(holdsOf(await work.wait())).toEqual(['UNKNOWN_EFFECT send']);
    expect(world.ledger()).toEqual(['sent']);
  });
});

test('commits that land and are reported as failed count once', async () => {
  const world = await World.create({ separate: true });
  const tried = new Set<Batch>();
  const host = await startHost(world.home, {
    store(store) {
      const commit = store.commit.bind(store);
      store.commit = async (batch) => {
        await commit(batch);
        if (tried.size < tried.add(batch).size) throw new Error('The confirmation was lost.');
      };
      return store;
    },
  });
  onTestFinished(() => host.stop(true));
  const paid = { ...line('paid'), maxCost: '$0.10' };
  const { work, status } = await world.run({ steps: { passes: { loop: { max: 3 }, steps: { paid } } } });
  expect(status).toMatchObject({ disposition: 'COMPLETED', usage: { cost: { spent: '300000' } } });
  expect(tried.size).toBeGreaterThan(3);
  expect(await world.history(work, 'attempt.ended')).toHaveLength(3);
  expect(world.ledger()).toHaveLength(3);
});

describe('records that were damaged while no coordinator ran', () => {
  test.for<[string, (file: string) => void]>([
    ['is missing', (file) => rmSync(file)],
    ['is cut short', (file) => writeFileSync(file, '1\n')],
  ])('a stored output that %s holds its reader, which never starts', async ([, damage]) => {
    const world = await World.create();
    const read = { needs: ['make', 'hear'], run: 'wc -l >> ledger', stdin: '${{ steps.make.output }}' };
    const { work, status } = await world.run({ steps: { make: { run: 'seq 50000' }, hear, read } });
    const file = artifactPath(world.praxis.home, stepOf(status, 'make').stored!.digest);
    chmodSync(file, 0o600);
    damage(file);
    world.damaged = true;
    await world.restart();
    await work.signal('go');
    expect(holdsOf(await work.wait())).toEqual(['ARTIFACT_MISMATCH read']);
    expect(world.ledger()).toEqual([]);
  });

  test.for([
    [
      'an altered journal row',
      `UPDATE journal SET body = replace(body, 'succeeded', 'failed') WHERE seq = 2`,
    ],
    ['a missing first journal row', 'DELETE FROM journal WHERE seq = 1'],
    ['a missing journal row in the middle', 'DELETE FROM journal WHERE seq = 2'],
    ['a missing last journal row', 'DELETE FROM journal WHERE seq = (SELECT max(seq) FROM journal)'],
  ])('%s stops that work order, and no step runs again', async ([, damage]) => {
    const world = await World.create();
    const { work } = await world.run({
      steps: {
        first: line('first'),
        hear: { ...hear, needs: 'first' },
        second: { ...line('second'), needs: 'hear' },
        again: { ...hear, needs: 'second' },
      },
    });
    await work.signal('go');
    await work.wait();
    expect(query(world.home, `${damage} RETURNING seq`)).toHaveLength(1);
    world.damaged = true;
    await world.restart();
    await expect(work.signal('go')).rejects.toMatchObject(refusal('INTERNAL', `journal of ${work.id}`));
    expect((await world.run({ steps: { other: line('other') } })).status.disposition).toBe('COMPLETED');
    expect(world.ledger()).toEqual(['first', 'second', 'other']);
  });
});
