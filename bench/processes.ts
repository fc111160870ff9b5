// What a coordinator and its workers take, from /proc.

import { readFileSync } from 'node:fs';
import type { Praxis } from '../src/index.ts';

/** `VmRSS` is what it has now, and `VmHWM` the most that it has had. */
export function mebibytes(pid: number, which: 'VmRSS' | 'VmHWM'): number {
  return (
    Number(new RegExp(`${which}:\\s+(\\d+)`).exec(readFileSync(`/proc/${pid}/status`, 'utf8'))![1]) / 1024
  );
}

export function cpuMs(pid: number): number {
  return Number(readFileSync(`/proc/${pid}/schedstat`, 'utf8').split(' ')[0]) / 1e6;
}

export function childrenOf(pid: number): number[] {
  return readFileSync(`/proc/${pid}/task/${pid}/children`, 'utf8').split(' ').filter(Boolean).map(Number);
}

export const pidOf = async (praxis: Praxis): Promise<number> => (await praxis.coordinatorPid())!;
