// A loop that never yields cannot be noticed from its own thread, so a second one names the seed and ends the run.

import { writeSync } from 'node:fs';
import { isMainThread, Worker, workerData } from 'node:worker_threads';

const PATIENCE_MS = 120_000;

/** Gives the function to call as each history begins. */
export function startWatchdog(): (seed: number) => void {
  const current = new Int32Array(new SharedArrayBuffer(Int32Array.BYTES_PER_ELEMENT));
  new Worker(new URL(import.meta.url), { workerData: current }).unref();
  return (seed) => void Atomics.store(current, 0, seed);
}

function watch(current: Int32Array): void {
  let last: number | undefined;
  setInterval(() => {
    const seed = Atomics.load(current, 0);
    if (seed !== last) return void (last = seed);
    writeSync(1, `seed ${seed} never ends\n`);
    process.kill(process.pid, 'SIGKILL');
  }, PATIENCE_MS);
}

if (!isMainThread) watch(workerData as Int32Array);
