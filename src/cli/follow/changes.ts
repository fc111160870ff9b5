import { setTimeout as sleep } from 'node:timers/promises';
import type { Praxis } from '../../client/client.ts';

const TICK_MS = 25;
/** A work order can change before the stream is open, so it is also looked at now and then without news. */
const LONGEST_SILENCE_MS = 1000;

/**
 * Tells when a work order is worth looking at again. Its own requests may fail quietly:
 * whatever breaks them also refuses the next look, and is reported there.
 */
export class Changes {
  readonly #stop = new AbortController();
  readonly #praxis: Praxis;
  readonly #workOrderId: string;
  #news = false;
  #awaitingEnd = false;

  constructor(praxis: Praxis, workOrderId: string) {
    this.#praxis = praxis;
    this.#workOrderId = workOrderId;
    this.#listen().catch(() => {});
  }

  /** Waits for news, and for `atLeastMs` however much of it there is. Settling cuts the wait short. */
  async next(atLeastMs: number, signal: AbortSignal): Promise<void> {
    if (!this.#awaitingEnd) this.#awaitEnd().catch(() => {});
    const enough = (): number => (this.#news ? atLeastMs : Math.max(atLeastMs, LONGEST_SILENCE_MS));
    for (let waitedMs = 0; this.#awaitingEnd && waitedMs < enough(); waitedMs += TICK_MS) {
      await sleep(TICK_MS, undefined, { signal });
    }
    this.#news = false;
  }

  close(): void {
    this.#stop.abort();
  }

  async #listen(): Promise<void> {
    const stream = this.#praxis.events(this.#workOrderId, { cursor: 'now', signal: this.#stop.signal });
    for await (const _ of stream) this.#news = true;
  }

  async #awaitEnd(): Promise<void> {
    this.#awaitingEnd = true;
    await this.#praxis.query({ type: 'wait', workOrderId: this.#workOrderId, limit: 1 }, this.#stop.signal);
    this.#awaitingEnd = false;
  }
}
