// Where the package's own files are. The build keeps each program at its place, and this module two folders deep.

import { extname, join } from 'node:path';

export const PACKAGE_ROOT = join(import.meta.dirname, '..', '..');

/** What is started as a process of its own. */
export const PROGRAMS = [
  'cli/bin',
  'cli/demo/agent',
  'host/main',
  'host/chore-main',
  'host/mission-main',
  'worker/runner-main',
  'worker/functions-main',
  'worker/reaper-main',
  'worker/sandbox/network/forwarder-main',
  'worker/sandbox/network/tunnel-main',
  'worker/step-tools/main',
] as const;

/** The sources run as `.ts` and the package as `.js`. */
export function programFile(name: (typeof PROGRAMS)[number]): string {
  return join(import.meta.dirname, '..', name + extname(import.meta.filename));
}
