// The sign-in of each server, in a file of its own in the home. Its token names a user, and decides nothing.

import { mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { renameOver } from '../../protocol/platform.ts';

export interface KeptSignIn {
  user: string;
  token: string;
  expiresAt?: number;
}

function fileOf(home: string, url: string): string {
  return join(home, 'sign-ins', `${encodeURIComponent(url)}.json`);
}

/** One that has expired still says whom to sign in again. */
export function keptSignIn(home: string, url: string): KeptSignIn | undefined {
  try {
    const kept = JSON.parse(readFileSync(fileOf(home, url), 'utf8')) as KeptSignIn;
    return typeof kept.token === 'string' ? kept : undefined;
  } catch {
    // Signing in again mends a damaged file as well as a missing one.
    return undefined;
  }
}

export function keepSignIn(home: string, url: string, { user, token, expiresAt }: KeptSignIn): void {
  const file = fileOf(home, url);
  const draft = `${file}.${process.pid}`;
  mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
  writeFileSync(draft, JSON.stringify({ user, token, expiresAt }), { mode: 0o600 });
  renameOver(draft, file);
}

export function forgetSignIn(home: string, url: string): void {
  rmSync(fileOf(home, url), { force: true });
}
