// Reads the event stream, and opens it again from its cursor whenever it breaks.

import type { IncomingMessage } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import { PraxisError, type ErrorBody } from '../protocol/errors.ts';
import type { Connection } from './connection.ts';
import { ConnectionLost, lost, notPraxis, type Transport } from './transport.ts';

/** Between openings, so that a stream which keeps ending spins nothing. */
const PAUSE_MS = 200;

/** `readline` would also end a line at U+2028, which JSON leaves as it is. */
async function* linesOf(response: IncomingMessage): AsyncGenerator<string> {
  let begun = '';
  try {
    for await (const chunk of response.setEncoding('utf8') as AsyncIterable<string>) {
      const lines = chunk.split('\n');
      lines[0] = begun + lines[0];
      begun = lines.pop()!;
      yield* lines.map((line) => line.trimEnd());
    }
  } catch (error) {
    lost(error);
  }
}

async function open(transport: Transport, path: string, signal: AbortSignal): Promise<IncomingMessage> {
  const response = await transport.open(path, undefined, signal);
  if (response.headers['content-type']?.startsWith('text/event-stream')) return response;
  throw notPraxis(response.destroy());
}

export async function* streamed<Message extends object>(
  connection: Connection,
  search: { workOrderId?: string; cursor?: string },
  signal: AbortSignal,
): AsyncGenerator<Message> {
  const parameters = new URLSearchParams(search);
  const passing = connection.url ? ['SLOW_READER', 'UNAVAILABLE'] : ['SLOW_READER'];
  while (!signal.aborted) {
    try {
      const path = `/events?${parameters.toString()}`;
      const response = await connection.sendPatiently((transport) => open(transport, path, signal), signal);
      let message: Message | ErrorBody | undefined;
      let [data, id] = ['', ''];
      for await (const line of linesOf(response)) {
        if (signal.aborted) return;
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
    if (!signal.aborted) await sleep(PAUSE_MS);
  }
}
