// Reads a home's files as entries, while steps may be changing them.

import {
  closeSync,
  constants,
  fstatSync,
  lstatSync,
  openSync,
  readdirSync,
  readlinkSync,
  readSync,
  realpathSync,
  type Stats,
} from 'node:fs';
import { sep } from 'node:path';
import { codeOf } from '../../worker/failure.ts';
import { bytesOf, MAY_BE_LINK, nameOf, textOf, type Entry } from './entries.ts';
import { isGitConfig, withoutLogins } from './secrets.ts';

const CHUNK_BYTES = 48 * 1024;
/** With the path of any likely home before it, the system can still name it. */
const MAX_PATH_BYTES = 3072;
/** Such a file is read whole. */
const MAX_GIT_CONFIG_BYTES = 1024 * 1024;
/** A step has removed or replaced it since its folder was listed. */
const GONE = new Set<string | undefined>(['ENOENT', 'ENOTDIR', 'ELOOP', 'EINVAL']);
const OUT_OF_REACH = new Set<string | undefined>(['EACCES', 'EPERM', 'ENAMETOOLONG']);

export type Filter = (path: string, stats: Stats) => boolean;

export class Packer {
  /** The paths that could not be read. */
  readonly leftOut: string[] = [];
  readonly #root: string;
  readonly #buffer = Buffer.allocUnsafe(CHUNK_BYTES);

  constructor(home: string) {
    this.#root = nameOf(realpathSync.native(home));
  }

  /** A saved folder may itself be a link, to another disk. No link below one is followed. */
  *tree(path: string, keeps: Filter = () => true): Generator<Entry> {
    const top = path.split('/', 1)[0]!;
    const real = this.#reach(top, () => realpathSync.native(bytesOf(this.#root + sep + top), 'latin1'));
    if (real !== undefined)
      yield* this.#walk(path, real + path.slice(top.length).replaceAll('/', sep), keeps);
  }

  *#walk(path: string, place: string, keeps: Filter): Generator<Entry> {
    const stats = this.#reach(path, () => lstatSync(bytesOf(place)));
    if (!stats || !keeps(path, stats)) return;
    if (path.length > MAX_PATH_BYTES || (isGitConfig(path) && stats.size > MAX_GIT_CONFIG_BYTES))
      this.leftOut.push(textOf(path));
    else if (stats.isFile()) yield* this.#file(path, place, keeps);
    else if (stats.isSymbolicLink() && MAY_BE_LINK.test(path)) {
      const target = this.#reach(path, () => readlinkSync(bytesOf(place), 'latin1'));
      if (target !== undefined) yield ['link', path, target];
    } else if (stats.isSymbolicLink()) this.leftOut.push(textOf(path));
    else if (stats.isDirectory()) {
      yield ['folder', path];
      const names = this.#reach(path, () => readdirSync(bytesOf(place), 'latin1')) ?? [];
      // Git writes an object before whatever names it, so objects are read after.
      names.sort((a, b) => Number(a === 'objects') - Number(b === 'objects'));
      for (const name of names) yield* this.#walk(`${path}/${name}`, place + sep + name, keeps);
    }
  }

  *#file(path: string, place: string, keeps: Filter): Generator<Entry> {
    const flags = constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK;
    const descriptor = this.#reach(path, () => openSync(bytesOf(place), flags));
    if (descriptor === undefined) return;
    try {
      // A step could swap a folder above it for a link to something that it may not read.
      const opened = this.#reach(path, () =>
        process.platform === 'linux'
          ? readlinkSync(`/proc/self/fd/${descriptor}`, 'latin1')
          : realpathSync.native(bytesOf(place), 'latin1'),
      );
      const stats = fstatSync(descriptor);
      if (![place, `${place} (deleted)`].includes(opened!) || !stats.isFile() || !keeps(path, stats)) return;
      yield ['file', path, stats.mode & 0o777, Math.max(0, stats.mtimeMs)];
      if (isGitConfig(path)) {
        const chunks = this.#chunks(descriptor, Math.min(stats.size, MAX_GIT_CONFIG_BYTES));
        const text = Array.from(chunks, (chunk) => chunk.toString('latin1')).join('');
        yield ['bytes', bytesOf(withoutLogins(text)).toString('base64')];
      } else
        for (const chunk of this.#chunks(descriptor, stats.size)) yield ['bytes', chunk.toString('base64')];
    } finally {
      closeSync(descriptor);
    }
  }

  /** No more than it had when opened, since a log may grow as fast as it is read. */
  *#chunks(descriptor: number, size: number): Generator<Buffer> {
    for (let left = size; left > 0;) {
      const read = readSync(descriptor, this.#buffer, 0, Math.min(left, CHUNK_BYTES), null);
      if (read === 0) return;
      left -= read;
      yield this.#buffer.subarray(0, read);
    }
  }

  /** One file that a step has made unreadable must not cost the installation its backup. */
  #reach<Value>(path: string, read: () => Value): Value | undefined {
    try {
      return read();
    } catch (error) {
      if (OUT_OF_REACH.has(codeOf(error))) this.leftOut.push(textOf(path));
      else if (!GONE.has(codeOf(error))) throw error;
      return undefined;
    }
  }
}
