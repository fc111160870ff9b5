// The record of who wrote what in one private clone. It lies beside the clone, in the bare repository that has
// the trees. Nothing is ever pruned there, and no step can see it.

import { appendFileSync, existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Write } from '../../protocol/executor.ts';
import type { Clone } from './branch.ts';

/** What changed between two snapshots, and the operations that were running. Any of them may have done it. */
export interface Stretch extends Write {
  operations: string[];
}

export type Entry =
  | ({ type: 'stretch' } & Stretch)
  /** What an attempt told the engine, by which the engine later names it. */
  | ({ type: 'reported'; operation: string } & Write)
  | { type: 'undone'; operations: string[] };

/** The last snapshot, and the operations that may have written since. */
export interface Mark {
  tree: string;
  operations: string[];
}

export class WriteLog {
  readonly folder: string;

  constructor(clone: Clone) {
    this.folder = `${clone.path}@writes`;
  }

  mark(): Mark | undefined {
    const text = this.#read('mark');
    return text ? (JSON.parse(text) as Mark) : undefined;
  }

  setMark(mark: Mark): void {
    this.#replace('mark', JSON.stringify(mark));
  }

  /** The files before the operation first changed them, in whichever of its attempts. */
  originOf(operation: string): string | undefined {
    return this.#read(originFile(operation));
  }

  addStretch(stretch: Stretch): void {
    mkdirSync(join(this.folder, 'origins'), { recursive: true });
    for (const operation of stretch.operations) {
      if (!this.originOf(operation)) this.#replace(originFile(operation), stretch.before);
    }
    this.add({ type: 'stretch', ...stretch });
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

  #replace(name: string, text: string): void {
    const draft = join(this.folder, 'draft');
    writeFileSync(draft, text);
    renameSync(draft, join(this.folder, name));
  }
}

function originFile(operation: string): string {
  return join('origins', encodeURIComponent(operation));
}

/**
 * The stretches behind `writes`, oldest first. One is `shared` if an operation that stands ran in it too: nothing
 * tells which of the two wrote a file. `unknown` counts the writes that the log has no record of.
 */
export function stretchesOf(
  entries: Entry[],
  undone: string[],
): { operations: string[]; own: Stretch[]; shared: Stretch[]; unknown: number } {
  const stale = new Set(undone);
  const earlier = new Set(entries.flatMap((entry) => (entry.type === 'undone' ? entry.operations : [])));
  const { own = [], shared = [] } = Object.groupBy(
    entries
      .filter((entry) => entry.type === 'stretch')
      .filter(({ operations }) => operations.some((operation) => stale.has(operation))),
    ({ operations }) =>
      operations.every((operation) => stale.has(operation) || earlier.has(operation)) ? 'own' : 'shared',
  );
  return { operations: [...stale], own, shared, unknown: 0 };
}
