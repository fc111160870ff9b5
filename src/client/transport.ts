import { once } from 'node:events';
import type { IncomingMessage } from 'node:http';
import { text } from 'node:stream/consumers';
import { PraxisError, type ErrorBody } from '../protocol/errors.ts';
import { API_PATH } from '../protocol/version.ts';

// Importing it would touch every export and so load `fetch`, which costs each command about 20 ms.
const { Agent, request } = process.getBuiltinModule('node:http');

export interface Endpoint {
  socket: string;
  token: string;
}

/** The request may or may not have arrived. */
export class ConnectionLost extends Error {}

/** HTTP over the coordinator's socket. */
export class Transport {
  readonly #agent = new Agent({ keepAlive: true });
  readonly #endpoint: Endpoint;

  constructor(endpoint: Endpoint) {
    this.#endpoint = endpoint;
  }

  async json<Result>(path: string, body?: string, signal?: AbortSignal): Promise<Result> {
    const response = await this.open(path, body, signal);
    return JSON.parse(await text(response).catch(lost)) as Result;
  }

  /** Resolves once a successful response has begun. */
  async open(path: string, body?: string, signal?: AbortSignal): Promise<IncomingMessage> {
    const outgoing = request({
      agent: this.#agent,
      socketPath: this.#endpoint.socket,
      path: API_PATH + path,
      method: body === undefined ? 'GET' : 'POST',
      headers: { authorization: `Bearer ${this.#endpoint.token}`, 'content-type': 'application/json' },
      signal,
    });
    // A failure after the response has begun surfaces on the response.
    outgoing.on('error', () => {}).end(body);
    const [response] = (await once(outgoing, 'response').catch(lost)) as [IncomingMessage];
    if (response.statusCode === 200) return response;
    const { error } = JSON.parse(await text(response).catch(lost)) as ErrorBody;
    throw new PraxisError(error.code, error.message);
  }

  close(): void {
    this.#agent.destroy();
  }
}

export function lost(cause: unknown): never {
  throw new ConnectionLost('The connection to the coordinator was lost.', { cause });
}
