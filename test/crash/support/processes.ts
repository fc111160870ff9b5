// Finds the processes of one test, through `/proc`.

import { readdirSync, readFileSync, readlinkSync } from 'node:fs';

export interface Process {
  pid: number;
  command: string;
}

export type WorkerKind = 'runner' | 'functions';

/** Empty for a process that has ended in the meantime, or that is somebody else's. */
function orNothing(read: () => string): string {
  try {
    return read();
  } catch {
    return '';
  }
}

/** A zombie has no command. */
function living(pids: string[]): Process[] {
  return pids
    .map((pid) => ({
      pid: Number(pid),
      command: orNothing(() => readFileSync(`/proc/${pid}/cmdline`, 'utf8')).replaceAll('\0', ' '),
    }))
    .filter(({ command }) => command !== '');
}

const allPids = (): string[] => readdirSync('/proc').filter((name) => /^\d+$/.test(name));

export function isAlive(pid: number): boolean {
  return living([String(pid)]).length > 0;
}

export function childrenOf(parent: number): Process[] {
  return living(
    allPids().filter((pid) => {
      const stat = orNothing(() => readFileSync(`/proc/${pid}/stat`, 'latin1'));
      return stat.slice(stat.lastIndexOf(')') + 2).split(' ')[1] === String(parent);
    }),
  );
}

export function workersOf(coordinator: number, kind: WorkerKind): number[] {
  return childrenOf(coordinator)
    .filter(({ command }) => command.includes(`/${kind}-main.`))
    .map(({ pid }) => pid);
}

/** Those that work in the folder, as steps do, or that name it, as coordinators and runners do. */
export function processesOf(folder: string): Process[] {
  return living(allPids()).filter(
    ({ pid, command }) =>
      command.includes(folder) || orNothing(() => readlinkSync(`/proc/${pid}/cwd`)).startsWith(folder),
  );
}

/** False if it had ended already. */
export function sigkill(pid: number): boolean {
  try {
    return process.kill(pid, 'SIGKILL');
  } catch {
    return false;
  }
}
