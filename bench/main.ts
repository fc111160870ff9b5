// npm run bench [-- NAME…]: times the built package, and prints each figure beside its target.

import { availableParallelism, cpus } from 'node:os';
import { coldStart, shell, status } from './commands.ts';
import { contention, fairness, gibibyte, long, wider } from './large-runs.ts';
import { busy, timers, waiting } from './many-orders.ts';
import { race } from './peers.ts';
import { preflightOfChain } from './preflight.ts';
import { shapes } from './shapes.ts';
import { survey } from './survey.ts';
import { library, medianOf, type Figure } from './support.ts';

async function* preflight(): AsyncGenerator<Figure> {
  for (const tasks of [10_000, 100_000]) {
    const ms = await medianOf(preflightOfChain(library, tasks), 5, 2);
    yield { name: `Preflight of ${tasks} tasks`, measured: `${(ms / tasks).toFixed(3)} ms a task` };
  }
}

const BENCHMARKS: Record<string, () => Iterable<Figure> | AsyncIterable<Figure> | Promise<Figure[]>> = {
  chain: () => race('Chain'),
  many: () => race('Many'),
  wide: () => race('Wide'),
  shell,
  status,
  'cold-start': coldStart,
  preflight,
  wider,
  waiting,
  busy,
  long,
  contention,
  timers,
  gibibyte,
  fairness,
  shapes,
  survey,
};

const chosen = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(BENCHMARKS);
const unknown = chosen.find((name) => !Object.hasOwn(BENCHMARKS, name));
if (unknown !== undefined) {
  console.error(`There is no benchmark ${unknown}. There are: ${Object.keys(BENCHMARKS).join(', ')}`);
  process.exit(2);
}

console.log(`Node ${process.versions.node}, ${availableParallelism()} × ${cpus()[0]?.model}`);
for (const benchmark of chosen) {
  for await (const { name, measured, target, met } of await BENCHMARKS[benchmark]!())
    console.log(`${name}: ${measured}${target ? ` (${met ? 'met' : 'MISSED'}: ${target})` : ''}`);
}
process.exit();
