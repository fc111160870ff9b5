// A second replay of one root's journal, which keeps what the live tree forgets. It sees only what is durable.

import type { Event } from '../../core/events.ts';
import { emptyTree, evolve, type Observer } from '../../core/evolve/index.ts';
import { isBelow } from '../../core/names.ts';
import type { Outcome } from '../../core/outcome.ts';
import type { Tree, WorkOrder } from '../../core/state.ts';
import type { JournalRow } from '../../store/store.ts';
import type { Plan } from '../../workflow/plan.ts';
import type { StepStatus } from '../../workflow/vocabulary.ts';
import type { Coordinator } from '../coordinator.ts';
import { entriesOf, pinnedBy, rowsAfter, subjectOf } from '../journal.ts';
import { giveWay } from '../ports.ts';
import { AttemptBook } from './attempts.ts';
import { LedgerBook } from './ledgers.ts';
import { noteMilestone } from './milestones.ts';
import { OrderBook } from './orders.ts';

/** After so many events, the coordinator's own work goes first. */
const EVENTS_PER_TURN = 2000;

export class Chronicle implements Observer {
  readonly tree: Tree;
  readonly orders = new OrderBook();
  readonly attempts = new AttemptBook(this.orders);
  readonly ledgers = new LedgerBook(this.orders);
  /** How many events it has read, which also serves as its clock. */
  events = 0;
  readonly #coordinator: Coordinator;
  readonly #root: number;
  /** By key, how each step ended and when. */
  readonly #ended = new Map<string, { status: Outcome['status']; since: number }>();
  readonly #staleSince = new Map<string, number>();
  #seq = 0;
  #reading: Promise<void> = Promise.resolve();

  constructor(coordinator: Coordinator, root: number, id: string) {
    this.#coordinator = coordinator;
    this.#root = root;
    this.tree = emptyTree(id);
  }

  /** Reads the rows that are new. Once that has failed, this chronicle is of no more use. */
  catchUp(): Promise<void> {
    return (this.#reading = this.#reading.then(() => this.#read()));
  }

  /** Gives the stored status of the steps directly below a key. */
  statusesBelow(parentKey: string): (key: string) => StepStatus | undefined {
    const above = this.staleSince(parentKey);
    return (key) => {
      const ended = this.#ended.get(key);
      return (
        ended && (Math.max(above, this.#staleSince.get(key) ?? 0) > ended.since ? 'stale' : ended.status)
      );
    };
  }

  /** When the results at a key last went stale, by themselves or with what contains them. */
  staleSince(key: string): number {
    const outer = Array.from(key, (_, end) => key.slice(0, end + 1)).filter((at) => isBelow(key, at));
    return Math.max(0, ...outer.map((at) => this.#staleSince.get(at) ?? 0));
  }

  wake(): void {}

  touched(): void {}

  recorded(key: string, { status }: Outcome): void {
    this.#ended.set(key, { status, since: this.events });
  }

  stale(key: string): void {
    this.#staleSince.set(key, this.events);
  }

  async #read(): Promise<void> {
    const { store, clock } = this.#coordinator.ports;
    let restedAt = this.events;
    for await (const row of rowsAfter(store, this.#root, this.#seq)) {
      await this.#replay(row);
      if (this.events - restedAt < EVENTS_PER_TURN) continue;
      await giveWay(clock);
      restedAt = this.events;
    }
  }

  /** A row is applied at one go, so that no reader meets half a commit. */
  async #replay(row: JournalRow): Promise<void> {
    const entries = entriesOf(row);
    const plans = new Map<string, Plan>();
    for (const digest of entries.flatMap(([, event]) => pinnedBy(event) ?? []))
      plans.set(digest, await this.#coordinator.plans.stored(digest));
    const { tree } = this;
    for (const [index, [at, event]] of entries.entries()) {
      // What an event is about may leave the tree with it.
      const node = 'step' in event && event.step !== undefined ? tree.nodes.get(event.step) : undefined;
      const before = orderOf(tree, subjectOf(entries, index));
      this.events++;
      evolve({ tree, at, observer: this, plans }, event);
      const order = 'workOrderId' in event ? (tree.orders.get(event.workOrderId) ?? before) : before;
      const moment = { tree, at, event, node, order: order!, count: this.events };
      this.orders.note(moment);
      this.attempts.note(moment);
      this.ledgers.note(moment);
      // The decision to start comes before there is a work order.
      noteMilestone(this.orders.of(order?.id ?? tree.id), { cursor: `${row.seq}.${index}`, at, event });
    }
    this.#seq = row.seq;
  }
}

/** The innermost work order that an event is about. */
function orderOf({ id, orders, nodes, holds }: Tree, event: Event): WorkOrder | undefined {
  if ('workOrderId' in event) return orders.get(event.workOrderId);
  const path = 'step' in event ? event.step : 'owner' in event ? event.owner : undefined;
  const node =
    path === undefined ? ('holdId' in event ? holds.get(event.holdId)?.node : undefined) : nodes.get(path);
  return node?.run.order ?? orders.get(id);
}
