// The stored values that one tree's decisions read. Recent outcomes are at hand; the rest is loaded on demand.

import type { Facts, RunFolders, Standing, Wanted } from '../core/facts.ts';
import type { Outcome } from '../core/outcome.ts';
import { MAX_LOADED_OUTPUT_BYTES } from '../core/outputs.ts';
import type { Occupancy, Run } from '../core/state.ts';
import type { WorkOrderView } from '../protocol/views.ts';
import type { Json, StoredOutput } from '../workflow/vocabulary.ts';
import type { Directories } from './directories.ts';
import { viewOf } from './order-rows.ts';
import { foldersOf } from './places.ts';
import type { Ports } from './ports.ts';

function standingOf({ disposition, output, imported }: WorkOrderView): Standing {
  if (imported) return { state: 'imported' };
  if (disposition === 'COMPLETED') return { state: 'completed', output };
  return { state: disposition ? 'canceled' : 'open' };
}

export class FactCache implements Facts {
  readonly standings = new Map<string, Standing | null>();
  readonly #ports: Ports;
  readonly #directories: Directories;
  readonly #root: number;
  #outcomes = new Map<string, Outcome | null>();
  /** The generation before. Dropping a whole one at a time needs no bookkeeping for each read. */
  #older = new Map<string, Outcome | null>();
  #bytes = 0;
  /** Parsed once, since every member of a fan-out may read the same list. */
  readonly #contents = new Map<string, { value: Json } | null>();
  #contentBytes = 0;
  /** All of one run's results. Kept up to date until the next trim, so that a busy run cannot outrun the reading. */
  #results: { below: string; outcomes: Map<string, Outcome> } | undefined;

  constructor(ports: Ports, directories: Directories, root: number) {
    this.#ports = ports;
    this.#directories = directories;
    this.#root = root;
  }

  outcome(key: string): Outcome | null | undefined {
    const outcome = this.#outcomes.get(key);
    return outcome === undefined ? this.#older.get(key) : outcome;
  }

  content({ digest, format }: StoredOutput): { value: Json } | null | undefined {
    return this.#contents.get(digest + format);
  }

  results(below: string): { key: string; outcome: Outcome }[] | undefined {
    if (this.#results?.below !== below) return undefined;
    return Array.from(this.#results.outcomes, ([key, outcome]) => ({ key, outcome })).sort((a, b) =>
      a.key < b.key ? -1 : 1,
    );
  }

  standing(workOrderId: string): Standing | null | undefined {
    return this.standings.get(workOrderId);
  }

  folders(run: Run): RunFolders {
    return foldersOf(this.#ports.home, run);
  }

  directory(run: Run): Occupancy | undefined {
    return this.#directories.of(run);
  }

  remember(key: string, outcome: Outcome, bytes: number): void {
    this.#outcomes.set(key, outcome);
    this.#bytes += bytes;
    this.#results?.outcomes.set(key, outcome);
  }

  /** The store must have caught up with memory first. */
  async load({ outcomes = [], contents = [], standing, results }: Wanted): Promise<void> {
    const { store, files } = this.#ports;
    if (results !== undefined) {
      const all = (await store.resultsBelow(this.#root, results, '', Number.MAX_SAFE_INTEGER)).filter(
        ({ stale }) => !stale,
      );
      this.#results = {
        below: results,
        outcomes: new Map(all.map(({ key, body }) => [key, JSON.parse(body) as Outcome])),
      };
    }
    const rows = outcomes.length > 0 ? await store.results(this.#root, outcomes) : [];
    for (const key of outcomes) this.#outcomes.set(key, null);
    for (const { key, stale, body } of rows)
      if (!stale) this.remember(key, JSON.parse(body) as Outcome, body.length);
    for (const { digest, format, size } of contents) {
      const text = await files.content(digest);
      this.#contents.set(
        digest + format,
        text === null ? null : { value: format === 'json' ? (JSON.parse(text) as Json) : text },
      );
      // A damaged file is read again next time, as it may have been put right.
      this.#contentBytes += text === null ? Infinity : size;
    }
    if (standing === undefined) return;
    const row = await store.order(standing);
    // It may have closed while its row was being read.
    if (!this.standings.has(standing)) this.standings.set(standing, row ? standingOf(viewOf(row)) : null);
  }

  /** For when stored outcomes have gone stale. */
  forgetOutcomes(): void {
    this.#outcomes.clear();
    this.#older.clear();
    this.#results = undefined;
  }

  /** Only between decisions, since one decision may need more than is kept. */
  trim(busy: boolean): void {
    this.#results = undefined;
    if (!busy || this.#contentBytes > 2 * MAX_LOADED_OUTPUT_BYTES) {
      this.#contents.clear();
      this.#contentBytes = 0;
    }
    const { outcomeBytes } = this.#ports.caches;
    if (this.#bytes < outcomeBytes / 2) return;
    this.#older = this.#bytes < outcomeBytes ? this.#outcomes : new Map();
    this.#outcomes = new Map();
    this.#bytes = 0;
  }
}
