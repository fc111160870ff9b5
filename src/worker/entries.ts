// How the worker processes are started and named.

import { hash } from 'node:crypto';
import { programFile } from '../protocol/installation.ts';

const QUIET = '--disable-warning=ExperimentalWarning';

export const workerArguments = {
  // The time that a spawn takes grows with the parent's memory.
  runner: [QUIET, '--max-semi-space-size=2', programFile('worker/runner-main')],
  functions: [QUIET, programFile('worker/functions-main')],
  reaper: [QUIET, programFile('worker/reaper-main')],
  forwarder: [QUIET, programFile('worker/sandbox/network/forwarder-main')],
  tunnel: [QUIET, programFile('worker/sandbox/network/tunnel-main')],
};

export function homeTag(homeRoot: string): string {
  return hash('sha256', homeRoot).slice(0, 10);
}
