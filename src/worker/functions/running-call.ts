// One call inside a function worker.

import { mkdirSync, writeFileSync } from 'node:fs';
import { inspect } from 'node:util';
import type { CallContext } from '../../protocol/call-context.ts';
import { MAX_INLINE_OUTPUT_BYTES, type Json, type Manifest } from '../../protocol/executor.ts';
import {
  ATTEMPT_MARKER,
  type CallOutcome,
  type CallRequest,
  type FromFunctionWorker,
} from '../../protocol/worker-messages.ts';
import { callFolder, scratchFiles, sharedFolder } from '../../protocol/run-folder.ts';
import { jsonProblem } from './json-value.ts';

const LOG_PIECE = /[^]{1,32768}/gu;

export interface WorkerState {
  id: string;
  secrets: Record<string, string>;
  send(message: FromFunctionWorker): void;
}

/** The context's members are getters, so that a function pays only for those that it uses. */
class Context implements CallContext {
  readonly operationId: string;
  readonly attemptId: string;
  readonly handoffs: Manifest[];
  readonly secrets: Record<string, string>;
  readonly #call: RunningCall;

  constructor(call: RunningCall, secrets: Record<string, string>) {
    this.#call = call;
    this.operationId = call.request.operationId;
    this.attemptId = call.request.attemptId;
    this.handoffs = call.request.handoffs;
    this.secrets = secrets;
  }

  get signal(): AbortSignal {
    return this.#call.controller.signal;
  }

  get artifacts(): string {
    return this.#call.files().artifacts;
  }

  get shared(): string {
    const folder = sharedFolder(this.#call.request.folder);
    mkdirSync(folder, { recursive: true });
    return folder;
  }

  get log(): CallContext['log'] {
    return (text) => this.#call.log(`${text}\n`);
  }

  get reportCost(): CallContext['reportCost'] {
    return (dollars) => this.#call.addCost(dollars);
  }
}

export class RunningCall {
  readonly request: CallRequest;
  readonly context: CallContext;
  readonly #worker: WorkerState;
  #controller: AbortController | undefined;
  #hasFiles = false;
  #microDollars: number | undefined;
  #ended = false;

  constructor(request: CallRequest, worker: WorkerState) {
    this.request = request;
    this.#worker = worker;
    this.context = new Context(this, worker.secrets);
  }

  get controller(): AbortController {
    return (this.#controller ??= new AbortController());
  }

  /** What this call adds to the environment of the processes that it starts. */
  get variables(): Record<string, string> {
    return { [ATTEMPT_MARKER]: this.request.attemptId, PRAXIS_OPERATION_ID: this.request.operationId };
  }

  files(): ReturnType<typeof scratchFiles> {
    const files = scratchFiles(callFolder(this.request.folder, this.#worker.id, this.request.attemptId));
    if (!this.#hasFiles) mkdirSync(files.artifacts, { recursive: true });
    this.#hasFiles = true;
    return files;
  }

  log(text: string): void {
    if (this.#ended) return;
    for (const [piece] of text.matchAll(LOG_PIECE)) {
      this.#worker.send({ type: 'log', attemptId: this.request.attemptId, text: piece });
    }
  }

  addCost(dollars: string | number): void {
    const microDollars = Math.round(Number.parseFloat(String(dollars).replace(/^\$/, '')) * 1e6);
    if (!Number.isSafeInteger(microDollars) || microDollars < 0) {
      throw new RangeError(`reportCost takes dollars, such as "0.12", not ${inspect(dollars)}.`);
    }
    this.#microDollars = (this.#microDollars ?? 0) + microDollars;
  }

  /** Throws when `value` is not JSON. */
  succeed(value: unknown): void {
    if (value === undefined || value === null) return this.#end({ end: 'returned' });
    const problem = jsonProblem(value);
    if (problem !== undefined) throw new Error(`The function's result is not JSON: result${problem}.`);
    const text = typeof value === 'string' ? value : JSON.stringify(value);
    if (Buffer.byteLength(text) <= MAX_INLINE_OUTPUT_BYTES)
      return this.#end({ end: 'returned', output: value as Json });
    writeFileSync(this.files().output, text);
    this.#end({ end: 'returned', spilled: typeof value === 'string' ? 'text' : 'json' });
  }

  fail(error: unknown): void {
    this.log(`${inspect(error)}\n`);
    const message = error instanceof Error ? error.message || error.name : error;
    this.#end({
      end: 'threw',
      message: (typeof message === 'string' ? message : inspect(message)).slice(0, 4096),
    });
  }

  #end(outcome: CallOutcome): void {
    if (this.#ended) return;
    this.#ended = true;
    // A function that returns once it is aborted may have done only part of its work.
    if (this.#controller?.signal.aborted) outcome = { end: 'aborted' };
    if (this.#hasFiles) outcome.hasFiles = true;
    if (this.#microDollars !== undefined) outcome.cost = (this.#microDollars / 1e6).toFixed(6);
    this.#worker.send({ type: 'ended', attemptId: this.request.attemptId, outcome });
  }
}
