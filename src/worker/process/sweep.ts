// Finds and kills what is left of an attempt or a worker, by the markers in the processes' environments.

import { setTimeout as sleep } from 'node:timers/promises';
import { ATTEMPT_MARKER, WORKER_MARKER, type SweepTarget } from '../../protocol/worker-messages.ts';
import { listProcesses } from './process-table.ts';
import { signalTree, sweepOrphans } from './windows-trees.ts';

/** A process in uninterruptible sleep outlasts any wait, but with SIGKILL pending it runs no more code. */
const MAX_ROUNDS = 100;
const ROUND_PAUSE_MS = 5;

/** False when there was no such process. A negative `pid` names a process group. */
export function sendSignal(pid: number, signal: NodeJS.Signals): boolean {
  if (process.platform === 'win32' && pid < 0) return signalTree(-pid, signal);
  try {
    return process.kill(pid, signal);
  } catch {
    return false;
  }
}

/** Resolves once the processes are gone. */
export async function sweep(target: SweepTarget): Promise<void> {
  if (process.platform === 'win32') return sweepOrphans(target, (pid) => sendSignal(pid, 'SIGKILL'));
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
  const all = await listProcesses();
  const marked = all.map(({ environment }) => isMarked(environment, target));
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

function isMarked(environment: string[], target: SweepTarget): boolean {
  const { attempts, home = '' } = target;
  const valueOf = (name: string): string | undefined =>
    environment.findLast((entry) => entry.startsWith(`${name}=`))?.slice(name.length + 1);
  const worker = valueOf(WORKER_MARKER);
  if (worker !== undefined && worker === target.worker) return true;
  const attempt = valueOf(ATTEMPT_MARKER);
  return attempt !== undefined && attempts?.includes(attempt) === true && (worker?.startsWith(home) ?? true);
}
