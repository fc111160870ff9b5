// What a sandbox adds to one step, by the size of the user's home. Run it with `node bench/sandbox.ts`.

import { randomUUID } from 'node:crypto';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createExecutor } from '../src/host/executor.ts';
import type { Task } from '../src/protocol/executor.ts';
import { homeLayout } from '../src/protocol/home.ts';

const ROUNDS = 41;
const STORES = ['.ssh', '.aws', '.gnupg', '.docker', '.claude', '.kube'];

const root = mkdtempSync(join(tmpdir(), 'praxis-bench-'));
const home = homeLayout(join(root, 'praxis'));
const project = join(root, 'project');
for (const folder of [home.root, project]) mkdirSync(folder);
const executor = createExecutor(home);

function userHome(entries: number): string {
  const folder = mkdtempSync(join(root, 'user-'));
  for (let index = 0; index < entries; index++) {
    const path = join(folder, STORES[index] ?? `entry-${index}`);
    if (index < STORES.length || index % 2 === 0) mkdirSync(path);
    else writeFileSync(path, '');
  }
  return folder;
}

function taskFor(HOME: string, confined: boolean, network: false | string[]): Task {
  const id = randomUUID();
  return {
    attemptId: id,
    operationId: id,
    workOrderId: 'bench',
    step: 'step',
    job: { kind: 'run', command: 'true', env: {} },
    place: {
      workspace: { type: 'directory', path: project },
      folder: join(home.runs, 'bench'),
      env: { PATH: '/usr/bin:/bin', HOME },
      confined,
      protect: [],
      moduleFolder: project,
      modules: {},
      modulesDigest: '',
    },
    permissions: { access: 'write', network, secrets: [], read: [], write: [] },
    credentials: {},
    handoffs: [],
    files: [],
    logFile: join(home.logs, id),
  };
}

function time(task: Task): Promise<number> {
  const start = performance.now();
  return new Promise((resolve, reject) => {
    executor.start(task, (report) => {
      if (report.type !== 'ended') return;
      if (report.result.end === 'succeeded') resolve(performance.now() - start);
      else reject(new Error(JSON.stringify(report.result)));
    });
  });
}

async function measure(name: string, ...how: Parameters<typeof taskFor>): Promise<void> {
  const times: number[] = [];
  for (let round = 0; round < ROUNDS; round++) times.push(await time(taskFor(...how)));
  times.sort((a, b) => a - b);
  const [best = 0, median = 0] = [times[0], times[ROUNDS >> 1]];
  console.log(`${name.padEnd(28)} median ${median.toFixed(1)} ms, best ${best.toFixed(1)} ms`);
}

try {
  await measure('unconfined', userHome(0), false, false);
  for (const entries of [0, 30, 60, 120, 400, 1000]) {
    await measure(`home of ${entries} entries`, userHome(entries), true, false);
  }
  await measure('empty home, list of hosts', userHome(0), true, ['listed.test']);
} finally {
  await executor.close();
  rmSync(root, { recursive: true, force: true });
}
