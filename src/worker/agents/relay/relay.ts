// A loopback relay between an agent's program and its provider, for programs that tell their usage late or
// never. It lets one model call through at a time, and none once the allowance is used, so the overshoot is
// one call. An API key stays here, outside the sandbox.

import { randomBytes } from 'node:crypto';
import { EventEmitter, once } from 'node:events';
import { createServer, type ClientRequest, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { buffer } from 'node:stream/consumers';
import type { Metered } from '../../../protocol/executor.ts';
import type { Attempt } from '../../attempt.ts';
import { messageOf } from '../../failure.ts';
import { isExhausted } from '../adapter.ts';
import { metered, type Spend } from '../prices.ts';
import { DIALECTS } from './dialects.ts';
import { ModelCall } from './model-call.ts';
import { refusalOf, type Setback } from './setbacks.ts';
import { Upstream, withoutHopHeaders, type Route } from './upstream.ts';

/** What the program is given for a key. */
export const STAND_IN_KEY = 'held-by-praxis';

/** Some programs would go on trying for minutes. */
const MAX_SETBACKS_IN_A_ROW = 3;
/** A quota that is further off is waited for by the engine, which holds no process for it. */
const LONGEST_WAIT_MS = 30_000;

interface Exchange {
  incoming: IncomingMessage;
  response: ServerResponse;
  url: URL;
  body: Buffer;
}

/** Emits `change` when a call has ended or has to wait. */
export class Relay extends EventEmitter<{ change: [] }> {
  /** Model calls that were answered in full. */
  calls = 0;
  /** Why the last call failed, if it did. */
  setback: Setback | undefined;
  readonly #attempt: Attempt;
  readonly #route: Route;
  readonly #upstream: Upstream;
  /** Starts every path, as any local process can reach the port. */
  readonly #secret = randomBytes(16).toString('hex');
  readonly #server = createServer({ requestTimeout: 0 }, (incoming, response) => {
    this.#receive(incoming, response).catch(() => response.destroy());
  });
  readonly #waiting: Exchange[] = [];
  readonly #spent: Spend = { cost: 0n, tokens: 0n };
  #current: Promise<void> | undefined;
  /** The last call, until the program comes back for another. */
  #unanswered: ModelCall | undefined;
  #setbacksInARow = 0;
  #lastWasExact = true;

  private constructor(attempt: Attempt, route: Route) {
    super();
    this.#attempt = attempt;
    this.#route = route;
    this.#upstream = new Upstream(route, attempt.loan.env);
    attempt.loan.secrets.push(this.#secret);
    attempt.chores.push(() => this.close());
  }

  static async open(attempt: Attempt, route: Route): Promise<Relay> {
    const relay = new Relay(attempt, route);
    await once(relay.#server.listen(0, '127.0.0.1'), 'listening');
    return relay;
  }

  get host(): string {
    return `127.0.0.1:${(this.#server.address() as AddressInfo).port}`;
  }

  get url(): string {
    return `http://${this.host}/${this.#secret}`;
  }

  /** Keeps the user's proxy from being asked for this address. */
  get env(): Record<string, string> {
    const { NO_PROXY, no_proxy: exempt = NO_PROXY } = this.#attempt.loan.env;
    const list = ['127.0.0.1', 'localhost', exempt].filter(Boolean).join(',');
    return this.#attempt.task.place.confined ? {} : { NO_PROXY: list, no_proxy: list };
  }

  get isExhausted(): boolean {
    return isExhausted(this.#attempt, this.#spent);
  }

  /** The program wants a call that it is not getting. */
  get isHolding(): boolean {
    return this.#waiting.length > 0 && this.#current === undefined;
  }

  /** The tools that the program may be running. It can start one before it says so. */
  get orderedTools(): string[] {
    return [...(this.#unanswered?.tools ?? [])];
  }

  get isHopeless(): boolean {
    const wait = (this.setback?.retryAt ?? 0) - Date.now();
    return this.#setbacksInARow >= MAX_SETBACKS_IN_A_ROW || wait > LONGEST_WAIT_MS;
  }

  /** Undefined when the last call was cut short, as the provider may bill more than was seen of it. */
  get finalUsage(): Metered | undefined {
    return this.#lastWasExact ? metered(this.#spent) : undefined;
  }

  /** Starts the next call, if one may start. */
  proceed(): void {
    if (this.#current || this.#attempt.stopRequested || this.isExhausted || this.isHopeless) return;
    const exchange = this.#waiting.shift();
    if (!exchange) return;
    if (exchange.response.destroyed || !this.#server.listening) return this.proceed();
    this.#current = this.#meter(exchange).then(() => {
      this.#current = undefined;
      this.proceed();
      this.emit('change');
    });
  }

  /** Cuts off a call in flight, and settles once that is counted. */
  async close(): Promise<void> {
    this.#server.close();
    this.#server.closeAllConnections();
    await this.#current;
    this.#upstream.close();
  }

  async #receive(incoming: IncomingMessage, response: ServerResponse): Promise<void> {
    const prefix = `/${this.#secret}/`;
    if (!incoming.url?.startsWith(prefix)) return void response.writeHead(404).end();
    const url = new URL(`http://relay/${incoming.url.slice(prefix.length)}`);
    const exchange = { incoming, response, url, body: await buffer(incoming) };
    const { calls, free } = DIALECTS[this.#route.provider];
    if (incoming.method === 'POST' && calls.test(url.pathname)) {
      this.#unanswered = undefined;
      this.#waiting.push(exchange);
      this.proceed();
      if (this.isHolding) this.emit('change');
    } else if (this.#route.key === undefined || free.test(url.pathname)) {
      await this.#forward(exchange, () => {});
    } else {
      response.writeHead(403).end('Praxis cannot meter this request.');
    }
  }

  async #meter(exchange: Exchange): Promise<void> {
    const call = new ModelCall(this.#route.provider, exchange.url.pathname, exchange.body);
    this.#unanswered = call;
    this.setback = await this.#forward(exchange, (chunk) => call.push(chunk));
    if (!this.setback) {
      const { cost, tokens, exact } = call.settle(this.#attempt.host.prices);
      this.#spent.cost += cost;
      this.#spent.tokens += tokens;
      this.#lastWasExact = exact;
      this.setback = call.setback;
      if (!this.setback) this.calls++;
      this.#attempt.report({ type: 'metered', usage: metered(this.#spent) });
    }
    this.#setbacksInARow = this.setback ? this.#setbacksInARow + 1 : 0;
  }

  /** Gives a setback only when the provider refused the request or never got it, which costs nothing. */
  async #forward(exchange: Exchange, onChunk: (chunk: Buffer) => void): Promise<Setback | undefined> {
    const { incoming, response, url, body } = exchange;
    const hangUp = new AbortController();
    response.once('close', () => response.writableEnded || hangUp.abort());
    let request: ClientRequest | undefined;
    let wasSent = false;
    try {
      request = this.#upstream.open(incoming, url, hangUp.signal);
      // Errors after the reply has begun also end its stream, where they are caught.
      request.on('error', () => {}).end(body, () => (wasSent = true));
      const [reply] = (await once(request, 'response')) as [IncomingMessage];
      const status = reply.statusCode ?? 502;
      wasSent = status < 300;
      response.writeHead(status, withoutHopHeaders(reply.headers)).flushHeaders();
      if (!wasSent) {
        const refusal = await buffer(reply);
        response.end(refusal);
        return refusalOf(status, reply.headers, refusal.toString());
      }
      for await (const chunk of reply as AsyncIterable<Buffer>) {
        onChunk(chunk);
        response.write(chunk);
      }
      response.end();
      return undefined;
    } catch (error) {
      const message = `${this.#upstream.host} could not be reached: ${messageOf(error)}`;
      if (response.headersSent) response.destroy();
      else response.writeHead(502).end(message);
      return wasSent ? undefined : { kind: 'agent', message };
    }
  }
}
