import { hash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { text } from 'node:stream/consumers';
import { expect, test } from 'vitest';
import { artifactPath } from '../../src/protocol/home.ts';
import { holdsOf, stepOf, World } from '../support/world.ts';
import type { CrashPoint } from './support/crash-point.ts';
import { runInto } from './support/rigged.ts';

/** Each attempt leaves other bytes, so that it shows whose file is handed on. */
const make = { run: 'echo "$PRAXIS_ATTEMPT_ID" | tee -a made > "$PRAXIS_ARTIFACTS/note"' };
const read = {
  needs: 'make',
  effect: 'idempotent',
  shell: process.execPath,
  run: `const [{ deliveryId, artifacts }] = JSON.parse(fs.readFileSync(process.env.PRAXIS_HANDOFF));
    fs.appendFileSync('ledger', deliveryId + ' ' + fs.readFileSync(artifacts[0].path));`,
};
const STORED: CrashPoint = { at: 'before hearing', report: 'ended', step: 'make' };

test('files that were stored before a kill are in no manifest, and the next attempt hands on its own', async () => {
  const world = await World.create({ separate: true });
  const work = await runInto(world, STORED, { steps: { make: { ...make, effect: 'idempotent' }, read } });
  const status = await work.wait();
  const [lost, kept] = world.ledger('made');
  const orphan = hash('sha256', `${lost}\n`);
  expect(existsSync(artifactPath(world.praxis.home, orphan))).toBe(true);
  expect(JSON.stringify([status, await world.history(work)])).not.toContain(orphan);
  expect(await text(await world.praxis.artifact(stepOf(status, 'make').artifacts![0]!.digest))).toBe(
    `${kept}\n`,
  );
  expect(world.ledger()).toEqual([expect.stringContaining(` ${kept}`)]);
});

test('the stored files of an external step with no result reach no consumer', async () => {
  const world = await World.create({ separate: true });
  const status = await (await runInto(world, STORED, { steps: { make, read } })).wait();
  expect(holdsOf(status)).toEqual(['UNKNOWN_EFFECT make']);
  expect(stepOf(status, 'make').artifacts).toBeUndefined();
  expect(stepOf(status, 'read')).toMatchObject({ status: 'pending', attempts: 0 });
});

test.for<[string, CrashPoint]>([
  ['delivery and claim', { at: 'after commit', event: 'step.ended', step: 'make' }],
  ['the check of the files', { at: 'before hearing', report: 'received', step: 'read' }],
  ['acknowledgement', { at: 'after commit', event: 'handoff.acknowledged', step: 'read' }],
  ["the consumer's work", { at: 'before commit', event: 'attempt.ended', step: 'read' }],
])('killed after %s, a consumer is admitted once, to one delivery', async ([, point]) => {
  const world = await World.create({ separate: true });
  const work = await runInto(world, point, { steps: { make, read } });
  const status = await work.wait();
  expect(status.disposition).toBe('COMPLETED');
  expect(stepOf(status, 'read').consumed).toEqual([{ step: 'make', ...stepOf(status, 'make').handoff }]);
  const admissions = (await world.history(work, 'step.started')).filter(({ step }) => step === 'read');
  expect(admissions).toHaveLength(1);
  expect(world.ledger('made')).toHaveLength(1);
  expect([...new Set(world.ledger())]).toEqual([expect.stringContaining(` ${world.ledger('made')[0]}`)]);
});
