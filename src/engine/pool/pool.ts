// The executor that the coordinator uses: a runner and function workers, each started when first needed.

import { randomBytes } from 'node:crypto';
import type { Allowance, Executor, Inspection, Place, Report, Task } from '../../protocol/executor.ts';
import type { Housekeeping } from '../../protocol/housekeeping.ts';
import type { Probe, ProbeRequest } from '../../protocol/probe.ts';
import type { RunnerSettings } from '../../protocol/worker-messages.ts';
import { FunctionPool } from './function-pool.ts';
import type { WorkerKit } from './kit.ts';
import { Runner, withoutModules } from './runner.ts';

const BEAT_MS = 500;

export class WorkerPool implements Executor {
  readonly housekeeping: Housekeeping = {
    survey: () => this.#runner().request('survey'),
    unsavedWork: (place) => this.#runner().request('unsavedWork', withoutModules(place)),
    discard: (...what) => this.#runner().request('discard', ...what),
    discardStored: (...what) => this.#runner().request('discardStored', ...what),
    emptyTrash: () => this.#runner().request('emptyTrash'),
  };
  readonly #kit: WorkerKit;
  readonly #settings: RunnerSettings;
  readonly #functions: FunctionPool;
  readonly #heartbeat = setInterval(() => this.#beat(), BEAT_MS).unref();
  /** The last one is in use; any before it have died and are being swept. */
  readonly #runners: Runner[] = [];
  #closed = false;

  constructor(kit: WorkerKit, settings: RunnerSettings) {
    this.#kit = kit;
    this.#settings = settings;
    this.#functions = new FunctionPool({
      kit,
      runner: () => this.#runner(),
      nextWorkerId: () => this.#nextWorkerId(),
    });
  }

  start(task: Task, report: (report: Report) => void): void {
    if (this.#closed) {
      const message = 'Praxis was shut down.';
      queueMicrotask(() => report({ type: 'ended', result: { end: 'interrupted', message } }));
    } else if (task.job.kind === 'call') {
      this.#functions.start(task, task.job, report);
    } else {
      this.#runner().start(task, report);
    }
  }

  extend(attemptId: string, allowance: Allowance): void {
    this.#runners.at(-1)?.extend(attemptId, allowance);
  }

  stop(attemptId: string): void {
    this.#runners.at(-1)?.stop(attemptId);
    this.#functions.stop(attemptId);
  }

  release(record: string): void {
    this.#runners.at(-1)?.release(record);
  }

  async sweep(attemptIds: string[]): Promise<void> {
    if (attemptIds.length > 0) await this.#kit.sweep({ attempts: attemptIds, home: this.#kit.homeTag });
  }

  async inspect(place: Place): Promise<Inspection | undefined> {
    return this.#runner().request('inspect', withoutModules(place));
  }

  async findRepository(
    folder: string,
    env: Record<string, string>,
  ): Promise<{ root: string; head?: string } | undefined> {
    return this.#runner().request('findRepository', folder, env);
  }

  async probe(request: ProbeRequest): Promise<Probe> {
    return this.#runner().request('probe', request);
  }

  async close(): Promise<void> {
    clearInterval(this.#heartbeat);
    await this.#functions.close();
    this.#closed = true;
    await Promise.all(this.#runners.map((runner) => runner.close()));
  }

  #runner(): Runner {
    const current = this.#runners.at(-1);
    if (this.#closed) throw new Error('Praxis was shut down.');
    if (current?.alive) return current;
    const runner = new Runner(this.#nextWorkerId(), this.#kit, this.#settings);
    this.#runners.push(runner);
    void runner.gone.then(() => this.#functions.retireEquipped());
    void runner.gone.then(() => this.#runners.splice(this.#runners.indexOf(runner), 1));
    return runner;
  }

  #nextWorkerId(): string {
    return `${this.#kit.homeTag}-${randomBytes(6).toString('hex')}`;
  }

  #beat(): void {
    this.#runners.at(-1)?.beat();
    this.#functions.beat();
  }
}
