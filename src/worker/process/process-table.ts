// The machine's processes: from `/proc` on Linux, and from `ps` elsewhere.

import { execFile } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { readdir, readFile } from 'node:fs/promises';
import { promisify } from 'node:util';

const KERNEL_THREAD_FLAG = 0x200000;
/** The old form of the options, in which `e` adds the environment on both macOS and Linux. */
const PS_ARGUMENTS = [
  'axeww',
  ...['pid', 'ppid', 'pgid', 'stat', 'command'].flatMap((name) => ['-o', `${name}=`]),
];

interface LiveProcess {
  pid: number;
  parent: number;
  group: number;
}

export interface ListedProcess extends LiveProcess {
  /** As `NAME=value`. From `ps`, they are split at spaces, and the arguments are among them. */
  environment: string[];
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

export async function listProcesses(): Promise<ListedProcess[]> {
  const all = await (process.platform === 'linux' ? fromProc() : fromPs()).catch(() => []);
  return all.filter(({ pid }) => pid > 1 && pid !== process.pid);
}

async function fromProc(): Promise<ListedProcess[]> {
  const live = (await readdir('/proc')).flatMap(
    (name) => (Number(name) > 1 && liveProcess(Number(name))) || [],
  );
  return Promise.all(
    live.map(async (each) => {
      // Reading this file can block on the other process, so it stays off the event loop.
      const environment = await readFile(`/proc/${each.pid}/environ`, 'utf8').catch(() => '');
      return { ...each, environment: environment.split('\0') };
    }),
  );
}

async function fromPs(): Promise<ListedProcess[]> {
  const { stdout } = await promisify(execFile)('/bin/ps', PS_ARGUMENTS, { env: {}, maxBuffer: Infinity });
  return [...stdout.matchAll(/^ *(\d+) +(\d+) +(\d+) +[^Z\s]\S* +(.*)$/gm)].map(
    ([, pid, parent, group, words = '']) => ({
      pid: Number(pid),
      parent: Number(parent),
      group: Number(group),
      environment: words.split(' '),
    }),
  );
}
