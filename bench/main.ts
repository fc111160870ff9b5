// Times the built package through connect(), against a separate coordinator with its default durability.

import { mkdtempSync, rmSync } from 'node:fs';
import { availableParallelism, cpus, tmpdir } from 'node:os';
import { join } from 'node:path';
import { preflightOfChain } from './preflight.ts';
import { countSyncs } from './syncs.ts';
import { chain, many, shellChain, wide, type Workload } from './workloads.ts';

const WARM_UPS = 2;
const RUNS = 5;

const built = new URL('../dist/index.js', import.meta.url).href;
const library = (await import(built)) as typeof import('../src/index.ts');

type Row = Record<string, number | string>;

async function time(steps: number, work: () => unknown): Promise<Row> {
  const times: number[] = [];
  for (let round = 0; round < WARM_UPS + RUNS; round++) {
    const began = performance.now();
    await work();
    times.push(performance.now() - began);
  }
  const median = times.slice(WARM_UPS).toSorted((a, b) => a - b)[Math.floor(RUNS / 2)]!;
  return {
    steps,
    'ms/step': Number((median / steps).toFixed(3)),
    'steps/s': Math.round((steps / median) * 1000),
  };
}

async function measure(workload: Workload): Promise<Row> {
  const home = mkdtempSync(join(tmpdir(), 'praxis-bench-'));
  const praxis = await library.connect({ home });
  try {
    const timed = await time(workload.steps, () => workload.run(praxis));
    const syncs = await countSyncs((await praxis.coordinatorPid())!, () => workload.run(praxis));
    return {
      ...timed,
      'syncs/step': syncs === undefined ? 'needs strace' : Number((syncs / workload.steps).toFixed(3)),
    };
  } finally {
    await praxis.stop();
    await praxis.close();
    rmSync(home, { recursive: true, force: true });
  }
}

const chosen = process.argv.slice(2).map((name) => name.toLowerCase());
const workloads = [chain(200), many(1000, 10, 100), wide(10_000), shellChain(200)];
const table: Record<string, Row> = {};
for (const workload of workloads) {
  if (chosen.length === 0 || chosen.includes(workload.name.toLowerCase()))
    table[workload.name] = await measure(workload);
}
for (const tasks of chosen.length === 0 || chosen.includes('preflight') ? [10_000, 100_000] : []) {
  table[`Preflight ${tasks}`] = await time(tasks, preflightOfChain(library, tasks));
}
console.log(
  `Node ${process.versions.node}, ${availableParallelism()} × ${cpus()[0]?.model}; median of ${RUNS} warm runs`,
);
console.table(table);
