// Group commit: one batch is in flight while the next one builds, and nothing is acted on before its commit.

import { PraxisError } from '../protocol/errors.ts';
import { emptyBatch, Fenced, isEmpty, type Batch } from '../store/store.ts';
import type { Clock, Ports } from './ports.ts';

const FIRST_RETRY_MS = 50;
const MAX_RETRY_MS = 2000;
/** After this many failures in a row, callers are told and no longer kept waiting. */
export const PATIENCE = 6;
export const MENDS_ITSELF =
  'Work stands still and goes on by itself once that is mended; a command already sent may then apply.';

export function pauseAfter(failures: number, clock: Clock): Promise<void> {
  return new Promise((resume) =>
    clock.after(Math.min(FIRST_RETRY_MS * 2 ** (failures - 1), MAX_RETRY_MS), resume),
  );
}

interface Round {
  batch: Batch;
  actions: (() => void)[];
  /** Told if the store stays away. */
  impatient: ((error: PraxisError) => void)[];
}

const newRound = (): Round => ({ batch: emptyBatch(), actions: [], impatient: [] });

export class CommitLoop {
  readonly #ports: Ports;
  readonly #prepare: () => void;
  readonly #landed: (batch: Batch, ms: number) => void;
  #building = newRound();
  #inFlight: Round | undefined;
  #requested = false;
  #outage: PraxisError | undefined;

  /** `prepare` is the last chance to add to a batch. */
  constructor(ports: Ports, prepare: () => void, landed: (batch: Batch, ms: number) => void) {
    this.#ports = ports;
    this.#prepare = prepare;
    this.#landed = landed;
  }

  /** The batch that is building. Whoever takes it has it committed. */
  get batch(): Batch {
    this.request();
    return this.#building.batch;
  }

  request(): void {
    if (this.#requested) return;
    this.#requested = true;
    if (!this.#inFlight) this.#ports.clock.soon(() => void this.#commit());
  }

  /** Runs once all that has been decided so far is durable. */
  afterCommit(action: () => void): void {
    const round = this.#latest();
    if (round) round.actions.push(action);
    else action();
  }

  flushed(): Promise<void> {
    return new Promise((resolve) => this.afterCommit(resolve));
  }

  /** Like `flushed`, for a caller that would rather hear of an outage than wait it out. */
  confirmed(): Promise<void> {
    return new Promise((resolve, reject) => {
      this.assertAvailable();
      this.#latest()?.impatient.push(reject);
      this.afterCommit(resolve);
    });
  }

  assertAvailable(): void {
    if (this.#outage) throw this.#outage;
  }

  #latest(): Round | undefined {
    return this.#requested ? this.#building : this.#inFlight;
  }

  async #commit(): Promise<void> {
    this.#prepare();
    const round = (this.#inFlight = this.#building);
    this.#building = newRound();
    this.#requested = false;
    if (!isEmpty(round.batch) && !(await this.#persist(round))) return;
    this.#inFlight = undefined;
    if (this.#requested) this.#ports.clock.soon(() => void this.#commit());
    for (const action of round.actions) action();
  }

  /** The same batch is tried until it lands, so memory never has to be wound back and no result is lost. */
  async #persist(round: Round): Promise<boolean> {
    const { store, clock } = this.#ports;
    const began = clock.awake();
    for (let failures = 1; ; failures++) {
      try {
        await store.commit(round.batch);
        break;
      } catch (error) {
        if (error instanceof Fenced) {
          this.#ports.fenced();
          return false;
        }
        if (failures === PATIENCE) this.#announce(round, error as Error);
        await pauseAfter(failures, clock);
      }
    }
    if (this.#outage) this.#ports.telemetry?.inform?.('The store takes commits again.', {});
    this.#outage = undefined;
    this.#landed(round.batch, clock.awake() - began);
    return true;
  }

  #announce(round: Round, cause: Error): void {
    this.#outage = new PraxisError(
      'UNAVAILABLE',
      `The store takes no commits (${cause.message}). ${MENDS_ITSELF}`,
    );
    this.#ports.log(this.#outage.message);
    for (const reject of [...round.impatient, ...this.#building.impatient]) reject(this.#outage);
  }
}
