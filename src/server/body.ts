// Reads a message within limits that are checked as its bytes arrive, before anything is parsed.

import type { IncomingMessage } from 'node:http';
import { z } from 'zod';
import { PraxisError } from '../protocol/errors.ts';
import { arriving, isCrowded, SMALL_BYTES, type Allowance } from './allowances.ts';

/** A workflow may nest 128 deep, and lies a few levels down in its command. */
const MAX_DEPTH = 160;
/** As many as a workflow may have steps. A schema reports each wrong entry of a map, which takes memory. */
const MAX_KEYS = 250_000;
const MAX_ISSUES = 10;

const [QUOTE, BACKSLASH, COMMA, COLON, OPEN_LIST, CLOSE_LIST, OPEN_MAP, CLOSE_MAP] = Buffer.from('"\\,:[]{}');
const utf8 = new TextDecoder('utf-8', { fatal: true });

/** Parsing takes memory and time by the number of values, which a size in bytes bounds too loosely. */
class Shape {
  values = 0;
  /** For each list and map that is open, its keys so far. */
  readonly #open: number[] = [];
  #inText = false;
  #escaped = false;

  add(bytes: Buffer): void {
    const open = this.#open;
    for (let at = 0; at < bytes.length; at++) {
      const byte = bytes[at];
      if (this.#escaped) this.#escaped = false;
      else if (byte === QUOTE) this.#inText = !this.#inText;
      else if (this.#inText) this.#escaped = byte === BACKSLASH;
      else if (byte === COMMA) this.values++;
      else if (byte === CLOSE_LIST || byte === CLOSE_MAP) open.pop();
      else if (byte === OPEN_LIST || byte === OPEN_MAP) this.#enter();
      else if (byte === COLON && open.length > 0 && ++open[open.length - 1]! > MAX_KEYS)
        throw new PraxisError('TOO_LARGE', `A map may have ${MAX_KEYS} keys. Send fewer.`);
    }
  }

  #enter(): void {
    this.values++;
    if (this.#open.push(0) > MAX_DEPTH)
      throw new PraxisError('BAD_REQUEST', `A request may be nested ${MAX_DEPTH} deep. Flatten it.`);
  }
}

function requireWithin(allowance: Allowance, unit: 'bytes' | 'values', count: number): void {
  if (count > allowance[unit])
    throw new PraxisError('TOO_LARGE', `This request may have ${allowance[unit]} ${unit}. Send less.`);
}

async function bytesOf(incoming: IncomingMessage, allowance: Allowance): Promise<Buffer> {
  requireWithin(allowance, 'bytes', Number(incoming.headers['content-length']));
  const shape = new Shape();
  const chunks: Buffer[] = [];
  let [size, counted] = [0, 0];
  try {
    await new Promise((done, refuse) => {
      const take = (chunk: Buffer): void => {
        try {
          requireWithin(allowance, 'bytes', (size += chunk.length));
          if (size > SMALL_BYTES) {
            counted += chunk.length;
            arriving.add(allowance.name, chunk.length);
            if (isCrowded(allowance))
              throw new PraxisError(
                'THROTTLED',
                'Too many large requests are arriving. Try again in a moment.',
              );
          }
          shape.add(chunk);
          requireWithin(allowance, 'values', shape.values);
          chunks.push(chunk);
        } catch (error) {
          // The rest is read and dropped, or a caller that is still sending would never see the refusal.
          incoming.off('data', take).resume();
          refuse(error);
        }
      };
      const cut = (): void =>
        refuse(new PraxisError('BAD_REQUEST', 'The request was cut off. Send it again.'));
      if (incoming.destroyed) cut();
      incoming.on('data', take).once('end', done).once('error', cut);
    });
    return chunks.length === 1 ? chunks[0]! : Buffer.concat(chunks);
  } finally {
    arriving.add(allowance.name, -counted);
    chunks.length = 0;
  }
}

/** Such a number is all that a schema could find wrong with free JSON, and it would say so at great length. */
function overflows(value: unknown): boolean {
  if (typeof value === 'number') return !Number.isFinite(value);
  if (typeof value !== 'object' || value === null) return false;
  return (Array.isArray(value) ? value : Object.values(value)).some(overflows);
}

function parsed(bytes: Buffer): unknown {
  try {
    return JSON.parse(utf8.decode(bytes));
  } catch {
    throw new PraxisError('BAD_REQUEST', 'The request is not JSON in UTF-8.');
  }
}

export async function readJson(incoming: IncomingMessage, allowance: Allowance): Promise<unknown> {
  const value = parsed(await bytesOf(incoming, allowance));
  if (!overflows(value)) return value;
  throw new PraxisError('BAD_REQUEST', 'The request has a number beyond 1e308. Send it as a string.');
}

export function checked<Message>(schema: z.ZodType<Message>, value: unknown): Message {
  const result = schema.safeParse(value);
  if (result.success) return result.data;
  throw new PraxisError(
    'BAD_REQUEST',
    z.prettifyError({ issues: result.error.issues.slice(0, MAX_ISSUES) }).slice(0, 2000),
  );
}
