import { execFileSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { project } from '../support/cli.ts';
import { decide, errorCode, GATED, HELLO, parsed, PASSPHRASE, runUntilWaiting } from './fixtures.ts';

test('without a terminal a decision names the flag, and with it the first one enrols', async () => {
  const here = project({ 'w.yaml': GATED });
  const id = await runUntilWaiting(here, 'w.yaml');
  expect(await here.praxis(['approve', id])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('--passphrase-stdin'),
  });
  const approved = await decide(here, ['approve', id, '--note', 'fine']);
  expect(approved.code).toBe(0);
  expect(approved.stdout).toMatch(new RegExp(`Ship it\\?[^]*a draft[^]*praxis wait ${id}`));
  const { steps } = parsed(await here.praxis(['wait', id, '--json']));
  expect(steps.find(({ path }) => path === 'review')?.output).toEqual({ by: 'owner', note: 'fine' });
});

test('enrolling again takes the old passphrase and then the new one', async () => {
  const here = project({ 'w.yaml': GATED });
  expect((await decide(here, ['enroll'], 'short')).code).toBe(2);
  expect((await decide(here, ['enroll'])).code).toBe(0);
  expect((await decide(here, ['enroll'], 'not the old one\na newer passphrase')).code).toBe(1);
  expect((await decide(here, ['enroll'], `${PASSPHRASE}\na newer passphrase`)).code).toBe(0);
  const id = await runUntilWaiting(here, 'w.yaml');
  expect(errorCode(await decide(here, ['approve', id, '--json']))).toBe('VERIFICATION_FAILED');
  const approved = await decide(here, ['approve', id, '--json'], 'a newer passphrase');
  expect(approved.code).toBe(0);
  expect(parsed(approved)).not.toHaveProperty('session');
});

test('--show decides nothing, and --material refuses once the diff has changed', async () => {
  const here = project({ 'w.yaml': GATED });
  const git = (...args: string[]): unknown => execFileSync('git', args, { cwd: here.cwd, stdio: 'pipe' });
  git('init');
  git(
    '-c',
    'user.name=Test',
    '-c',
    'user.email=test@example.invalid',
    'commit',
    '--allow-empty',
    '-m',
    'Start',
  );
  const id = await runUntilWaiting(here, 'w.yaml');
  const digest = async (): Promise<string> =>
    parsed<{ materialDigest: string }>(await here.praxis(['approve', id, '--show', '--json'])).materialDigest;
  const before = await digest();
  writeFileSync(join(here.cwd, 'late.txt'), 'slipped in\r\n');
  const stale = await decide(here, ['approve', id, '--material', before, '--json']);
  expect([stale.code, errorCode(stale)]).toEqual([1, 'STALE_MATERIAL']);
  expect((await here.praxis(['diff', id])).stdout).toContain('+slipped in\r\n');
  expect((await decide(here, ['approve', id, '--material', await digest()])).stdout).toContain(
    '+slipped in␍',
  );
  expect((await here.praxis(['wait', id])).code).toBe(0);
});

test('a rejection repeats an external step only with --repeat', async () => {
  const here = project({
    'w.yaml':
      'steps: { send: { run: echo sent >> ledger }, review: { needs: send, approve: Good?, redo: send } }',
  });
  const id = await runUntilWaiting(here, 'w.yaml');
  const refused = await decide(here, ['reject', id, '--reason', 'again']);
  expect(refused).toMatchObject({ code: 1, stderr: expect.stringContaining('--repeat') });
  expect((await decide(here, ['reject', id, '--reason', 'again', '--repeat', 'send'])).code).toBe(0);
  await here.praxis(['wait', id]);
  expect(readFileSync(join(here.cwd, 'ledger'), 'utf8')).toBe('sent\nsent\n');
});

test('retry asks for a human only where the step is external', async () => {
  const here = project({
    'w.yaml': 'steps: { safe: { run: test -e ok, effect: none }, risky: { run: test -e ok } }',
  });
  const id = await runUntilWaiting(here, 'w.yaml');
  writeFileSync(join(here.cwd, 'ok'), '');
  expect((await here.praxis(['retry', id, 'safe'])).code).toBe(0);
  expect(errorCode(await here.praxis(['retry', id, 'risky', '--json']))).toBe('HUMAN_REQUIRED');
  expect((await decide(here, ['retry', id, 'risky'])).code).toBe(0);
  expect((await here.praxis(['wait', id])).code).toBe(0);
});

test("an answer is read by its question's schema", async () => {
  const here = project({
    'w.yaml': 'steps: { size: { ask: How many?, schema: { type: integer } }, tag: { ask: Which tag? } }',
  });
  const id = await runUntilWaiting(here, 'w.yaml');
  expect((await decide(here, ['answer', id, 'size', 'plenty'])).code).toBe(2);
  for (const step of ['size', 'tag']) await decide(here, ['answer', id, step, '42']);
  const { steps } = parsed(await here.praxis(['wait', id, '--json']));
  expect(steps.slice(0, 2).map(({ output }) => output)).toEqual([42, '42']);
});

test('limits are given in the units of the workflow file', async () => {
  const here = project({ 'w.yaml': 'limits: { cost: $1 }\nsteps: { dear: { run: echo hi, maxCost: $2 } }' });
  const id = await runUntilWaiting(here, 'w.yaml');
  expect(
    (await decide(here, ['limit', id, '--cost', '2.50', '--elapsed', '1h30m', '--tokens', '200k'])).code,
  ).toBe(0);
  expect(parsed(await here.praxis(['wait', id, '--json']))).toMatchObject({
    disposition: 'COMPLETED',
    usage: { cost: { limit: '2500000' }, elapsed: { limit: '5400000' }, tokens: { limit: '200000' } },
  });
});

test('a schedule is added, listed and removed', async () => {
  const here = project({ 'w.yaml': `workspace: directory\n${HELLO}` });
  const added = await decide(here, [
    'schedule',
    'add',
    'w.yaml',
    '--cron',
    '0 3 29 2 *',
    '--tz',
    'UTC',
    '--cost',
    '5',
    '--json',
  ]);
  const { workOrderId } = parsed(added);
  expect((await here.praxis(['schedule', 'list'])).stdout).toMatch(/0 3 29 2 \* \(UTC\).*\$0\.00 of \$5\.00/);
  expect((await here.praxis(['schedule', 'remove', workOrderId])).code).toBe(0);
  await here.praxis(['wait', workOrderId]);
  expect(parsed(await here.praxis(['schedule', 'list', '--json']))).toEqual({ workOrders: [] });
});
