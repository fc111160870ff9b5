// What the committed journals say, read as the documents describe their events. It shares no code with the core.

import type { ChangeEvent, Event, EventOf } from '../../../src/core/events.ts';
import type { HoldReason } from '../../../src/workflow/vocabulary.ts';
import { allSteps, type Blueprint, type StepSpec, type TaskSpec } from '../workflows/blueprint.ts';
import type { Impact } from '../workflows/impact.ts';
import { isWithin, levelsOf, type Level, withoutIndices, type StepLevel } from '../workflows/paths.ts';
import { proposalOf, type Draft, type ProposalRecord } from './drafts.ts';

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

/** One occurrence of a step. A redo, a change or a new run replaces it. */
export interface StepRecord {
  started?: true;
  ended?: EventOf<'step.ended'>;
  gateOpen?: boolean;
  decided?: EventOf<'gate.decided'>;
  lastAttempt?: AttemptRecord;
  paused?: boolean;
  canceled?: boolean;
  failing?: boolean;
  /** As it was written in the revision that it ended under. */
  endedAs?: StepSpec;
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
  /** A change has replaced the steps that it was raised for. It is on one of `steps`. */
  leftBehind?: true;
  /** It was left behind, and other steps have joined it since. */
  rejoined?: true;
}

/** Whether it is running, or has left an effect unknown. */
export function isUnsettled({ ended, reconciled }: AttemptRecord): boolean {
  return !ended || (ended.uncertain === true && !reconciled);
}

/** It stays as it is, whatever a change does to the other members. */
function isCanceledMember({ ended, endedAs }: StepRecord = {}): boolean {
  return (
    ended?.status === 'canceled' &&
    !ended.overtaken &&
    ended.step.endsWith(']') &&
    endedAs?.kind === 'branch' &&
    endedAs.each !== undefined
  );
}

/** A hold stays with the steps that it still has. Failing that, it stays on what takes the place of any one. */
function leaveBehind(hold: HoldRecord, gone: Set<string>, impact: Impact): void {
  const staying = hold.steps.difference(gone);
  if (staying.size > 0) hold.steps = staying;
  else
    Object.assign(hold, {
      steps: new Set(hold.steps.values().map((path) => impact.survivorOf(path))),
      leftBehind: true,
    });
}

export class RootRecord {
  readonly id: string;
  readonly orders = new Map<string, OrderRecord>();
  readonly steps = new Map<string, StepRecord>();
  readonly attempts = new Map<string, AttemptRecord>();
  readonly holds = new Map<string, HoldRecord>();
  /** Those on the current revision, by name. */
  readonly proposals = new Map<string, ProposalRecord>();
  /** The steps that a human says took effect after a backup, until each has had its turn. */
  readonly doneAhead = new Set<string>();
  revision = 1;
  folder = '';
  position = 0;
  epoch = 0;
  unconfined = false;
  /** Of its current run. */
  blueprint: Blueprint = { steps: [] };
  readonly #levels = new Map<string, Level[]>();
  readonly #byPrefix = new Map<string, OrderRecord>();

  readonly #drafts: ReadonlyMap<string, Draft>;

  constructor(id: string, drafts: ReadonlyMap<string, Draft>) {
    this.id = id;
    this.#drafts = drafts;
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
    // By its path alone, since a change may have removed the step.
    const prefixes = ['', ...path.matchAll(/\./g).map(({ index }) => path.slice(0, index + 1))];
    return prefixes.flatMap((prefix) => this.orderAt(prefix) ?? []);
  }

  proposalIn(event: EventOf<'change.proposed'>): ProposalRecord {
    const hasEnded = (path: string): boolean =>
      this.levels(path).some((level) => this.steps.get(level.path)?.ended);
    return proposalOf(event, this.#drafts.get(event.reason)!, this.blueprint, hasEnded);
  }

  /** Whether the step's present occurrence goes. Another agent takes over only what has not finished. */
  isReplacedBy({ draft, impact, proposed }: ProposalRecord, path: string): boolean {
    if (draft.kind !== 'agent') return impact.isStale(path) && !this.#isGivenUp(path, impact);
    return proposed.impact.modified.includes(withoutIndices(path)) && !this.steps.get(path)?.ended;
  }

  use(blueprint: Blueprint, folder: string): void {
    this.folder = folder;
    this.blueprint = blueprint;
    this.#levels.clear();
  }

  apply(event: Event): void {
    if ('workOrderId' in event) this.#applyToOrder(event);
    else if ('attemptId' in event) this.#applyToAttempt(event);
    else if ('holdId' in event) this.#applyToHold(event);
    else if ('name' in event) this.#applyToProposal(event);
    else if ('step' in event) this.#applyToStep(event);
    else if (event.type === 'segment.started') this.epoch = event.epoch;
    else if (event.type === 'restore.applied') this.doneAhead.add(event.path);
    else if (event.type === 'confinement.waived') this.unconfined = true;
    this.position++;
  }

  #applyToOrder(event: Extract<Event, { workOrderId: string }>): void {
    if (event.type === 'order.opened') return this.#open(event);
    const order = this.orders.get(event.workOrderId)!;
    if (event.type === 'run.started') {
      // The first run of a child that a change has opened again goes on from the results of the one before.
      if (order.runId) this.#forget(order.prefix);
      else this.steps.delete(order.prefix);
      Object.assign(order, { runId: event.runId, inputs: event.inputs, runEnded: false });
      this.epoch = event.epoch;
      if (!order.parent) this.#enterRevision(1);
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
    // A shared hold that a change left behind outlasts the steps that it is not on.
    if (event.type === 'hold.joined' && !this.holds.has(event.holdId))
      this.holds.set(event.holdId, { reason: 'LIMIT', steps: new Set(), rejoined: true });
    if (event.type === 'hold.resolved') this.holds.delete(event.holdId);
    else this.holds.get(event.holdId)!.steps.add(event.step);
  }

  #applyToProposal(event: ChangeEvent): void {
    if (event.type === 'change.proposed') this.proposals.set(event.name, this.proposalIn(event));
    const proposal = this.proposals.get(event.name);
    // The oracle for proposals has objected.
    if (!proposal) return;
    if (event.type === 'change.approved') proposal.decision = 'approved';
    if (event.type === 'change.rejected') proposal.decision = 'rejected';
    if (event.type === 'change.activated') this.#activate(proposal);
  }

  #activate(proposal: ProposalRecord): void {
    const { impact, next, proposed, draft } = proposal;
    const reopened =
      draft.kind === 'agent' ? [] : [...this.steps.keys()].filter((path) => this.#reopens(proposal, path));
    // A clone is prepared again to take files back.
    const gone = [...this.steps.keys()].filter(
      (path) =>
        this.isReplacedBy(proposal, path) ||
        (path.endsWith('@workspace') && this.step(path).ended) ||
        this.#startsAfresh(path, reopened, impact),
    );
    const paths = new Set([...gone, ...reopened]);
    for (const hold of this.holds.values()) leaveBehind(hold, paths, impact);
    for (const path of paths) {
      const { paused, canceled, started, ended } = this.step(path);
      this.steps.delete(path);
      const carriesOn = impact.survivorOf(path) === path && !this.#isInAny(path, paths);
      if (carriesOn) this.steps.set(path, { paused, canceled: canceled && !started && !ended });
    }
    this.use(next, proposed.folder);
    this.#enterRevision(this.revision + 1);
  }

  /** In a step that starts again, so does whatever has no result: it had not ended, or was canceled or kept back. */
  #startsAfresh(path: string, reopened: string[], impact: Impact): boolean {
    const step = this.steps.get(path);
    const isKeptBack = step?.ended?.status === 'skipped' && step.ended.error?.kind === 'blocked';
    const isVoid = isKeptBack || (step?.ended?.status === 'canceled' && !isCanceledMember(step));
    const hasResult = step?.ended && (!isVoid || this.#leadsToDecision(path, impact));
    // A clone is saved, and a child is checked and accepted, each time that it ends.
    if (path === '' || (hasResult && !/\.@(result|accept(\.\w+)?)$/.test(path))) return false;
    const outer = path.replace(/(\[\d+\]|\.?(@summary\.|@accept\.)?[^.\]]*)$/, '');
    return reopened.includes(outer) || this.#startsAfresh(outer, reopened, impact);
  }

  /** A gate after it has been decided, and stands. */
  #leadsToDecision(path: string, impact: Impact): boolean {
    const beside = path.slice(0, path.lastIndexOf('.') + 1);
    return this.steps.entries().some(([other, { endedAs, ended }]) => {
      const isNext = other === beside + endedAs?.id && endedAs!.needs?.includes(path.slice(beside.length));
      if (!isNext || impact.isStale(other)) return false;
      const hasGate = allSteps([endedAs!]).some(({ kind }) => kind === 'approve');
      const isDecided = hasGate && !impact.touches(other) && ['succeeded', 'failed'].includes(ended!.status);
      return isDecided || this.#leadsToDecision(other, impact);
    });
  }

  #isInAny(path: string, others: Set<string>): boolean {
    return others.values().some((outer) => outer !== path && isWithin(path, outer));
  }

  /** A step with an affected one in it starts again if it is past taking that in. */
  #reopens({ impact }: ProposalRecord, path: string): boolean {
    if (!impact.touches(path) || impact.isStale(path) || this.#isGivenUp(path, impact)) return false;
    const { ended, failing } = this.step(path);
    const isPastFirstPass =
      !path.endsWith(']') && impact.restarts(path) && this.steps.get(`${path}[0]`)?.ended;
    const isHeld = this.holds.values().some(({ steps, leftBehind }) => !leftBehind && steps.has(path));
    return Boolean(ended ?? (failing || isHeld || isPastFirstPass));
  }

  #isGivenUp(path: string, impact: Impact): boolean {
    const members = path.matchAll(/\]/g).map(({ index }) => path.slice(0, index + 1));
    return members.some((member) => isCanceledMember(this.steps.get(member)) && !impact.isStale(member));
  }

  #enterRevision(revision: number): void {
    this.revision = revision;
    this.proposals.clear();
  }

  #applyToStep(event: Extract<Event, { step: string }>): void {
    const step = this.step(event.step);
    if (event.type === 'step.started') step.started = true;
    if (event.type === 'step.paused' || event.type === 'step.resumed')
      step.paused = event.type === 'step.paused';
    if (event.type === 'step.stopping' && event.stopping.outcome === 'cancel') step.canceled = true;
    if (event.type === 'step.ended') step.endedAs = this.#specAt(event.step);
    if (event.type === 'step.ended' && event.status === 'succeeded') this.doneAhead.delete(event.step);
    if (event.type === 'branch.failing') step.failing = true;
    if (event.type === 'gate.opened') Object.assign(step, { gateOpen: true, decided: undefined });
    if (event.type === 'gate.decided') Object.assign(step, { gateOpen: false, decided: event });
    if (event.type === 'step.ended') Object.assign(step, { gateOpen: false, ended: event });
    if (event.type === 'step.ended' || event.type === 'reserve.granted') this.#release(event.step);
    if (event.type === 'steps.reset') for (const path of event.steps) this.#reset(path);
  }

  #specAt(path: string): StepSpec | undefined {
    const level = this.levels(path).at(-1)!;
    return level.kind === 'run' ? undefined : level.step;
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
    for (const [id, { steps, leftBehind }] of this.holds) {
      const wasAround = leftBehind && steps.values().some((held) => isWithin(held, path));
      if (wasAround || (steps.delete(path) && steps.size === 0)) this.holds.delete(id);
    }
  }
}

export class Records {
  /** By their number in the store. */
  readonly roots = new Map<number, RootRecord>();
  /** By the folder that each was sent from, which a run records in its origin. */
  readonly blueprints = new Map<string, Blueprint>();

  /** By the reason that each was sent with. */
  readonly drafts = new Map<string, Draft>();

  /** The next draft's name, which no step has either. */
  get freshName(): string {
    return `d${this.drafts.size}`;
  }

  draft(draft: Draft): string {
    const reason = this.freshName;
    this.drafts.set(reason, draft);
    return reason;
  }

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
