// Archived work. Its rows have moved from the store to a file, and `Archives.store` reads them from there, so
// nothing else has to know. Its root, its views and its receipts stay, and so does whatever is recorded later.

import { LRUCache } from 'lru-cache';
import { isBelow } from '../../core/names.ts';
import { PraxisError } from '../../protocol/errors.ts';
import { withReads, type Read, type Reads } from '../../store/overlay.ts';
import type { Batch, JournalRow, ResultRow, RootRow, Store } from '../../store/store.ts';
import { UNWATCHED } from '../journal.ts';
import { materialKey } from '../material.ts';
import type { ArchiveFiles } from '../ports.ts';
import { linesOf, readRecord, type Head } from './record.ts';

/** For all open archives together. One that is larger is kept alone. */
const MAX_OPEN_CHARACTERS = 64 * 1024 * 1024;
const MAX_MARKERS = 1000;

/** Committed with the removal of the rows, and never changed. */
export interface Marker extends Head {
  id: string;
  at: number;
  by: string;
}

interface Contents {
  rows: JournalRow[];
  /** In the order of their keys. */
  results: Map<string, ResultRow>;
  documents: Map<string, string>;
}

const markerKey = (root: number): string => `archived:${root}`;

export class Archives {
  readonly store: Store;
  readonly #live: Store;
  readonly #files: ArchiveFiles;
  readonly #markers = new LRUCache<string, Marker>({ max: MAX_MARKERS });
  readonly #open = new LRUCache<number, Contents, Marker>({
    maxSize: MAX_OPEN_CHARACTERS,
    sizeCalculation: ({ rows }) =>
      Math.min(
        rows.reduce((sum, { body }) => sum + body.length, 0),
        MAX_OPEN_CHARACTERS,
      ),
    ignoreFetchAbort: true,
    fetchMethod: (root, _, { context }) => this.#read(root, context),
  });

  constructor(live: Store, files: ArchiveFiles) {
    this.#live = live;
    this.#files = files;
    const reads: Partial<Reads> = this.#reads();
    this.store = withReads(live, (read, name) => (reads[name] as Read | undefined) ?? read);
  }

  async marker(root: number): Promise<Marker | undefined> {
    const text = await this.#live.document(markerKey(root));
    if (text === undefined) return undefined;
    const marker = JSON.parse(text) as Marker;
    this.#markers.set(marker.id, marker);
    return marker;
  }

  /** Known for a root whose rows have just been read. */
  archivedAt(rootId: string): number | undefined {
    return this.#markers.get(rootId)?.at;
  }

  /** Writes a closed root's file and reads it back. Gives what then takes its rows out of the store. */
  async write(root: RootRow, mark: Pick<Marker, 'at' | 'by'>): Promise<(batch: Batch) => void> {
    const { no, id } = root;
    await this.#files.write(id, linesOf(this.#live, root));
    const { head, documents } = await readRecord(this.#files.read(id), { root: no, observer: UNWATCHED });
    // Plans are shared between work orders, and stay.
    const own = [...documents.keys()].filter((key) => key.startsWith(materialKey('', id)));
    return (batch) => {
      batch.documents.set(markerKey(no), JSON.stringify({ id, ...head, ...mark } satisfies Marker));
      batch.archived.push({ root: no, seq: head.seq, documents: own });
    };
  }

  /** Each asks the store first. Rows that leave in between are then found in the file. */
  #reads(): Pick<Store, 'journal' | 'lastSeq' | 'results' | 'resultsBelow' | 'document'> {
    const live = this.#live;
    return {
      journal: async (root, afterSeq, limit) => {
        const rows = await live.journal(root, afterSeq, limit);
        const marker = rows[0]?.seq === afterSeq + 1 ? undefined : await this.marker(root);
        if (!marker || afterSeq >= marker.seq) return rows;
        const earlier = (await this.#open.forceFetch(root, { context: marker })).rows;
        return earlier
          .slice(afterSeq, afterSeq + limit)
          .concat(rows)
          .slice(0, limit);
      },
      lastSeq: async (root) => (await live.lastSeq(root)) || ((await this.marker(root))?.seq ?? 0),
      results: async (root, keys) => {
        const rows = await live.results(root, keys);
        const archived = rows.length === 0 && (await this.#contents(root));
        return archived ? [...new Set(keys)].sort().flatMap((key) => archived.results.get(key) ?? []) : rows;
      },
      resultsBelow: async (root, prefix, after, limit) => {
        const rows = await live.resultsBelow(root, prefix, after, limit);
        const archived = rows.length === 0 && (await this.#contents(root));
        if (!archived) return rows;
        const isWanted = ({ key }: ResultRow): boolean => key > after && key > prefix && isBelow(key, prefix);
        return archived.results.values().filter(isWanted).take(limit).toArray();
      },
      document: async (key) => {
        const body = await live.document(key);
        const root = body === undefined && key.includes('/') && (await live.root(key.split('/')[0]!));
        return root ? (await this.#contents(root.no))?.documents.get(key) : body;
      },
    };
  }

  async #contents(root: number): Promise<Contents | undefined> {
    const marker = await this.marker(root);
    return marker && this.#open.forceFetch(root, { context: marker });
  }

  async #read(root: number, { id, hash }: Marker): Promise<Contents> {
    const rows: JournalRow[] = [];
    const results = new Map<string, ResultRow>();
    try {
      const { head, documents } = await readRecord(this.#files.read(id), {
        root,
        row: (row) => void rows.push(row),
        observer: {
          ...UNWATCHED,
          recorded: (key, outcome) => results.set(key, { key, stale: false, body: JSON.stringify(outcome) }),
          stale(outer) {
            for (const result of results.values()) result.stale ||= isBelow(result.key, outer);
          },
        },
      });
      if (head.hash !== hash) throw new Error('It is not the one that was written.');
      return { rows, documents, results: new Map([...results].sort(([a], [b]) => (a < b ? -1 : 1))) };
    } catch (error) {
      throw new PraxisError(
        'INTERNAL',
        `The archive of ${id} cannot be read. ${(error as Error).message} Put ${this.#files.path(id)} back from a copy.`,
      );
    }
  }
}
