// JSON as finite-v1 restricts and hashes it.

import { PraxisError } from '../../protocol/errors.ts';
import { digestOf } from '../../workflow/digest.ts';

const MAX_DEPTH = 64;
/** An export has its records in a list in a map. */
const EXPORT_DEPTH = 2;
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

/** As `parse`, for a map of lists. Where the fault is in a member of a list, it names that row. */
export function parseExport(text: string): unknown {
  try {
    return parse(text, 'The export', EXPORT_DEPTH);
  } catch (error) {
    for (const { where, source } of rowsIn(text)) parse(source, where);
    throw error;
  }
}

export const exportRow = (list: string, number: number): string => `Row ${number} of the export's ${list}`;

function* rowsIn(text: string): Generator<{ where: string; source: string }> {
  let [depth, list, number, start] = [0, '', 0, 0];
  const isInList = (): boolean => list === 'events' || list === 'diagnostics';
  for (const { 0: token, 1: quoted, 2: colon, index } of text.replace(ESCAPE, '__').matchAll(TOKEN)) {
    if (quoted !== undefined) {
      if (depth === 1 && colon !== undefined) [list, number] = [quoted.slice(1, -1), 0];
    } else if (token === '{' || token === '[') {
      if (depth++ === EXPORT_DEPTH) start = index;
    } else if (--depth === EXPORT_DEPTH && isInList()) {
      yield { where: exportRow(list, ++number), source: text.slice(start, index + 1) };
    }
  }
  if (depth > EXPORT_DEPTH && isInList())
    yield { where: exportRow(list, number + 1), source: text.slice(start) };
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
