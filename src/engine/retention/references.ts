// What kept work refers to. Whatever looks like a digest or an id counts as one, wherever it stands: that may keep
// too much, but no new kind of event or step can make it keep too little.

import type { JournalRow, Store } from '../../store/store.ts';
import { entriesOf } from '../journal.ts';
import { DamagedRecord, documentsOf, soundRows } from './record.ts';

const DIGEST = /[0-9a-f]{64}/g;
/** An escape of JSON is no part of the word after it. */
const WORD = /\\.|\w+/g;

export class References {
  readonly digests = new Set<string>();
  /** By the id of a root, open work other than itself that names it. */
  readonly namedBy = new Map<string, string>();
  /** When the oldest running attempt began. What it has stored since is in no journal yet. */
  runningSince = Infinity;
  /** A root whose journal cannot be read to its end, and so may name anything. */
  damaged: string | undefined;
  readonly #store: Store;
  readonly #rootIds: ReadonlySet<string>;
  readonly #pace: (characters: number) => Promise<void>;
  readonly #documents = new Set<string>();

  constructor(store: Store, rootIds: ReadonlySet<string>, pace: (characters: number) => Promise<void>) {
    this.#store = store;
    this.#rootIds = rootIds;
    this.#pace = pace;
  }

  async readClosed(id: string): Promise<void> {
    for await (const { body } of this.#rows(id)) await this.#noteDigests(body);
  }

  /** Its plans count too, since a step that waits for a work order may not have been reached. */
  async readOpen(id: string): Promise<void> {
    const running = new Map<string, number>();
    for await (const row of this.#rows(id)) {
      await this.#noteAll(row.body, id);
      for (const [at, event] of entriesOf(row)) {
        if (event.type === 'attempt.started') running.set(event.attemptId, at);
        if (event.type === 'attempt.ended') running.delete(event.attemptId);
        for (const key of documentsOf(id, event).filter((named) => !this.#documents.has(named))) {
          this.#documents.add(key);
          await this.#noteAll((await this.#store.document(key)) ?? '', id);
        }
      }
    }
    for (const at of running.values()) this.runningSince = Math.min(this.runningSince, at);
  }

  async *#rows(id: string): AsyncGenerator<JournalRow> {
    try {
      yield* soundRows(this.#store, (await this.#store.root(id))!);
    } catch (error) {
      if (!(error instanceof DamagedRecord)) throw error;
      this.damaged = id;
    }
  }

  #noteAll(text: string, by: string): Promise<void> {
    for (const [word] of text.matchAll(WORD))
      if (word !== by && this.#rootIds.has(word)) this.namedBy.set(word, by);
    return this.#noteDigests(text);
  }

  #noteDigests(text: string): Promise<void> {
    // A slice would keep its whole row in memory.
    for (const [digest] of text.matchAll(DIGEST)) this.digests.add(Buffer.from(digest).toString());
    return this.#pace(text.length);
  }
}
