// The layout of a run's private folder.

import { join } from 'node:path';

export function sharedFolder(folder: string): string {
  return join(folder, 'shared');
}

export function inputsFolder(folder: string): string {
  return join(folder, 'inputs');
}

export function cacheFolder(folder: string): string {
  return join(folder, 'cache');
}

export function sessionsFolder(folder: string): string {
  return join(folder, 'sessions');
}

/** Holds what one process writes for Praxis, until the attempt ends. */
export function scratchFolder(folder: string, attemptId: string): string {
  return join(folder, 'attempts', encodeURIComponent(attemptId));
}

/** Holds the scratch folders of one function worker's calls. */
export function workerFolder(folder: string, workerId: string): string {
  return join(folder, 'calls', workerId);
}

export function callFolder(folder: string, workerId: string, attemptId: string): string {
  return join(workerFolder(folder, workerId), encodeURIComponent(attemptId));
}

export function scratchFiles(scratch: string): Record<'artifacts' | 'handoff' | 'usage' | 'output', string> {
  return {
    artifacts: `${scratch}/artifacts`,
    handoff: `${scratch}/handoff.json`,
    usage: `${scratch}/usage.json`,
    output: `${scratch}/output`,
  };
}
