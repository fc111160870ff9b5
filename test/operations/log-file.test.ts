import { readFileSync, statSync, truncateSync, writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { World } from '../support/world.ts';

test('a start moves a large log aside, and goes on with a small one', async () => {
  const { praxis } = await World.create({ separate: true });
  const log = praxis.home.coordinatorLog;
  const large = 10 * 1024 * 1024 + 1;
  writeFileSync(log, '');
  truncateSync(log, large);
  await praxis.query({ type: 'whoami' });
  await praxis.stop();
  const first = readFileSync(log, 'utf8');
  await praxis.query({ type: 'whoami' });
  expect(statSync(`${log}.1`).size).toBe(large);
  expect(first).toContain('stopping');
  expect(readFileSync(log, 'utf8').slice(0, first.length)).toBe(first);
});
