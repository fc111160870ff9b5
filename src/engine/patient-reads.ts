// A read that finds the store away is tried until it is answered. So to the rest of the engine a read can be slow,
// and fails only if the data is damaged. Callers are not kept waiting for long.

import { PraxisError } from '../protocol/errors.ts';
import { withReads } from '../store/overlay.ts';
import { Fenced, Unreachable, type Store } from '../store/store.ts';
import { MENDS_ITSELF, PATIENCE, pauseAfter } from './commit-loop.ts';
import type { Ports } from './ports.ts';

const never = (): Promise<never> => new Promise(() => {});

export class PatientReads {
  readonly store: Store;
  readonly #ports: Ports;
  readonly #impatient = new Set<(error: PraxisError) => void>();
  /** How many reads have failed and are not answered yet. */
  #stalled = 0;
  #failures = 0;
  /** One for all, so that many stalled reads do not ask more often than one. */
  #pause: Promise<void> | undefined;
  #outage: PraxisError | undefined;
  #closed = false;

  constructor(ports: Ports) {
    this.#ports = ports;
    this.store = withReads(
      ports.store,
      (read) =>
        (...values) =>
          read(...values).catch((error: unknown) => this.#insist(() => read(...values), error)),
    );
  }

  /** For a caller. Work that is given up on here may still be done once the store is back. */
  unlessAway<Result>(work: () => Promise<Result>): Promise<Result> {
    return new Promise((resolve, reject) => {
      if (this.#outage) throw this.#outage;
      const working = work();
      this.#impatient.add(reject);
      const settled = (): boolean => this.#impatient.delete(reject);
      working.then(resolve, reject);
      working.then(settled, settled);
    });
  }

  /** What still waits for a read is abandoned, as it would be if the process ended. */
  close(): void {
    this.#closed = true;
  }

  async #insist(read: () => Promise<unknown>, first: unknown): Promise<unknown> {
    this.#stalled++;
    try {
      for (let error = first; !this.#closed;) {
        if (error instanceof Fenced) {
          this.close();
          this.#ports.fenced();
        } else if (error instanceof Unreachable) {
          await (this.#pause ??= this.#rest(error));
          try {
            return await read();
          } catch (next) {
            error = next;
          }
        } else throw error;
      }
      return await never();
    } finally {
      if (--this.#stalled === 0) [this.#failures, this.#outage] = [0, undefined];
    }
  }

  async #rest(cause: Error): Promise<void> {
    if (++this.#failures === PATIENCE) {
      this.#outage = new PraxisError(
        'UNAVAILABLE',
        `The store cannot be read (${cause.message}). ${MENDS_ITSELF}`,
      );
      this.#ports.log(this.#outage.message);
      for (const reject of this.#impatient) reject(this.#outage);
    }
    await pauseAfter(this.#failures, this.#ports.clock);
    this.#pause = undefined;
  }
}
