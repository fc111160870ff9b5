// Writes a backup's entries into a folder that nothing else uses. No entry reaches outside it.

import {
  closeSync,
  fsync,
  futimesSync,
  lstatSync,
  mkdirSync,
  openSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { posix, sep } from 'node:path';
import { promisify } from 'node:util';
import { codeOf } from '../../worker/failure.ts';
import { syncFolder } from '../../worker/store/content-store.ts';
import { bytesOf, entry, MAY_BE_LINK, nameOf, SAVED_FOLDERS, textOf, type Entry } from './entries.ts';
import { Damage } from './parts.ts';

/** Syncs that overlap share the disk's flushes. */
const SYNCS_AT_ONCE = 128;
const BAD_NAME =
  process.platform === 'win32' ? /^[. ]*$|[\0\\:\u0100-\uffff]/ : /^\.{0,2}$|[\0\u0100-\uffff]/;

export interface Move {
  from: string;
  to: string;
}

/** Links into the old home are made to lead into the new one. All is durable when this resolves. */
export async function unpack(values: AsyncIterable<unknown>, folder: string, move: Move): Promise<void> {
  const unpacker = new Unpacker(nameOf(folder), { from: nameOf(move.from + sep), to: nameOf(move.to + sep) });
  for await (const value of values) {
    const parsed = entry.safeParse(value).data;
    if (!parsed) throw new Damage('it has an entry that is no file, folder or link');
    unpacker.take(parsed);
    if (unpacker.unsynced >= SYNCS_AT_ONCE) await unpacker.sync();
  }
  await unpacker.end();
}

class Unpacker {
  readonly #root: string;
  readonly #move: Move;
  /** The real folders down to the last entry. */
  readonly #entered: string[] = [];
  readonly #unsynced: (() => Promise<void>)[] = [];
  #file: { descriptor: number; modifiedAt: Date } | undefined;

  constructor(root: string, move: Move) {
    this.#root = root;
    this.#move = move;
  }

  get unsynced(): number {
    return this.#unsynced.length;
  }

  take(next: Entry): void {
    if (next[0] === 'bytes') {
      if (!this.#file) throw new Damage('it has bytes that belong to no file');
      return writeFileSync(this.#file.descriptor, next[1], 'base64');
    }
    this.#finishFile();
    const [kind, path] = next;
    const names = path.split('/');
    const folders = kind === 'folder' ? names : names.slice(0, -1);
    if (!SAVED_FOLDERS.includes(folders[0]!) || names.some((name) => BAD_NAME.test(name)))
      throw refused(path, 'has no place in a home');
    if (kind === 'link' && !MAY_BE_LINK.test(path)) throw refused(path, 'may not be a link');
    try {
      this.#enter(folders);
      const place = this.#placeOf(names);
      if (kind === 'link') symlinkSync(bytesOf(this.#moved(next[2])), place);
      if (kind === 'file')
        this.#file = { descriptor: openSync(place, 'wx', next[2] | 0o400), modifiedAt: new Date(next[3]) };
    } catch (error) {
      throw codeOf(error) === 'EEXIST' ? refused(path, 'comes twice') : error;
    }
  }

  async sync(): Promise<void> {
    await Promise.all(this.#unsynced.splice(0).map((start) => start()));
  }

  end(): Promise<void> {
    this.#finishFile();
    this.#enter([]);
    return this.sync();
  }

  #enter(folders: string[]): void {
    const entered = this.#entered;
    while (entered.some((name, depth) => name !== folders[depth])) {
      const left = this.#placeOf(entered);
      this.#unsynced.push(() => syncFolder(left));
      entered.pop();
    }
    for (const name of folders.slice(entered.length)) {
      entered.push(name);
      const place = this.#placeOf(entered);
      const found = lstatSync(place, { throwIfNoEntry: false });
      if (!found) mkdirSync(place);
      else if (!found.isDirectory())
        throw refused(posix.join(...entered), 'is used as a folder, and is none');
    }
  }

  #finishFile(): void {
    if (!this.#file) return;
    const { descriptor, modifiedAt } = this.#file;
    this.#file = undefined;
    futimesSync(descriptor, modifiedAt, modifiedAt);
    this.#unsynced.push(() => promisify(fsync)(descriptor).finally(() => closeSync(descriptor)));
  }

  #moved(target: string): string {
    const { from, to } = this.#move;
    return target.startsWith(from) ? to + target.slice(from.length) : target;
  }

  #placeOf(names: string[]): Buffer {
    return bytesOf([this.#root, ...names].join(sep));
  }
}

function refused(path: string, why: string): Damage {
  return new Damage(`its entry ${JSON.stringify(textOf(path).slice(0, 200))} ${why}`);
}
