// Finds and kills what is left of an attempt or a worker, by the markers in the processes' environments.

import { readFileSync } from 'node:fs';
import { readdir, readFile } from 'node:fs/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { ATTEMPT_MARKER, WORKER_MARKER, type SweepTarget } from '../../protocol/worker-messages.ts';

/** A process in uninterruptible sleep outlasts any wait, but with SIGKILL pending it runs no more code. */
const MAX_ROUNDS = 100;
const ROUND_PAUSE_MS = 5;
const KERNEL_THREAD_FLAG = 0x200000;

interface LiveProcess {
  pid: number;
  parent: number;
  group: number;
}

/** False when there was no such process. A negative `pid` names a process group. */
export function sendSignal(pid: number, signal: NodeJS.Signals): boolean {
  try {
    return process.kill(pid, signal);
  } catch {
    return false;
  }
}

/** Undefined for a process that has ended, even if its parent has yet to learn of it. */
export function liveProcess(pid: number): LiveProcess | undefined {
  try {
    const stat = readFileSync(`/proc/${pid}/stat`, 'latin1');
    const [state, parent, group, , , , flags] = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
    if (state === 'Z' || state === 'X' || Number(flags) & KERNEL_THREAD_FLAG) return undefined;
    return { pid, parent: Number(parent), group: Number(group) };
  } catch {
    return undefined;
  }
}

/** Resolves once the processes are gone. Without `/proc`, only the named process groups can be reached. */
export async function sweep(target: SweepTarget): Promise<void> {
  const groups = new Set(target.groups);
  for (let round = 0; round < MAX_ROUNDS; round++) {
    const doomed = await findProcesses(target, groups);
    for (const group of groups) sendSignal(-group, 'SIGKILL');
    if (doomed.filter((pid) => sendSignal(pid, 'SIGKILL')).length === 0) return;
    await sleep(ROUND_PAUSE_MS);
  }
}

/** Adds to `groups` those whose leaders it finds. */
async function findProcesses(target: SweepTarget, groups: Set<number>): Promise<number[]> {
  const names = await readdir('/proc').catch(() => []);
  const all = names
    .map(Number)
    .filter((pid) => pid > 1 && pid !== process.pid)
    .flatMap((pid) => liveProcess(pid) ?? []);
  const marked = await Promise.all(all.map(({ pid }) => isMarked(pid, target)));
  const doomed = new Set<number>();
  let before: number;
  do {
    before = doomed.size;
    for (const [index, { pid, parent, group }] of all.entries()) {
      if (!marked[index] && !doomed.has(parent) && !groups.has(group)) continue;
      doomed.add(pid);
      if (group === pid) groups.add(group);
    }
  } while (doomed.size > before);
  return [...doomed];
}

async function isMarked(pid: number, target: SweepTarget): Promise<boolean> {
  const { attempts, home = '' } = target;
  // Reading this file can block on the other process, so it stays off the event loop.
  const environment = (await readFile(`/proc/${pid}/environ`, 'utf8').catch(() => '')).split('\0');
  const valueOf = (name: string): string | undefined =>
    environment.find((entry) => entry.startsWith(`${name}=`))?.slice(name.length + 1);
  const worker = valueOf(WORKER_MARKER);
  if (worker !== undefined && worker === target.worker) return true;
  const attempt = valueOf(ATTEMPT_MARKER);
  return attempt !== undefined && attempts?.includes(attempt) === true && (worker?.startsWith(home) ?? true);
}
