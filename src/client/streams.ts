// Reads the event stream, and opens it again from its cursor whenever it breaks.

import { createInterface } from 'node:readline';
import type { Readable } from 'node:stream';
import { PraxisError, type ErrorBody } from '../protocol/errors.ts';
import type { Connection } from './connection.ts';
import { ConnectionLost, lost } from './transport.ts';

async function* linesOf(stream: Readable): AsyncGenerator<string> {
  try {
    yield* createInterface({ input: stream, crlfDelay: Infinity });
  } catch (error) {
    lost(error);
  } finally {
    stream.destroy();
  }
}

export async function* streamed<Message extends object>(
  connection: Connection,
  search: { workOrderId?: string; cursor?: string },
  signal: AbortSignal,
): AsyncGenerator<Message> {
  const parameters = new URLSearchParams(search);
  // A home's coordinator that was stopped stays so; a server elsewhere is expected back.
  const passing = connection.url ? ['SLOW_READER', 'UNAVAILABLE'] : ['SLOW_READER'];
  while (!signal.aborted) {
    try {
      const path = `/events?${parameters.toString()}`;
      const response = await connection.send((transport) => transport.open(path, undefined, signal), signal);
      let message: Message | ErrorBody | undefined;
      let [data, id] = ['', ''];
      for await (const line of linesOf(response)) {
        if (line.startsWith('id: ')) id = line.slice('id: '.length);
        if (line.startsWith('data: ')) data = line.slice('data: '.length);
        // Only a blank line shows that an event has come whole.
        if (line !== '') continue;
        if (id) parameters.set('cursor', id);
        [message, data] = [data ? (JSON.parse(data) as Message | ErrorBody) : undefined, ''];
        if (message && !('error' in message)) yield message;
        else if (message && !passing.includes(message.error.code))
          throw new PraxisError(message.error.code, message.error.message);
      }
    } catch (error) {
      if (!signal.aborted && !(error instanceof ConnectionLost)) throw error;
    }
  }
}
