// The relay's line to the provider, through the user's own proxy if there is one.

import { readFileSync } from 'node:fs';
import * as http from 'node:http';
import * as https from 'node:https';
import { rootCertificates } from 'node:tls';
import type { Provider } from '../../../protocol/executor.ts';
import { DIALECTS } from './dialects.ts';

export interface Route {
  provider: Provider;
  baseUrl: string;
  /** Replaces what the program sends. Without it, the program's own authorisation is passed on. */
  key?: string;
}

const HOP_HEADERS = [
  'host',
  'connection',
  'keep-alive',
  'transfer-encoding',
  'proxy-authorization',
  'upgrade',
];
const KEY_HEADERS = ['authorization', 'x-api-key', 'x-goog-api-key'];
const LOOPBACK = /^(localhost|127\.[\d.]+|\[::1\])$/;

export function withoutHopHeaders(
  headers: http.IncomingHttpHeaders,
  also: string[] = [],
): http.OutgoingHttpHeaders {
  return Object.fromEntries(
    Object.entries(headers).filter(([name]) => !HOP_HEADERS.includes(name) && !also.includes(name)),
  );
}

export function parseBaseUrl(text: string): URL {
  const url = URL.parse(text);
  if (url?.protocol === 'https:' || url?.protocol === 'http:') return url;
  throw new Error(`The provider's base URL, ${text}, is not an http or https address.`);
}

export class Upstream {
  readonly #route: Route;
  readonly #base: URL;
  readonly #agent: http.Agent;

  /** `variables` are the starter's, for the proxy and its certificate. */
  constructor(route: Route, variables: Record<string, string>) {
    this.#route = route;
    this.#base = parseBaseUrl(route.baseUrl);
    const extra = variables.NODE_EXTRA_CA_CERTS;
    const options = { keepAlive: true, proxyEnv: LOOPBACK.test(this.#base.hostname) ? undefined : variables };
    this.#agent =
      this.#base.protocol === 'http:'
        ? new http.Agent(options)
        : new https.Agent({ ...options, ca: extra ? [...rootCertificates, readFileSync(extra)] : undefined });
  }

  get host(): string {
    return this.#base.host;
  }

  /** The request is yet to be ended with its body. */
  open(incoming: http.IncomingMessage, { pathname, search }: URL, signal: AbortSignal): http.ClientRequest {
    const { provider, key } = this.#route;
    const url = new URL(this.#base);
    url.pathname = url.pathname.replace(/\/$/, '') + pathname;
    url.search ||= search;
    const headers = {
      ...withoutHopHeaders(incoming.headers, key === undefined ? [] : KEY_HEADERS),
      ...(key !== undefined && DIALECTS[provider].keyHeader(key)),
      'accept-encoding': 'identity',
    };
    const { request } = url.protocol === 'http:' ? http : https;
    return request(url, { method: incoming.method, headers, agent: this.#agent, signal });
  }

  close(): void {
    this.#agent.destroy();
  }
}
