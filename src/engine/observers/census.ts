// What the open root work orders add up to, in memory or not. Their stored views are read once, and after
// that only those that a commit has rewritten.

import type { WorkOrderView } from '../../protocol/views.ts';
import type { Batch, OrderRow } from '../../store/store.ts';
import { HOLD_REASONS, RUN_STATES, type HoldReason } from '../../workflow/vocabulary.ts';
import type { Coordinator } from '../coordinator.ts';
import { MAX_LISTED, viewOf } from '../order-rows.ts';
import { giveWay } from '../ports.ts';
import { zeroFor } from './tally.ts';

/** Other work goes on between two pages. */
const ROWS_PER_PAGE = 250;
const GOING = new Set(['RUNNING', 'WAITING', 'PAUSED']);
const NO_HOLDS: Entry['holds'] = [];

/** An imported mission is never open. */
type RunState = Exclude<WorkOrderView['run']['state'], 'IMPORTED'>;

interface Entry {
  state: RunState;
  /** Infinite without a gate. */
  gateSince: number;
  holds: { reason: HoldReason; since: number }[];
  /** The shares of its limits that are spent. */
  cost: number;
  tokens: number;
}

export interface Totals {
  workOrders: Record<RunState, number>;
  atGate: number;
  oldestGateMs: number;
  holds: Record<HoldReason, number>;
  oldestHoldMs: Record<HoldReason, number>;
  highestShare: { cost: number; tokens: number };
}

function shareOf({ spent, limit, reserve = '0' }: WorkOrderView['usage']['cost']): number {
  const spendable = Number(limit) - Number(reserve);
  return spendable > 0 ? Number(spent) / spendable : 0;
}

export class Census {
  readonly #coordinator: Coordinator;
  readonly #entries = new Map<string, Entry>();
  /** The roots that commits have rewritten while the store was being read, whose pages may be out of date. */
  #overtaken: Set<string> | undefined;
  /** Their views list only some of their holds. */
  readonly #cutShort = new Set<string>();
  #reading: Promise<void> | undefined;

  constructor(coordinator: Coordinator) {
    this.#coordinator = coordinator;
  }

  committed({ orders }: Batch): void {
    for (const row of orders.values()) {
      if (row.path !== '') continue;
      this.#overtaken?.add(row.id);
      this.#enter(row);
    }
  }

  async totals(): Promise<Totals> {
    await (this.#reading ??= this.#readAll().catch((error: unknown) => {
      this.#reading = undefined;
      throw error;
    }));
    await Promise.all(Array.from(this.#cutShort, (id) => this.#readHolds(id)));
    const now = this.#coordinator.ports.clock.now();
    const totals: Totals = {
      workOrders: zeroFor(RUN_STATES),
      atGate: 0,
      oldestGateMs: 0,
      holds: zeroFor(HOLD_REASONS),
      oldestHoldMs: zeroFor(HOLD_REASONS),
      highestShare: { cost: 0, tokens: 0 },
    };
    const { workOrders, holds, oldestHoldMs, highestShare } = totals;
    for (const entry of this.#entries.values()) {
      workOrders[entry.state]++;
      totals.atGate += Number(entry.gateSince < Infinity);
      totals.oldestGateMs = Math.max(totals.oldestGateMs, now - entry.gateSince);
      highestShare.cost = Math.max(highestShare.cost, entry.cost);
      highestShare.tokens = Math.max(highestShare.tokens, entry.tokens);
      for (const { reason, since } of entry.holds) {
        holds[reason]++;
        oldestHoldMs[reason] = Math.max(oldestHoldMs[reason], now - since);
      }
    }
    return totals;
  }

  async #readAll(): Promise<void> {
    const { store, clock } = this.#coordinator.ports;
    const overtaken = (this.#overtaken = new Set());
    for (let before = Number.MAX_SAFE_INTEGER; ;) {
      const rows = await store.orders('open', before, ROWS_PER_PAGE);
      for (const row of rows) if (!overtaken.has(row.id)) this.#enter(row);
      if (rows.length < ROWS_PER_PAGE) break;
      before = rows.at(-1)!.root;
      await giveWay(clock);
    }
    this.#overtaken = undefined;
  }

  #enter({ id, open, view }: OrderRow): void {
    this.#cutShort.delete(id);
    if (!open) return void this.#entries.delete(id);
    const { run, gates, holds, usage } = viewOf({ view });
    if (holds.length >= MAX_LISTED) this.#cutShort.add(id);
    this.#entries.set(id, {
      state: run.state as RunState,
      gateSince: Math.min(...gates.map(({ since }) => since)),
      holds: holds.length > 0 ? holds.map(({ reason, since }) => ({ reason, since })) : NO_HOLDS,
      cost: GOING.has(run.state) ? shareOf(usage.cost) : 0,
      tokens: GOING.has(run.state) ? shareOf(usage.tokens) : 0,
    });
  }

  /** A hundred failed steps must not hide an unknown effect. */
  #readHolds(id: string): Promise<void> {
    return this.#coordinator.using(id, async ({ tree }) => {
      if (!this.#cutShort.delete(id)) return;
      this.#entries.get(id)!.holds = Array.from(tree.holds.values(), ({ reason, since }) => ({
        reason,
        since,
      }));
    });
  }
}
