// Servers on loopback: one that plays a vector's replies, and a proxy that can lose a reply.

import { createServer, request, type RequestListener, type ServerResponse } from 'node:http';
import { createServer as createSecureServer } from 'node:https';
import { buffer } from 'node:stream/consumers';
import { API_PATH, PROTOCOL, SCHEMA_VERSION } from '../../src/protocol/version.ts';
import { listening } from '../support/listening.ts';

export interface Reply {
  status?: number;
  headers?: Record<string, string>;
  json?: unknown;
  text?: string;
  hex?: string;
  /** The text of an event stream. */
  events?: string;
  /** The connection breaks after the body, or without one, before any reply. */
  cut?: true;
}

export interface Received {
  path: string;
  search: Record<string, string>;
  authorization?: string;
  text: string;
}

export const CAPABILITIES = { protocol: PROTOCOL, schemaVersion: SCHEMA_VERSION, features: [] };

function play(
  { status = 200, headers, json, text, hex, events, cut }: Reply,
  response: ServerResponse,
): void {
  const body = hex === undefined ? (events ?? text ?? JSON.stringify(json)) : Buffer.from(hex, 'hex');
  if (body === undefined) return void response.destroy();
  response.writeHead(status, {
    'content-type': events ? 'text/event-stream' : 'application/json',
    ...headers,
  });
  // Closing, where a reset could overtake the bytes before it.
  if (cut) response.write(body, () => response.socket?.end());
  else response.end(body);
}

/** It answers with each of `replies` in turn, and from then on with the last. */
export async function scriptedServer(tls?: { key: string; cert: string }) {
  const script = { replies: [{ json: CAPABILITIES }] as Reply[], received: [] as Received[] };
  const answer: RequestListener = (incoming, response) => {
    void buffer(incoming).then((body) => {
      const { pathname, searchParams } = new URL(incoming.url!, 'http://localhost');
      const reply = script.replies[script.received.length] ?? script.replies.at(-1)!;
      script.received.push({
        path: pathname.replace(API_PATH, ''),
        search: Object.fromEntries(searchParams),
        authorization: incoming.headers.authorization,
        text: body.toString(),
      });
      play(reply, response);
    });
  };
  const port = await listening(tls ? createSecureServer(tls, answer) : createServer(answer));
  return {
    url: `${tls ? 'https' : 'http'}://127.0.0.1:${port}`,
    /** Gives the requests that come from now on. */
    play(...replies: Reply[]): Received[] {
      return Object.assign(script, { replies, received: [] }).received;
    },
  };
}

/** Passes requests on to a coordinator. */
export async function lossyProxy(target: string) {
  const { host, port } = new URL(target);
  const proxy = { url: '', commands: [] as string[], repliesToLose: 0 };
  const server = createServer((incoming, response) => {
    void buffer(incoming).then((body) => {
      const { method, url: path } = incoming;
      const isCommand = path === `${API_PATH}/commands`;
      if (isCommand) proxy.commands.push(body.toString());
      const onward = request({
        host: '127.0.0.1',
        port,
        method,
        path,
        headers: { ...incoming.headers, host },
      });
      onward.on('error', () => response.destroy()).end(body);
      onward.on('response', (reply) => {
        // The coordinator replies only once the command is committed.
        if (isCommand && proxy.repliesToLose > 0) {
          proxy.repliesToLose--;
          return void response.destroy();
        }
        reply
          .on('error', () => response.destroy())
          .pipe(response.writeHead(reply.statusCode!, reply.headers));
      });
      response.on('close', () => onward.destroy());
    });
  });
  proxy.url = `http://127.0.0.1:${await listening(server)}`;
  return proxy;
}
