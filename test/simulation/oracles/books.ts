// The rules of the ledger for one root: what may be admitted, extended and changed, and what each end must cost.

import type { EventOf } from '../../../src/core/events.ts';
import type { AttemptResult } from '../../../src/protocol/executor.ts';
import type { TaskSpec } from '../workflows/blueprint.ts';
import type { StepLevel } from '../workflows/paths.ts';
import type { RootRecord, StepRecord } from './record.ts';
import {
  amountsOf,
  boundsOf,
  METERS,
  Scopes,
  type Amounts,
  type Meter,
  type Posting,
  type Scope,
} from './scopes.ts';

/** What a worker told a living coordinator about an attempt that it saw to its end. */
export interface Testimony {
  metered: Amounts;
  result: AttemptResult;
  activeMs: number;
}

const NOTHING = amountsOf();

/** What work may still take of a meter. Ordinary work leaves the reserve alone, and the other kind has only that. */
function roomIn(scope: Scope, meter: Meter, fromReserve: boolean): number {
  const { [meter]: limit = Infinity, reserve } = scope.limits;
  const room = limit - scope.spent(meter) - scope.reserved(meter);
  if (meter !== 'cost' || reserve === undefined) return room;
  const reserveLeft = reserve - scope.reserveTaken;
  return fromReserve ? Math.min(room, reserveLeft) : room - Math.max(0, reserveLeft);
}

function isPastDeadline({ startedAt, limits }: Scope, now: number): boolean {
  return now - (startedAt ?? now) >= (limits.elapsed ?? Infinity);
}

function reachedLimit(scope: Scope, now: number): string | undefined {
  if (scope.attempts >= (scope.limits.attempts ?? Infinity)) return 'attempts';
  if (isPastDeadline(scope, now)) return 'elapsed';
  return METERS.find((meter) => scope.spent(meter) >= (scope.limits[meter] ?? Infinity));
}

export class Books {
  readonly scopes: Scopes;
  readonly #root: RootRecord;
  readonly #object: (message: string) => void;
  readonly #postings = new Map<string, Posting>();
  readonly #mayUseReserve = new WeakSet<StepRecord>();
  #agentRan = false;

  constructor(root: RootRecord, object: (message: string) => void) {
    this.scopes = new Scopes(root);
    this.#root = root;
    this.#object = object;
  }

  grantReserve(path: string): void {
    this.#mayUseReserve.add(this.#root.step(path));
  }

  /** A raised limit makes ordinary work of it again. */
  withdrawReserve(path: string): void {
    this.#mayUseReserve.delete(this.#root.step(path));
  }

  admit({ attemptId, step, reserve, check }: EventOf<'attempt.started'>, now: number): void {
    const spec = (this.#root.levels(step).at(-1) as StepLevel).step as TaskSpec;
    const posting: Posting = {
      scopes: this.scopes.around(step),
      fromReserve: spec.role === 'summary' || this.#mayUseReserve.has(this.#root.step(step)),
      counts: !check && !spec.role,
      used: NOTHING,
      granted: amountsOf(reserve),
      inDoubt: 0,
    };
    const isExempt = check || spec.role === 'chore';
    for (const scope of isExempt ? [] : posting.scopes) {
      const reached = reachedLimit(scope, now);
      if (reached) this.#object(`${attemptId} was admitted at the ${reached} limit of ${scope.name}`);
    }
    if (!isExempt) this.#assertBounded(attemptId, spec, posting);
    for (const scope of posting.scopes) scope.postings.push(posting);
    this.#assertFits(attemptId, posting, NOTHING);
    this.#postings.set(attemptId, posting);
    this.#agentRan ||= spec.kind === 'agent';
  }

  meter({ attemptId, used, granted }: EventOf<'attempt.metered'>, now: number): void {
    const posting = this.#postings.get(attemptId)!;
    const { used: usedBefore, granted: grantedBefore } = posting;
    posting.used = amountsOf(used);
    if (METERS.some((meter) => posting.used[meter] < usedBefore[meter]))
      this.#object(`${attemptId} got a refund`);
    if (!granted) return;
    posting.granted = amountsOf(granted);
    this.#assertFits(attemptId, posting, grantedBefore);
    const isExtended = METERS.some((meter) => posting.granted[meter] > grantedBefore[meter]);
    if (isExtended && posting.scopes.some((scope) => isPastDeadline(scope, now)))
      this.#object(`${attemptId} got a new slice past a deadline`);
    // A human may have set a limit since it was admitted.
    const { spec } = this.#root.attempts.get(attemptId)!;
    if (spec.kind === 'agent') this.#assertBounded(attemptId, spec, posting);
  }

  /** Without testimony, the attempt was lost with its coordinator. */
  end(
    { attemptId, result, charge, uncertain }: EventOf<'attempt.ended'>,
    testimony: Testimony | undefined,
  ): void {
    const posting = this.#postings.get(attemptId)!;
    const { spec, started } = this.#root.attempts.get(attemptId)!;
    const isFree = started.check === true || result.end === 'unstarted';
    const figure = (testimony?.result ?? result).usage;
    const known = [posting.used, testimony?.metered ?? NOTHING, amountsOf(figure)];
    const isFinal = figure !== undefined && (spec.kind === 'agent' || !this.#agentRan);
    const due = isFree ? NOTHING : largest(isFinal || uncertain ? known : [...known, posting.granted]);
    const activeMs = testimony?.activeMs ?? (result.end === 'interrupted' ? posting.granted.active : 0);
    this.#charge(
      attemptId,
      amountsOf(charge),
      { ...due, active: isFree ? 0 : activeMs },
      figure === undefined,
    );
    if (result.end === 'unstarted') posting.counts = false;
    if (!uncertain) posting.granted = NOTHING;
  }

  reconcile({ attemptId, charge }: EventOf<'attempt.reconciled'>): void {
    const posting = this.#postings.get(attemptId)!;
    const due = { ...largest([posting.used, posting.granted]), active: posting.used.active };
    this.#charge(attemptId, amountsOf(charge), due, true);
    posting.granted = NOTHING;
  }

  addLostSpend({ spent }: EventOf<'restore.reconciled'>): void {
    const scopes = this.scopes.ownedBy('');
    const used = amountsOf({ cost: spent });
    const posting = { scopes, fromReserve: false, counts: false, used, granted: NOTHING, inDoubt: 0 };
    for (const scope of scopes) scope.postings.push(posting);
  }

  changeLimits({ owner, kind, limits }: EventOf<'limit.changed'>): void {
    const scope = this.scopes.ownedBy(owner).find((own) => own.kind === kind)!;
    const bounds = boundsOf(limits);
    const taken = (meter: Meter): number => scope.spent(meter) + scope.reserved(meter);
    if (
      METERS.some((meter) => taken(meter) > (bounds[meter] ?? Infinity)) ||
      scope.attempts > (bounds.attempts ?? Infinity)
    )
      this.#object(`a limit of ${scope.name} was set below what is spent and reserved`);
    Object.assign(scope.limits, bounds);
  }

  /** Time is also spent on fetching secrets, which the workers do not see, so it has only a lower bound. */
  #charge(attemptId: string, charged: Amounts, due: Amounts, inDoubt: boolean): void {
    const posting = this.#postings.get(attemptId)!;
    if (charged.cost !== due.cost || charged.tokens !== due.tokens || charged.active < due.active)
      this.#object(`${attemptId} was charged ${JSON.stringify(charged)}, and owes ${JSON.stringify(due)}`);
    if (inDoubt) posting.inDoubt += charged.cost - posting.used.cost;
    posting.used = charged;
  }

  /** Whatever it could use of a limited meter has to be reserved. */
  #assertBounded(attemptId: string, spec: TaskSpec, { scopes, granted }: Posting): void {
    const isAgent = spec.kind === 'agent';
    const isLimited = (meter: Meter): boolean => scopes.some(({ limits }) => limits[meter] !== undefined);
    const least: Amounts = {
      cost: isAgent ? 1 : (spec.maxCost ?? 0),
      tokens: Number(isAgent && isLimited('tokens')),
      active: Number(isLimited('active')),
    };
    const lacking = METERS.find((meter) => granted[meter] < least[meter]);
    if (lacking) this.#object(`${attemptId} reserved too little ${lacking}`);
  }

  #assertFits(attemptId: string, { scopes, granted, fromReserve }: Posting, before: Amounts): void {
    for (const meter of METERS) {
      if (granted[meter] <= before[meter]) continue;
      const full = scopes.find((scope) => roomIn(scope, meter, fromReserve) < 0);
      if (full) this.#object(`${attemptId} oversubscribed the ${meter} of ${full.name}`);
    }
  }
}

function largest(all: Amounts[]): Amounts {
  const most = (meter: Meter): number => Math.max(...all.map((amounts) => amounts[meter]));
  return { cost: most('cost'), tokens: most('tokens'), active: most('active') };
}
