// `serve --install` and `serve --uninstall`: the coordinator as a service of the user.

import { execFile } from 'node:child_process';
import { hash } from 'node:crypto';
import { appendFileSync, existsSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import { ensureCoordinator, findCoordinator, HOST_PROGRAM } from '../../client/coordinator.ts';
import { PraxisError } from '../../protocol/errors.ts';
import type { CoordinatorAddress, HomeLayout } from '../../protocol/home.ts';
import type { Context } from '../context.ts';
import { print, type Outcome } from '../output.ts';
import { visible } from '../text/escape.ts';
import type { Definition, Subject } from './definition.ts';
import { launchAgent } from './launchd.ts';
import { systemdUnit } from './systemd.ts';
import { scheduledTask } from './windows-task.ts';

const START_TIMEOUT_MS = 30_000;
const POLL_MS = 50;
const BY_HAND = 'Without a service manager, run "praxis serve" under a supervisor of your own.';

const MANAGERS: Partial<Record<NodeJS.Platform, (subject: Subject) => Definition>> = {
  linux: systemdUnit,
  darwin: launchAgent,
  win32: scheduledTask,
};

function serviceOf({ root, coordinatorLog }: HomeLayout): Definition & { name: string } {
  const define = MANAGERS[process.platform];
  if (!define)
    throw new PraxisError(
      'UNSUPPORTED',
      `Praxis knows no service manager on ${process.platform}. ${BY_HAND}`,
    );
  const name = `praxis-${hash('sha256', root).slice(0, 8)}`;
  const argv = [process.execPath, HOST_PROGRAM, root, '--service'];
  const user = { userHome: homedir(), uid: process.getuid?.() ?? 0, env: process.env };
  return { name, ...define({ name, argv, home: root, log: coordinatorLog, ...user }) };
}

async function manage([program, ...args]: string[]): Promise<void> {
  await promisify(execFile)(program!, args).catch(({ code, stderr }: { code: unknown; stderr: string }) => {
    const cause = code === 'ENOENT' ? 'it is not installed' : stderr.trim() || `exit code ${String(code)}`;
    throw new PraxisError('UNAVAILABLE', `"${[program, ...args].join(' ')}" failed (${cause}).`);
  });
}

async function stopGently({ praxis }: Context): Promise<void> {
  const notice = setTimeout(print, 1000, 'Waiting for the steps that must finish.', process.stderr);
  await praxis.stop().finally(() => clearTimeout(notice));
}

async function answering(home: HomeLayout, { advice }: Definition): Promise<CoordinatorAddress> {
  for (const deadline = Date.now() + START_TIMEOUT_MS; Date.now() < deadline; await sleep(POLL_MS)) {
    const address = await findCoordinator(home);
    if (address) return address;
  }
  throw new PraxisError('UNAVAILABLE', `The service is installed, but does not answer. ${advice[0]}`);
}

export async function install(context: Context): Promise<Outcome> {
  const { home } = context.praxis;
  const service = serviceOf(home);
  const { name, file, advice } = service;
  // A bad config or an unreachable database is then told here, and not in a log.
  await ensureCoordinator(home);
  if (existsSync(file)) {
    await stopGently(context);
    // The manager may not have it, as after a removal by hand.
    await manage(service.unregister).catch(() => {});
  }
  // launchd would make it readable by all.
  appendFileSync(home.coordinatorLog, '', { mode: 0o600 });
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, service.content, { mode: 0o644 });
  try {
    for (const command of service.register) await manage(command);
  } catch (error) {
    rmSync(file);
    throw new PraxisError('UNAVAILABLE', `${(error as Error).message} ${BY_HAND}`);
  }
  await stopGently(context);
  await manage(service.start);
  const { pid, url } = await answering(home, service);
  return {
    json: { installed: true, name, file, pid, url },
    text: () =>
      visible(
        [`The service ${name} coordinates ${home.root}, at ${url}`, `Its file: ${file}`, ...advice].join(
          '\n',
        ),
      ),
  };
}

export async function uninstall(context: Context): Promise<Outcome> {
  const { name, file, unregister } = serviceOf(context.praxis.home);
  if (!existsSync(file)) return { json: { removed: false, name }, text: () => 'This home has no service.' };
  // Not every manager waits for the steps that must finish.
  await stopGently(context);
  await manage(unregister).catch((error: unknown) => {
    throw new PraxisError(
      'UNAVAILABLE',
      `${(error as Error).message} If the manager no longer has it, delete ${file}.`,
    );
  });
  rmSync(file);
  return {
    json: { removed: true, name, file },
    text: () => `Removed the service ${name}. The home is as it was.`,
  };
}
