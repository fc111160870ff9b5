import { once } from 'node:events';
import type { Agent, IncomingMessage, RequestOptions } from 'node:http';
import type { Socket } from 'node:net';
import { text } from 'node:stream/consumers';
import type { TLSSocket } from 'node:tls';
import { PraxisError, type ErrorBody } from '../protocol/errors.ts';
import { API_PATH } from '../protocol/version.ts';

export type Endpoint = ({ socket: string } | { url: URL; ca?: string }) & { token?: string };

/** The request may or may not have arrived. */
export class ConnectionLost extends Error {
  /** It broke while in use, and did not just fail to come about. */
  wasOpen = false;
  /** Of an answer that was not the coordinator's. */
  status?: number;
}

const CONNECT_MS = 5000;
const LOOPBACK = ['localhost', '127.0.0.1', '[::1]'];

export function serverUrl(given: string): URL {
  const url = URL.parse(given);
  if (url?.protocol === 'https:' || (url?.protocol === 'http:' && LOOPBACK.includes(url.hostname)))
    return new URL(url.origin);
  throw new PraxisError(
    'INVALID_INPUT',
    `${given} is no address to send a token to. Give one that begins with https:// or http://localhost.`,
  );
}

/** HTTP, over the coordinator's socket or to a URL. */
export class Transport {
  readonly #http: Pick<typeof import('node:http'), 'request'>;
  readonly #agent: Agent;
  readonly #options: RequestOptions;
  readonly #headers: Record<string, string> = { 'content-type': 'application/json' };

  constructor(endpoint: Endpoint) {
    const url = 'socket' in endpoint ? undefined : endpoint.url;
    // Loading TLS would cost each local command several milliseconds.
    const http =
      url?.protocol === 'https:'
        ? process.getBuiltinModule('node:https')
        : process.getBuiltinModule('node:http');
    this.#http = http;
    this.#agent = new http.Agent({ keepAlive: true, ca: 'ca' in endpoint ? endpoint.ca : undefined });
    this.#options =
      'socket' in endpoint
        ? { socketPath: endpoint.socket }
        : process.getBuiltinModule('node:url').urlToHttpOptions(endpoint.url);
    if (endpoint.token !== undefined) this.#headers.authorization = `Bearer ${endpoint.token}`;
  }

  async json<Result>(path: string, body?: string, signal?: AbortSignal): Promise<Result> {
    return jsonOf<Result>(await this.open(path, body, signal));
  }

  /** Resolves once a successful response has begun. */
  async open(path: string, body?: string, signal?: AbortSignal): Promise<IncomingMessage> {
    const outgoing = this.#http.request({
      ...this.#options,
      agent: this.#agent,
      path: API_PATH + path,
      method: body === undefined ? 'GET' : 'POST',
      headers: this.#headers,
      signal,
    });
    let wasOpen = false;
    outgoing.once('socket', (socket) => whenOpen(socket, () => (wasOpen = true)));
    // A failure after the response has begun surfaces on the response.
    outgoing.on('error', () => {}).end(body);
    const [response] = (await once(outgoing, 'response').catch((error: Error) => {
      if (!(outgoing.socket as TLSSocket | null)?.authorizationError) lost(error, wasOpen);
      throw new PraxisError(
        'INVALID_INPUT',
        `The certificate of ${this.#options.hostname} is not trusted (${error.message}). Check the address, or trust its authority with NODE_EXTRA_CA_CERTS or the option "ca".`,
      );
    })) as [IncomingMessage];
    if (response.statusCode === 200) return response;
    const { error } = await jsonOf<Partial<ErrorBody>>(response);
    throw error?.code ? new PraxisError(error.code, error.message) : notPraxis(response);
  }

  close(): void {
    this.#agent.destroy();
  }
}

/** An address that drops what it is sent would otherwise keep the caller for minutes. */
function whenOpen(socket: Socket, opened: () => void): void {
  if (!socket.connecting) return opened();
  const timer = setTimeout(() => socket.destroy(new Error('it does not answer')), CONNECT_MS);
  socket.once('close', () => clearTimeout(timer));
  socket.once('encrypted' in socket ? 'secureConnect' : 'connect', () => {
    clearTimeout(timer);
    opened();
  });
}

/** Such as a proxy that has lost the coordinator. */
export function notPraxis({ statusCode }: IncomingMessage): ConnectionLost {
  const message = `Something other than Praxis answered, with HTTP status ${statusCode}.`;
  return Object.assign(new ConnectionLost(message), { status: statusCode });
}

async function jsonOf<Result>(response: IncomingMessage): Promise<Result> {
  const body = await text(response).catch(lost);
  try {
    return JSON.parse(body) as Result;
  } catch {
    throw notPraxis(response);
  }
}

export function lost(cause: unknown, wasOpen = true): never {
  const { message, code } = cause as NodeJS.ErrnoException;
  const what = wasOpen ? 'The connection to the coordinator was lost' : 'The coordinator cannot be reached';
  throw Object.assign(new ConnectionLost(`${what} (${message || code}).`, { cause }), { wasOpen });
}
