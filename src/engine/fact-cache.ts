// The stored values that one tree's decisions read. Recent outcomes are at hand; the rest is loaded on demand.

import type { Facts, Standing, Wanted } from '../core/facts.ts';
import type { Outcome } from '../core/outcome.ts';
import type { Run } from '../core/state.ts';
import type { WorkOrderView } from '../protocol/views.ts';
import { inputFolder } from './places.ts';
import type { Ports } from './ports.ts';

const MAX_KEPT_BYTES = 4 * 1024 * 1024;

export function standingOf({ disposition, output }: WorkOrderView): Standing {
  if (disposition === 'COMPLETED') return { state: 'completed', output };
  return { state: disposition ? 'canceled' : 'open' };
}

export class FactCache implements Facts {
  readonly standings = new Map<string, Standing | null>();
  readonly #ports: Ports;
  readonly #root: number;
  #outcomes = new Map<string, Outcome | null>();
  /** The generation before. Dropping a whole one at a time needs no bookkeeping for each read. */
  #older = new Map<string, Outcome | null>();
  #bytes = 0;
  readonly #contents = new Map<string, string | null>();

  constructor(ports: Ports, root: number) {
    this.#ports = ports;
    this.#root = root;
  }

  outcome(key: string): Outcome | null | undefined {
    const outcome = this.#outcomes.get(key);
    return outcome === undefined ? this.#older.get(key) : outcome;
  }

  content(digest: string): string | null | undefined {
    return this.#contents.get(digest);
  }

  standing(workOrderId: string): Standing | null | undefined {
    return this.standings.get(workOrderId);
  }

  inputFolder(run: Run): string {
    return inputFolder(this.#ports.home, run);
  }

  remember(key: string, outcome: Outcome, bytes: number): void {
    this.#outcomes.set(key, outcome);
    this.#bytes += bytes;
  }

  /** The store must have caught up with memory first. */
  async load({ outcomes = [], contents = [], standing }: Wanted): Promise<void> {
    const { store, files } = this.#ports;
    const rows = outcomes.length > 0 ? await store.results(this.#root, outcomes) : [];
    for (const key of outcomes) this.#outcomes.set(key, null);
    for (const { key, stale, body } of rows)
      if (!stale) this.remember(key, JSON.parse(body) as Outcome, body.length);
    for (const digest of contents) this.#contents.set(digest, await files.content(digest));
    if (standing === undefined) return;
    const row = await store.order(standing);
    // It may have closed while its row was being read.
    if (!this.standings.has(standing))
      this.standings.set(standing, row ? standingOf(JSON.parse(row.view) as WorkOrderView) : null);
  }

  /** For when stored outcomes have gone stale. */
  forgetOutcomes(): void {
    this.#outcomes.clear();
    this.#older.clear();
  }

  /** Only between decisions, since one decision may need more than is kept. */
  trim(): void {
    this.#contents.clear();
    if (this.#bytes < MAX_KEPT_BYTES / 2) return;
    this.#older = this.#bytes < MAX_KEPT_BYTES ? this.#outcomes : new Map();
    this.#outcomes = new Map();
    this.#bytes = 0;
  }
}
