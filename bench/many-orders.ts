// Homes with very many work orders.

import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Json, Praxis, Query } from '../src/index.ts';
import { cpuMs, mebibytes, pidOf } from './processes.ts';
import { against, inLanes, medianOf, quantile, ratio, timed, withPraxis, type Figure } from './support.ts';
import { CWD, outputOf, wideRate } from './workflows.ts';

const WAITING = 100_000;
const SAMPLES = 300;
const AWAITING_SIGNAL = { steps: { hear: { wait: { signal: 'go' } } } };

async function fill(praxis: Praxis, count: number, workflow: object): Promise<string[]> {
  const { credentials: _, ...source } = await praxis.prepare(workflow, CWD);
  const ids: string[] = [];
  await inLanes(count, 100, async () =>
    ids.push((await praxis.command({ type: 'start', ...source, inputs: {} })).workOrderId!),
  );
  return ids;
}

async function restartMs(praxis: Praxis): Promise<number> {
  const times: number[] = [];
  for (let round = 0; round < 5; round++) {
    await praxis.stop();
    await sleep(200);
    times.push(await timed(() => praxis.query({ type: 'list', filter: 'inbox' })));
  }
  return quantile(times, 0.5);
}

async function slowestQuery(praxis: Praxis, workOrderId: string): Promise<Figure> {
  const queries: Query[] = [
    ...(['all', 'open', 'inbox', 'schedules'] as const).map((filter) => ({ type: 'list', filter }) as const),
    { type: 'list', filter: 'all', search: 'nothing has this name' },
    ...(['status', 'why', 'history', 'logs', 'ledgers'] as const).map((type) => ({ type, workOrderId })),
  ];
  const times: [number, Query][] = [];
  for (const query of queries) times.push([await medianOf(() => praxis.query(query), 5, 1), query]);
  const [ms, query] = times.toSorted(([a], [b]) => b - a)[0]!;
  return { name: `The slowest query beside them, ${JSON.stringify(query)}`, measured: `${ms.toFixed(1)} ms` };
}

export function waiting(): Promise<Figure[]> {
  return withPraxis(async (praxis) => {
    const emptyMs = await restartMs(praxis);
    const [first] = await fill(praxis, WAITING, AWAITING_SIGNAL);
    const pid = await pidOf(praxis);
    await sleep(20_000);
    const before = cpuMs(pid);
    await sleep(10_000);
    return [
      { name: `Memory with ${WAITING} waiting`, ...against(mebibytes(pid, 'VmRSS'), ' MiB', { most: 200 }) },
      { name: 'CPU meanwhile', ...against((cpuMs(pid) - before) / 100, '%', { most: 1 }) },
      await slowestQuery(praxis, first!),
      {
        name: "A restart's first answer, over an empty home's",
        ...ratio((await restartMs(praxis)) / emptyMs, { most: 2 }),
      },
    ];
  });
}

export function busy(): Promise<Figure[]> {
  const working = {
    steps: { again: { loop: { max: 100_000 }, steps: { work: { call: './steps.ts#linger', with: 50 } } } },
  };
  const stamp = './steps.ts#stamp';
  const handingOn = {
    steps: {
      one: { call: stamp, with: 0 },
      two: { needs: 'one', call: stamp, with: '${{ steps.one.output.at }}' },
    },
    output: '${{ steps.two.output.sinceMs }}',
  };
  return withPraxis(async (praxis) => {
    const ids = await fill(praxis, 10_000, AWAITING_SIGNAL);
    await fill(praxis, 32, working);
    const p95 = async (
      name: string,
      most: number,
      sample: (at: number) => Promise<Json>,
    ): Promise<Figure> => {
      const times: number[] = [];
      for (let at = 0; at < SAMPLES; at++) times.push(Number(await sample(at)));
      return {
        name: `${name} at p95, with 10000 open and 32 running`,
        ...against(quantile(times, 0.95), ' ms', { most }),
      };
    };
    return [
      await p95('A status', 25, (at) => timed(() => praxis.work(ids[at * 31]!).status())),
      await p95('A durable pause', 50, (at) => timed(() => praxis.work(ids[at * 31 + 1]!).pause())),
      await p95("From a step's end to the next one's start", 25, () => outputOf(praxis, handingOn)),
    ];
  });
}

export async function timers(): Promise<Figure[]> {
  const wide = await wideRate(10_000);
  return withPraxis(async (praxis) => {
    // Late enough that none is due before all are made.
    const due =
      Date.now() +
      100 * (await timed(() => fill(praxis, WAITING / 100, { steps: { rest: { wait: { for: '1ms' } } } })));
    const ids = await fill(praxis, WAITING, {
      steps: { rest: { wait: { until: new Date(due).toISOString() } } },
    });
    await praxis.stop();
    assert.ok(Date.now() < due, 'The timers began to fire too soon.');
    await sleep(due - Date.now());
    const last = praxis.work(ids.at(-1)!);
    const answers: number[] = [];
    const drainMs = await timed(async () => {
      for (let open = true; open; await sleep(100)) {
        answers.push(await timed(() => last.status()));
        open = (await praxis.query({ type: 'list', filter: 'open', limit: 1 })).workOrders.length > 0;
      }
    });
    return [
      {
        name: `Wide's rate over that of ${WAITING} overdue timers`,
        ...ratio(wide / (WAITING / drainMs), { most: 2 }),
      },
      { name: 'A status meanwhile, at p95', measured: `${quantile(answers, 0.95).toFixed(0)} ms` },
    ];
  });
}
