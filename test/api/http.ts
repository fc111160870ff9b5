// Plain HTTP to a coordinator of the test's own, for what the client would not send or would hide.

import { once } from 'node:events';
import * as http from 'node:http';
import * as https from 'node:https';
import { text } from 'node:stream/consumers';
import { API_PATH } from '../../src/protocol/version.ts';

export interface Sending {
  /** A URL, or the path of a socket. */
  at: string;
  token?: string;
  ca?: string;
  method?: string;
  headers?: Record<string, string | number>;
}

/** The caller writes the body, and ends it. */
export function begin({ at, token, ca, method = 'POST', headers }: Sending, path: string) {
  const url = URL.parse(at);
  const outgoing = (url?.protocol === 'https:' ? https : http).request({
    ...(url ? { host: url.hostname, port: url.port } : { socketPath: at }),
    path: API_PATH + path,
    method,
    ca,
    // The certificate is checked against the address, whatever the Host header says.
    servername: '',
    agent: false,
    headers: { connection: 'keep-alive', ...(token && { authorization: `Bearer ${token}` }), ...headers },
  });
  const response = once(outgoing, 'response').then(([answer]) => answer as http.IncomingMessage);
  response.catch(() => {});
  return { outgoing: outgoing.on('error', () => {}), response };
}

export function open(sending: Sending, path: string, body?: string | Uint8Array | object) {
  const { outgoing, response } = begin({ method: body === undefined ? 'GET' : 'POST', ...sending }, path);
  outgoing.end(typeof body === 'object' && !(body instanceof Uint8Array) ? JSON.stringify(body) : body);
  return response;
}

/** Only JSON is read; anything else is closed unread. */
export async function answerOf(response: http.IncomingMessage) {
  const { statusCode: status, headers } = response;
  const json = headers['content-type']?.includes('json') ? JSON.parse(await text(response)) : undefined;
  response.destroy();
  return {
    status,
    headers,
    json,
    code: json?.error?.code as string | undefined,
    message: json?.error?.message,
  };
}

export const send = (...request: Parameters<typeof open>) => open(...request).then(answerOf);
