import { Duration, UnsignedInt } from '@marcbachmann/cel-js/evaluator';
import type { Json } from '../vocabulary.ts';
import { charge, chargeText } from './meter.ts';

/** Smaller values are quicker to convert than to look up. */
const MIN_REMEMBERED_VALUES = 256;
const converted = new WeakMap<object, unknown>();
let valuesSeen = 0;

/** Whole numbers become ints, and objects become maps, in which no key is special. A large value is converted once. */
export function toCel(value: Json): unknown {
  const before = valuesSeen++;
  if (typeof value === 'number') return Number.isSafeInteger(value) ? BigInt(value) : value;
  if (typeof value !== 'object' || value === null) return value;
  const known = converted.get(value);
  if (known) return known;
  const result = Array.isArray(value)
    ? value.map(toCel)
    : new Map(Object.entries(value).map(([key, member]) => [key, toCel(member)]));
  if (valuesSeen - before >= MIN_REMEMBERED_VALUES) converted.set(value, result);
  return result;
}

export function fromCel(value: unknown): Json {
  charge(1);
  if (typeof value === 'string') chargeText(value);
  if (value === null || typeof value === 'string' || typeof value === 'boolean') return value;
  if (typeof value === 'bigint' || typeof value === 'number') return toNumber(value);
  if (Array.isArray(value)) return value.map(fromCel);
  if (value instanceof Map) return toObject(value as Map<string, unknown>);
  if (value instanceof UnsignedInt) return toNumber(value.value);
  if (value instanceof Date) return value.toISOString();
  if (value instanceof Duration) return value.toString();
  if (Object.getPrototypeOf(value) === Object.prototype) return toObject(Object.entries(value as object));
  throw new Error('Bytes and types have no JSON form. Convert the result, as with string()');
}

function toNumber(value: bigint | number): number {
  const number = Number(value);
  if (typeof value === 'bigint' ? Number.isSafeInteger(number) : Number.isFinite(number)) return number;
  throw new Error(`JSON cannot hold the number ${value}. Convert it with string()`);
}

function toObject(entries: Iterable<[string, unknown]>): Json {
  return Object.fromEntries(Array.from(entries, ([key, member]) => [key, fromCel(member)]));
}
