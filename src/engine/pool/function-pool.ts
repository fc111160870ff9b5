// Runs `call` steps. A plain call goes straight to a function worker and back; the runner is asked only
// when there are files, secrets or a schema to deal with.

import type { AttemptResult, Report, Task } from '../../protocol/executor.ts';
import { isGrant, loanFor, refuseWithoutSecrets } from '../../protocol/worker-credentials.ts';
import {
  writesClone,
  type CallOutcome,
  type Equipped,
  type JobOf,
  type Launch,
} from '../../protocol/worker-messages.ts';
import { FunctionWorker, type Call } from './function-worker.ts';
import type { WorkerKit } from './kit.ts';
import { forRunner, type Runner } from './runner.ts';
import { WorkerKeys } from './worker-key.ts';

const MAX_WORKERS = 32;
/** However a call ends before a worker has it, it has done nothing. */
const NEVER_RAN: AttemptResult = { end: 'stopped', midEffect: false, usage: { cost: '0', tokens: '0' } };

export interface FunctionPoolOptions {
  kit: WorkerKit;
  runner(): Runner;
  nextWorkerId(): string;
}

export class FunctionPool {
  readonly #options: FunctionPoolOptions;
  readonly #keys = new WorkerKeys();
  readonly #calls = new Map<string, Call>();
  readonly #workers = new Set<FunctionWorker>();
  /** Those that cannot serve without the runner. */
  readonly #dependents = new Set<FunctionWorker>();
  /** The worker that takes the new calls of each key. */
  readonly #current = new Map<string, FunctionWorker>();
  /** Keys whose worker is being prepared. */
  readonly #launching = new Set<string>();
  readonly #waiting: Call[] = [];
  #closed = false;

  constructor(options: FunctionPoolOptions) {
    this.#options = options;
  }

  start(task: Task, job: JobOf<'call'>, report: (report: Report) => void): void {
    const call: Call = { task, job, handoffs: task.handoffs, report };
    this.#calls.set(task.attemptId, call);
    const refusal = task.permissions.secrets.length > 0 ? refuseWithoutSecrets(task) : undefined;
    if (refusal) this.#endSoon(call, refusal);
    else if (needsPreparing(task) || writesClone(task)) this.#guard(call, this.#prepare(call));
    else this.#place(call);
    if (call.worker) return;
    call.isQueued = true;
    report({ type: 'queued' });
  }

  stop(attemptId: string): void {
    const call = this.#calls.get(attemptId);
    if (!call || call.stopBeats !== undefined) return;
    call.stopBeats = 0;
    if (call.worker) call.worker.abort(attemptId);
    else this.#placeWaiting();
  }

  /** A worker's proxy and what it must mask are kept by the runner that equipped it. */
  retireEquipped(): void {
    for (const worker of this.#dependents) worker.retire();
  }

  beat(): void {
    for (const worker of this.#workers) worker.beat();
    this.#placeWaiting();
  }

  async close(): Promise<void> {
    this.#closed = true;
    this.#placeWaiting();
    const workers = [...this.#workers];
    for (const worker of workers) worker.end('was shut down');
    await Promise.all(workers.map((worker) => worker.gone));
  }

  async #prepare(call: Call): Promise<void> {
    const prepared = await this.#options.runner().request('prepareCall', forRunner(call.task));
    if ('result' in prepared) return this.#end(call, prepared.result);
    if (prepared.value.received) call.report({ type: 'received' });
    call.handoffs = prepared.value.handoffs;
    if (writesClone(call.task)) await this.#note(call, 'begin');
    this.#place(call);
  }

  async #note(call: Call, edge: 'begin' | 'end'): Promise<void> {
    call.isNoted = true;
    const problem = await this.#options.runner().request('noteWrites', forRunner(call.task), edge);
    if (problem) call.worker?.log(call, 'sandbox', Buffer.from(`${problem}\n`));
  }

  #place(call: Call): void {
    if (call.stopBeats !== undefined || this.#closed) return this.#endSoon(call, NEVER_RAN);
    const key = this.#keys.of(call.task);
    if (key === undefined) {
      const message = `The workspace ${call.task.place.workspace.path} is gone.`;
      return this.#endSoon(call, { end: 'unstarted', obstacle: 'WORKSPACE_MISSING', message });
    }
    const worker = this.#current.get(key);
    if (worker?.takesCalls) worker.run(call);
    else if (this.#launching.has(key) || !this.#makeRoom()) this.#waiting.push(call);
    else this.#guard(call, this.#launch(key, call));
  }

  #placeWaiting(): void {
    for (const call of this.#waiting.splice(0)) this.#place(call);
  }

  #makeRoom(): boolean {
    if (this.#workers.size + this.#launching.size < MAX_WORKERS) return true;
    this.#workers
      .values()
      .find((worker) => worker.isIdle)
      ?.end('made room for another');
    return false;
  }

  async #launch(key: string, call: Call): Promise<void> {
    const { task } = call;
    const id = this.#options.nextWorkerId();
    const launch: Launch = {
      file: process.execPath,
      args: this.#options.kit.functions,
      env: { ...task.place.env, ...loanFor(task).env },
      cwd: task.place.workspace.path,
    };
    this.#launching.add(key);
    try {
      const equipped = needsEquipping(task)
        ? await this.#options.runner().request('equipWorker', forRunner(task), id, launch)
        : { value: { launch, secrets: [] } };
      if ('result' in equipped) return this.#end(call, equipped.result);
      if (!this.#closed) this.#addWorker(key, id, task, equipped.value);
      this.#waiting.unshift(call);
    } finally {
      this.#launching.delete(key);
      this.#placeWaiting();
    }
  }

  #addWorker(key: string, id: string, task: Task, equipped: Equipped): void {
    const worker = new FunctionWorker(id, task, equipped, this.#options.kit, {
      onOutcome: (call, outcome) => this.#settle(call, outcome, worker),
      onLost: (call, result) => this.#end(call, result),
      onGone: () => {
        this.#workers.delete(worker);
        this.#dependents.delete(worker);
        if (this.#current.get(key) === worker) this.#current.delete(key);
        if (needsEquipping(task)) this.#release(id, task.place.folder);
        this.#placeWaiting();
      },
    });
    this.#workers.add(worker);
    if (needsEquipping(task)) this.#dependents.add(worker);
    this.#current.set(key, worker);
  }

  #release(workerId: string, folder: string): void {
    // What a failure leaves behind is empty folders.
    this.#options
      .runner()
      .request('releaseWorker', workerId, folder)
      .catch(() => {});
  }

  #settle(call: Call, outcome: CallOutcome, worker: FunctionWorker): void {
    if (isPlain(call.task, outcome)) this.#end(call, { end: 'succeeded', output: outcome.output ?? null });
    else this.#guard(call, this.#finish(call, outcome, worker));
    if (this.#waiting.length > 0 && worker.isIdle) this.#placeWaiting();
  }

  async #finish(call: Call, outcome: CallOutcome, worker: FunctionWorker): Promise<void> {
    worker.finishing++;
    try {
      const { log, ...result } = await this.#options
        .runner()
        .request('finishCall', forRunner(call.task), worker.id, outcome, call.startedAt ?? 0);
      if (log) worker.log(call, 'sandbox', Buffer.from(log));
      this.#end(call, result);
    } finally {
      worker.finishing--;
    }
  }

  #guard(call: Call, work: Promise<void>): void {
    work.catch((error: unknown) => {
      const message = String(error);
      this.#end(call, call.worker ? { end: 'interrupted', message } : { ...NEVER_RAN, log: message });
    });
  }

  /** No end is reported while the caller of `start` or `stop` is still in that call. */
  #endSoon(call: Call, result: AttemptResult): void {
    queueMicrotask(() => this.#end(call, result));
  }

  #end(call: Call, result: AttemptResult): void {
    if (!this.#calls.delete(call.task.attemptId)) return;
    if (!call.isNoted || this.#closed) return reportEnd(call, result);
    // Without the runner the result still stands, and the next snapshot finds this attempt's writes.
    void this.#note(call, 'end')
      .catch(() => {})
      .then(() => reportEnd(call, result));
  }
}

function reportEnd(call: Call, result: AttemptResult): void {
  const log = call.log?.end();
  call.report({ type: 'ended', result: log ? { ...result, log } : result });
}

function needsEquipping({ place, permissions }: Task): boolean {
  return place.confined || permissions.secrets.some(isGrant);
}

function needsPreparing({ approved, files, handoffs, services }: Task): boolean {
  return (
    services !== undefined ||
    approved !== undefined ||
    files.length > 0 ||
    handoffs.some((manifest) => manifest.stored !== undefined || manifest.artifacts?.length)
  );
}

function isPlain(task: Task, outcome: CallOutcome): boolean {
  if (outcome.end !== 'returned' || outcome.hasFiles || outcome.spilled || outcome.cost) return false;
  const { secrets, network } = task.permissions;
  // The runner knows which hosts the call was refused.
  return task.schema === undefined && secrets.length === 0 && !Array.isArray(network);
}
