// The coordinator's side of one function worker.

import type { AttemptResult, Manifest, Report, Task } from '../../protocol/executor.ts';
import { declaredSecrets, loanFor } from '../../protocol/worker-credentials.ts';
import type { CallOutcome, Equipped, JobOf, ToFunctionWorker } from '../../protocol/worker-messages.ts';
import { MAX_FUNCTION_MESSAGE_CHARACTERS, parseFunctionMessage } from './function-messages.ts';
import type { CallLog, WorkerKit } from './kit.ts';
import { WorkerProcess } from './worker-process.ts';

const STOP_GRACE_BEATS = 3;
const BLOCKED_AFTER_BEATS = 3;
/** How long a draining worker may keep its other calls waiting on a blocked event loop. */
const DRAIN_HUNG_AFTER_BEATS = 10;
const IDLE_BEATS = 60;

export interface Call {
  task: Task;
  job: JobOf<'call'>;
  handoffs: Manifest[];
  report(report: Report): void;
  /** Heartbeats since the call was asked to stop. */
  stopBeats?: number;
  /** It has been reported as `queued`. */
  isQueued?: boolean;
  startedAt?: number;
  /** The runner is noting what it writes. */
  isNoted?: boolean;
  log?: CallLog;
  worker?: FunctionWorker;
}

export interface FunctionWorkerEvents {
  onOutcome(call: Call, outcome: CallOutcome): void;
  onLost(call: Call, result: AttemptResult): void;
  onGone(): void;
}

export class FunctionWorker {
  readonly id: string;
  /** Calls whose files the runner is still reading. */
  finishing = 0;
  readonly #kit: WorkerKit;
  readonly #events: FunctionWorkerEvents;
  readonly #process: WorkerProcess<ToFunctionWorker>;
  readonly #calls = new Map<string, Call>();
  readonly #secrets: string[];
  #retired = false;
  #idleBeats = 0;

  constructor(
    id: string,
    task: Task,
    { launch, secrets }: Equipped,
    kit: WorkerKit,
    events: FunctionWorkerEvents,
  ) {
    this.#secrets = [...loanFor(task).secrets, ...secrets];
    this.id = id;
    this.#kit = kit;
    this.#events = events;
    this.#process = new WorkerProcess({
      id,
      kit,
      launch,
      maxMessageCharacters: MAX_FUNCTION_MESSAGE_CHARACTERS,
      onMessage: (message) => this.#receive(message),
      onOutput: (stream, chunk) => this.#logUnattributed(stream, chunk),
      onExit: () => (this.#retired = true),
      onGone: (reason) => this.#abandon(reason),
    });
    const { moduleFolder, modules } = task.place;
    this.#process.send({ type: 'setup', moduleFolder, modules, secrets: declaredSecrets(task) });
  }

  get gone(): Promise<void> {
    return this.#process.gone;
  }

  get takesCalls(): boolean {
    return !this.#retired && this.#process.silentBeats <= BLOCKED_AFTER_BEATS;
  }

  get isIdle(): boolean {
    return !this.#retired && this.#calls.size + this.finishing === 0;
  }

  run(call: Call): void {
    const { task, job, handoffs } = call;
    call.worker = this;
    call.startedAt = Date.now();
    this.#idleBeats = 0;
    this.#calls.set(task.attemptId, call);
    this.#process.send({
      type: 'call',
      attemptId: task.attemptId,
      operationId: task.operationId,
      folder: task.place.folder,
      module: job.module,
      export: job.export,
      input: job.input,
      handoffs,
    });
    if (call.isQueued) call.report({ type: 'dequeued' });
  }

  abort(attemptId: string): void {
    if (this.#calls.has(attemptId)) this.#process.send({ type: 'abort', attemptId });
  }

  beat(): void {
    if (this.#calls.size + this.finishing === 0) {
      if (this.#retired || ++this.#idleBeats > IDLE_BEATS) this.end('was idle');
      return;
    }
    this.#process.beat();
    let overdue = 0;
    for (const call of this.#calls.values()) {
      if (call.stopBeats !== undefined && ++call.stopBeats > STOP_GRACE_BEATS) overdue++;
    }
    if (overdue === 0) return;
    this.#retired = true;
    if (overdue === this.#calls.size || this.#process.silentBeats > DRAIN_HUNG_AFTER_BEATS) {
      this.end('was killed because a function in it would not stop');
    }
  }

  /** It takes no more calls, and ends when those that it has are over. */
  retire(): void {
    this.#retired = true;
  }

  end(reason: string): void {
    this.#retired = true;
    this.#process.kill(reason);
  }

  #receive(value: unknown): void {
    const message = parseFunctionMessage(value);
    const call = this.#calls.get(message.attemptId);
    if (!call) return;
    if (message.type === 'log') return this.log(call, 'console', Buffer.from(message.text));
    this.#calls.delete(message.attemptId);
    this.#events.onOutcome(call, message.outcome);
  }

  /** Raw output, such as a child process's, says nothing of its call; it is kept when there is only one. */
  #logUnattributed(stream: string, chunk: Buffer): void {
    if (this.#calls.size !== 1) return;
    for (const call of this.#calls.values()) this.log(call, stream, chunk);
  }

  log(call: Call, stream: string, chunk: Buffer): void {
    call.log ??= this.#kit.openLog(call.task.logFile, this.#secrets, (text) =>
      call.report({ type: 'activity', text }),
    );
    call.log.write(stream, chunk);
  }

  #abandon(reason: string): void {
    const calls = [...this.#calls.values()];
    this.#calls.clear();
    for (const call of calls) {
      this.#events.onLost(
        call,
        call.stopBeats === undefined
          ? { end: 'interrupted', message: `The function's worker ${reason}.` }
          : { end: 'stopped', midEffect: true },
      );
    }
    this.#events.onGone();
  }
}
