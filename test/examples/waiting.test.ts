import { describe, expect, test } from 'vitest';
import { example } from '../support/coding.ts';
import { gatesOf, stepOf, World } from '../support/world.ts';

const MINUTE = 60_000;

test('the nightly job polls until its file is there, waits, and counts', async () => {
  const world = await World.create();
  world.moveClock(Date.parse('2027-06-01T23:00:00Z') - Date.now());
  const schedule = {
    timing: { cron: '0 2 * * *', timeZone: 'Europe/Berlin' },
    overlap: 'skip',
    catchUp: 'once',
  } as const;
  const { workOrderId } = await world.decide({
    type: 'schedule',
    ...(await world.prepared(example('nightly.yaml'))),
    inputs: {},
    schedule,
    limits: {},
  });
  const work = world.praxis.work(workOrderId!);
  world.moveClock(60 * MINUTE);
  await world.reaches(work, 'tick[0].arrival[0].look', 'failed');
  world.write('export.csv', 'a\nb\nc\n');
  await world.restart(10 * MINUTE);
  await world.reaches(work, 'tick[0].settle', 'waiting');
  world.moveClock(5 * MINUTE);
  const status = await world.reaches(work, 'tick[0]', 'succeeded');
  expect(stepOf(status, 'tick[0]').output).toEqual({ rows: 3 });
  expect(status.schedule!.nextAt).toBe(Date.parse('2027-06-03T00:00:00Z'));
});

describe('the document review', () => {
  async function begin() {
    const world = await World.create({ files: { 'policy.md': 'Be kind.\n' } });
    const { work, status } = await world.run(example('document-review.yaml'), {
      inputs: { document: 'policy.md' },
    });
    expect(gatesOf(status)).toEqual(['editorial', 'legal']);
    return { world, work, published: () => world.ledger('published/policy.md') };
  }

  test('publishes after both approvals, and not after one', async () => {
    const { world, work, published } = await begin();
    await world.approve(work, 'legal');
    expect(published()).toEqual([]);
    expect((await world.approve(work, 'editorial')).disposition).toBe('COMPLETED');
    expect(published()).toEqual(['Be kind.']);
  });

  test('escalates after three silent days', async () => {
    const { world, work, published } = await begin();
    await world.approve(work, 'editorial');
    await world.restart(3 * 24 * 60 * MINUTE);
    expect(gatesOf(await work.wait())).toEqual(['escalation']);
    await world.approve(work);
    expect(published()).toEqual(['Be kind.']);
  });

  test('publishes nothing that the legal review rejected', async () => {
    const { world, work, published } = await begin();
    await world.decide({ type: 'reject', workOrderId: work.id, step: 'legal', reason: 'no' });
    expect(stepOf(await world.approve(work, 'editorial'), 'publish').status).toBe('skipped');
    expect(published()).toEqual([]);
  });
});
