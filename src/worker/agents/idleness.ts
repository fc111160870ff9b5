// `idleTimeout`: stops an agent that has gone silent.

import type { AttemptResult } from '../../protocol/executor.ts';
import { LONGEST_TIMER_MS, type Attempt } from '../attempt.ts';
import { failed } from '../failure.ts';
import { isExhausted } from './adapter.ts';

export class IdleWatch {
  readonly #attempt: Attempt;
  readonly #timer: NodeJS.Timeout;
  #hasStopped = false;

  constructor(attempt: Attempt, ms: number) {
    this.#attempt = attempt;
    this.#timer = setTimeout(() => this.#expire(), Math.min(ms, LONGEST_TIMER_MS));
  }

  heard(): void {
    this.#timer.refresh();
  }

  /** An agent that fell silent inside a tool may have left an effect half done, as after any interruption. */
  conclude(result: AttemptResult): AttemptResult {
    clearTimeout(this.#timer);
    if (!this.#hasStopped || result.end !== 'stopped') return result;
    const { midEffect, ...evidence } = result;
    const message = 'The agent was silent for longer than its `idleTimeout`.';
    return { ...evidence, ...(midEffect ? { end: 'interrupted', message } : failed('timeout', message)) };
  }

  #expire(): void {
    const { metered, stopRequested } = this.#attempt;
    if (stopRequested) return;
    // At the end of its allowance, it is Praxis that keeps it waiting.
    if (metered && isExhausted(this.#attempt, { cost: BigInt(metered.cost), tokens: BigInt(metered.tokens) }))
      return this.heard();
    this.#hasStopped = true;
    this.#attempt.stop();
  }
}
