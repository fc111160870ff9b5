// Where a child's part of its root's journal begins and ends. The children of a redone step share its path.

import type { Event } from '../core/events.ts';
import type { OrderRow } from '../store/store.ts';
import type { Entry } from './journal.ts';

/** A row's number and an entry's position in it. */
export type Spot = [seq: number, position: number];

const isBefore = (a: Spot, b: Spot): boolean => (a[0] - b[0] || a[1] - b[1]) < 0;

export class Lifetime {
  /** The last row that it has seen. */
  seq = 0;
  readonly #id: string;
  readonly #path: string;
  #start: Spot | undefined;
  #end: Spot | undefined;

  constructor({ id, path }: OrderRow) {
    this.#id = id;
    this.#path = path;
  }

  get isOver(): boolean {
    return this.#end !== undefined;
  }

  /** Only for a row that it has seen, unless it is over. */
  includes(spot: Spot): boolean {
    if (!this.#start || isBefore(spot, this.#start)) return false;
    return !this.#end || isBefore(spot, this.#end);
  }

  /** Several readers may bring the same row. */
  see(seq: number, entries: Entry[]): void {
    if (seq <= this.seq) return;
    this.seq = seq;
    for (const [position, [, event]] of entries.entries()) {
      if (event.type === 'order.opened' && event.workOrderId === this.#id) this.#start = [seq, position];
      else if (this.#start && this.#isEndedBy(event)) this.#end ??= [seq, position];
    }
  }

  #isEndedBy(event: Event): boolean {
    if (event.type === 'order.closed') return event.workOrderId === this.#id;
    return event.type === 'order.opened' && `${event.step}.` === this.#path;
  }
}
