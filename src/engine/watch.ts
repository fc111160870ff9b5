import { PraxisError } from '../protocol/errors.ts';
import type { Coordinator, News } from './coordinator.ts';

const MAX_UNREAD_ACTIVITY = 100;

/** Hears about one root from the moment it is made, so that nothing is missed between two looks. */
export class Watch implements Disposable {
  /** Unread lines of activity. A slow reader loses the oldest. */
  readonly activity: { step: string; text: string }[] = [];
  readonly #coordinator: Coordinator;
  readonly #rootId: string;
  readonly #heard = new Set<string>();
  readonly #signal: AbortSignal;
  #unread = false;
  #wake: (() => void) | undefined;

  readonly #hear = (news?: News | Event): void => {
    if (typeof news === 'object' && 'step' in news && this.activity.push(news) > MAX_UNREAD_ACTIVITY)
      this.activity.shift();
    this.#unread = true;
    this.#wake?.();
  };

  constructor(coordinator: Coordinator, rootId: string, signal: AbortSignal) {
    this.#coordinator = coordinator;
    this.#rootId = rootId;
    this.#signal = signal;
    this.also(rootId);
    signal.addEventListener('abort', this.#hear);
  }

  get hasNews(): boolean {
    return this.#unread;
  }

  also(rootId: string): void {
    if (!this.#heard.has(rootId)) this.#coordinator.news.on(rootId, this.#hear);
    this.#heard.add(rootId);
  }

  /** Resolves when there is something new to look at. Rejects once the caller or the coordinator is gone. */
  async news(): Promise<void> {
    if (!this.#unread && !this.#coordinator.stopped) await new Promise<void>((wake) => (this.#wake = wake));
    this.#unread = false;
    if (this.#signal.aborted || this.#coordinator.stopped) {
      throw new PraxisError(
        'UNAVAILABLE',
        `The coordinator was stopped. "praxis wait ${this.#rootId}" starts it again.`,
      );
    }
  }

  [Symbol.dispose](): void {
    for (const rootId of this.#heard) this.#coordinator.news.off(rootId, this.#hear);
    this.#signal.removeEventListener('abort', this.#hear);
  }
}
