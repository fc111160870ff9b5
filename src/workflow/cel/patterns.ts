import { RE2JS } from 're2js';
import { MAX_PATTERN_LENGTH } from '../bounds.ts';
import { memoize } from '../memo.ts';

/** RE2, as CEL specifies: it never backtracks. Throws where the pattern is not valid. */
export const compilePattern = memoize((pattern): RE2JS => {
  if (pattern.length > MAX_PATTERN_LENGTH) {
    throw new Error(`The pattern is longer than ${MAX_PATTERN_LENGTH} characters`);
  }
  return RE2JS.compile(pattern);
}, 4 * MAX_PATTERN_LENGTH);
