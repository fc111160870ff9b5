// Records as files: lines of JSON, gzipped. Most are small, and for those a stream costs more than all the rest.

import {
  closeSync,
  createReadStream,
  fsync,
  mkdirSync,
  openSync,
  readFileSync,
  renameSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { rm } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { pipeline } from 'node:stream';
import { setImmediate } from 'node:timers/promises';
import { promisify } from 'node:util';
import { createGunzip, gunzipSync, gzipSync } from 'node:zlib';
import type { ArchiveFiles } from '../engine/ports.ts';
import { DamagedRecord } from '../engine/retention/record.ts';
import type { HomeLayout } from '../protocol/home.ts';
import { syncFolder } from '../worker/store/content-store.ts';
import { tryLock } from './gc-lock.ts';

/** Above any request, and so above any line. */
const MAX_LINE_CHARACTERS = 400 * 1024 * 1024;
const CHARACTERS_PER_MEMBER = 256 * 1024;
const SMALL_BYTES = 16 * 1024;

export const RECORD_SUFFIX = '.audit.jsonl.gz';

/** The file appears whole and durable, or not at all. */
export async function writeWhole(path: string, fill: (draft: string) => Promise<void>): Promise<void> {
  const draft = `${path}.partial`;
  try {
    await fill(draft);
    renameSync(draft, path);
  } catch (error) {
    await rm(draft, { force: true }).catch(() => {});
    throw error;
  }
  await syncFolder(dirname(path));
}

/** A gzip file may have any number of members, which read as one text. */
export async function writeLines(path: string, lines: AsyncIterable<string>): Promise<void> {
  const descriptor = openSync(path, 'w', 0o600);
  try {
    let text = '';
    for await (const line of lines) {
      if ((text += `${line}\n`).length < CHARACTERS_PER_MEMBER) continue;
      writeFileSync(descriptor, gzipSync(text));
      text = '';
      await setImmediate();
    }
    writeFileSync(descriptor, gzipSync(text));
    await promisify(fsync)(descriptor);
  } finally {
    closeSync(descriptor);
  }
}

function textOf(path: string): string[] | AsyncIterable<string> {
  if (statSync(path).size <= SMALL_BYTES) return [gunzipSync(readFileSync(path)).toString()];
  return pipeline(createReadStream(path), createGunzip(), () => {}).setEncoding('utf8');
}

export async function* readLines(path: string): AsyncGenerator<string> {
  let rest = '';
  try {
    for await (const chunk of textOf(path)) {
      const [first, ...others] = chunk.split('\n');
      const lines = [rest + first!, ...others];
      rest = lines.pop()!;
      if (rest.length > MAX_LINE_CHARACTERS) throw new DamagedRecord('It has a line that is too long.');
      yield* lines;
    }
  } catch (error) {
    const { code = '', message } = error as NodeJS.ErrnoException;
    if (code === 'ENOENT') throw new DamagedRecord('It is missing.');
    throw code.startsWith('Z_') ? new DamagedRecord(`It is not a whole gzip file (${message}).`) : error;
  }
  if (rest) yield rest;
}

export function archiveFiles(home: HomeLayout): ArchiveFiles {
  const path = (rootId: string): string => join(home.archive, rootId + RECORD_SUFFIX);
  return {
    path,
    read: (rootId) => readLines(path(rootId)),
    lock: () => tryLock(home, 'remove'),
    async write(rootId, lines) {
      if (mkdirSync(home.archive, { recursive: true, mode: 0o700 })) await syncFolder(home.root);
      await writeWhole(path(rootId), (draft) => writeLines(draft, lines));
    },
  };
}
