// Simulated time. Whatever happens in a history is an entry here, so the order of things follows from the seed.

import FlatQueue from 'flatqueue';

const FIRST_DAY = Date.UTC(2030, 0, 1);
/** Entries for the same millisecond run in the order in which they were made. */
const TIE_BREAK = 2 ** -22;
/** Only something that never ends gets this far. */
const MAX_ENTRIES = 200_000;

interface Entry {
  at: number;
  run: (() => void) | undefined;
}

/** A tick that is asked for from a promise job comes only after all such jobs, however deeply they chain. */
const promisesSettled = (): Promise<void> => new Promise((resolve) => process.nextTick(resolve));

export class Timeline {
  /** Milliseconds that the machine has been awake. */
  awake = 0;
  #wallOffset = FIRST_DAY;
  #latestBeforeJump = 0;
  #entered = 0;
  readonly #entries = new FlatQueue<Entry>();

  get now(): number {
    return this.awake + this.#wallOffset;
  }

  /** The latest time that the wall clock has shown. */
  get latest(): number {
    return Math.max(this.now, this.#latestBeforeJump);
  }

  /** Moves the wall clock alone, as sleep or a correction does. */
  jump(ms: number): void {
    this.#latestBeforeJump = this.latest;
    this.#wallOffset += ms;
  }

  after(ms: number, run: () => void): () => void {
    const entry: Entry = { at: this.awake + Math.ceil(ms), run };
    this.#entries.push(entry, entry.at + this.#entered++ * TIE_BREAK);
    return () => (entry.run = undefined);
  }

  sleep(ms: number): Promise<void> {
    return new Promise((resolve) => this.after(ms, resolve));
  }

  /** Also ends when nothing is left to happen, or far too much has. */
  async run(isOver: () => boolean): Promise<void> {
    await Promise.resolve();
    await promisesSettled();
    while (!isOver()) {
      const entry = this.#entries.pop();
      if (!entry || this.#entered > MAX_ENTRIES) return;
      if (!entry.run) continue;
      this.awake = entry.at;
      entry.run();
      await promisesSettled();
    }
  }
}
