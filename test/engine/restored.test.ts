// The rules for work that comes from a backup. test/operations has the backups themselves.

import { describe, expect, test } from 'vitest';
import { readConfig } from '../../src/host/config.ts';
import { openStore } from '../../src/host/open-store.ts';
import type { Work } from '../../src/index.ts';
import { emptyBatch } from '../../src/store/store.ts';
import { holdsOf, refusal, stepOf, World } from '../support/world.ts';

const HOUR = 3_600_000;

/** Leaves the mark that a restore does. */
async function restore(world: World, downtimeMs = 0) {
  await world.restart(downtimeMs, async () => {
    const { home } = world.praxis;
    const store = await openStore(home, await readConfig(home.config));
    const mark = JSON.stringify({ epoch: store.epoch, takenAt: 0 });
    await store.commit({ ...emptyBatch(), settings: new Map([['restored', mark]]) });
    await store.close();
  });
}

const reconcile = (world: World, { id }: Work, said: object) =>
  world.decide({ type: 'reconcile', workOrderId: id, steps: [], applied: false, note: 'I looked', ...said });

const shipping = {
  limits: { cost: '$1' },
  steps: {
    hear: { wait: { signal: 'go' } },
    ship: {
      needs: 'hear',
      each: '["a", "b"]',
      steps: { push: { env: { I: '${{ item }}' }, run: 'echo $I >> ledger' } },
    },
    pay: { needs: 'ship', maxCost: '$0.50', run: 'echo paid >> ledger' },
  },
};

describe('restored work', () => {
  test('stands still until a human has spoken, and does not repeat what they name', async () => {
    const world = await World.create();
    const { work } = await world.run(shipping);
    await restore(world);
    await work.signal('go');
    await work.resume();
    expect((await work.wait()).holds).toMatchObject([{ reason: 'RESTORED', step: null }]);
    const release = {
      type: 'reconcile',
      workOrderId: work.id,
      steps: [],
      applied: false,
      note: 'no',
    } as const;
    await expect(world.praxis.command(release)).rejects.toMatchObject(refusal('HUMAN_REQUIRED'));
    await reconcile(world, work, { steps: ['ship[0].push'], applied: true, output: 'sent' });
    await world.restart();
    expect(world.ledger()).toEqual([]);
    await reconcile(world, work, { spent: '200000' });
    const status = await work.wait();
    expect(world.ledger()).toEqual(['b', 'paid']);
    expect(stepOf(status, 'ship[0].push')).toMatchObject({
      status: 'succeeded',
      attempts: 0,
      output: 'sent',
    });
    expect(status.usage.cost.spent).toBe('700000');
  });

  test('what was spent since the backup counts against the limit', async () => {
    const world = await World.create();
    const { work } = await world.run(shipping);
    await restore(world);
    await reconcile(world, work, { spent: '600000' });
    await work.signal('go');
    expect(holdsOf(await work.wait())).toEqual(['LIMIT pay']);
  });

  test.each([
    [['ship.push'], 'WRONG_STATE', 'Say which pass or member'],
    [['hear'], 'WRONG_STATE', 'has no outside effect'],
    [['first'], 'WRONG_STATE', 'had ended before the backup'],
    [['nothing'], 'NOT_FOUND', 'There is no step'],
    [[], 'INVALID_INPUT', 'Name the steps'],
  ])('%j cannot be counted as done', async (steps, code, message) => {
    const world = await World.create();
    const { work } = await world.run({ steps: { first: { run: 'true' }, ...shipping.steps } });
    await restore(world);
    await expect(reconcile(world, work, { steps, applied: true })).rejects.toMatchObject(
      refusal(code, message),
    );
  });

  test('a new run of a failed one is held too, and new work is not', async () => {
    const world = await World.create();
    const { work } = await world.run({ steps: { no: { run: 'false', effect: 'none', onFailure: 'fail' } } });
    await restore(world);
    await world.praxis.command({ type: 'rerun', workOrderId: work.id });
    expect((await work.wait()).holds).toMatchObject([{ reason: 'RESTORED' }]);
    expect((await world.run({ steps: { yes: { run: 'true' } } })).status.disposition).toBe('COMPLETED');
  });

  test('no step gets an operation id that the lost home may have given to another', async () => {
    const world = await World.create();
    const steps = { hear: shipping.steps.hear, say: { needs: 'hear', run: 'echo $PRAXIS_OPERATION_ID' } };
    const { work } = await world.run({ steps });
    await restore(world);
    await reconcile(world, work, {});
    await work.signal('go');
    expect(stepOf(await work.wait(), 'say').output).toMatch(/\.o\d{13}$/);
  });

  test('a schedule skips the ticks that the lost home may have run', async () => {
    const world = await World.create();
    const { workOrderId } = await world.decide({
      type: 'schedule',
      ...(await world.prepared({ workspace: 'directory', steps: { line: { run: 'echo x >> ledger' } } })),
      inputs: {},
      limits: {},
      schedule: { timing: { everyMs: HOUR }, overlap: 'skip', catchUp: 'all' },
    });
    const work = world.praxis.work(workOrderId!);
    await restore(world, 3.5 * HOUR);
    await expect(reconcile(world, work, { steps: ['tick[0].line'], applied: true })).rejects.toMatchObject(
      refusal('WRONG_STATE', 'Such ticks are skipped'),
    );
    await reconcile(world, work, {});
    expect(await world.history(work, 'member.opened')).toEqual([]);
    await world.restart(HOUR);
    await world.reaches(work, 'tick[0].line', 'succeeded');
    expect(world.ledger()).toEqual(['x']);
  });
});
