// The stored view of each work order, which lists and the inbox read. It is written only when it has changed.

import type { Event } from '../core/events.ts';
import type { WorkOrder } from '../core/state.ts';
import { currentRun } from '../core/tree.ts';
import type { HomeLayout } from '../protocol/home.ts';
import type { WorkOrderView } from '../protocol/views.ts';
import type { Batch, OrderRow } from '../store/store.ts';
import type { Journal } from './journal.ts';
import type { Ports } from './ports.ts';
import { isSettled, orderView, runState } from './views/order.ts';

/** These change a view only through the figures in its signature. */
const ROUTINE = new Set<Event['type']>([
  'step.started',
  'member.opened',
  'attempt.started',
  'attempt.ended',
  'step.ended',
]);
/** A list shows no more; `status` has them all. */
export const MAX_LISTED = 100;

export const viewOf = ({ view }: Pick<OrderRow, 'view'>): WorkOrderView => JSON.parse(view) as WorkOrderView;

export function orderRow({ tree, root }: Journal, order: WorkOrder, home: HomeLayout, now: number): OrderRow {
  const view = orderView(tree, order, home, now, MAX_LISTED);
  const { key, path } = currentRun(order).root;
  const open = view.state !== 'CLOSED';
  const inbox = view.gates.length + view.holds.length > 0;
  const schedule = open && typeof view.schedule?.nextAt === 'number';
  return { id: order.id, root, key, path, open, inbox, schedule, view: JSON.stringify(view) };
}

export class OrderRows {
  readonly #ports: Ports;
  readonly #journal: Journal;
  readonly #touched = new Set<WorkOrder>();
  readonly #signatures = new WeakMap<WorkOrder, string>();
  #notable = false;

  constructor(ports: Ports, journal: Journal) {
    this.#ports = ports;
    this.#journal = journal;
  }

  touch(order: WorkOrder): void {
    for (let at: WorkOrder | undefined = order; at && !this.#touched.has(at); at = at.owner?.run.order)
      this.#touched.add(at);
  }

  note(event: Event): void {
    this.#notable ||= !ROUTINE.has(event.type);
  }

  seal(batch: Batch): void {
    const { tree } = this.#journal;
    for (const order of this.#touched) {
      const { spent, reserved } = order.scope;
      const signature = `${runState(tree, order)} ${isSettled(tree, order)} ${spent.cost} ${reserved.cost} ${tree.holds.size} ${tree.waiting.size}`;
      if (!this.#notable && signature === this.#signatures.get(order)) continue;
      this.#signatures.set(order, signature);
      batch.orders.set(order.id, orderRow(this.#journal, order, this.#ports.home, this.#ports.clock.now()));
    }
    this.#touched.clear();
    this.#notable = false;
  }
}
