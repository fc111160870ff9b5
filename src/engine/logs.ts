// Which attempts have printed something. The log folder says which, and the journal whose they are.

import { dirname } from 'node:path';
import { LRUCache } from 'lru-cache';
import { PraxisError } from '../protocol/errors.ts';
import type { LogView } from '../protocol/views.ts';
import type { OrderRow } from '../store/store.ts';
import { isWithin, withoutIndices } from '../workflow/step-path.ts';
import type { History } from './history.ts';
import { entriesOf } from './journal.ts';
import type { Lifetime, Spot } from './lifetime.ts';
import { logFile } from './places.ts';
import type { Ports } from './ports.ts';
import { stepOf } from './views/narration.ts';

const MAX_REMEMBERED_STARTS = 50_000;

interface Start {
  spot: Spot;
  path: string;
  at: number;
}

/** `fix.test` stands for that step in every pass. */
function covers(named: string, step: string): boolean {
  return isWithin(step, named) || isWithin(withoutIndices(step), named);
}

export class Logs {
  readonly #ports: Ports;
  readonly #history: History;
  /** By attempt. Whoever follows a long run asks several times a second. */
  readonly #starts = new LRUCache<string, Start>({
    maxSize: MAX_REMEMBERED_STARTS,
    sizeCalculation: () => 1,
  });

  constructor(ports: Ports, history: History) {
    this.#ports = ports;
    this.#history = history;
  }

  async of(row: OrderRow, within: string | undefined): Promise<LogView[]> {
    const { files, home } = this.#ports;
    const names = await files.names(dirname(logFile(home, row.id)));
    const attemptIds = names
      .flatMap((name) => /^\w+\.a\d+(?=\.log$)/.exec(name) ?? [])
      .sort((a, b) => a.length - b.length || (a < b ? -1 : 1));
    const logs: LogView[] = [];
    const starts = await this.#startsOf(row.root, attemptIds);
    const lifetime = await this.#history.lifetimeOf(row);
    for (const [attemptId, { spot, path, at }] of starts) {
      if (lifetime && !lifetime.includes(spot)) continue;
      const step = path.slice(row.path.length);
      if (!path.startsWith(row.path) || (within !== undefined && !covers(within, step))) continue;
      const size = await files.size(logFile(home, attemptId));
      if (size) logs.push({ attemptId, step, startedAt: at, size });
    }
    if (logs.length > 0 || within === undefined || (await this.#hasBegun(row, lifetime, within))) return logs;
    throw new PraxisError(
      'NOT_FOUND',
      `No step ${within} has started. Give its whole path, as "praxis status ${row.id}" lists it.`,
    );
  }

  /** Attempts are numbered in the journal's order, so only the rows from the last known one on are read. */
  async #startsOf(root: number, attemptIds: string[]): Promise<Map<string, Start>> {
    const starts = new Map<string, Start>();
    let from = 1;
    for (const id of attemptIds) {
      const known = this.#starts.get(id);
      if (!known) break;
      starts.set(id, known);
      [from] = known.spot;
    }
    const wanted = new Set(attemptIds.slice(starts.size));
    if (wanted.size === 0) return starts;
    for await (const row of this.#history.rowsAfter(root, from - 1)) {
      for (const [position, [at, event]] of entriesOf(row).entries()) {
        if (event.type !== 'attempt.started' || !wanted.delete(event.attemptId)) continue;
        const start: Start = { spot: [row.seq, position], path: event.step, at };
        starts.set(event.attemptId, start);
        this.#starts.set(event.attemptId, start);
      }
      if (wanted.size === 0) break;
    }
    return starts;
  }

  async #hasBegun(
    { root, path }: OrderRow,
    lifetime: Lifetime | undefined,
    within: string,
  ): Promise<boolean> {
    for await (const row of this.#history.rowsAfter(root, 0))
      if (
        entriesOf(row).some(([, event], position) => {
          if (lifetime && !lifetime.includes([row.seq, position])) return false;
          const step = stepOf(event) ?? '';
          return step.startsWith(path) && covers(within, step.slice(path.length));
        })
      )
        return true;
    return false;
  }
}
