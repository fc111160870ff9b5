// Turns the terminal's echo off and on. Node's raw mode would also take over Ctrl-C and Ctrl-Z, and needs stdin.

import { spawnSync } from 'node:child_process';
import { fstatSync, readFileSync } from 'node:fs';
import { isatty } from 'node:tty';

/** A script starts its background jobs in its own process group, and tells them apart only by this. */
function readsNullDevice(): boolean {
  return !isatty(0) && fstatSync(0).isCharacterDevice();
}

function isInForeground(): boolean {
  if (process.platform === 'linux') {
    const stat = readFileSync('/proc/self/stat', 'utf8');
    const [, , group, , , foreground] = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
    return group === foreground;
  }
  const ps = spawnSync('ps', ['-o', 'pgid=', '-o', 'tpgid=', '-p', String(process.pid)], {
    encoding: 'utf8',
  });
  return ps.status === 0 && /^(\d+)\s+\1$/.test(ps.stdout.trim());
}

/** Windows echoes only what a program is reading. */
function ownsKeyboard(): boolean {
  try {
    return process.platform !== 'win32' && !readsNullDevice() && isInForeground();
  } catch {
    return false;
  }
}

/** Undefined if it failed. Detached, since a Ctrl-Z that stopped it would leave this process waiting for it. */
function stty(terminal: number, ...settings: string[]): string | undefined {
  const apart = { detached: true };
  const { status, stdout } = spawnSync('stty', settings, {
    ...apart,
    stdio: [terminal, 'pipe', 'ignore'],
    encoding: 'utf8',
  });
  return status === 0 ? stdout.trim() : undefined;
}

/** Gives the function that undoes it, or nothing where the terminal is not ours to change. */
export function muteEcho(terminal: number): (() => void) | undefined {
  const found = ownsKeyboard() && stty(terminal, '-g');
  if (!found) return undefined;
  // Some terminals take whole lines without echo for a password prompt.
  stty(terminal, '-echo', '-icanon');
  const muted = stty(terminal, '-g');
  return () => {
    // When Ctrl-Z stops a wrapper such as `npx`, the shell may have put in its own settings already.
    if (stty(terminal, '-g') === muted) stty(terminal, found);
  };
}
