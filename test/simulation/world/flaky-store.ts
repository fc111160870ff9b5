// The way from one coordinator to its store, which is slow, fails, and is cut by a crash.

import type { Batch, Store } from '../../../src/store/store.ts';
import { never, type Life, type Surroundings } from './surroundings.ts';

export class FlakyStore {
  /** Commits fail until then. */
  outageUntil = 0;
  /** A commit has landed that its coordinator has not heard of. */
  unconfirmed = false;
  readonly #around: Surroundings;
  readonly #life: Life;
  readonly #inner: Store;
  #lastLanded: Batch | undefined;

  constructor(around: Surroundings, life: Life, inner: Store) {
    this.#around = around;
    this.#life = life;
    this.#inner = inner;
  }

  /** Every method but `commit` is a read, so a new one needs nothing here. */
  port(): Store {
    return new Proxy(this.#inner, {
      get: (inner, name: keyof Store) => {
        if (name === 'commit') return (batch: Batch) => this.#commit(batch);
        const member: unknown = Reflect.get(inner, name);
        if (typeof member !== 'function') return member;
        return (...values: unknown[]) => this.#read(() => member.apply(inner, values) as Promise<unknown>);
      },
    });
  }

  async #read(read: () => Promise<unknown>): Promise<unknown> {
    await this.#travel();
    const rows = await read();
    await this.#travel();
    return this.#life.alive ? rows : never();
  }

  async #commit(batch: Batch): Promise<void> {
    const { random, climate, timeline } = this.#around;
    const life = this.#life;
    life.pass('beforeCommit');
    if (!life.alive) return never();
    await this.#travel();
    const fails = timeline.awake < this.outageUntil || random.chance(climate.troubles.commitFails);
    const lands = (life.alive && !fails) || random.chance(0.4);
    const refusal = lands ? await this.#land(batch) : undefined;
    life.pass('afterCommit');
    await this.#travel();
    if (!life.alive) return never();
    if (refusal) throw refusal;
    if (fails) {
      this.#around.witness.note(lands ? 'commit failed after landing' : 'commit failed before landing');
      throw new Error('the disk is full');
    }
    this.unconfirmed = false;
  }

  async #land(batch: Batch): Promise<Error | undefined> {
    try {
      await this.#inner.commit(batch);
    } catch (error) {
      return error as Error;
    }
    this.unconfirmed = true;
    const isNew = batch !== this.#lastLanded;
    this.#lastLanded = batch;
    // The engine would take an oracle's own fault for a failed commit.
    try {
      if (isNew) this.#around.witness.committed(batch);
    } catch (error) {
      this.#around.witness.tell('faulted', error);
    }
    return undefined;
  }

  #travel(): Promise<void> | undefined {
    const { random, climate, timeline } = this.#around;
    return climate.storeLatencyMs > 0 ? timeline.sleep(random.between(0, climate.storeLatencyMs)) : undefined;
  }
}
