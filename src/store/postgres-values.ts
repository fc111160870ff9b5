// Values on their way to PostgreSQL and back.

import pg from 'pg';

const { BYTEA, INT8, TEXT } = pg.types.builtins;

// PostgreSQL's text holds neither NUL nor half a surrogate pair. Each is stored as U+0001 and four hex digits,
// and so is U+0001 itself. That keeps the order of all well-formed text.
const ESCAPE = '\u0001';
// oxlint-disable-next-line no-control-regex
const UNSTORABLE = /[\u0000\u0001\p{Surrogate}]/gu;
// oxlint-disable-next-line no-control-regex
const ESCAPED = /\u0001([0-9a-f]{4})/g;

function stored(text: string): string {
  if (!text.includes('\0') && !text.includes(ESCAPE) && text.isWellFormed()) return text;
  return text.replace(UNSTORABLE, (unit) => ESCAPE + unit.charCodeAt(0).toString(16).padStart(4, '0'));
}

function restored(text: string): string {
  if (!text.includes(ESCAPE)) return text;
  return text.replace(ESCAPED, (_, hex: string) => String.fromCharCode(Number.parseInt(hex, 16)));
}

export const parsers = new pg.TypeOverrides();
parsers.setTypeParser(TEXT, restored);
parsers.setTypeParser(INT8, Number);

export function parameter(value: unknown): unknown {
  if (typeof value === 'string') return stored(value);
  return Array.isArray(value) ? value.map(parameter) : value;
}

/** The binary form of an array, which spares both sides the quoting of every quote in every body. */
function binaryArray(type: number, items: (string | Uint8Array)[]): Buffer {
  const header = [1, 0, type, items.length, 1];
  const size = items.reduce((sum, item) => sum + 4 + Buffer.byteLength(item), 4 * header.length);
  const bytes = Buffer.allocUnsafe(size);
  let at = 0;
  for (const field of header) at = bytes.writeInt32BE(field, at);
  for (const item of items) {
    if (typeof item !== 'string') bytes.set(item, at + 4);
    const length = typeof item === 'string' ? bytes.write(item, at + 4) : item.length;
    at = bytes.writeInt32BE(length, at) + length;
  }
  return bytes;
}

export const textArray = (texts: string[]): Buffer => binaryArray(TEXT, texts.map(stored));
export const bytesArray = (bodies: Uint8Array[]): Buffer => binaryArray(BYTEA, bodies);
export const plainArray = (values: (number | boolean | null)[]): string => `{${values.map(String).join()}}`;
