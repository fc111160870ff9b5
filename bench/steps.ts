import { setTimeout as sleep } from 'node:timers/promises';

/** The cheapest step whose result can be checked. */
export function next(input: number): number {
  return input + 1;
}

/** The time, finer than `Date.now` gives it, and how long it has been since the one that is given. */
export function stamp(before: number | string): { at: number; sinceMs: number } {
  const at = performance.timeOrigin + performance.now();
  return { at, sinceMs: at - Number(before) };
}

export function linger(ms: number, { signal }: { signal: AbortSignal }): Promise<void> {
  return sleep(ms, undefined, { signal });
}

export function echo(input: string): string {
  return input;
}
