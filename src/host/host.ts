// Puts a coordinator together for one home, and takes it apart again.

import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import {
  chmodSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  renameSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { createServer, type Server } from 'node:http';
import { dirname, join } from 'node:path';
import { getRequestListener } from '@hono/node-server';
import { systemCryptography } from '../access/cryptography.ts';
import { Engine } from '../engine/engine.ts';
import type { Clock } from '../engine/ports.ts';
import { PraxisError } from '../protocol/errors.ts';
import { homeLayout, type CoordinatorAddress, type HomeLayout } from '../protocol/home.ts';
import { createApi } from '../server/api.ts';
import { createStepApi } from '../server/step-api.ts';
import { SqliteStore } from '../store/sqlite.ts';
import { Locked, type Store } from '../store/store.ts';
import { readConfig } from './config.ts';
import { createExecutor } from './executor.ts';
import { notifier } from './notify.ts';
import { secretFiles, secretSources } from './secrets.ts';
import { homeFiles, newId, systemClock } from './system.ts';

/** macOS allows 104 bytes and Linux 108. */
const MAX_SOCKET_PATH_BYTES = 100;
/** Alone in its folder, which is bound into agents' sandboxes. */
const STEP_SOCKET = 'steps/socket';
const SNAPSHOT_AFTER_BYTES = 256 * 1024;
/** Time for the last replies to leave. */
const FAREWELL_MS = 50;

export interface Host {
  socket: string;
  /** No request is under way, and no attempt, timer or schedule needs this process. */
  isIdleFor(ms: number): Promise<boolean>;
  stop(force: boolean): Promise<void>;
  /** Resolves once it has stopped, for whatever reason. */
  ended: Promise<void>;
}

export function log(message: string, error?: unknown): void {
  console.error(new Date().toISOString(), message, ...(error === undefined ? [] : [error]));
}

function openStore(home: HomeLayout): Store {
  try {
    mkdirSync(home.root, { recursive: true, mode: 0o700 });
    const store = new SqliteStore(home);
    // The home may be a folder that others can read.
    for (const suffix of ['', '-wal', '-shm']) chmodSync(home.database + suffix, 0o600);
    return store;
  } catch (error) {
    if (!(error instanceof Locked))
      throw new PraxisError('UNAVAILABLE', `Cannot open ${home.database}: ${(error as Error).message}.`);
    const first =
      existsSync(home.address) && (JSON.parse(readFileSync(home.address, 'utf8')) as CoordinatorAddress);
    const who = first ? `process ${first.pid}` : 'another process';
    throw new PraxisError(
      'ALREADY_RUNNING',
      `The coordinator of ${home.root} already runs, as ${who}. Use it, or end it with "praxis stop".`,
    );
  }
}

function writePrivately(file: string, text: string): void {
  writeFileSync(`${file}.new`, text, { mode: 0o600 });
  renameSync(`${file}.new`, file);
}

function operatorTokenOf(home: HomeLayout): string {
  const known = existsSync(home.operatorToken) && readFileSync(home.operatorToken, 'utf8');
  if (known) return known;
  const token = randomBytes(32).toString('base64url');
  writePrivately(home.operatorToken, token);
  return token;
}

/** The home, or a private folder with a shorter path. */
function socketFolderOf(home: HomeLayout): string {
  const fits = Buffer.byteLength(join(home.root, STEP_SOCKET)) <= MAX_SOCKET_PATH_BYTES;
  return fits ? home.root : mkdtempSync('/tmp/praxis-');
}

async function listen(server: Server, socket: string): Promise<void> {
  mkdirSync(dirname(socket), { recursive: true, mode: 0o700 });
  rmSync(socket, { force: true });
  await once(server.listen(socket), 'listening');
  chmodSync(socket, 0o600);
}

/** The parts that can be swapped. */
export interface HostParts {
  clock?: Clock;
  executor?: typeof createExecutor;
  /** Stands between the engine and its store. */
  store?: (opened: Store) => Store;
}

export async function startHost(folder: string, parts: HostParts = {}): Promise<Host> {
  const { clock = systemClock, executor = createExecutor, store: wrap = (opened) => opened } = parts;
  const home = homeLayout(folder);
  const { concurrency, notify, secrets, prices } = await readConfig(home.config);
  const store = wrap(openStore(home));
  const socketFolder = socketFolderOf(home);
  const socket = join(socketFolder, 'socket');
  const stepSocket = join(socketFolder, STEP_SOCKET);
  const stepServer = createServer();
  // Recovery may start agents at once, so their socket comes first.
  await listen(stepServer, stepSocket);
  const ended = Promise.withResolvers<void>();
  const forced = Promise.withResolvers<void>();
  const engine = await Engine.open({
    store,
    executor: executor(home, { hidden: [socketFolder, ...secretFiles(secrets, home.root)], prices }),
    clock,
    files: homeFiles(home),
    home,
    cryptography: systemCryptography,
    newId,
    snapshotAfterBytes: SNAPSHOT_AFTER_BYTES,
    concurrency,
    environment: process.env,
    secrets: secretSources(secrets, home.root),
    stepSocket,
    notify: notify && notifier(notify, home.root),
    log,
    fenced: () => ended.reject(new Error(`Another coordinator has taken over ${home.database}.`)),
  });

  const stepApi = getRequestListener(createStepApi({ engine, home, log }).fetch);
  stepServer.on('request', (request, response) => void stepApi(request, response));
  const api = getRequestListener(
    createApi({ engine, home, operatorToken: operatorTokenOf(home), stop, log }).fetch,
  );
  let requests = 0;
  let quietSince = clock.awake();
  const server = createServer({ keepAliveTimeout: 0 }, (request, response) => {
    requests++;
    response.once('close', () => {
      requests--;
      quietSince = clock.awake();
    });
    void api(request, response);
  });
  await listen(server, socket);
  writePrivately(home.address, JSON.stringify({ pid: process.pid, socket } satisfies CoordinatorAddress));

  let stopping: Promise<void> | undefined;
  function stop(force: boolean): Promise<void> {
    if (force) forced.resolve();
    return (stopping ??= shutDown());
  }

  async function shutDown(): Promise<void> {
    await engine.stop(forced.promise);
    rmSync(home.address, { force: true });
    server.close();
    stepServer.close().closeAllConnections();
    if (socketFolder !== home.root) rmSync(socketFolder, { recursive: true, force: true });
    await store.close();
    setTimeout(() => {
      server.closeAllConnections();
      ended.resolve();
    }, FAREWELL_MS);
  }

  async function isIdleFor(ms: number): Promise<boolean> {
    if (stopping) return false;
    if (!(await engine.isIdle())) quietSince = clock.awake();
    return requests === 0 && clock.awake() - quietSince >= ms;
  }

  return { socket, isIdleFor, stop, ended: ended.promise };
}
