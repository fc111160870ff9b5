// Keeps one coordinator running on a home, and kills it and its workers on a seeded schedule.

import { spawn, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, openSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import type { HomeLayout } from '../../../src/protocol/home.ts';
import { childrenOf, sigkill, workersOf, type WorkerKind } from '../support/processes.ts';
import type { Random } from './random.ts';

const WEIGHTS = {
  coordinator: 5,
  'coordinator and all its children': 2,
  'coordinator while it starts': 3,
  runner: 5,
  'function worker': 5,
};
export type KillKind = keyof typeof WEIGHTS;
export const KILL_KINDS = Object.keys(WEIGHTS) as KillKind[];

const MAX_GAP_MS = 700;
const LOOK_EVERY_MS = 20;
const WORKER_PATIENCE_MS = 60_000;

export interface Kill {
  kind: KillKind;
  at: number;
}

export class Killer {
  readonly kills: Kill[] = [];
  readonly #program: string;
  readonly #home: HomeLayout;
  readonly #abort: AbortController;
  #coordinator?: ChildProcess;
  #startUpMs = 0;

  /** A coordinator that ends by itself aborts the soak. */
  constructor(program: string, home: HomeLayout, abort: AbortController) {
    this.#program = program;
    this.#home = home;
    this.#abort = abort;
  }

  async start(): Promise<void> {
    const began = performance.now();
    await once(this.#spawn(), 'message', { signal: this.#abort.signal });
    this.#startUpMs = performance.now() - began;
  }

  async keepKilling(count: number, random: Random, onKill: (done: number) => void): Promise<void> {
    const kinds = random.deal<KillKind>(WEIGHTS);
    while (this.kills.length < count) {
      await this.#pause(random.below(MAX_GAP_MS));
      const kind = kinds.next().value;
      if (kind === 'runner') await this.#killWorker(kind, 'runner', random.below(64));
      else if (kind === 'function worker') await this.#killWorker(kind, 'functions', random.below(64));
      else await this.#killCoordinator(kind, random.below(100) / 100);
      onKill(this.kills.length);
    }
  }

  /** SIGTERM lets it stop in good order. */
  async end(signal: NodeJS.Signals): Promise<void> {
    const coordinator = this.#coordinator;
    this.#coordinator = undefined;
    if (coordinator?.kill(signal)) await once(coordinator, 'exit');
  }

  async #killCoordinator(kind: KillKind, fraction: number): Promise<void> {
    if (kind === 'coordinator and all its children') {
      // Frozen, it starts no more of them, and clears up after none.
      this.#coordinator!.kill('SIGSTOP');
      for (const { pid } of childrenOf(this.#coordinator!.pid!)) sigkill(pid);
    }
    const isDouble = kind === 'coordinator while it starts';
    this.#count(isDouble ? 'coordinator' : kind);
    await this.end('SIGKILL');
    if (isDouble) {
      this.#spawn();
      // It loads code for most of its start, and recovers around the time at which it begins to listen.
      await this.#pause(this.#startUpMs * (0.7 + fraction / 2));
      this.#count(kind);
      await this.end('SIGKILL');
    }
    await this.start();
  }

  async #killWorker(kind: KillKind, worker: WorkerKind, choice: number): Promise<void> {
    for (let waitedMs = 0; waitedMs < WORKER_PATIENCE_MS; waitedMs += LOOK_EVERY_MS) {
      const pids = workersOf(this.#coordinator!.pid!, worker);
      if (pids.length > 0 && sigkill(pids[choice % pids.length]!)) return this.#count(kind);
      await this.#pause(LOOK_EVERY_MS);
    }
    throw new Error(`No ${kind} has started for a minute, so the work has stalled.`);
  }

  #count(kind: KillKind): void {
    this.kills.push({ kind, at: Date.now() });
  }

  #pause(ms: number): Promise<void> {
    return sleep(ms, undefined, { signal: this.#abort.signal });
  }

  #spawn(): ChildProcess {
    const log = openSync(this.#home.coordinatorLog, 'a');
    const child = spawn(process.execPath, [this.#program, this.#home.root], {
      stdio: ['ignore', log, log, 'ipc'],
    });
    closeSync(log);
    child.once('exit', (code, signal) => {
      if (this.#coordinator === child)
        this.#abort.abort(new Error(`The coordinator ended with ${signal ?? code}.`));
    });
    return (this.#coordinator = child);
  }
}
