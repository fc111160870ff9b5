// What a sandbox adds to one step, by the size of the user's home.

import { randomUUID } from 'node:crypto';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { registerHooks } from 'node:module';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Task } from '../src/protocol/executor.ts';
import { homeLayout } from '../src/protocol/home.ts';
import { built } from './support.ts';

// The workers are the built ones, which start sooner than their sources do.
const installation = built('protocol/installation.js').href;
registerHooks({
  resolve: (name, context, next) => next(name.endsWith('/installation.ts') ? installation : name, context),
});
const { createExecutor } = await import('../src/host/executor.ts');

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

const cases: { name: string; how: Parameters<typeof taskFor> }[] = [
  { name: 'unconfined', how: [userHome(0), false, false] },
  ...[0, 30, 60, 120, 1000].map((entries): (typeof cases)[number] => ({
    name: `home of ${entries} entries`,
    how: [userHome(entries), true, false],
  })),
  { name: 'empty home, list of hosts', how: [userHome(0), true, ['listed.test']] },
];

try {
  // The cases take turns, so that other work on the machine weighs on all alike.
  const times = cases.map((): number[] => []);
  for (let round = 0; round < ROUNDS; round++) {
    for (const [index, { how }] of cases.entries()) times[index]!.push(await time(taskFor(...how)));
  }
  for (const [index, { name }] of cases.entries()) {
    const sorted = times[index]!.sort((a, b) => a - b).map((ms) => ms.toFixed(0));
    console.log(`${name.padEnd(28)} best ${sorted[0]} ms, median ${sorted[ROUNDS >> 1]} ms`);
  }
} finally {
  await executor.close();
  rmSync(root, { recursive: true, force: true });
}
