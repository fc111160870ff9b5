// The computer: it keeps a coordinator running, and is where crashes, stops and jumps of the clock happen.

import type { Engine } from '../../../src/engine/engine.ts';
import { Coordinator } from './coordinator.ts';
import { Disk } from './memory-store.ts';
import { Outside } from './outside.ts';
import { never, type CrashPoint, type Surroundings } from './surroundings.ts';

/** The coordinator died before it answered. */
export class ConnectionLost extends Error {}

export class Machine {
  readonly disk = new Disk();
  readonly outside: Outside;
  readonly #around: Surroundings;
  #current: Coordinator;
  #stopping: Coordinator | undefined;
  /** How far the wall clock is behind the latest time that it has shown. */
  #behindMs = 0;
  #restoring = false;

  constructor(around: Surroundings) {
    this.#around = around;
    this.outside = new Outside(around);
    this.#current = this.#boot();
  }

  /** Waits for a coordinator, as a client does. */
  async call<Result>(use: (engine: Engine) => Promise<Result>): Promise<Result> {
    while (!this.#current.alive) await this.#around.timeline.sleep(500);
    const { mourners, engine } = this.#current;
    const { promise, resolve, reject } = Promise.withResolvers<Result>();
    const mourner = (): void => reject(new ConnectionLost());
    mourners.add(mourner);
    void engine.then(use).then(resolve, reject);
    return promise.finally(() => mourners.delete(mourner));
  }

  crash(): void {
    this.#current.die('crash');
  }

  /** The next coordinator gets a backup that lacks nothing, which it cannot know. */
  restore(): void {
    this.#restoring = true;
    this.crash();
  }

  crashAt(point: CrashPoint): void {
    this.#current.diesAt = point;
  }

  /** False if the coordinator was already stopping, or died first. */
  async stop(force: boolean): Promise<boolean> {
    const coordinator = this.#current;
    if (this.#stopping === coordinator || !coordinator.alive) return false;
    this.#stopping = coordinator;
    try {
      await this.call((engine) => engine.stop(force ? Promise.resolve() : never()));
    } catch (error) {
      if (error instanceof ConnectionLost) return false;
      throw error;
    }
    coordinator.die(force ? 'forced stop' : 'graceful stop');
    return true;
  }

  /**
   * A second coordinator opens the store while the first lives on, as if the lock had failed. The epoch stops
   * only later commits, so this waits for a moment at which the first has acted on all of its earlier ones.
   */
  usurp(): void {
    const old = this.#current;
    if (!old.alive || old.store.unconfirmed || this.#stopping === old) return;
    this.#around.witness.note('second coordinator');
    this.#current = this.#boot();
    this.#around.timeline.after(10_000, () => old.die('superseded'));
  }

  failCommitsFor(ms: number): void {
    this.#around.witness.note('store outage');
    this.#current.store.outageUntil = this.#around.timeline.awake + ms;
  }

  jumpClock(ms: number): void {
    this.#around.witness.note(ms < 0 ? 'clock back' : 'clock forward', `${ms} ms`);
    this.#around.timeline.jump(ms);
    this.#behindMs = Math.max(0, this.#behindMs - ms);
  }

  /** Calls off what was still to go wrong, and puts the clock right. */
  mend(): void {
    this.#current.diesAt = undefined;
    this.#current.store.outageUntil = 0;
    if (this.#behindMs > 0) this.jumpClock(this.#behindMs);
  }

  #boot(): Coordinator {
    const { timeline, random, witness } = this.#around;
    if (this.#restoring) {
      this.#restoring = false;
      this.disk.markRestored(timeline.now);
      witness.tell('restored');
    }
    const coordinator = new Coordinator(this.#around, this.disk, this.outside);
    coordinator.mourners.add(() => {
      if (this.#current === coordinator)
        timeline.after(random.of(0, 100, 4000), () => (this.#current = this.#boot()));
    });
    return coordinator;
  }
}
