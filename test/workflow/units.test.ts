import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import {
  formatDuration,
  formatMoney,
  MAX_DURATION_MS,
  parseCount,
  parseDuration,
  parseMoney,
  parseTime,
} from '../../src/workflow/units.ts';

test('money is read exactly', () => {
  expect(['$5', 5, '0.30', 0.07, '$1,000.50', '.5', '0.000001', '9007199254740993'].map(parseMoney)).toEqual([
    5_000_000n,
    5_000_000n,
    300_000n,
    70_000n,
    1_000_500_000n,
    500_000n,
    1n,
    9_007_199_254_740_993_000_000n,
  ]);
  expect([900_000n, '5000000', 1n, 123_400n, 0n].map(formatMoney)).toEqual([
    '$0.90',
    '$5.00',
    '$0.000001',
    '$0.1234',
    '$0.00',
  ]);
});

test.each(['', '$', '-1', '1,50', '0,500', '1.', '1e3', '0.0000001', '€5', Number.NaN])(
  '%j is not money',
  (text) => {
    expect(parseMoney(text)).toBeUndefined();
  },
);

test('durations are read in milliseconds', () => {
  expect(['500ms', '1.5s', '2m', '1h30m', '1h 30m', '3d'].map(parseDuration)).toEqual([
    500, 1500, 120_000, 5_400_000, 5_400_000, 259_200_000,
  ]);
  expect([0, 5_400_000, 61_001].map(formatDuration)).toEqual(['0s', '1h30m', '1m1s1ms']);
});

test.each(['', '30', '-1h', '1h30', '30m1h', '1M', '1y', '99999d'])('%j is not a duration', (text) => {
  expect(parseDuration(text)).toBeUndefined();
});

test('money and durations are read back as they were written', async () => {
  await fc.assert(
    fc.property(fc.bigInt(0n, 10n ** 30n), (micros) => parseMoney(formatMoney(micros)) === micros),
    { seed: 1 },
  );
  await fc.assert(
    fc.property(fc.nat(MAX_DURATION_MS), (ms) => parseDuration(formatDuration(ms)) === ms),
    { seed: 1 },
  );
});

test('counts are whole', () => {
  expect(['20', '200,000', '500k', '2M'].map(parseCount)).toEqual([20n, 200_000n, 500_000n, 2_000_000n]);
  expect(['', '-1', '1.5', '1,5', '2m'].map(parseCount).filter((count) => count !== undefined)).toEqual([]);
});

test.each(['2030-01-31T09:00:00Z', '2030-01-31T10:00+01:00', '2030-01-31 03:30:00.000-0530'])(
  '%s is a time',
  (text) => {
    expect(parseTime(text)).toBe(Date.UTC(2030, 0, 31, 9));
  },
);

test.each([
  '2030-01-31',
  '2030-01-31T09:00',
  '2030-02-30T09:00Z',
  '2030-13-01T09:00Z',
  '2030-01-31T25:00Z',
  'tomorrow',
])('%s is not a time', (text) => expect(parseTime(text)).toBeUndefined());
