// One root's journal: its rows' format, its hash chain, and the way back from rows to state.

import { deserialize, serialize } from 'node:v8';
import { EVENTS_VERSION, type Event } from '../core/events.ts';
import { emptyTree, evolve, type Observer } from '../core/evolve/index.ts';
import type { Tree } from '../core/state.ts';
import { PraxisError } from '../protocol/errors.ts';
import { genesis, link } from '../store/chain.ts';
import type { Batch, JournalRow, RootRow, Store } from '../store/store.ts';
import type { Plan } from '../workflow/plan.ts';
import type { Plans } from './plans.ts';

/** Raise it whenever the shape of `Tree` changes. Older snapshots are then ignored. */
export const SNAPSHOT_VERSION = `3/${process.versions.v8.split('.')[0]}`;
const SNAPSHOT_BYTES_PER_NODE = 500;
const ROWS_PER_READ = 256;

export const UNWATCHED: Observer = { wake() {}, recorded() {}, stale() {}, touched() {} };

export type Entry = [at: number, event: Event];

export function entriesOf(row: JournalRow): Entry[] {
  return (JSON.parse(row.body) as { version: number; entries: Entry[] }).entries;
}

/** The digest of the plan that applying the event takes. */
export function pinnedBy(event: Event): string | undefined {
  if (event.type === 'run.started') return event.source?.planDigest;
  return event.type === 'change.proposed' ? event.planDigest : undefined;
}

/** The event that says what an entry is about. A human's decision is about what follows it. */
export function subjectOf(entries: Entry[], index: number): Event {
  const [, event] = entries[index]!;
  return event.type === 'human.decided' ? (entries[index + 1]?.[1] ?? event) : event;
}

export async function* rowsAfter(store: Store, root: number, seq: number): AsyncGenerator<JournalRow> {
  for (let after = seq; ;) {
    const rows = await store.journal(root, after, ROWS_PER_READ);
    yield* rows;
    if (rows.length < ROWS_PER_READ) return;
    after = rows.at(-1)!.seq;
  }
}

function damaged({ id }: Tree, seq: number, how: 'altered' | 'missing'): PraxisError {
  return new PraxisError(
    'INTERNAL',
    `Row ${seq} of the journal of ${id} is ${how}. Restore the home from a backup.`,
  );
}

export class Journal {
  readonly root: number;
  tree: Tree;
  #seq = 0;
  #hash: string;
  #tailBytes = 0;
  #snapshotBytes = 0;
  #pending: Entry[] = [];

  constructor(root: number, id: string) {
    this.root = root;
    this.tree = emptyTree(id);
    this.#hash = genesis(id);
  }

  /** The latest snapshot, and the rows after it, each checked against the chain. */
  static async load(store: Store, plans: Plans, { no, id, seq }: RootRow): Promise<Journal> {
    const journal = new Journal(no, id);
    const snapshot = await store.snapshot(no, SNAPSHOT_VERSION);
    if (snapshot) {
      journal.tree = deserialize(snapshot.body) as Tree;
      journal.#seq = snapshot.seq;
      journal.#hash = snapshot.hash;
      journal.#snapshotBytes = snapshot.body.length;
    }
    for await (const row of rowsAfter(store, no, journal.#seq)) await journal.replay(row, plans, UNWATCHED);
    journal.requireRowsTo(seq);
    return journal;
  }

  /** Applies the next stored row, if it is the one that the chain calls for. */
  async replay(row: JournalRow, plans: Plans, observer: Observer): Promise<void> {
    const { tree } = this;
    if (this.#advance(row.body).hash !== row.hash) {
      throw damaged(tree, this.#seq, row.seq === this.#seq ? 'altered' : 'missing');
    }
    const pinned = new Map<string, Plan>();
    for (const [at, event] of entriesOf(row)) {
      const digest = pinnedBy(event);
      if (digest) pinned.set(digest, await plans.stored(digest));
      evolve({ tree, at, observer, plans: pinned }, event);
    }
  }

  /** The chain cannot show that its own last rows are gone, and forgetting them could repeat an effect. */
  requireRowsTo(seq: number): void {
    if (this.#seq < seq) throw damaged(this.tree, this.#seq + 1, 'missing');
  }

  /** The row that what is appended now will be in. */
  get nextSeq(): number {
    return this.#seq + 1;
  }

  get hasPending(): boolean {
    return this.#pending.length > 0;
  }

  /** Returns the entry's position in its row. */
  append(at: number, event: Event): number {
    return this.#pending.push([at, event]) - 1;
  }

  seal(batch: Batch): void {
    if (this.#pending.length === 0) return;
    batch.journal.push(this.#advance(JSON.stringify({ version: EVENTS_VERSION, entries: this.#pending })));
    this.#pending = [];
  }

  /** Takes one once replaying would cost more than it does, which keeps its cost per step constant. */
  snapshotIfDue(batch: Batch, afterBytes: number): void {
    const worthBytes = 2 * Math.max(this.#snapshotBytes, this.tree.nodes.size * SNAPSHOT_BYTES_PER_NODE);
    if (this.#tailBytes <= Math.max(afterBytes, worthBytes)) return;
    const body = serialize(this.tree);
    batch.snapshots.push({
      root: this.root,
      seq: this.#seq,
      hash: this.#hash,
      version: SNAPSHOT_VERSION,
      body,
    });
    this.#snapshotBytes = body.length;
    this.#tailBytes = 0;
  }

  #advance(body: string): JournalRow {
    this.#hash = link(this.#hash, ++this.#seq, body);
    this.#tailBytes += body.length;
    return { root: this.root, seq: this.#seq, hash: this.#hash, body };
  }
}
