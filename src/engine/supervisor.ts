// Running attempts: it sends them out once they are committed, times them, and feeds their reports to the core.

import { decideReport, type Report as CoreReport } from '../core/decide/reports.ts';
import type { Work } from '../core/decide/work.ts';
import type { Event } from '../core/events.ts';
import type { Context } from '../core/facts.ts';
import { freeRoom } from '../core/ledger.ts';
import { operationId } from '../core/names.ts';
import type { Attempt, Node } from '../core/state.ts';
import { PraxisError } from '../protocol/errors.ts';
import type { Allowance, AttemptResult, Place, Report, Task } from '../protocol/executor.ts';
import type { StepRequest, StepResults } from '../protocol/step-api.ts';
import type { TaskStep } from '../workflow/plan.ts';
import type { CommitLoop } from './commit-loop.ts';
import type { LiveTree } from './live-tree.ts';
import { logFile, placeOf } from './places.ts';
import type { Ports, SlotKind } from './ports.ts';
import { Services } from './services.ts';
import type { Loan, Vault } from './vault.ts';

const CHECK_TIMEOUT_MS = 5 * 60_000;
const ASKED = 'A human has your question. You are stopped now, and go on when it is answered.';

type Unaddressed<Report> = Report extends unknown ? Omit<Report, 'attemptId' | 'step'> : never;

interface Flight {
  live: LiveTree;
  attempt: Attempt;
  kind: SlotKind;
  /** As it was at admission. What has been decided since may not be durable when the attempt leaves. */
  place: Place;
  services: Pick<Task, 'serves' | 'services'> | undefined;
  /** On the clock that does not count sleep. Undefined while it waits for a worker. */
  startedAt: number | undefined;
  /** Its worker has been given it. */
  sent: boolean;
  /** Only an agent has one. */
  token: string | undefined;
  activity: string | undefined;
  cancelTimeout: (() => void) | undefined;
  cancelSlice: (() => void) | undefined;
}

export interface Listener {
  released(live: LiveTree, attempt: Attempt, kind: SlotKind): void;
  activity(live: LiveTree, step: string, text: string): void;
}

function allowanceOf({ granted }: Attempt): Allowance {
  return {
    cost: granted.cost.toString(),
    tokens: granted.tokens > 0n ? granted.tokens.toString() : undefined,
  };
}

function budgetOf({ node, used, fromReserve }: Attempt): StepResults['budget'] {
  const left = (meter: 'cost' | 'tokens'): string | undefined =>
    freeRoom(node.scope, meter, fromReserve, 'running')?.toString();
  return {
    spent: { cost: node.cost.toString(), tokens: used.tokens.toString() },
    remaining: { cost: left('cost'), tokens: left('tokens') },
  };
}

export class Supervisor {
  readonly #ports: Ports;
  readonly #commits: CommitLoop;
  readonly #vault: Vault;
  readonly #listener: Listener;
  readonly #services: Services;
  readonly #flights = new Map<string, Flight>();
  readonly #byToken = new Map<string, Flight>();
  #whenEmpty: (() => void) | undefined;

  constructor(ports: Ports, commits: CommitLoop, vault: Vault, listener: Listener) {
    this.#ports = ports;
    this.#commits = commits;
    this.#vault = vault;
    this.#listener = listener;
    this.#services = new Services(ports.home);
  }

  get running(): number {
    return this.#flights.size + this.#services.count;
  }

  activityOf(attemptId: string): string | undefined {
    return this.#flights.get(attemptId)?.activity;
  }

  /** The attempt has been applied, and leaves once that is durable. */
  launch(live: LiveTree, node: Node, kind: SlotKind, work: Work): void {
    const attempt = node.task!.attempt!;
    const flight: Flight = {
      live,
      attempt,
      kind,
      place: placeOf(this.#ports.home, live.tree, node.run, node.workspace),
      services: this.#services.of(live.tree, node),
      startedAt: 0,
      sent: false,
      token: undefined,
      activity: undefined,
      cancelTimeout: undefined,
      cancelSlice: undefined,
    };
    this.#flights.set(attempt.id, flight);
    this.#commits.afterCommit(() => this.#dispatch(flight, work));
  }

  /** Passes on what the core has decided about a running attempt. */
  follow({ tree }: LiveTree, event: Event): void {
    for (const record of this.#services.unwanted(tree) ?? [])
      this.#commits.afterCommit(() => this.#ports.executor.release(record));
    if (event.type !== 'attempt.stopping' && !(event.type === 'attempt.metered' && event.granted)) return;
    this.#commits.afterCommit(() => {
      const flight = this.#flights.get(event.attemptId);
      if (!flight?.sent) return;
      const { executor } = this.#ports;
      if (event.type === 'attempt.stopping') return executor.stop(event.attemptId);
      const { cost = '0', tokens } = event.granted!;
      if (flight.kind === 'agent') executor.extend(event.attemptId, { cost, tokens });
      this.#timeSlice(flight);
    });
  }

  /** Ends what is left of the attempts in a tree that was just loaded, which an earlier coordinator started. */
  async sweep({ tree }: LiveTree): Promise<void> {
    if (tree.running.size > 0) await this.#ports.executor.sweep([...tree.running.keys()]);
  }

  reportLost(live: LiveTree, context: Context): void {
    const result: AttemptResult = { end: 'interrupted', message: 'the coordinator ended while it ran' };
    for (const { id, node } of live.tree.running.values()) {
      live.apply(decideReport(context, { type: 'ended', attemptId: id, step: node.path, result }), context);
    }
  }

  /** Stops what may be stopped, and resolves when the rest has finished. */
  windDown(): Promise<void> {
    for (const flight of this.#flights.values()) this.#tell(flight, { type: 'shutdown' });
    return this.#flights.size === 0
      ? Promise.resolve()
      : new Promise((resolve) => (this.#whenEmpty = resolve));
  }

  holderOf(token: string): Flight {
    const flight = this.#byToken.get(token);
    if (flight) return flight;
    throw new PraxisError('UNAUTHENTICATED', "That is not a running attempt's token.");
  }

  /** Answers a running agent. Its token is good for nothing else, and ends with its attempt. */
  serve(
    token: string,
    request: Exclude<StepRequest, { type: 'propose' }> | { type: 'other'; what: string },
  ): StepResults[StepRequest['type']] {
    const flight = this.holderOf(token);
    if (request.type === 'budget') return budgetOf(flight.attempt);
    if (request.type === 'ask') {
      this.#tell(flight, { type: 'asked', question: request.question });
      if (flight.attempt.node.task?.question === request.question) return { message: ASKED };
      throw new PraxisError(
        'WRONG_STATE',
        'This step cannot ask now: it has a question open, or only writes a summary.',
      );
    }
    const what = request.type === 'other' ? request.what : `the tool "${request.name}"`;
    this.#tell(flight, { type: 'refused', request: what });
    throw new PraxisError(
      'NOT_FOR_STEPS',
      `A step may not use ${what}, and this was recorded. It may read its budget, ask a human and propose steps.`,
    );
  }

  #dispatch(flight: Flight, work: Work): void {
    flight.startedAt = this.#ports.clock.awake();
    const loan = this.#vault.borrow(
      flight.live.tree,
      flight.attempt.node,
      work.job,
      flight.services?.services,
    );
    if (!(loan instanceof Promise)) return this.#send(flight, work, loan);
    void loan.then((fetched) => {
      // A source can take a minute, so another commit has to show that the store is still ours.
      flight.live.rewriteRoot();
      this.#commits.afterCommit(() => this.#send(flight, work, fetched));
    });
  }

  #send(flight: Flight, work: Work, loan: Loan): void {
    const { executor } = this.#ports;
    const { stop } = flight.attempt;
    if ('missing' in loan)
      return this.#end(flight, { end: 'unstarted', obstacle: 'CREDENTIAL_REQUIRED', message: loan.missing });
    // It was stopped before it left.
    if (stop)
      return this.#end(flight, { end: 'stopped', midEffect: false, usage: { cost: '0', tokens: '0' } });
    this.#startTimers(flight);
    flight.sent = true;
    executor.start(this.#taskOf(flight, work, loan.credentials), (report) => this.#hear(flight, report));
  }

  #taskOf(
    flight: Flight,
    { job, handoffs, files, approved }: Work,
    credentials: Record<string, string>,
  ): Task {
    const { attempt } = flight;
    const { tree } = flight.live;
    const step = attempt.node.step as TaskStep;
    const { node, fromReserve } = attempt;
    const { home, stepSocket, cryptography } = this.#ports;
    const task: Task = {
      attemptId: attempt.id,
      operationId: operationId(tree, node),
      workOrderId: node.run.order.id,
      step: node.path,
      job,
      place: flight.place,
      permissions: step.permissions,
      credentials,
      handoffs,
      files,
      logFile: logFile(home, attempt.id),
      schema: step.schema,
      approved,
    };
    if (flight.services) Object.assign(task, flight.services);
    if (job.kind !== 'agent') return task;
    if (step.kind === 'agent') task.idleTimeoutMs = step.idleTimeoutMs;
    const room = freeRoom(node.scope, 'cost', fromReserve, 'running');
    const token = (flight.token = cryptography.token());
    this.#byToken.set(token, flight);
    const engine = stepSocket === undefined ? undefined : { socket: stepSocket, token };
    return { ...task, allowance: allowanceOf(attempt), ceiling: room?.toString(), engine };
  }

  #startTimers(flight: Flight): void {
    const { node, purpose } = flight.attempt;
    const step = node.step as TaskStep;
    const timeoutMs = purpose === 'check' ? Math.min(step.timeoutMs!, CHECK_TIMEOUT_MS) : step.timeoutMs!;
    flight.cancelTimeout = this.#ports.clock.after(timeoutMs, () => this.#tell(flight, { type: 'timedOut' }));
    this.#timeSlice(flight);
  }

  #stopTimers(flight: Flight): void {
    flight.cancelTimeout?.();
    flight.cancelSlice?.();
  }

  /** Under an `active` limit, time is reserved in slices like money. */
  #timeSlice(flight: Flight): void {
    const { active } = flight.attempt.granted;
    if (active === 0n) return;
    flight.cancelSlice?.();
    const leftMs = Number(active) - this.#activeMs(flight);
    flight.cancelSlice = this.#ports.clock.after(Math.max(leftMs, 0), () => {
      this.#tell(flight, { type: 'metered', activeMs: Math.max(this.#activeMs(flight), Number(active)) });
    });
  }

  #activeMs({ startedAt }: Flight): number {
    return startedAt === undefined ? 0 : Math.round(this.#ports.clock.awake() - startedAt);
  }

  #hear(flight: Flight, report: Report): void {
    if (report.type === 'ended') return this.#end(flight, report.result);
    if (report.type === 'queued') {
      flight.startedAt = undefined;
      return this.#stopTimers(flight);
    }
    if (report.type === 'dequeued') {
      flight.startedAt = this.#ports.clock.awake();
      return this.#startTimers(flight);
    }
    if (report.type === 'metered') return this.#tell(flight, { ...report, activeMs: this.#activeMs(flight) });
    if (report.type !== 'activity') return this.#tell(flight, report);
    flight.activity = report.text;
    this.#listener.activity(flight.live, flight.attempt.node.path, report.text);
  }

  #end(flight: Flight, result: AttemptResult): void {
    this.#stopTimers(flight);
    if (flight.token) this.#byToken.delete(flight.token);
    this.#tell(flight, { type: 'ended', result, activeMs: this.#activeMs(flight) });
    if (!this.#flights.delete(flight.attempt.id)) return;
    this.#listener.released(flight.live, flight.attempt, flight.kind);
    if (this.#flights.size === 0) this.#whenEmpty?.();
  }

  #tell({ live, attempt }: Flight, report: Unaddressed<CoreReport>): void {
    live.turn((context) => {
      live.apply(
        decideReport(context, { ...report, attemptId: attempt.id, step: attempt.node.path }),
        context,
      );
    });
  }
}
