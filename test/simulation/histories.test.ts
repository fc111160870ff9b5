import { expect, test } from 'vitest';
import { Coverage } from './coverage.ts';
import { simulate } from './simulation.ts';

const SEEDS = 1000;

test(`${SEEDS} histories keep every promise, and reach every event, hold and command`, async () => {
  const coverage = new Coverage();
  const failures: string[] = [];
  for (let seed = 1; seed <= SEEDS; seed++) {
    const history = await simulate(seed);
    coverage.add(history.coverage);
    for (const { oracle, message } of history.objections)
      failures.push(`npm run simulate -- --seed ${seed} fails ${oracle}: ${message}`);
  }
  expect(failures).toEqual([]);
  expect(coverage.unreached).toEqual([]);
}, 600_000);

test('a seed replays exactly, with or without a trace, and no two seeds are alike', async () => {
  const seen = new Set<string>();
  for (let seed = 1; seed <= 40; seed++) {
    const first = await simulate(seed);
    expect(await simulate(seed, { trace: () => {} })).toEqual(first);
    expect(first.hashes.filter((hash) => seen.has(hash))).toEqual([]);
    for (const hash of first.hashes) seen.add(hash);
  }
  expect(seen.size).toBeGreaterThan(40);
});
