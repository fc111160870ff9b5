// The functions for text that workflows have beyond CEL's own.

import type { Json } from '../vocabulary.ts';
import { compilePattern } from './patterns.ts';

/** For type checking. The metered environment gives them their bodies. */
export const TEXT_FUNCTIONS = {
  text: 'text(dyn): string',
  json: 'json(dyn): dyn',
  without: 'string.without(string): string',
};

const FENCE = '```';

/** Reads the text as JSON, or failing that its first fenced block, in which models put their answers. */
export function parseJson(text: string): Json {
  const opening = text.indexOf('\n', text.indexOf(FENCE));
  const fenced = text.includes(FENCE) ? text.slice(opening, text.indexOf(`\n${FENCE}`, opening)) : '';
  for (const candidate of [text, fenced]) {
    try {
      return JSON.parse(candidate) as Json;
    } catch {
      // The next is tried.
    }
  }
  throw new Error('The text is not JSON');
}

/** `onSearch` hears of the characters left before each search, any one of which may read them all. */
export function without(text: string, pattern: string, onSearch: (characters: number) => void): string {
  const matcher = compilePattern(pattern).matcher(text);
  let kept = '';
  let done = 0;
  for (onSearch(text.length); matcher.find(); onSearch(text.length - done)) {
    kept += text.slice(done, matcher.start());
    done = matcher.end();
  }
  return kept + text.slice(done);
}
