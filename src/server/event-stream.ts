// Server-sent events. Messages are pulled one at a time, so a reader that lags holds back only its own stream.

import { once } from 'node:events';
import type { ServerResponse } from 'node:http';
import { PraxisError, type ErrorBody } from '../protocol/errors.ts';
import type { ChangeNotice, StreamMessage } from '../protocol/views.ts';

const KEEP_ALIVE_MS = 15_000;
const MAX_STALL_MS = 5000;
/** For the reader to come back and find out why it was ended. */
const FAREWELL_MS = 60_000;

export interface Stream {
  /** Where it begins, so that a reader that has seen nothing yet can resume too. */
  cursor?: string;
  messages: AsyncIterable<StreamMessage | ChangeNotice>;
  /** Throws once the reader has no leave any more. */
  assertAllowed(): void;
  refusalOf(error: unknown): ErrorBody;
  signal: AbortSignal;
}

export async function sendEvents(outgoing: ServerResponse, stream: Stream): Promise<void> {
  outgoing.writeHead(200, { 'content-type': 'text/event-stream', 'x-accel-buffering': 'no' });
  outgoing.write(stream.cursor === undefined ? ':\n\n' : `id: ${stream.cursor}\n\n`);
  const keepAlive = setInterval(() => outgoing.writableNeedDrain || outgoing.write(':\n\n'), KEEP_ALIVE_MS);
  try {
    await pump(outgoing, stream).finally(() => stream.assertAllowed());
  } catch (error) {
    outgoing.end(`data: ${JSON.stringify(stream.refusalOf(error))}\n\n`);
    setTimeout(() => outgoing.writableFinished || outgoing.destroy(), FAREWELL_MS).unref();
  } finally {
    clearInterval(keepAlive);
  }
}

async function pump(outgoing: ServerResponse, stream: Stream): Promise<void> {
  for await (const message of stream.messages) {
    stream.assertAllowed();
    const id = 'entry' in message ? `id: ${message.entry.cursor}\n` : '';
    if (outgoing.write(`data: ${JSON.stringify(message)}\n${id}\n`)) continue;
    const signal = AbortSignal.any([stream.signal, AbortSignal.timeout(MAX_STALL_MS)]);
    await once(outgoing, 'drain', { signal }).catch(() => {
      throw new PraxisError(
        'SLOW_READER',
        `The stream was not read for ${MAX_STALL_MS / 1000} seconds. Open it again from the last id.`,
      );
    });
  }
}
