// Puts a coordinator together for one home, and takes it apart again.

import { randomBytes } from 'node:crypto';
import { rmSync } from 'node:fs';
import type { RequestListener, Server } from 'node:http';
import { getRequestListener } from '@hono/node-server';
import { systemCryptography } from '../access/cryptography.ts';
import { Engine } from '../engine/engine.ts';
import type { Telemetry } from '../engine/observers/observers.ts';
import type { Caches, Clock } from '../engine/ports.ts';
import { homeLayout, type CoordinatorAddress } from '../protocol/home.ts';
import { createApi, type ApiOptions } from '../server/api.ts';
import { Callers } from '../server/callers.ts';
import { serveConsole } from '../server/console.ts';
import type { Router } from '../server/router.ts';
import { gatewaySite, loopbackSite, socketSite, type SiteOf } from '../server/sites.ts';
import { createStepApi } from '../server/step-api.ts';
import type { Store } from '../store/store.ts';
import { accessFiles, accessPorts } from './access.ts';
import { archiveFiles } from './archive-files.ts';
import { readConfig } from './config.ts';
import { databaseFiles, withoutDatabase } from './database-url.ts';
import { createExecutor } from './executor.ts';
import { answerWith, guarded, listenAsGateway, listenOnLoopback, listenPrivately } from './listeners.ts';
import { readMissionApart } from './missions.ts';
import { notifier } from './notify.ts';
import { openStore } from './open-store.ts';
import { secretFiles, secretSources } from './secrets.ts';
import { kept, writePrivately } from './small-files.ts';
import { socketsOf } from './sockets.ts';
import { homeFiles, newId, systemClock } from './system.ts';
import { log } from './telemetry/log.ts';
import { workflowFiles } from './workflow-files.ts';

const CACHES: Caches = { snapshotAfterBytes: 256 * 1024, idleTrees: 128, outcomeBytes: 4 * 1024 * 1024 };
/** Time for the last replies to leave. */
const FAREWELL_MS = 50;

export interface Host {
  socket: string;
  url: string;
  /** No request is under way, and no attempt, timer or schedule needs this process. */
  isIdleFor(ms: number): Promise<boolean>;
  stop(force: boolean): Promise<void>;
  /** Resolves once it has stopped, for whatever reason. */
  ended: Promise<void>;
}

function tokenIn(file: string): string {
  const known = kept(file);
  if (known) return known;
  const token = randomBytes(32).toString('base64url');
  writePrivately(file, token);
  return token;
}

function listenerOf(router: Router): RequestListener {
  const listener = getRequestListener(router.fetch);
  return (request, response) => void listener(request, response);
}

/** The parts that can be swapped. */
export interface HostParts {
  clock?: Clock;
  executor?: typeof createExecutor;
  /** Stands between the engine and its store. */
  store?: (opened: Store) => Store;
  inform?: Telemetry['inform'];
}

export async function startHost(folder: string, parts: HostParts = {}): Promise<Host> {
  const { clock = systemClock, executor = createExecutor, store: wrap = (opened) => opened } = parts;
  const home = homeLayout(folder);
  const config = await readConfig(home.config);
  const { concurrency, notify, secrets, prices, gateway, traces } = config;
  const access = await accessPorts(config, home);
  const store = wrap(await openStore(home, config));
  const { socketFolder, socket, stepSocket } = socketsOf(home.root);
  const served = Promise.withResolvers<ApiOptions>();
  const servers: Server[] = [];
  let requests = 0;
  let quietSince = clock.awake();

  function serve(server: Server, listener: (options: ApiOptions) => RequestListener): void {
    servers.push(server);
    answerWith(server, served.promise.then(listener));
    server.on('request', (_, response) => {
      requests++;
      response.once('close', () => {
        requests--;
        quietSince = clock.awake();
      });
    });
  }

  const withConsole = (siteOf: SiteOf) => (options: ApiOptions) =>
    guarded(listenerOf(serveConsole(createApi(options, siteOf), siteOf)));

  async function listen(): Promise<string> {
    const { servers: loopback, url } = await listenOnLoopback(home, config.port);
    for (const server of loopback) serve(server, withConsole(loopbackSite));
    if (gateway) serve(await listenAsGateway(home, gateway), withConsole(gatewaySite(gateway.url)));
    serve(await listenPrivately(stepSocket), (options) => listenerOf(createStepApi(options)));
    serve(await listenPrivately(socket), (options) => listenerOf(createApi(options, socketSite(url))));
    return url;
  }

  async function close(): Promise<void> {
    for (const server of servers) server.close();
    if (socketFolder !== home.root) rmSync(socketFolder, { recursive: true, force: true });
    await store.close();
  }

  if (process.platform === 'win32' && !kept(home.operatorToken))
    (await import('./private-home.ts')).makePrivate(home.root);
  const tokens = { operator: tokenIn(home.operatorToken), agent: tokenIn(home.agentToken) };
  const url = await listen().catch(async (error: unknown) => {
    await close();
    throw error;
  });
  const ended = Promise.withResolvers<void>();
  const forced = Promise.withResolvers<void>();
  const hidden = [socketFolder, ...secretFiles(secrets, home.root), ...accessFiles(config, home)];
  hidden.push(...secretFiles(traces?.headers ?? {}, home.root), ...databaseFiles(config, home));
  const spans = traces && (await import('./telemetry/traces.ts')).openTraces(traces, home.root);
  const engine = await Engine.open({
    ...access,
    store,
    executor: executor(home, { hidden, prices }),
    clock,
    files: homeFiles(home),
    archives: archiveFiles(home),
    readMission: readMissionApart,
    workflows: workflowFiles,
    home,
    cryptography: systemCryptography,
    newId,
    caches: CACHES,
    concurrency,
    environment: withoutDatabase(process.env, config),
    secrets: secretSources(secrets, home.root),
    stepSocket,
    notify: notify && notifier(notify, home.root),
    telemetry: { spans, inform: parts.inform },
    log,
    fenced: () => ended.reject(new Error(`Another coordinator has taken over the store of ${home.root}.`)),
  });
  served.resolve({ engine, home, callers: new Callers(engine.access.directory, tokens), stop, log });
  writePrivately(
    home.address,
    JSON.stringify({ pid: process.pid, socket, url } satisfies CoordinatorAddress),
  );

  let stopping: Promise<void> | undefined;
  function stop(force: boolean): Promise<void> {
    if (force) forced.resolve();
    return (stopping ??= shutDown());
  }

  async function shutDown(): Promise<void> {
    parts.inform?.('The coordinator is stopping.', {});
    await engine.stop(forced.promise);
    rmSync(home.address, { force: true });
    await close();
    setTimeout(() => {
      for (const server of servers) server.closeAllConnections();
      // The store is free by now, so the last spans keep no caller and no successor waiting.
      ended.resolve(spans?.close());
    }, FAREWELL_MS);
  }

  /** Those who come through a gateway cannot start a coordinator, so one that has a gateway stays. */
  async function isIdleFor(ms: number): Promise<boolean> {
    if (stopping || gateway) return false;
    if (!(await engine.isIdle())) quietSince = clock.awake();
    return requests === 0 && clock.awake() - quietSince >= ms;
  }

  return { socket, url, isIdleFor, stop, ended: ended.promise };
}
