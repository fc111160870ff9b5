// The real clock, files and ids.

import { hash, randomInt } from 'node:crypto';
import { existsSync } from 'node:fs';
import { readdir, readFile, stat } from 'node:fs/promises';
import type { Clock, Files } from '../engine/ports.ts';
import { artifactPath, type HomeLayout } from '../protocol/home.ts';

const LONGEST_TIMEOUT_MS = 2 ** 31 - 1;
/** Thirty-two characters that are hard to misread. */
const ID_ALPHABET = '0123456789abcdefghjkmnpqrstvwxyz';
const BURST_MS = 250;
const BURST_PREFIX_LENGTH = 2;
const ID_LENGTH = 8;

function after(ms: number, run: () => void): () => void {
  if (ms <= LONGEST_TIMEOUT_MS) {
    const timer = setTimeout(run, ms);
    return () => clearTimeout(timer);
  }
  let cancel = after(LONGEST_TIMEOUT_MS, () => (cancel = after(ms - LONGEST_TIMEOUT_MS, run)));
  return () => cancel();
}

export const systemClock: Clock = {
  now: () => Date.now(),
  awake: () => performance.now(),
  after,
  soon: (run) => void setImmediate(run),
};

export function homeFiles(home: HomeLayout): Files {
  return {
    async content(digest) {
      const bytes = await readFile(artifactPath(home, digest)).catch(() => undefined);
      return bytes && hash('sha256', bytes) === digest ? bytes.toString('utf8') : null;
    },
    size: async (path) => (await stat(path, { throwIfNoEntry: false }))?.size,
    names: async (folder) => (existsSync(folder) ? readdir(folder) : []),
  };
}

const randomText = (length: number): string =>
  Array.from({ length }, () => ID_ALPHABET[randomInt(ID_ALPHABET.length)]).join('');

let burst = { number: -1, prefix: '', ids: new Set<string>() };

/** Ids of one moment begin alike, so that a commit of many new work orders changes few pages of an index. */
export function newId(): string {
  const number = Math.floor(performance.now() / BURST_MS);
  if (number !== burst.number) burst = { number, prefix: randomText(BURST_PREFIX_LENGTH), ids: new Set() };
  const id = burst.prefix + randomText(ID_LENGTH - BURST_PREFIX_LENGTH);
  if (burst.ids.has(id)) return newId();
  burst.ids.add(id);
  return id;
}
