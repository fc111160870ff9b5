// One coordinator process: the real engine on simulated ports.

import type { Cryptography } from '../../../src/access/cryptography.ts';
import { Engine } from '../../../src/engine/engine.ts';
import type { Clock, Files, Ports } from '../../../src/engine/ports.ts';
import { readMission } from '../../../src/import/finite-v1/read.ts';
import { PraxisError } from '../../../src/protocol/errors.ts';
import { homeLayout } from '../../../src/protocol/home.ts';
import type { StepRequest } from '../../../src/protocol/step-api.ts';
import { SECRET_NAME } from '../workflows/blueprint.ts';
import { FlakyStore } from './flaky-store.ts';
import { MemoryStore, type Disk } from './memory-store.ts';
import { SECRET_VALUE, type Outside } from './outside.ts';
import { never, type CrashPoint, type Life, type Surroundings } from './surroundings.ts';
import { Workers } from './workers.ts';

const HOME = homeLayout('/praxis');

export class Coordinator implements Life {
  readonly epoch: number;
  readonly store: FlakyStore;
  readonly engine: Promise<Engine>;
  /** Each is called when it dies. */
  readonly mourners = new Set<() => void>();
  alive = true;
  diesAt: CrashPoint | undefined;
  readonly #around: Surroundings;
  readonly #workers: Workers;
  #drawn = 0;

  constructor(around: Surroundings, disk: Disk, outside: Outside) {
    const opened = new MemoryStore(disk);
    this.#around = around;
    this.epoch = opened.epoch;
    this.store = new FlakyStore(around, this, opened);
    this.#workers = new Workers(around, outside, this);
    this.engine = Engine.open(this.#ports(disk, outside));
  }

  pass(point: CrashPoint): void {
    if (point === this.diesAt) this.die(`crash ${point}`);
  }

  async serve(token: string, request: StepRequest): Promise<void> {
    if (!this.alive) return;
    await (await this.engine).step(token, request).catch((error: unknown) => {
      if (!(error instanceof PraxisError)) throw error;
    });
  }

  die(cause: string): void {
    if (!this.alive) return;
    this.alive = false;
    this.#around.witness.note(cause);
    this.#workers.orphan();
    for (const mourner of this.mourners) mourner();
  }

  #ports(disk: Disk, files: Files): Ports {
    const { climate, random, witness } = this.#around;
    return {
      store: this.store.port(),
      executor: this.#workers,
      clock: this.#clock(),
      files,
      archives: this.#workers.housekeeping,
      readMission: async (bytes) => readMission(bytes),
      workflows: { names: never, prepare: never },
      home: HOME,
      cryptography: this.#cryptography(),
      newId: () => (random.chance(0.1) && random.among([...disk.roots.values()])?.id) || this.#unique('w'),
      caches: climate.caches,
      concurrency: climate.concurrency,
      environment: random.chance(0.3) ? { [SECRET_NAME]: SECRET_VALUE } : {},
      secrets: random.maybe(0.3, () => new Map([[SECRET_NAME, () => this.#fetchSecret()]])),
      stepSocket: '/praxis-steps/socket',
      notify: climate.notifies ? (body) => this.#notify(body) : undefined,
      log: (message, error) => this.alive && witness.tell('logged', message, error),
      fenced: () => this.die('fenced'),
    };
  }

  #clock(): Clock {
    const { timeline } = this.#around;
    const after = (ms: number, run: () => void): (() => void) =>
      timeline.after(ms, () => this.alive && run());
    return { now: () => timeline.now, awake: () => timeline.awake, after, soon: (run) => void after(0, run) };
  }

  #cryptography(): Cryptography {
    const { timeline, random } = this.#around;
    return {
      token: () => this.#unique('token'),
      async derive(passphrase, salt) {
        await timeline.sleep(random.between(0, 100));
        return Buffer.from(`${salt}:${passphrase}`.padEnd(64));
      },
    };
  }

  async #fetchSecret(): Promise<string> {
    const { timeline, random, climate } = this.#around;
    await timeline.sleep(random.between(0, 300));
    if (!this.alive) return never();
    if (random.chance(climate.troubles.obstacle)) throw new Error('the vault is locked');
    return SECRET_VALUE;
  }

  async #notify(body: string): Promise<void> {
    const { timeline, random, climate, witness } = this.#around;
    await timeline.sleep(random.between(0, 200));
    if (!this.alive) return never();
    if (random.chance(climate.troubles.noticeFails)) throw new Error('the webhook is down');
    witness.tell('notified', body);
  }

  #unique(prefix: string): string {
    return `${prefix}${this.epoch}n${++this.#drawn}`;
  }
}
