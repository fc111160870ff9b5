import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import type { Praxis } from '../src/index.ts';

export const built = (file: string): URL => new URL(`../dist/${file}`, import.meta.url);

export const library = (await import(built('index.js').href)) as typeof import('../src/index.ts');
export const COMMAND = fileURLToPath(built('cli/bin.js'));

export function quantile(values: number[], share: number): number {
  return values.toSorted((a, b) => a - b)[Math.min(values.length - 1, Math.floor(values.length * share))]!;
}

export async function timed(work: () => unknown): Promise<number> {
  const began = performance.now();
  await work();
  return performance.now() - began;
}

/** In milliseconds. */
export async function medianOf(work: () => unknown, runs: number, warmUps: number): Promise<number> {
  const times: number[] = [];
  for (let round = 0; round < warmUps + runs; round++) times.push(await timed(work));
  return quantile(times.slice(warmUps), 0.5);
}

/** Does `work` that many times, with some under way at once. */
export async function inLanes(
  count: number,
  lanes: number,
  work: (index: number) => Promise<unknown>,
): Promise<void> {
  let next = 0;
  const lane = async (): Promise<void> => {
    while (next < count) await work(next++);
  };
  await Promise.all(Array.from({ length: lanes }, lane));
}

export async function inFolder<Result>(work: (folder: string) => Promise<Result>): Promise<Result> {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'praxis-bench-')));
  return work(folder).finally(() => rmSync(folder, { recursive: true, force: true, maxRetries: 5 }));
}

export async function untilReady<Result>(attempt: () => Promise<Result>): Promise<Result> {
  for (const deadline = Date.now() + 60_000; ; await sleep(5)) {
    try {
      return await attempt();
    } catch (error) {
      if (Date.now() > deadline) throw error;
    }
  }
}

export interface Figure {
  name: string;
  measured: string;
  target?: string;
  met?: boolean;
}

type Bound = { least: number } | { most: number };

export function against(value: number, unit: string, bound: Bound): Omit<Figure, 'name'> {
  const measured = `${Number(value.toPrecision(3))}${unit}`;
  return 'least' in bound
    ? { measured, target: `at least ${bound.least}${unit}`, met: value >= bound.least }
    : { measured, target: `at most ${bound.most}${unit}`, met: value <= bound.most };
}

export const ratio = (value: number, bound: Bound): Omit<Figure, 'name'> => against(value, '×', bound);

/** A coordinator on an empty home, which ends with `work`. */
export function withPraxis<Result>(work: (praxis: Praxis) => Promise<Result>): Promise<Result> {
  return inFolder(async (folder) => {
    const praxis = await library.connect({ home: join(folder, 'home') });
    return work(praxis).finally(() => praxis.stop({ force: true }).then(() => praxis.close()));
  });
}
