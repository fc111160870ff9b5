// Reads a message within limits that are checked as its bytes arrive, before anything is parsed.

import type { IncomingMessage } from 'node:http';
import { z } from 'zod';
import { PraxisError } from '../protocol/errors.ts';

const KIB = 1024;
export const MIB = KIB * KIB;
/** A workflow may nest 128 deep, and lies a few levels down in its command. */
const MAX_DEPTH = 160;
const MAX_VALUES = 4_000_000;
/** Of all the requests that are being read. Small ones are not counted, so large ones cannot crowd them out. */
const MAX_BYTES_IN_FLIGHT = 256 * MIB;
const UNCOUNTED_BYTES = 64 * KIB;
const MAX_ISSUES = 10;

const [QUOTE, BACKSLASH, COMMA, OPEN_LIST, CLOSE_LIST, OPEN_MAP, CLOSE_MAP] = Buffer.from('"\\,[]{}');
const utf8 = new TextDecoder('utf-8', { fatal: true });

let bytesInFlight = 0;

/** Parsing takes memory and time by the number of values, which a size in bytes bounds too loosely. */
class Shape {
  #depth = 0;
  #values = 0;
  #inText = false;
  #escaped = false;

  add(bytes: Buffer): void {
    for (let at = 0; at < bytes.length; at++) {
      const byte = bytes[at];
      if (this.#escaped) this.#escaped = false;
      else if (byte === QUOTE) this.#inText = !this.#inText;
      else if (this.#inText) this.#escaped = byte === BACKSLASH;
      else if (byte === COMMA) this.#values++;
      else if (byte === CLOSE_LIST || byte === CLOSE_MAP) this.#depth--;
      else if (byte === OPEN_LIST || byte === OPEN_MAP) this.#open();
    }
    if (this.#values > MAX_VALUES)
      throw new PraxisError('TOO_LARGE', `A request may hold ${MAX_VALUES} values. Send fewer.`);
  }

  #open(): void {
    this.#values++;
    if (++this.#depth > MAX_DEPTH)
      throw new PraxisError('BAD_REQUEST', `A request may be nested ${MAX_DEPTH} deep. Flatten it.`);
  }
}

function requireWithin(size: number, maxBytes: number): void {
  if (size > maxBytes)
    throw new PraxisError('TOO_LARGE', `This request may have ${maxBytes} bytes. Send less.`);
}

async function bytesOf(incoming: IncomingMessage, maxBytes: number): Promise<Buffer> {
  requireWithin(Number(incoming.headers['content-length']), maxBytes);
  const shape = new Shape();
  const chunks: Buffer[] = [];
  let [size, counted] = [0, 0];
  try {
    await new Promise((done, refuse) => {
      const take = (chunk: Buffer): void => {
        try {
          requireWithin((size += chunk.length), maxBytes);
          if (size > UNCOUNTED_BYTES) {
            counted += chunk.length;
            if ((bytesInFlight += chunk.length) > MAX_BYTES_IN_FLIGHT)
              throw new PraxisError(
                'THROTTLED',
                'Too many large requests are arriving. Try again in a moment.',
              );
          }
          shape.add(chunk);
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
    bytesInFlight -= counted;
    chunks.length = 0;
  }
}

export async function readJson(incoming: IncomingMessage, maxBytes: number): Promise<unknown> {
  const bytes = await bytesOf(incoming, maxBytes);
  try {
    return JSON.parse(utf8.decode(bytes));
  } catch {
    throw new PraxisError('BAD_REQUEST', 'The request is not JSON in UTF-8.');
  }
}

export function checked<Message>(schema: z.ZodType<Message>, value: unknown): Message {
  const parsed = schema.safeParse(value);
  if (parsed.success) return parsed.data;
  throw new PraxisError(
    'BAD_REQUEST',
    z.prettifyError({ issues: parsed.error.issues.slice(0, MAX_ISSUES) }).slice(0, 2000),
  );
}
