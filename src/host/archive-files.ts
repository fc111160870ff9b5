// Records as files: lines of JSON, gzipped.

import { createReadStream, createWriteStream } from 'node:fs';
import { mkdir, rename, rm } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { pipeline as connect } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { createGunzip, createGzip } from 'node:zlib';
import type { ArchiveFiles } from '../engine/ports.ts';
import { DamagedRecord } from '../engine/retention/record.ts';
import type { HomeLayout } from '../protocol/home.ts';
import { syncFolder } from '../worker/store/content-store.ts';
import { tryLock } from './gc-lock.ts';

/** Above any request, and so above any line. */
const MAX_LINE_CHARACTERS = 400 * 1024 * 1024;
const CHARACTERS_PER_WRITE = 64 * 1024;

export const RECORD_SUFFIX = '.audit.jsonl.gz';

/** The file appears whole and durable, or not at all. */
export async function writeWhole(path: string, fill: (draft: string) => Promise<void>): Promise<void> {
  const draft = `${path}.partial`;
  try {
    await fill(draft);
    await rename(draft, path);
  } catch (error) {
    await rm(draft, { force: true }).catch(() => {});
    throw error;
  }
  await syncFolder(dirname(path));
}

async function* gathered(lines: AsyncIterable<string>): AsyncGenerator<string> {
  let text = '';
  for await (const line of lines) {
    if ((text += `${line}\n`).length < CHARACTERS_PER_WRITE) continue;
    yield text;
    text = '';
  }
  yield text;
}

export function writeLines(path: string, lines: AsyncIterable<string>): Promise<void> {
  return pipeline(gathered(lines), createGzip(), createWriteStream(path, { mode: 0o600, flush: true }));
}

export async function* readLines(path: string): AsyncGenerator<string> {
  const text = connect(createReadStream(path), createGunzip(), () => {}).setEncoding('utf8');
  let rest = '';
  try {
    for await (const chunk of text as AsyncIterable<string>) {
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
      if (await mkdir(home.archive, { recursive: true, mode: 0o700 })) await syncFolder(home.root);
      await writeWhole(path(rootId), (draft) => writeLines(draft, lines));
    },
  };
}
