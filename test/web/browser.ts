import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { chromium, type Browser } from 'playwright-core';
import { API_PATH } from '../../src/protocol/version.ts';

export function launch(): Promise<Browser> {
  return chromium.launch({
    executablePath: execFileSync('which', ['chromium'], { encoding: 'utf8' }).trim(),
  });
}

export function originOf(home: string): string {
  return JSON.parse(readFileSync(join(home, 'coordinator.json'), 'utf8')).url;
}

/** A one-use link, as `praxis ui` gets it. */
export async function linkTo(home: string, path = '/'): Promise<string> {
  const response = await fetch(`${originOf(home)}${API_PATH}/links`, {
    method: 'POST',
    headers: { authorization: `Bearer ${readFileSync(join(home, 'operator.token'), 'utf8').trim()}` },
  });
  const given = new URL(((await response.json()) as { url: string }).url);
  return new URL(path + given.hash, given).href;
}
