import { setTimeout as sleep } from 'node:timers/promises';
import type { Praxis } from '../../client/client.ts';

const TICK_MS = 50;
/** A work order can change before the stream is open, so it is also looked at now and then without news. */
const LONGEST_SILENCE_MS = 1000;

/** Tells when a work order is worth looking at again. */
export class Changes {
  readonly #stop = new AbortController();
  #news = false;

  constructor(praxis: Praxis, workOrderId: string) {
    const listen = async (): Promise<void> => {
      for await (const _ of praxis.events(workOrderId, { cursor: 'now', signal: this.#stop.signal })) {
        this.#news = true;
      }
    };
    // Whatever broke the stream will also refuse the next look, and is reported there.
    listen().catch(() => {});
  }

  /** Waits for news, and for `atLeastMs` however much of it there is. */
  async next(atLeastMs: number, signal: AbortSignal): Promise<void> {
    await sleep(atLeastMs, undefined, { signal });
    for (let waited = 0; !this.#news && waited < LONGEST_SILENCE_MS; waited += TICK_MS) {
      await sleep(TICK_MS, undefined, { signal });
    }
    this.#news = false;
  }

  close(): void {
    this.#stop.abort();
  }
}
