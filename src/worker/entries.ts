// How the worker processes are started and named.

import { hash } from 'node:crypto';
import { extname, join } from 'node:path';

/** The sources run as `.ts` and the package as `.js`. */
function entry(name: string): string {
  return join(import.meta.dirname, name + extname(import.meta.filename));
}

export const PACKAGE_ROOT = join(import.meta.dirname, '..', '..');

const QUIET = '--disable-warning=ExperimentalWarning';

export const workerArguments = {
  // The time that a spawn takes grows with the parent's memory.
  runner: [QUIET, '--max-semi-space-size=2', entry('runner-main')],
  functions: [QUIET, entry('functions-main')],
  reaper: [QUIET, entry('reaper-main')],
  forwarder: [QUIET, entry('sandbox/network/forwarder-main')],
  tunnel: [QUIET, entry('sandbox/network/tunnel-main')],
};

export function homeTag(homeRoot: string): string {
  return hash('sha256', homeRoot).slice(0, 10);
}
