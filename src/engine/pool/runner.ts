// The coordinator's side of the runner, the trusted worker that starts shells, agents and git.

import { PraxisError } from '../../protocol/errors.ts';
import type { Allowance, Place, Report, Task } from '../../protocol/executor.ts';
import type { FromRunner, RunnerMethods, RunnerSettings, ToRunner } from '../../protocol/worker-messages.ts';
import type { WorkerKit } from './kit.ts';
import { WorkerProcess } from './worker-process.ts';

const HUNG_AFTER_BEATS = 120;
const CLOSE_GRACE_MS = 3000;

type Answer<Method extends keyof RunnerMethods> = Awaited<ReturnType<RunnerMethods[Method]>>;

/** The sources of called modules are large, and of no use to the runner. */
export function withoutModules(place: Place): Place {
  return { ...place, modules: {} };
}

export function forRunner(task: Task): Task {
  return { ...task, place: withoutModules(task.place) };
}

export class Runner {
  alive = true;
  readonly #process: WorkerProcess<ToRunner>;
  readonly #attempts = new Map<string, { report(report: Report): void; group?: number }>();
  readonly #requests = new Map<number, PromiseWithResolvers<unknown>>();
  #lastRequest = 0;
  #closing = false;

  constructor(id: string, kit: WorkerKit, settings: RunnerSettings) {
    this.#process = new WorkerProcess({
      id,
      kit,
      launch: {
        file: process.execPath,
        args: [...kit.runner, JSON.stringify(settings)],
        env: { PATH: process.env.PATH ?? '/usr/bin:/bin' },
        cwd: '/',
      },
      maxMessageCharacters: Infinity,
      onMessage: (message) => this.#receive(message as FromRunner),
      groups: () => [...this.#attempts.values()].flatMap(({ group }) => group ?? []),
      onExit: () => (this.alive = false),
      onGone: (reason) => this.#abandon(reason),
    });
  }

  get gone(): Promise<void> {
    return this.#process.gone;
  }

  start(task: Task, report: (report: Report) => void): void {
    this.#attempts.set(task.attemptId, { report });
    this.#process.send({ type: 'start', task: forRunner(task) });
  }

  extend(attemptId: string, allowance: Allowance): void {
    if (this.#attempts.has(attemptId)) this.#process.send({ type: 'extend', attemptId, allowance });
  }

  stop(attemptId: string): void {
    if (this.#attempts.has(attemptId)) this.#process.send({ type: 'stop', attemptId });
  }

  release(record: string): void {
    if (this.alive) this.#process.send({ type: 'release', record });
  }

  request<Method extends keyof RunnerMethods>(
    method: Method,
    ...args: Parameters<RunnerMethods[Method]>
  ): Promise<Answer<Method>> {
    const reply = Promise.withResolvers<unknown>();
    this.#requests.set(++this.#lastRequest, reply);
    this.#process.send({ type: 'request', id: this.#lastRequest, method, args });
    return reply.promise as Promise<Answer<Method>>;
  }

  beat(): void {
    if (this.#attempts.size + this.#requests.size === 0) return;
    this.#process.beat();
    if (this.#process.silentBeats > HUNG_AFTER_BEATS) this.#process.kill('stopped answering');
  }

  /** Lets the runner end its steps and clear up, and kills it if that takes long. */
  async close(): Promise<void> {
    this.#closing = true;
    this.#process.send({ type: 'close' });
    const timer = setTimeout(() => this.#process.kill('was shut down'), CLOSE_GRACE_MS);
    await this.gone;
    clearTimeout(timer);
  }

  #receive(message: FromRunner): void {
    if (message.type === 'reply') {
      const reply = this.#requests.get(message.id);
      this.#requests.delete(message.id);
      if (message.error === undefined) reply?.resolve(message.value);
      else reply?.reject(new Error(message.error));
    } else if (message.type === 'group') {
      const attempt = this.#attempts.get(message.attemptId);
      if (attempt) attempt.group = message.group;
    } else if (message.type === 'report') {
      const attempt = this.#attempts.get(message.attemptId);
      if (message.report.type === 'ended') this.#attempts.delete(message.attemptId);
      attempt?.report(message.report);
    }
  }

  #abandon(reason: string): void {
    const message = this.#closing
      ? 'Praxis was shut down.'
      : `The worker ${reason}. ${this.#process.lastWords}`.trim();
    for (const reply of this.#requests.values())
      reply.reject(new PraxisError('UNAVAILABLE', `${message} Try again.`));
    this.#requests.clear();
    for (const attempt of this.#attempts.values()) {
      attempt.report({ type: 'ended', result: { end: 'interrupted', message } });
    }
    this.#attempts.clear();
  }
}
