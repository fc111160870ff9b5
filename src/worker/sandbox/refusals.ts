// What a sandbox's proxy has refused, for the logs and errors of the steps that ran in it.

import type { AttemptResult } from '../../protocol/executor.ts';

const MAX_REMEMBERED = 100;
const MAX_IN_ERROR = 3;

export class Refusals {
  /** When each was last made, oldest first. */
  readonly #times = new Map<string, number>();

  /** False for a repeat. */
  add(message: string): boolean {
    const isNew = !this.#times.delete(message);
    this.#times.set(message, Date.now());
    if (this.#times.size > MAX_REMEMBERED) this.#times.delete(this.#times.keys().next().value ?? '');
    return isNew;
  }

  since(time: number): string[] {
    return [...this.#times].filter(([, last]) => last >= time).map(([message]) => message);
  }
}

export function withRefusals(result: AttemptResult, refusals: string[]): AttemptResult {
  if (result.end !== 'failed' || refusals.length === 0) return result;
  const message = [result.error.message, ...refusals.slice(-MAX_IN_ERROR)].join(' ');
  return { ...result, error: { ...result.error, message } };
}
