// The content-addressed files in the home.

import { createHash, randomUUID } from 'node:crypto';
import {
  closeSync,
  createReadStream,
  fsync,
  futimesSync,
  mkdirSync,
  openSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { mkdir, open } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { promisify } from 'node:util';
import type { StoredFile, Text } from '../../protocol/executor.ts';
import { artifactPath, type HomeLayout } from '../../protocol/home.ts';
import { renameOver, SEALED, SYNCS_FOLDERS } from '../../protocol/platform.ts';

/** A file on its way into the store. Its writes block, which holds back whatever produces them. */
export class IncomingFile {
  readonly #path: string;
  readonly #home: HomeLayout;
  readonly #hash = createHash('sha256');
  #descriptor: number | undefined;
  #size = 0;

  constructor(home: HomeLayout) {
    this.#home = home;
    this.#path = join(home.artifacts, 'incoming', randomUUID());
    mkdirSync(dirname(this.#path), { recursive: true });
    this.#descriptor = openSync(this.#path, 'wx', SEALED);
  }

  write(bytes: Buffer): void {
    if (this.#descriptor === undefined) throw new Error('The file is closed.');
    writeFileSync(this.#descriptor, bytes);
    this.#hash.update(bytes);
    this.#size += bytes.length;
  }

  /** The file is durable under its digest when this resolves. It replaces a copy that may be damaged. */
  async commit(): Promise<StoredFile> {
    try {
      if (this.#descriptor === undefined) throw new Error('The file is closed.');
      await promisify(fsync)(this.#descriptor);
      const digest = this.#hash.digest('hex');
      const target = artifactPath(this.#home, digest);
      await mkdir(dirname(target), { recursive: true });
      // `gc` goes by this time, and would take a whole second for a file system's rounding.
      const seconds = (Date.now() + 0.5) / 1000;
      futimesSync(this.#descriptor, seconds, seconds);
      // Synchronous, so that it cannot come between gc's look at an old copy and its removal.
      renameOver(this.#path, target);
      await Promise.all([dirname(target), this.#home.artifacts, this.#home.root].map(syncFolder));
      return { digest, size: this.#size };
    } finally {
      this.discard();
    }
  }

  discard(): void {
    if (this.#descriptor === undefined) return;
    closeSync(this.#descriptor);
    this.#descriptor = undefined;
    rmSync(this.#path, { force: true });
  }
}

export async function syncFolder(path: string | Buffer): Promise<void> {
  if (!SYNCS_FOLDERS) return;
  const folder = await open(path, 'r');
  await folder.sync().finally(() => folder.close());
}

export async function digestOfFile(file: string): Promise<string> {
  const sum = createHash('sha256');
  await pipeline(createReadStream(file, { highWaterMark: 512 * 1024 }), sum);
  return sum.digest('hex');
}

export async function matchesDigest(home: HomeLayout, file: StoredFile): Promise<boolean> {
  return (await digestOfFile(artifactPath(home, file.digest)).catch(() => undefined)) === file.digest;
}

export async function* bytesOf(home: HomeLayout, text: Text): AsyncGenerator<Buffer> {
  for (const piece of text) {
    if (typeof piece === 'string') yield Buffer.from(piece);
    else yield* createReadStream(artifactPath(home, piece.digest));
  }
}

/** `text` as the inside of a JSON string. */
export async function* jsonStringOf(home: HomeLayout, text: Text): AsyncGenerator<string> {
  for (const piece of text) {
    const parts =
      typeof piece === 'string' ? [piece] : createReadStream(artifactPath(home, piece.digest), 'utf8');
    for await (const part of parts) yield JSON.stringify(part).slice(1, -1);
  }
}

export function sizeOf(text: Text): number {
  return text.reduce(
    (sum, piece) => sum + (typeof piece === 'string' ? Buffer.byteLength(piece) : piece.size),
    0,
  );
}
