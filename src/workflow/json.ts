import { formatBound, MAX_JSON_DEPTH, MAX_TOTAL_BYTES } from './bounds.ts';
import { WorkflowError, type Path } from './problems.ts';
import type { Json } from './vocabulary.ts';

/** What a value counts for besides its characters, so that many small ones add up too. */
const BYTES_PER_VALUE = 16;

export function isMap(value: unknown): value is Record<string, Json> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

export function own<Value>(map: Record<string, Value>, key: string): Value | undefined {
  return Object.hasOwn(map, key) ? map[key] : undefined;
}

/** The same text, whichever system saved it. */
export function normalizeText(text: string): string {
  return text.replace(/^\uFEFF/, '').replace(/\r\n?/g, '\n');
}

/**
 * Proves that a document is JSON of bounded size and depth, so that all later code may recurse into it.
 * Members that are `undefined` count as absent. Returns its rough size in bytes.
 */
export function measureDocument(document: unknown, file: string): number {
  const path: Path = [];
  const ancestors: object[] = [];
  let bytes = 0;

  function refuse(message: string): never {
    throw new WorkflowError([{ file, path, message }]);
  }

  function visitText(text: string): void {
    bytes += text.length;
    if (bytes > MAX_TOTAL_BYTES) {
      refuse(`The workflow is larger than ${formatBound(MAX_TOTAL_BYTES)}. Pass large data in files.`);
    }
    if (!text.isWellFormed()) refuse('This text has half of a Unicode character. Remove it.');
  }

  function visitMember(key: string | number, value: unknown): void {
    path.push(key);
    bytes += BYTES_PER_VALUE;
    if (key === '__proto__') refuse('`__proto__` cannot be a key. Choose another name.');
    visitText(typeof key === 'string' ? key : '');
    visit(value);
    path.pop();
  }

  function visit(value: unknown): void {
    if (typeof value === 'string') return visitText(value);
    if (value === null || typeof value === 'boolean' || Number.isFinite(value)) return;
    if (!isContainer(value)) {
      refuse(`A workflow holds only JSON, but this is ${kindOf(value)}. ${remedyFor(value)}`);
    }
    if (ancestors.includes(value)) refuse('This value contains itself. Remove the cycle.');
    if (ancestors.push(value) > MAX_JSON_DEPTH) {
      refuse(`Values are nested more than ${MAX_JSON_DEPTH} deep. Flatten them.`);
    }
    if (Array.isArray(value)) for (const [index, item] of value.entries()) visitMember(index, item);
    else for (const key in value) if (value[key] !== undefined) visitMember(key, value[key]);
    ancestors.pop();
  }

  visit(document);
  return bytes;
}

function isContainer(value: unknown): value is unknown[] | Record<string, unknown> {
  if (typeof value !== 'object' || value === null) return false;
  const prototype: unknown = Object.getPrototypeOf(value);
  return Array.isArray(value) || prototype === null || Object.getPrototypeOf(prototype) === null;
}

function kindOf(value: unknown): string {
  if (typeof value === 'number' || value === undefined) return String(value);
  return typeof value === 'object' ? `an instance of ${value?.constructor?.name}` : `a ${typeof value}`;
}

function remedyFor(value: unknown): string {
  return typeof value === 'function'
    ? 'Export it from a module and name it as `call: ./file.mjs#name`.'
    : 'Use text, a finite number, a boolean, null, a list or a plain object.';
}

/** How a value appears in text. */
export function textOf(value: Json): string {
  if (value === null) return '';
  return typeof value === 'string' ? value : JSON.stringify(value);
}

function keepDigits(_key: string, value: unknown, { source = '' }: { source?: string } = {}): unknown {
  if (typeof value !== 'number') return value;
  if (/^-?\d+$/.test(source) ? Number.isSafeInteger(value) : Number.isFinite(value)) return value;
  throw new RangeError(`${source} would change`);
}

/** Undefined for text that is not JSON, or has a number that would be rounded, as a long id would. */
export function asExactJson(text: string): Json | undefined {
  try {
    return JSON.parse(text, keepDigits) as Json;
  } catch {
    return undefined;
  }
}
