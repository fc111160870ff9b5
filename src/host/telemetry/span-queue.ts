// Spans on their way to a collector. The engine only ever adds to a bounded list.

import type { SpanSink } from '../../engine/observers/observers.ts';
import type { Span } from '../../engine/observers/spans.ts';

export const MAX_QUEUED_SPANS = 20_000;
/** Encoding a batch keeps the engine waiting. */
const SPANS_PER_BATCH = 500;
const GATHER_MS = 200;
const CLOSING_MS = 1000;

export class SpanQueue implements SpanSink {
  readonly counts = { sent: 0, dropped: 0 };
  readonly #send: (spans: Span[]) => Promise<void>;
  readonly #log: (message: string) => void;
  readonly #waiting: Span[] = [];
  #timer: NodeJS.Timeout | undefined;
  #sending: Promise<void> | undefined;
  #failing = false;

  constructor(send: (spans: Span[]) => Promise<void>, log: (message: string) => void) {
    this.#send = send;
    this.#log = log;
  }

  add(span: Span): void {
    if (this.#waiting.length < MAX_QUEUED_SPANS) this.#waiting.push(span);
    else this.counts.dropped++;
    this.#timer ??= setTimeout(() => void this.#flush(), GATHER_MS);
  }

  /** What is left gets a moment, unless the collector is known to be failing. */
  async close(): Promise<void> {
    const late = Promise.withResolvers<void>();
    const timer = setTimeout(late.resolve, this.#failing ? 0 : CLOSING_MS);
    await Promise.race([this.#flush(), late.promise]);
    clearTimeout(timer);
    this.#waiting.length = 0;
  }

  #flush(): Promise<void> {
    clearTimeout(this.#timer);
    if (this.#waiting.length > 0) this.#sending ??= this.#sendAll();
    return this.#sending ?? Promise.resolve();
  }

  async #sendAll(): Promise<void> {
    while (this.#waiting.length > 0) {
      const batch = this.#waiting.splice(0, SPANS_PER_BATCH);
      try {
        await this.#send(batch);
        this.counts.sent += batch.length;
        this.#failing = false;
      } catch (error) {
        this.counts.dropped += batch.length;
        if (!this.#failing) this.#log(`Spans are being dropped: ${(error as Error).message}`);
        this.#failing = true;
      }
    }
    this.#sending = this.#timer = undefined;
  }
}
