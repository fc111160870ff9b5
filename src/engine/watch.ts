import { addAbortListener } from 'node:events';
import { PraxisError } from '../protocol/errors.ts';
import type { ChangeNotice } from '../protocol/views.ts';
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
    const isOver = (): boolean => this.#signal.aborted || this.#coordinator.stopped;
    if (!this.#unread && !isOver()) await new Promise<void>((wake) => (this.#wake = wake));
    this.#unread = false;
    if (isOver()) {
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

/** Names each root that changes. Changes to one root between two reads count once, which bounds what is kept. */
export function changedRoots(
  coordinator: Coordinator,
  signal: AbortSignal,
  isVisible: (rootId: string) => Promise<boolean>,
): AsyncGenerator<ChangeNotice> {
  const unread = new Set<string>();
  let wake: (() => void) | undefined;
  const hear = (rootId?: string): void => {
    if (rootId !== undefined) unread.add(rootId);
    wake?.();
  };
  coordinator.onlookers.add(hear);
  addAbortListener(signal, () => {
    coordinator.onlookers.delete(hear);
    hear();
  });
  return (async function* () {
    while (!signal.aborted && !coordinator.stopped) {
      if (unread.size === 0) await new Promise<void>((resume) => (wake = resume));
      for (const workOrderId of unread) {
        unread.delete(workOrderId);
        if (await isVisible(workOrderId)) yield { changed: { workOrderId } };
      }
    }
    throw new PraxisError('UNAVAILABLE', 'The coordinator was stopped.');
  })();
}
