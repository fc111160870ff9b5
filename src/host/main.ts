// The coordinator's process: main HOME [--exit-when-idle | --service] [--log FILE] [--json]

import { existsSync } from 'node:fs';
import { enableCompileCache } from 'node:module';
import { resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { errorBody, PraxisError } from '../protocol/errors.ts';
import type { Greeting } from '../protocol/home.ts';
import { CTRL_C_ECHO_MS } from '../protocol/platform.ts';
import type { Host } from './host.ts';
import { inform, log, logTo } from './telemetry/log.ts';

const IDLE_EXIT_MS = 5 * 60_000;
const IDLE_CHECK_MS = 5000;

const { values: flags, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    'exit-when-idle': { type: 'boolean' },
    service: { type: 'boolean' },
    log: { type: 'string' },
    json: { type: 'boolean' },
  },
});
const home = resolve(positionals[0]!);
/** Its output is a log, and nobody's terminal. */
const isUnattended = flags['exit-when-idle'] ?? flags.service;
if (flags.log) logTo(flags.log);

/** The launcher may be gone already, which is no reason to end. */
function greet(greeting: Greeting): Promise<unknown> {
  return new Promise((sent) => (process.send ? process.send(greeting, sent) : sent(undefined)));
}

async function start(): Promise<Host> {
  enableCompileCache();
  const { startHost } = await import('./host.ts');
  try {
    return await startHost(home, { inform });
  } catch (error) {
    if (!(error instanceof PraxisError)) throw error;
    const refusal = errorBody(error);
    if (isUnattended) log(error.message);
    else if (flags.json) console.log(JSON.stringify(refusal));
    else console.error(error.message);
    await greet(refusal);
    process.exit(error.code === 'INVALID_CONFIG' ? 2 : 1);
  }
}

process.on('uncaughtException', (error) => {
  log('The coordinator ends on a fault.', error);
  process.exit(1);
});

const host = await start();
// The first signal lets steps that must finish do so; the second does not. A closing terminal may send two.
let firstSignalAt: number | undefined;
for (const name of ['SIGINT', 'SIGTERM', 'SIGBREAK']) {
  process.on(name, () => {
    const echoMs = name === 'SIGINT' ? CTRL_C_ECHO_MS : 0;
    void host.stop(firstSignalAt !== undefined && performance.now() - firstSignalAt >= echoMs);
    firstSignalAt ??= performance.now();
  });
}
process.on('SIGHUP', () => void host.stop(false));

const ready = { pid: process.pid, home, socket: host.socket, url: host.url };
if (isUnattended) inform('The coordinator has started.', ready);
else if (flags.json) console.log(JSON.stringify(ready));
else console.log(`Praxis is coordinating ${home}, as process ${process.pid}, at ${host.url}`);
await greet({});

async function leaveIfUnneeded(): Promise<void> {
  if (!existsSync(home)) await host.stop(true);
  else if (await host.isIdleFor(IDLE_EXIT_MS)) await host.stop(false);
}

if (flags['exit-when-idle']) setInterval(() => void leaveIfUnneeded(), IDLE_CHECK_MS);
await host.ended;
process.exit(0);
