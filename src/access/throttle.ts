import { PraxisError } from '../protocol/errors.ts';
import type { Means } from './expiring.ts';

const FREE_GUESSES = 5;
const FIRST_LOCKOUT_MS = 10_000;
const MAX_LOCKOUT_MS = 15 * 60_000;
const MAX_WAITING = 32;

interface Tally {
  failures: number;
  lockedUntil: number;
}

/** The guesses of one caller. They are checked one at a time, so that sending many at once gains nothing. */
export class Throttle {
  readonly #means: Means;
  readonly #tallies = new Map<string, Tally>();
  #checking: Promise<unknown> = Promise.resolve();
  #waiting = 0;

  constructor(means: Means) {
    this.#means = means;
  }

  async guess(at: string, isRight: () => Promise<boolean>): Promise<boolean> {
    if (this.#waiting >= MAX_WAITING)
      throw new PraxisError('THROTTLED', 'Too many passphrases are being checked. Try again in a moment.');
    this.#waiting++;
    const checked = this.#checking.then(() => this.#check(at, isRight)).finally(() => this.#waiting--);
    this.#checking = checked.catch(() => {});
    return checked;
  }

  async #check(at: string, isRight: () => Promise<boolean>): Promise<boolean> {
    const { failures, lockedUntil } = this.#tallies.get(at) ?? { failures: 0, lockedUntil: 0 };
    const waitMs = lockedUntil - this.#means.now();
    if (waitMs > 0 && waitMs <= MAX_LOCKOUT_MS)
      throw new PraxisError(
        'THROTTLED',
        `Too many wrong passphrases. Try again in ${Math.ceil(waitMs / 1000)} seconds.`,
      );
    if (await isRight()) {
      this.#tallies.delete(at);
      return true;
    }
    const beyond = failures + 1 - FREE_GUESSES;
    const lockoutMs = beyond < 0 ? 0 : Math.min(FIRST_LOCKOUT_MS * 2 ** beyond, MAX_LOCKOUT_MS);
    this.#tallies.set(at, {
      failures: failures + 1,
      lockedUntil: lockoutMs && this.#means.now() + lockoutMs,
    });
    return false;
  }
}
