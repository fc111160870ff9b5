// node heat.ts MODULE WORKLOAD: one engine on one workload, in a process and a folder of its own. It prints a Result.

import assert from 'node:assert/strict';
import type { Contender, Start } from './contender.ts';
import { inFolder, inLanes, medianOf, timed } from './support.ts';
import { countSyncs } from './syncs.ts';

export interface Result {
  msPerStep: number;
  syncsPerStep: number | undefined;
}

const WARM_UP_MS = 3000;
const RUNS = 5;
/** An engine that takes longer for one run is timed on that run alone. */
const PATIENCE_MS = 20_000;

const WORKLOADS = {
  Chain: { steps: 200, run: async (engine: Contender) => assert.equal(await engine.chain(200), 200) },
  Many: {
    steps: 10_000,
    run: (engine: Contender) => inLanes(1000, 100, async () => assert.equal(await engine.chain(10), 10)),
  },
  Wide: { steps: 10_000, run: async (engine: Contender) => assert.equal(await engine.wide(10_000), 10_000) },
};
export type Workload = keyof typeof WORKLOADS;

const [module, name] = process.argv.slice(2) as [string, Workload];
const { start } = (await import(module)) as { start: Start };
const { steps, run } = WORKLOADS[name];

async function measure(engine: Contender): Promise<Result> {
  const work = (): Promise<void> => run(engine);
  await engine.chain(1);
  const firstMs = await timed(work);
  if (firstMs > PATIENCE_MS) return { msPerStep: firstMs / steps, syncsPerStep: undefined };
  for (let warmedMs = firstMs; warmedMs < WARM_UP_MS;) warmedMs += await timed(work);
  const msPerStep = (await medianOf(work, RUNS, 0)) / steps;
  const syncs = await countSyncs(await engine.pids(), work);
  return { msPerStep, syncsPerStep: syncs && syncs / steps };
}

const result = await inFolder(async (folder) => {
  const engine = await start(folder);
  return measure(engine).finally(() => engine.stop());
});
console.log(JSON.stringify(result));
process.exit();
