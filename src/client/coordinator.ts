// Finds the coordinator of a home, or starts one.

import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, mkdirSync, openSync, readFileSync, renameSync, statSync } from 'node:fs';
import { connect } from 'node:net';
import { resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import envPaths from 'env-paths';
import { PraxisError } from '../protocol/errors.ts';
import type { CoordinatorAddress, HomeLayout, Greeting } from '../protocol/home.ts';
import { programFile } from '../protocol/installation.ts';
import { STEP_SOCKET_VARIABLE, STEP_TOKEN_VARIABLE } from '../protocol/step-api.ts';
import type { Endpoint } from './transport.ts';

/** The coordinator's program. It takes the home, and `--exit-when-idle`. */
export const HOST_PROGRAM = programFile('host/main');

const START_TIMEOUT_MS = 30_000;
const MAX_LOG_BYTES = 10 * 1024 * 1024;

export function homeFolder(given?: string): string {
  return resolve(given || process.env.PRAXIS_HOME || envPaths('praxis', { suffix: '' }).data);
}

export function stepEndpoint(): Endpoint | undefined {
  const { [STEP_SOCKET_VARIABLE]: socket, [STEP_TOKEN_VARIABLE]: token } = process.env;
  return socket && token ? { socket, token } : undefined;
}

export async function findCoordinator(home: HomeLayout): Promise<CoordinatorAddress | undefined> {
  try {
    const address = JSON.parse(readFileSync(home.address, 'utf8')) as CoordinatorAddress;
    // Once a coordinator is dead, another user can take its pipe's name, and would be sent the token.
    if (process.platform === 'win32') process.kill(address.pid, 0);
    const probe = connect(address.socket);
    await once(probe, 'connect');
    probe.destroy();
    return address;
  } catch {
    // A killed coordinator leaves its address behind.
    return undefined;
  }
}

export async function ensureCoordinator(home: HomeLayout): Promise<CoordinatorAddress> {
  const deadline = Date.now() + START_TIMEOUT_MS;
  for (let pauseMs = 0; Date.now() < deadline; pauseMs = Math.min(pauseMs + 50, 500)) {
    const address = await findCoordinator(home);
    if (address) return address;
    const { error } = await launch(home);
    if (!error) continue;
    // Another one holds the lock: it is either about to listen or about to exit.
    if (error.code !== 'ALREADY_RUNNING') throw new PraxisError(error.code, error.message);
    await sleep(pauseMs);
  }
  throw new PraxisError('UNAVAILABLE', `The coordinator does not answer. Its log is ${home.coordinatorLog}.`);
}

async function launch(home: HomeLayout): Promise<Greeting> {
  const log = openLog(home);
  const child = spawn(process.execPath, [HOST_PROGRAM, home.root, '--exit-when-idle'], {
    cwd: home.root,
    detached: true,
    stdio: ['ignore', log, log, 'ipc'],
    windowsHide: true,
  });
  closeSync(log);
  const greeting = await new Promise<Greeting>((settle, reject) => {
    child.once('message', settle).once('error', reject);
    child.once('disconnect', () => {
      const message = `The coordinator ended while starting. Its log is ${home.coordinatorLog}.`;
      settle({ error: { code: 'UNAVAILABLE', message } });
    });
  });
  if (child.connected) child.disconnect();
  child.unref();
  return greeting;
}

function openLog(home: HomeLayout): number {
  try {
    mkdirSync(home.root, { recursive: true, mode: 0o700 });
    const { size = 0 } = statSync(home.coordinatorLog, { throwIfNoEntry: false }) ?? {};
    if (size > MAX_LOG_BYTES) renameSync(home.coordinatorLog, `${home.coordinatorLog}.1`);
    return openSync(home.coordinatorLog, 'a', 0o600);
  } catch (error) {
    const cause = (error as Error).message;
    throw new PraxisError(
      'UNAVAILABLE',
      `Cannot write to ${home.root} (${cause}). Set PRAXIS_HOME to a folder of yours.`,
    );
  }
}
