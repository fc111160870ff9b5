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

/** Any bytes, and text that is made of the pieces of real amounts, which is often nearly right. */
function textOf(...pieces: string[]) {
  const piece = fc.oneof(fc.constantFrom(...pieces), fc.nat(1500).map(String));
  const nearly = fc.array(piece, { maxLength: 5 }).map((parts) => parts.join(''));
  return fc.oneof(
    fc.uint8Array().map((bytes) => Buffer.from(bytes).toString()),
    nearly,
    nearly,
  );
}

async function check<Value>(
  input: fc.Arbitrary<string>,
  parse: (text: string) => Value | undefined,
  holds: (value: Value, text: string) => void,
) {
  let accepted = 0;
  const property = fc.property(input, (text) => {
    const value = parse(text);
    if (value === undefined) return;
    accepted++;
    holds(value, text);
  });
  await fc.assert(property, { seed: 1, numRuns: 3000 });
  expect(accepted).toBeGreaterThan(30);
}

test('any text is refused as money, or gives the amount that it shows', async () => {
  const input = fc.oneof(textOf('$', '.', ',', '000', '-', 'e', ' '), fc.double().map(String));
  await check(input, parseMoney, (micros, text) => {
    const shown = Number(text.replace(/[$,]/g, ''));
    expect(Math.abs(Number(micros) / 1e6 - shown)).toBeLessThanOrEqual(shown * 1e-12);
    expect(parseMoney(formatMoney(micros))).toBe(micros);
  });
});

test('any text is refused as a duration, or gives whole milliseconds within the bound', async () => {
  await check(textOf('d', 'h', 'm', 's', 'ms', '.', ' ', '-', '99999'), parseDuration, (ms) => {
    expect(Number.isInteger(ms) && ms >= 0 && ms <= MAX_DURATION_MS).toBe(true);
    expect(parseDuration(formatDuration(ms))).toBe(ms);
  });
});

test('any text is refused as a count, or gives the number that it shows', async () => {
  await check(textOf('k', 'M', ',', '_', '000', '.', '-'), parseCount, (count, text) => {
    expect(String(count)).toBe(
      text
        .trim()
        .replace(/[,_]/g, '')
        .replace(/k/i, '000')
        .replace('M', '000000')
        .replace(/^0+(?=\d)/, ''),
    );
  });
});

test('a damaged time is refused, or gives an instant', async () => {
  const valid = '2030-01-31T23:59:59.5+01:00';
  const damaged = fc
    .tuple(fc.nat(valid.length), fc.nat(2), fc.oneof(fc.nat(99).map(String), fc.string({ maxLength: 1 })))
    .map(([at, cut, put]) => valid.slice(0, at) + put + valid.slice(at + cut));
  await check(damaged, parseTime, (time) => expect(Number.isSafeInteger(time)).toBe(true));
});

test('a megabyte of nearly right text is refused without a hang', () => {
  for (const piece of ['0', '1,', ' ', '1h ', '0.']) {
    const text = `1.${piece.repeat(1_000_000)}!`;
    for (const parse of [parseMoney, parseDuration, parseCount, parseTime])
      expect(parse(text)).toBeUndefined();
  }
});
