// The way to one coordinator, which is found again whenever it is lost.

import { readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { PraxisError } from '../protocol/errors.ts';
import { homeLayout, type HomeLayout } from '../protocol/home.ts';
import { ensureCoordinator, homeFolder, stepEndpoint } from './coordinator.ts';
import { ConnectionLost, serverUrl, Transport, type Endpoint } from './transport.ts';

const MAX_SENDS = 6;
/** Doubled each time, so that a server elsewhere has about six seconds to come back. */
const FIRST_PAUSE_MS = 200;

export interface ConnectOptions {
  /** Defaults to `$PRAXIS_HOME`, then to the platform's data folder. */
  home?: string;
  /** A coordinator's loopback address or gateway, in place of a home. */
  url?: string;
  /** The bearer token. With a home, it takes the place of the operator's. */
  token?: string;
  /** Certificates to trust at `url`, as PEM. */
  ca?: string;
  /** Goes by the home's agent credential, which can read, start and propose, and never decide. */
  asAgent?: boolean;
}

export class Connection {
  readonly home: HomeLayout;
  /** Of a server that this client cannot start. */
  readonly url: string | undefined;
  /** Set for a URL, and inside an agent's step, which has its attempt's token and nothing more. */
  readonly fixed: Endpoint | undefined;
  readonly #options: ConnectOptions;
  #transport: Promise<Transport> | undefined;
  #closed = false;

  constructor(options: ConnectOptions) {
    const { home, token, ca } = options;
    if (token !== undefined && !/^[!-~]+$/.test(token))
      throw new PraxisError(
        'INVALID_INPUT',
        'A token is one word of ASCII. Copy it again, with no space or line break.',
      );
    const url = options.url === undefined ? undefined : serverUrl(options.url);
    this.home = homeLayout(homeFolder(home));
    this.url = url?.origin;
    this.fixed = url ? { url, token, ca } : home || process.env.PRAXIS_HOME ? undefined : stepEndpoint();
    this.#options = options;
  }

  /** Sending again is safe: queries change nothing, and commands carry their request id. */
  async send<Result>(send: (transport: Transport) => Promise<Result>, signal?: AbortSignal): Promise<Result> {
    for (let sends = 1; ; sends++) {
      signal?.throwIfAborted();
      if (this.#closed) throw new PraxisError('UNAVAILABLE', 'This client is closed. Call connect() again.');
      const connecting = (this.#transport ??= this.#endpoint().then((found) => new Transport(found)));
      const began = Date.now();
      try {
        return await send(await connecting);
      } catch (error) {
        const broken = error instanceof ConnectionLost || !(await connecting.catch(() => false));
        if (broken && !this.fixed && !signal?.aborted && this.#transport === connecting)
          this.#transport = undefined;
        if (!(error instanceof ConnectionLost)) throw error;
        // A long wait may outlive any number of coordinators. A connection that never came about was no wait.
        if (Date.now() - began > 1000 && error.wasOpen) sends = 0;
        if (sends >= MAX_SENDS) throw this.unavailable(error);
        if (this.url && !signal?.aborted) await sleep(FIRST_PAUSE_MS * 2 ** (sends - 1));
      }
    }
  }

  /** For a wait or a stream. A home's coordinator that was stopped stays so; a server elsewhere is expected back. */
  sendPatiently<Result>(
    send: (transport: Transport) => Promise<Result>,
    signal?: AbortSignal,
  ): Promise<Result> {
    const asLost = async (error: unknown, transport: Transport): Promise<never> => {
      // A proxy gives up on a long wait just as on a coordinator that is gone. Another request tells which it was.
      if (error instanceof ConnectionLost && (error.status ?? 0) >= 500)
        error.wasOpen = await transport.json('/capabilities', undefined, signal).then(
          () => true,
          () => false,
        );
      if (!this.url || !(error instanceof PraxisError) || error.code !== 'UNAVAILABLE') throw error;
      throw Object.assign(new ConnectionLost('The coordinator is stopping, or cannot serve.'), {
        wasOpen: true,
      });
    };
    return this.send((transport) => send(transport).catch((error) => asLost(error, transport)), signal);
  }

  unavailable({ message }: ConnectionLost): PraxisError {
    const next = this.url
      ? `Check that Praxis is served at ${this.url}.`
      : `Its log is ${this.home.coordinatorLog}.`;
    return new PraxisError('UNAVAILABLE', `${message} ${next}`);
  }

  async close(): Promise<void> {
    this.#closed = true;
    (await this.#transport?.catch(() => undefined))?.close();
  }

  /** With the token that this client goes by in a home. */
  credentialed(socket: string): Endpoint {
    const { token, asAgent } = this.#options;
    return {
      socket,
      token: token ?? readFileSync(asAgent ? this.home.agentToken : this.home.operatorToken, 'utf8'),
    };
  }

  async #endpoint(): Promise<Endpoint> {
    return this.fixed ?? this.credentialed((await ensureCoordinator(this.home)).socket);
  }
}
