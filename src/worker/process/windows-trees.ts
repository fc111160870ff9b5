// Windows has no process groups, and shows no process's environment. A tree is found by its parents' ids.

import { execFile, spawnSync, type ChildProcess } from 'node:child_process';
import { win32 } from 'node:path';
import { promisify } from 'node:util';
import type { SweepTarget } from '../../protocol/worker-messages.ts';

const TIMEOUT_MS = 30_000;
const MAX_ROUNDS = 3;
/** The clock that stamps a process moves in steps. */
const SLACK_MS = 50;
const LIST = [
  'Get-CimInstance Win32_Process | Where-Object CreationDate | ForEach-Object {',
  "'{0} {1} {2}' -f $_.ProcessId, $_.ParentProcessId, ([DateTimeOffset]$_.CreationDate).ToUnixTimeMilliseconds() }",
].join(' ');
const OPTIONS = { windowsHide: true, timeout: TIMEOUT_MS };

const system = (program: string): string =>
  win32.join(process.env.SystemRoot ?? 'C:\\Windows', 'System32', program);

/** The id of a process that has ended is soon another's, so only these are ever ended by their id. */
const live = new Set<number>();

export function trackTree(child: ChildProcess): void {
  const { pid } = child;
  if (pid === undefined) return;
  live.add(pid);
  child.once('exit', () => live.delete(pid));
}

/** A tree can be ended at once, and neither asked to end nor frozen. */
export function signalTree(pid: number, signal: NodeJS.Signals): boolean {
  if (!live.has(pid) || signal === 'SIGSTOP' || signal === 'SIGCONT') return false;
  spawnSync(system('taskkill.exe'), ['/PID', String(pid), '/T', '/F'], { ...OPTIONS, stdio: 'ignore' });
  return true;
}

/**
 * What ended processes have left, from lines of id, parent and time of birth. A process keeps its dead parent's
 * id, so one counts as a child only if it was born while that parent lived.
 */
export function orphansIn(listing: string, { groups = [], lived }: SweepTarget): number[] {
  if (!lived) return [];
  const all = [...listing.matchAll(/^(\d+) (\d+) (\d+)/gm)].map(([, pid, parent, bornAt]) => ({
    pid: Number(pid),
    parent: Number(parent),
    bornAt: Number(bornAt),
  }));
  const successors = new Map(
    all.filter(({ pid }) => groups.includes(pid)).map(({ pid, bornAt }) => [pid, bornAt]),
  );
  const doomed = new Set(
    all.filter(
      ({ parent, bornAt }) =>
        groups.includes(parent) &&
        bornAt >= lived.from - SLACK_MS &&
        bornAt <= lived.to &&
        bornAt < (successors.get(parent) ?? Infinity),
    ),
  );
  for (const { pid, bornAt } of doomed) {
    for (const each of all) if (each.parent === pid && each.bornAt >= bornAt) doomed.add(each);
  }
  return [...doomed].map(({ pid }) => pid);
}

export async function sweepOrphans(target: SweepTarget, kill: (pid: number) => boolean): Promise<void> {
  const powershell = system('WindowsPowerShell\\v1.0\\powershell.exe');
  for (let round = 0; target.lived && round < MAX_ROUNDS; round++) {
    const listing = await promisify(execFile)(
      powershell,
      ['-NoProfile', '-NonInteractive', '-Command', LIST],
      OPTIONS,
    ).then(
      ({ stdout }) => stdout,
      () => '',
    );
    if (orphansIn(listing, target).filter(kill).length === 0) return;
  }
}
