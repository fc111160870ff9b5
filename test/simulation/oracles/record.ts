// What the committed journals say, read as the documents describe their events. It shares no code with the core.

import type { Event, EventOf } from '../../../src/core/events.ts';
import type { HoldReason } from '../../../src/workflow/vocabulary.ts';
import type { Blueprint, TaskSpec } from '../workflows/blueprint.ts';
import { isWithin, levelsOf, type Level, type StepLevel } from '../workflows/paths.ts';

export interface OrderRecord {
  id: string;
  /** What the paths of its steps begin with. */
  prefix: string;
  parent: OrderRecord | undefined;
  runId: string;
  inputs: EventOf<'run.started'>['inputs'];
  runEnded: boolean;
  canceling: boolean;
  closed: 'COMPLETED' | 'CANCELED' | undefined;
}

/** One occurrence of a step. A redo or a new run replaces it. */
export interface StepRecord {
  started?: true;
  ended?: EventOf<'step.ended'>;
  gateOpen?: boolean;
  decided?: EventOf<'gate.decided'>;
  lastAttempt?: AttemptRecord;
  paused?: boolean;
  canceled?: boolean;
}

export interface AttemptRecord {
  root: RootRecord;
  started: EventOf<'attempt.started'>;
  /** How many events came before it in its journal. */
  position: number;
  epoch: number;
  levels: Level[];
  spec: TaskSpec;
  ended?: EventOf<'attempt.ended'>;
  reconciled?: EventOf<'attempt.reconciled'>;
}

export interface HoldRecord {
  reason: HoldReason;
  steps: Set<string>;
}

/** Whether it is running, or has left an effect unknown. */
export function isUnsettled({ ended, reconciled }: AttemptRecord): boolean {
  return !ended || (ended.uncertain === true && !reconciled);
}

export class RootRecord {
  readonly id: string;
  readonly orders = new Map<string, OrderRecord>();
  readonly steps = new Map<string, StepRecord>();
  readonly attempts = new Map<string, AttemptRecord>();
  readonly holds = new Map<string, HoldRecord>();
  position = 0;
  epoch = 0;
  unconfined = false;
  /** Of its current run. */
  blueprint: Blueprint = { steps: [] };
  readonly #levels = new Map<string, Level[]>();
  readonly #byPrefix = new Map<string, OrderRecord>();

  constructor(id: string) {
    this.id = id;
  }

  get order(): OrderRecord {
    return this.orders.get(this.id)!;
  }

  levels(path: string): Level[] {
    if (!this.#levels.has(path)) this.#levels.set(path, levelsOf(this.blueprint, path));
    return this.#levels.get(path)!;
  }

  step(path: string): StepRecord {
    if (!this.steps.has(path)) this.steps.set(path, {});
    return this.steps.get(path)!;
  }

  /** The latest work order whose top level has this path. */
  orderAt(prefix: string): OrderRecord | undefined {
    return this.#byPrefix.get(prefix);
  }

  /** The work orders around a step, outermost first. */
  ordersAround(path: string): OrderRecord[] {
    return this.levels(path).flatMap((level) => (level.kind === 'run' && this.orderAt(level.path)) || []);
  }

  use(blueprint: Blueprint): void {
    this.blueprint = blueprint;
    this.#levels.clear();
  }

  apply(event: Event): void {
    if ('workOrderId' in event) this.#applyToOrder(event);
    else if ('attemptId' in event) this.#applyToAttempt(event);
    else if ('holdId' in event) this.#applyToHold(event);
    else if ('step' in event) this.#applyToStep(event);
    else if (event.type === 'segment.started') this.epoch = event.epoch;
    else if (event.type === 'confinement.waived') this.unconfined = true;
    this.position++;
  }

  #applyToOrder(event: Extract<Event, { workOrderId: string }>): void {
    if (event.type === 'order.opened') return this.#open(event);
    const order = this.orders.get(event.workOrderId)!;
    if (event.type === 'run.started') {
      Object.assign(order, { runId: event.runId, inputs: event.inputs, runEnded: false });
      this.epoch = event.epoch;
      this.#forget(order.prefix);
    }
    if (event.type === 'run.ended') order.runEnded = true;
    if (event.type === 'order.canceling') order.canceling = true;
    if (event.type === 'order.closed') order.closed = event.disposition;
  }

  #open({ workOrderId: id, step }: EventOf<'order.opened'>): void {
    const prefix = step === undefined ? '' : `${step}.`;
    const parent = step === undefined ? undefined : this.ordersAround(step).at(-1);
    const order = {
      id,
      prefix,
      parent,
      runId: '',
      inputs: {},
      runEnded: false,
      canceling: false,
      closed: undefined,
    };
    this.orders.set(id, order);
    this.#byPrefix.set(prefix, order);
  }

  #applyToAttempt(event: Extract<Event, { attemptId: string }>): void {
    if (event.type === 'attempt.started') {
      const levels = this.levels(event.step);
      const spec = (levels.at(-1) as StepLevel).step as TaskSpec;
      const attempt = {
        root: this,
        started: event,
        position: this.position,
        epoch: this.epoch,
        levels,
        spec,
      };
      this.attempts.set(event.attemptId, attempt);
      if (!event.check) this.step(event.step).lastAttempt = attempt;
    }
    if (event.type === 'attempt.ended') this.attempts.get(event.attemptId)!.ended ??= event;
    if (event.type === 'attempt.reconciled') this.attempts.get(event.attemptId)!.reconciled = event;
  }

  #applyToHold(event: Extract<Event, { holdId: string }>): void {
    if (event.type === 'hold.raised')
      this.holds.set(event.holdId, { reason: event.reason, steps: new Set() });
    if (event.type === 'hold.resolved') this.holds.delete(event.holdId);
    else this.holds.get(event.holdId)!.steps.add(event.step);
  }

  #applyToStep(event: Extract<Event, { step: string }>): void {
    const step = this.step(event.step);
    if (event.type === 'step.started') step.started = true;
    if (event.type === 'step.paused' || event.type === 'step.resumed')
      step.paused = event.type === 'step.paused';
    if (event.type === 'step.stopping' && event.stopping.outcome === 'cancel') step.canceled = true;
    if (event.type === 'gate.opened') Object.assign(step, { gateOpen: true, decided: undefined });
    if (event.type === 'gate.decided') Object.assign(step, { gateOpen: false, decided: event });
    if (event.type === 'step.ended') Object.assign(step, { gateOpen: false, ended: event });
    if (event.type === 'step.ended' || event.type === 'reserve.granted') this.#release(event.step);
    if (event.type === 'steps.reset') for (const path of event.steps) this.#reset(path);
  }

  /** A redo lifts neither a pause nor the cancellation of a step that has yet to run. */
  #reset(path: string): void {
    const { paused, canceled, started, ended } = this.step(path);
    this.#forget(path);
    this.steps.set(path, { paused, canceled: canceled && !started && !ended });
  }

  #forget(outer: string): void {
    for (const path of this.steps.keys()) {
      if (!isWithin(path, outer)) continue;
      this.steps.delete(path);
      this.#release(path);
    }
  }

  #release(path: string): void {
    for (const [id, { steps }] of this.holds)
      if (steps.delete(path) && steps.size === 0) this.holds.delete(id);
  }
}

export class Records {
  /** By their number in the store. */
  readonly roots = new Map<number, RootRecord>();
  /** By the folder that each was sent from, which a run records in its origin. */
  readonly blueprints = new Map<string, Blueprint>();

  attempt(id: string): AttemptRecord | undefined {
    return this.roots
      .values()
      .find(({ attempts }) => attempts.has(id))
      ?.attempts.get(id);
  }

  rootOf(workOrderId: string): RootRecord | undefined {
    return this.roots.values().find(({ orders }) => orders.has(workOrderId));
  }
}
