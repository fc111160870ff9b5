import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { Redactor, redactText } from '../../src/worker/store/redactor.ts';

test('masks the same bytes however the stream is cut', async () => {
  const word = (minLength: number): fc.Arbitrary<string> =>
    fc.string({ unit: fc.constantFrom('a', 'b', 'é', '.'), minLength, maxLength: 5 });
  const pieces = fc.array(word(0), { maxLength: 12 });
  await fc.assert(
    fc.property(
      fc.array(word(1), { minLength: 1, maxLength: 3 }),
      pieces,
      fc.integer({ min: 1, max: 7 }),
      (secrets, words, size) => {
        const bytes = Buffer.from(words.join(''));
        const redactor = new Redactor(secrets);
        const parts: Buffer[] = [];
        for (let start = 0; start < bytes.length; start += size)
          parts.push(redactor.push(bytes.subarray(start, start + size)));
        const masked = Buffer.concat([...parts, redactor.end()]).toString();
        expect(masked).toBe(redactText(words.join(''), secrets));
        for (const secret of secrets) expect(masked).not.toContain(secret);
      },
    ),
    { numRuns: 2000 },
  );
});
