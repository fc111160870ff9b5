// Real pipes for a step's output. Node offers only socket pairs, and Linux cannot open those by name,
// which breaks everyday shell such as `echo oops > /dev/stderr`.

import { execFileSync } from 'node:child_process';
import { closeSync, constants, mkdtempSync, openSync, rmSync } from 'node:fs';
import { Socket } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

const O_PATH = 0o10000000;
const BATCH = 32;

/** Handles to unlinked FIFOs that nobody has open. Making one costs a process, so they are reused. */
const spare: number[] = [];
let available = process.platform === 'linux';

export interface Pipe {
  /** For the child. The caller closes it after the spawn. */
  writeEnd: number;
  reader: Socket;
}

/** Undefined where socket pairs have to do. An untrusted process's pipe is never given to another. */
export function openPipe(reusable: boolean): Pipe | undefined {
  if (spare.length === 0 && available) restock();
  const handle = spare.pop();
  if (handle === undefined) return undefined;
  const path = `/proc/self/fd/${handle}`;
  const readEnd = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK);
  const writeEnd = openSync(path, constants.O_WRONLY);
  const reader = new Socket({ fd: readEnd, readable: true, writable: false });
  reader.once('close', () => {
    if (reusable && reader.readableEnded) spare.push(handle);
    else closeSync(handle);
  });
  return { writeEnd, reader };
}

function restock(): void {
  let folder: string | undefined;
  try {
    folder = mkdtempSync(join(tmpdir(), 'praxis-pipes-'));
    const names = Array.from({ length: BATCH }, (_, index) => String(index));
    execFileSync('mkfifo', names, { cwd: folder, stdio: 'ignore' });
    for (const name of names) spare.push(openSync(join(folder, name), O_PATH));
  } catch {
    available = false;
  } finally {
    if (folder) rmSync(folder, { recursive: true, force: true });
  }
}
