// Single runs that are very wide, long, deep or heavy.

import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Praxis } from '../src/index.ts';
import { upTo } from './contender.ts';
import { childrenOf, mebibytes, pidOf } from './processes.ts';
import { against, medianOf, ratio, timed, withPraxis, type Figure } from './support.ts';
import { CALL, chainOf, CWD, fanOutOf, outputOf, rateOf, wideOf, wideRate } from './workflows.ts';

const GIB = 2 ** 30;

export async function wider(): Promise<Figure[]> {
  const slower = (await wideRate(10_000)) / (await wideRate(100_000));
  return [
    { name: 'The time for a step of Wide at 100000, over that at 10000', ...ratio(slower, { most: 1.5 }) },
  ];
}

export function long(): Promise<Figure[]> {
  const [passes, width] = [1000, 1000];
  const workflow = {
    steps: {
      again: { loop: { max: passes }, steps: { all: fanOutOf(width) } },
      hear: { needs: 'again', wait: { signal: 'go' } },
    },
  };
  return withPraxis(async (praxis) => {
    const work = await praxis.run(workflow, { cwd: CWD });
    const pid = await pidOf(praxis);
    const tenths: { at: number; memory: number }[] = [];
    while (tenths.length < 10) {
      const { usage, holds } = await work.status({ limit: 1 });
      assert.deepEqual(holds, []);
      if (Number(usage.attempts.spent) < ((tenths.length + 1) * passes * width) / 10) await sleep(50);
      else tenths.push({ at: performance.now(), memory: mebibytes(pid, 'VmRSS') });
    }
    const took = (tenth: number): number => tenths[tenth - 1]!.at - tenths[tenth - 2]!.at;
    await work.wait();
    await praxis.stop();
    await sleep(200);
    await praxis.query({ type: 'whoami' });
    return [
      {
        name: `The last tenth of ${passes * width} steps, over the second`,
        ...ratio(took(10) / took(2), { most: 1.2 }),
      },
      {
        name: 'Memory at their ends',
        measured: [1, 9].map((at) => `${tenths[at]!.memory.toFixed(0)} MiB`).join(', '),
      },
      { name: 'Reopening it', measured: `${(await timed(() => work.status({ limit: 1 }))).toFixed(0)} ms` },
    ];
  });
}

/** Every level has a limit, and every step reserves against all of them. */
export async function contention(): Promise<Figure[]> {
  const [branches, passes, depth] = [64, 150, 16];
  const limits = { cost: '$1000' };
  const work = { loop: { max: passes }, steps: { one: { call: CALL, with: 1, maxCost: '$0.01' } } };
  const nested = upTo(depth - 2).reduce<object>(
    (inner, at) => ({ limits, steps: { [`level${at}`]: inner } }),
    work,
  );
  const all = { each: upTo(branches), steps: { nested }, output: 1 };
  const rate = await rateOf(
    { limits, steps: { all }, output: '${{ size(steps.all.output) }}' },
    branches * passes,
    branches,
  );
  return [
    {
      name: `${branches} branches under one limit, ${depth} deep, over Wide's rate`,
      ...ratio(rate / (await wideRate(10_000)), { least: 0.5 }),
    },
  ];
}

async function peakOf(praxis: Praxis): Promise<number> {
  const pid = await pidOf(praxis);
  return [pid, ...childrenOf(pid)].reduce((sum, one) => sum + mebibytes(one, 'VmHWM'), 0);
}

export async function* gibibyte(): AsyncGenerator<Figure> {
  const scripts = {
    'an artifact': `head -c $BYTES /dev/zero > "$PRAXIS_ARTIFACTS/large"`,
    'a log': 'yes "a line of the log" | head -c $BYTES >&2',
  };
  for (const [what, run] of Object.entries(scripts)) {
    yield await withPraxis(async (praxis) => {
      const peakAfter = async (bytes: number): Promise<number> => {
        const work = await praxis.run(
          { steps: { write: { run, env: { BYTES: String(bytes) } } } },
          { cwd: CWD },
        );
        const digest = (await work.wait()).steps[0]!.artifacts?.[0]?.digest;
        let read = 0;
        for await (const chunk of await (digest ? praxis.artifact(digest) : praxis.log(`${work.id}.a1`)))
          read += (chunk as Buffer).length;
        assert.equal(read, bytes);
        return peakOf(praxis);
      };
      const small = await peakAfter(1024);
      return {
        name: `Extra memory to write and read 1 GiB as ${what}`,
        ...against((await peakAfter(GIB)) - small, ' MiB', { most: 100 }),
      };
    });
  }
}

export function fairness(): Promise<Figure[]> {
  return withPraxis(async (praxis) => {
    const small = (): Promise<number> =>
      medianOf(async () => assert.equal(await outputOf(praxis, chainOf(3)), 3), 9, 1);
    const aloneMs = await small();
    const huge = await praxis.run(wideOf(500_000), { cwd: CWD });
    const besideMs = await small();
    assert.equal((await huge.status({ limit: 1 })).run.state, 'RUNNING');
    return [
      {
        name: 'A run of three steps, alone and beside a fan-out of 500000',
        measured: `${aloneMs.toFixed(0)} ms, ${besideMs.toFixed(0)} ms`,
      },
    ];
  });
}
