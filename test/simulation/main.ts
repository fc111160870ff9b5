// npm run simulate -- --seed N              replays one history, with a trace
// npm run simulate -- --from N --count N    runs many, and prints coverage and every failing seed

import { parseArgs } from 'node:util';
import { Coverage } from './coverage.ts';
import type { Objection } from './oracles/witness.ts';
import { simulate } from './simulation.ts';
import { startWatchdog } from './watchdog.ts';

const USAGE = 'Usage: npm run simulate -- --seed N | [--from N] [--count N]';
const PROGRESS_EVERY = 10_000;

function wholeNumber(text: string): number {
  if (/^\d{1,9}$/.test(text)) return Number(text);
  console.error(USAGE);
  process.exit(2);
}

function report(seed: number, { oracle, message }: Objection): void {
  console.log(`seed ${seed} fails ${oracle}: ${message}`);
}

async function replay(seed: number): Promise<boolean> {
  const { objections, hashes } = await simulate(seed, { trace: console.log });
  console.log(`journal hashes: ${hashes.join(' ')}`);
  for (const objection of objections) report(seed, objection);
  return objections.length === 0;
}

async function survey(from: number, count: number): Promise<boolean> {
  const coverage = new Coverage();
  const failing: number[] = [];
  const begin = startWatchdog();
  const [startedAt, startedCpu] = [performance.now(), process.cpuUsage()];
  for (let done = 0; done < count; done++) {
    if (done > 0 && done % PROGRESS_EVERY === 0) console.log(`${done} histories, ${failing.length} failing`);
    begin(from + done);
    const history = await simulate(from + done);
    coverage.add(history.coverage);
    if (history.objections.length === 0) continue;
    failing.push(from + done);
    report(from + done, history.objections[0]!);
  }
  const { user, system } = process.cpuUsage(startedCpu);
  const each = (ms: number): string => (ms / count).toFixed(1);
  for (const kind of [...coverage.counts.keys()].sort())
    console.log(`${String(coverage.counts.get(kind)).padStart(10)} ${kind}`);
  console.log(
    `${count} histories from seed ${from}: ${each(performance.now() - startedAt)} ms each, ${each((user + system) / 1000)} ms of CPU`,
  );
  console.log(`Failing seeds: ${failing.join(' ') || 'none'}`);
  console.log(`Never reached: ${coverage.unreached.join(', ') || 'nothing'}`);
  return failing.length + coverage.unreached.length === 0;
}

const { values } = parseArgs({
  options: {
    seed: { type: 'string' },
    from: { type: 'string', default: '1' },
    count: { type: 'string', default: '1000' },
  },
});
const passed = await (values.seed === undefined
  ? survey(wholeNumber(values.from), wholeNumber(values.count))
  : replay(wholeNumber(values.seed)));
process.exitCode = passed ? 0 : 1;
