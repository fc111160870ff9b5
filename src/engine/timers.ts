// Durable timers. The store knows when each root is next due, so a waiting work order needs no memory.

import type { Ports } from './ports.ts';

/** The wall clock is read this often, because it can jump and the machine can sleep. */
const LOOK_EVERY_MS = 1000;
const ROOTS_PER_ROUND = 256;

export class Timers {
  readonly #ports: Ports;
  readonly #fire: (rootIds: string[]) => Promise<void>;
  #next = Infinity;
  #cancel: (() => void) | undefined;
  #firing = false;
  #closed = false;

  /** `fire` resolves once the roots' new times are committed. */
  constructor(ports: Ports, fire: (rootIds: string[]) => Promise<void>) {
    this.#ports = ports;
    this.#fire = fire;
  }

  /** Whether any root has a timer. */
  async any(): Promise<boolean> {
    return (await this.#ports.store.timers(1)).length > 0;
  }

  expect(dueAt: number): void {
    if (dueAt >= this.#next) return;
    this.#next = dueAt;
    this.#arm();
  }

  close(): void {
    this.#closed = true;
    this.#cancel?.();
  }

  #arm(): void {
    this.#cancel?.();
    if (this.#closed || this.#firing || this.#next === Infinity) return;
    const { clock } = this.#ports;
    this.#cancel = clock.after(Math.max(0, Math.min(this.#next - clock.now(), LOOK_EVERY_MS)), () => {
      if (this.#next <= clock.now()) void this.#round();
      else this.#arm();
    });
  }

  async #round(): Promise<void> {
    const { store, clock } = this.#ports;
    this.#firing = true;
    this.#next = Infinity;
    try {
      const timers = await store.timers(ROOTS_PER_ROUND);
      const due = timers.filter(({ dueAt }) => dueAt <= clock.now());
      if (due.length > 0) await this.#fire(due.map(({ id }) => id));
      this.#next = Math.min(this.#next, timers[0]?.dueAt ?? Infinity);
    } catch (error) {
      if (!this.#closed) this.#ports.log('Timers could not fire, and will be tried again.', error);
      this.#next = clock.now() + LOOK_EVERY_MS;
    }
    this.#firing = false;
    this.#arm();
  }
}
