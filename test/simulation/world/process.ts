// One attempt as a process: it takes time, can be stopped or killed at any pause, and reports how it ended.

import type { Allowance, AttemptResult, Metered, Report, Task } from '../../../src/protocol/executor.ts';
import type { Surroundings } from './surroundings.ts';

export class Process {
  readonly task: Task;
  /** Were it stopped now, something could be half done. */
  midEffect = false;
  /** An agent's figure, while it is between two calls and so final. */
  usage: Metered | undefined;
  session: string | undefined;
  allowance: Allowance | undefined;
  readonly #around: Surroundings;
  readonly #report: (report: Report) => void;
  readonly #exited: () => void;
  #over = false;
  #extended: (() => void) | undefined;

  constructor(around: Surroundings, task: Task, report: (report: Report) => void, exited: () => void) {
    this.#around = around;
    this.task = task;
    this.allowance = task.allowance;
    this.#report = report;
    this.#exited = exited;
  }

  /** Never returns if the process ends meanwhile. */
  pause(ms: number): Promise<void> {
    return new Promise((resume) => this.#around.timeline.after(ms, () => this.#over || resume()));
  }

  untilExtended(): Promise<void> {
    return new Promise((resume) => (this.#extended = resume));
  }

  extend(allowance: Allowance): void {
    this.allowance = allowance;
    if (!this.#over) this.#extended?.();
  }

  /** The request takes a moment, in which the step may yet finish. */
  async stop(graceMs: number): Promise<void> {
    await this.pause(graceMs);
    this.end({ end: 'stopped', midEffect: this.midEffect, usage: this.usage });
  }

  report(report: Report): void {
    if (!this.#over) this.#report(report);
  }

  end(result: AttemptResult): void {
    if (this.#over) return;
    this.kill();
    this.#report({ type: 'ended', result: { ...result, session: this.session } });
  }

  kill(): void {
    if (this.#over) return;
    this.#over = true;
    this.#exited();
  }
}
