import type { Allowance, Manifest, Metered, Prices, Report, Task } from '../protocol/executor.ts';
import type { HomeLayout } from '../protocol/home.ts';
import { loanFor, type Loan } from '../protocol/worker-credentials.ts';
import type { FromRunner, SweepTarget } from '../protocol/worker-messages.ts';
import { stoppedBeforeStart } from './failure.ts';
import { Refusals } from './sandbox/refusals.ts';
import { AttemptLog } from './store/log.ts';
import { redactText } from './store/redactor.ts';

/** Node fires a longer timer at once. */
export const LONGEST_TIMER_MS = 2 ** 31 - 1;

/** What the runner knows of its surroundings. */
export interface Host {
  home: HomeLayout;
  homeTag: string;
  hidden: string[];
  prices: Prices;
  workerId: string;
}

/** One attempt while the runner has it. */
export class Attempt {
  readonly host: Host;
  readonly task: Task;
  /** Whatever lends the step more adds to `secrets`, before its process starts. */
  readonly loan: Loan;
  readonly log: AttemptLog;
  readonly refusals = new Refusals();
  handoffs: Manifest[];
  allowance: Allowance | undefined;
  /** The totals last reported. */
  metered: Metered | undefined;
  group: number | undefined;
  /** A process of the step's own has been started. */
  hasStarted = false;
  /** What it writes is being noted, which has to be closed however it ends. */
  isNoted = false;
  stopRequested = false;
  onStop: (() => void) | undefined;
  onExtend: (() => void) | undefined;
  /** Run after the result has been sent, so that the next step need not wait for them. */
  readonly chores: (() => void | Promise<void>)[] = [];
  readonly #send: (message: FromRunner) => void;

  constructor(host: Host, task: Task, send: (message: FromRunner) => void) {
    this.host = host;
    this.task = task;
    this.#send = send;
    this.handoffs = task.handoffs;
    this.allowance = task.allowance;
    this.loan = loanFor(task);
    this.log = new AttemptLog(task.logFile, this.loan.secrets, (text) =>
      this.report({ type: 'activity', text }),
    );
  }

  get markers(): SweepTarget {
    return { attempts: [this.task.attemptId], home: this.host.homeTag };
  }

  report(report: Report): void {
    if (report.type === 'metered') this.metered = report.usage;
    this.#send({ type: 'report', attemptId: this.task.attemptId, report });
  }

  redact(text: string): string {
    return redactText(text, this.loan.secrets);
  }

  announceGroup(group: number): void {
    this.group = group;
    this.#send({ type: 'group', attemptId: this.task.attemptId, group });
  }

  stop(): void {
    if (this.stopRequested) return;
    this.stopRequested = true;
    this.onStop?.();
  }

  extend(allowance: Allowance): void {
    this.allowance = allowance;
    this.onExtend?.();
  }

  /** To be called just before a process of the step starts. */
  throwIfStopped(): void {
    if (this.stopRequested) throw stoppedBeforeStart();
  }
}

/** Each is tried, however the others end. */
export function doChores(chores: Attempt['chores']): Promise<unknown> {
  return Promise.allSettled(chores.map(async (chore) => chore()));
}
