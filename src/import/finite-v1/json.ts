// JSON as finite-v1 restricts and hashes it.

import { PraxisError } from '../../protocol/errors.ts';
import { digestOf } from '../../workflow/digest.ts';

const MAX_DEPTH = 64;
const ESCAPE = /\\./g;
/** For a text without its escapes. A text with a colon after it is a key. */
const TOKEN = /("[^"]*")(\s*:)?|[{}[\]]/g;

export const digest = (value: object): string => `sha256:${digestOf(value)}`;

/** `problem` completes a sentence that begins with `where`. */
export function damaged(where: string, problem: string): PraxisError {
  return new PraxisError(
    'INVALID_INPUT',
    `${where} ${problem}. Nothing was imported; get a sound copy of the file.`,
  );
}

/** JSON.parse would take the last of two equal keys, so the hash would not cover the first. */
function structureProblem(text: string, outerDepth: number): string | undefined {
  const open: Set<unknown>[] = [];
  for (const { 0: token, 1: quoted, 2: colon, index } of text.replace(ESCAPE, '__').matchAll(TOKEN)) {
    if (token === '{' || token === '[') {
      if (open.push(new Set()) > MAX_DEPTH + outerDepth) return `is nested more than ${MAX_DEPTH} deep`;
    } else if (quoted === undefined) open.pop();
    else if (colon !== undefined) {
      const key = text.slice(index, index + quoted.length);
      const keys = open.at(-1);
      if (keys?.size === keys?.add(JSON.parse(key)).size) return `has the key ${key.slice(0, 80)} twice`;
    }
  }
  return undefined;
}

export function parse(text: string, where: string, outerDepth = 0): unknown {
  let problem: string | undefined;
  try {
    problem = structureProblem(text, outerDepth);
    if (problem === undefined) return JSON.parse(text);
  } catch {
    problem = 'is not JSON';
  }
  throw damaged(where, problem);
}

/** What has no canonical form in finite-v1. */
export function valueProblem(value: unknown): string | undefined {
  if (typeof value === 'number')
    return Number.isSafeInteger(value) ? undefined : 'has a number that is no safe integer';
  if (typeof value === 'string') return value.isWellFormed() ? undefined : 'has half of a surrogate pair';
  if (typeof value !== 'object' || value === null) return undefined;
  for (const [key, inner] of Object.entries(value)) {
    const problem = valueProblem(key) ?? valueProblem(inner);
    if (problem) return problem;
  }
  return undefined;
}
