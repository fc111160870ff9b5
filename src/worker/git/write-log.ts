// The record of who wrote what in one private clone. It lies in the bare repository that has the trees.
// Nothing is ever pruned there, and no step can see it.

import { appendFileSync, existsSync, readFileSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import type { HomeLayout } from '../../protocol/home.ts';
import { renameOver } from '../../protocol/platform.ts';
import type { Clone } from './branch.ts';

/** What changed between two snapshots, and the operations that were running. Any of them may have done it. */
export interface Stretch {
  /** The files, as git trees. */
  before: string;
  after: string;
  operations: string[];
}

export type Entry = ({ type: 'stretch' } & Stretch) | { type: 'undone'; operations: string[] };

/** The last snapshot, and the operations that may have written since. */
export interface Mark {
  tree: string;
  operations: string[];
}

export class WriteLog {
  readonly folder: string;

  constructor(home: HomeLayout, clone: Clone) {
    this.folder = join(home.writes, basename(clone.path));
  }

  mark(): Mark | undefined {
    const text = this.#read('mark');
    return text ? (JSON.parse(text) as Mark) : undefined;
  }

  setMark(mark: Mark): void {
    const draft = join(this.folder, 'draft');
    writeFileSync(draft, JSON.stringify(mark));
    renameOver(draft, join(this.folder, 'mark'));
  }

  /** The newline comes first, so that a line that a crash cut short spoils no other. */
  add(entry: Entry): void {
    appendFileSync(join(this.folder, 'entries'), `\n${JSON.stringify(entry)}`, { flush: true });
  }

  /** Oldest first. */
  entries(): Entry[] {
    const lines = this.#read('entries')?.split('\n') ?? [];
    return lines.filter((line) => line.endsWith('}')).map((line) => JSON.parse(line) as Entry);
  }

  #read(name: string): string | undefined {
    const path = join(this.folder, name);
    return existsSync(path) ? readFileSync(path, 'utf8') : undefined;
  }
}

/**
 * The stretches of the `undone` operations, oldest first. One is `shared` if an operation that stands ran in it too: nothing
 * tells which of the two wrote a file.
 */
export function stretchesOf(entries: Entry[], undone: string[]): { own: Stretch[]; shared: Stretch[] } {
  const stale = new Set(undone);
  const earlier = new Set(entries.flatMap((entry) => (entry.type === 'undone' ? entry.operations : [])));
  const { own = [], shared = [] } = Object.groupBy(
    entries
      .filter((entry) => entry.type === 'stretch')
      .filter(({ operations }) => operations.some((operation) => stale.has(operation))),
    ({ operations }) =>
      operations.every((operation) => stale.has(operation) || earlier.has(operation)) ? 'own' : 'shared',
  );
  return { own, shared };
}
