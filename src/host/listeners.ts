// The addresses of the API: the private socket, loopback, and the gateway if one is configured.

import { createPrivateKey, X509Certificate } from 'node:crypto';
import { once } from 'node:events';
import { chmodSync, mkdirSync, rmSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { createServer, type RequestListener, type Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { dirname } from 'node:path';
import { PraxisError } from '../protocol/errors.ts';
import type { HomeLayout } from '../protocol/home.ts';
import type { Config } from './config.ts';
import { pathOf } from './secrets.ts';
import { kept, writePrivately } from './small-files.ts';
import { isNamedPipe } from './sockets.ts';

const MAX_CONNECTIONS = 4096;
/** For a request to arrive, and not for its answer. */
const PATIENCE = {
  headersTimeout: 10_000,
  requestTimeout: 120_000,
  connectionsCheckingInterval: 5000,
  keepAliveTimeout: 60_000,
};

export async function listenPrivately(socket: string): Promise<Server> {
  const server = createServer({ keepAliveTimeout: 0 });
  if (isNamedPipe(socket)) return once(server.listen(socket), 'listening').then(() => server);
  mkdirSync(dirname(socket), { recursive: true, mode: 0o700 });
  rmSync(socket, { force: true });
  await once(server.listen(socket), 'listening');
  chmodSync(socket, 0o600);
  return server;
}

async function listen(server: Server, port: number, host: string): Promise<Server> {
  server.maxConnections = MAX_CONNECTIONS;
  await once(server.listen(port, host), 'listening');
  return server;
}

/** Browsers try `localhost` on IPv6 first, where another program could otherwise answer in our name. */
async function listenOnBoth(port: number): Promise<Server[]> {
  const first = await listen(createServer(PATIENCE), port, '127.0.0.1');
  try {
    return [first, await listen(createServer(PATIENCE), portOf(first), '::1')];
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'EADDRINUSE') return [first];
    first.close();
    throw error;
  }
}

const portOf = (server: Server): number => (server.address() as AddressInfo).port;

function unusable({ config }: HomeLayout, key: string): (error: Error) => never {
  return (error) => {
    throw new PraxisError(
      'INVALID_CONFIG',
      `${config}: ${key} cannot be used (${error.message}). Mend it, then try again.`,
    );
  };
}

/** Unless the config names a port, the last one is used again if it is free, so that an open console finds it. */
export async function listenOnLoopback(
  home: HomeLayout,
  port: number | undefined,
): Promise<{ servers: Server[]; url: string }> {
  const last = Number(kept(home.port));
  const servers = await (port === undefined
    ? listenOnBoth(last).catch(() => listenOnBoth(0))
    : listenOnBoth(port).catch(unusable(home, 'port')));
  const taken = portOf(servers[0]!);
  if (taken !== last) writePrivately(home.port, String(taken));
  return { servers, url: `http://localhost:${taken}` };
}

export async function listenAsGateway(
  home: HomeLayout,
  { url, address, port, cert, key }: NonNullable<Config['gateway']>,
): Promise<Server> {
  const https = await import('node:https');
  // Node would listen with an empty file, and fail each handshake.
  const read = (name: string, file: string, check: (pem: Buffer) => unknown): Promise<Buffer> =>
    readFile(pathOf(file, home.root))
      .then((pem) => (check(pem), pem))
      .catch(unusable(home, `gateway.${name}`));
  const tls = {
    cert: await read('cert', cert, (pem) => new X509Certificate(pem)),
    key: await read('key', key, createPrivateKey),
  };
  const open = async (): Promise<Server> =>
    listen(
      https.createServer({ ...PATIENCE, ...tls, handshakeTimeout: 10_000 }),
      port ?? Number(new URL(url).port || 443),
      address,
    );
  return open().catch(unusable(home, 'gateway'));
}

/** Nothing that comes over a network is to be cached, sniffed or named to another site. */
export function guarded(listener: RequestListener): RequestListener {
  return (request, response) => {
    response.setHeader('cache-control', 'no-store');
    response.setHeader('x-content-type-options', 'nosniff');
    response.setHeader('referrer-policy', 'same-origin');
    response.setHeader('cross-origin-resource-policy', 'same-origin');
    listener(request, response);
  };
}

/** Listens before there is an engine, so that a bad address stops the start before anything has run. */
export function answerWith(server: Server, listener: Promise<RequestListener>): void {
  server.on('request', (request, response) => void listener.then((answer) => answer(request, response)));
}
