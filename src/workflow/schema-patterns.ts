// Keeps the regular expressions of a JSON Schema linear in time, since they meet text that agents write.

import { format } from '@cfworker/json-schema';
import { RE2JS } from 're2js';
import { MAX_PATTERN_LENGTH } from './bounds.ts';
import { memoize } from './memo.ts';

const Backtracking = RegExp;

/** Takes JavaScript's syntax, as JSON Schema does. Throws where the pattern is not valid, or RE2 cannot run it. */
export const compileSchemaPattern = memoize((pattern): RE2JS => {
  if (pattern.length > MAX_PATTERN_LENGTH) {
    throw new Error(`It is longer than ${MAX_PATTERN_LENGTH} characters`);
  }
  return RE2JS.compile(RE2JS.translateRegExp(new Backtracking(pattern, 'u')));
}, 16 * MAX_PATTERN_LENGTH);

class Linear {
  readonly #pattern: string;

  constructor(pattern: string) {
    // `format: regex` constructs one only to see whether that throws.
    Backtracking(pattern, 'u');
    this.#pattern = pattern;
  }

  test(text: string): boolean {
    return compileSchemaPattern(this.#pattern).test(text);
  }
}

/** The validator calls `new RegExp` and takes no other engine. It is synchronous, so nothing else meets the stand-in. */
export function withLinearPatterns<Result>(validate: () => Result): Result {
  globalThis.RegExp = Linear as unknown as RegExpConstructor;
  try {
    return validate();
  } finally {
    globalThis.RegExp = Backtracking;
  }
}

// The validator's own expression for this format takes exponential time.
format.url = (text) => /^(?:https?|ftp):\/\/\S+$/i.test(text) && URL.canParse(text);
