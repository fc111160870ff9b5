import type { Cryptography } from './cryptography.ts';

const MAX_OUTSTANDING = 10_000;

/** What access takes from outside. */
export interface Means {
  now(): number;
  cryptography: Cryptography;
}

/** Values in memory, under random keys that expire. The oldest make room when there are too many. */
export class Expiring<Value> {
  readonly lifeMs: number;
  readonly #entries = new Map<string, { value: Value; since: number }>();
  readonly #means: Means;

  constructor(lifeMs: number, means: Means) {
    this.lifeMs = lifeMs;
    this.#means = means;
  }

  issue(value: Value, since: number = this.#means.now()): string {
    const key = this.#means.cryptography.token();
    this.set(key, value, since);
    return key;
  }

  set(key: string, value: Value, since: number = this.#means.now()): void {
    if (this.#entries.size >= MAX_OUTSTANDING) this.#entries.delete(this.#entries.keys().next().value!);
    this.#entries.set(key, { value, since });
  }

  /** A clock that has gone back must not lengthen a life without bound. */
  get(key: string): Value | undefined {
    const entry = this.#entries.get(key);
    return entry && Math.abs(this.#means.now() - entry.since) < this.lifeMs ? entry.value : undefined;
  }

  /** For what is good only once. */
  take(key: string): Value | undefined {
    const value = this.get(key);
    this.#entries.delete(key);
    return value;
  }
}
