// Whether a ready task may start now. The caller has a worker slot in hand.

import type { TaskStep } from '../../workflow/plan.ts';
import { formatAmount } from '../amounts.ts';
import { isKeptBack } from '../change/fate.ts';
import type { Event, EventOf } from '../events.ts';
import type { Context } from '../facts.ts';
import {
  amountsOf,
  answerableFor,
  figuresOf,
  fit,
  freeRoom,
  most,
  ownerOf,
  sliceOf,
  usageOf,
  type Shortfall,
} from '../ledger.ts';
import { nameOf, nextAttemptId, nextHoldId, operationId } from '../names.ts';
import { busyWorkspace } from '../occupancy.ts';
import { METERS, type Amounts, type Node } from '../state.ts';
import { failurePolicy, isBraked, isEngineStep, isSummary, stopFromAbove } from '../tree.ts';
import { giveUp, guarded } from './endings.ts';
import { afterCutOff, fromEarlierRun, fromLostHome } from './reuse.ts';
import { workOf, type Work } from './work.ts';

export type Admission =
  /** With `work`, the events start an attempt. */
  | { events: Event[]; work?: Work }
  /** Something that is running stands in the way. Ask again when an attempt ends. */
  | { waitFor: object };

export function admit(context: Context, node: Node): Admission {
  const checking = node.task!.check === 'due';
  if ((isBraked(node) && !(checking && stopFromAbove(node))) || (!checking && isKeptBack(context.tree, node)))
    return { events: [] };
  const admission = guarded(context, node, () => admitTask(context, node, node.step as TaskStep, checking));
  return Array.isArray(admission) ? { events: admission } : admission;
}

function admitTask(context: Context, node: Node, step: TaskStep, checking: boolean): Admission {
  const waitFor = fullFanOut(node) ?? busyWorkspace(context.facts, node);
  if (waitFor) return { waitFor };
  const earlier = checking
    ? undefined
    : (fromLostHome(context, node) ?? afterCutOff(context, node) ?? fromEarlierRun(context, node, step));
  if (earlier) return { events: earlier };
  let reserve: Amounts | undefined;
  if (!checking && (!isEngineStep(step) || isSummary(step))) {
    const fromReserve = isSummary(step) || node.task!.fromReserve === true;
    const need = leastNeed(node, step);
    const { refused, crowded } = fit(node.scope, need, fromReserve, context.now);
    if (refused.length > 0) return { events: refuse(context, node, refused, need) };
    if (crowded) return { waitFor: crowded };
    reserve = firstGrant(node, step, need, fromReserve);
  }
  const work = workOf(context, node, step);
  const started: EventOf<'attempt.started'> = {
    type: 'attempt.started',
    step: node.path,
    attemptId: nextAttemptId(context.tree),
    operationId: operationId(context.tree, node),
    fingerprint: work.fingerprint,
  };
  if (reserve && METERS.some((meter) => reserve[meter] > 0n)) started.reserve = figuresOf(reserve);
  if (checking) started.check = true;
  if (work.handoffs.some(({ stored, artifacts, handover }) => stored || artifacts?.length || handover))
    started.claims = true;
  const { revision, superseded } = node.run;
  if (revision.number > 1) started.planRevision = revision.number;
  if (superseded.size > 0) started.supersedes = superseded.get(node.path);
  return { events: [started], work };
}

/** A member that comes back from a hold or a gate has to find a slot again. */
function fullFanOut(node: Node): object | undefined {
  for (let at = node; at.parent; at = at.parent) {
    const { step, inside } = at.parent;
    if (step.kind === 'each' && at.loads.running === 0 && inside!.runningMembers >= step.parallel)
      return at.parent;
  }
  return undefined;
}

/** A step with `maxCost` needs all of it. One that is metered as it goes needs any room at all. */
function leastNeed({ scope }: Node, step: TaskStep): Amounts {
  const need = { cost: BigInt(step.maxCost ?? 0), tokens: 0n, active: 1n };
  if (step.kind !== 'agent') return need;
  const cost = scope.kind === 'operation' ? scope.limits.cost! - scope.spent.cost : 1n;
  return { cost: most(cost, 1n), tokens: 1n, active: 1n };
}

function firstGrant({ scope }: Node, step: TaskStep, need: Amounts, fromReserve: boolean): Amounts {
  const grant = amountsOf(undefined);
  for (const meter of METERS) {
    if (need[meter] === 0n) continue;
    if (meter === 'cost' && step.maxCost) grant.cost = need.cost;
    else {
      const room = freeRoom(scope, meter, fromReserve, 'nothing');
      if (meter === 'cost' || room !== undefined) grant[meter] = sliceOf(meter, room);
    }
  }
  return grant;
}

/** One hold for each scope and limit, unless the limit's own step is written to give up. */
function refuse(context: Context, node: Node, refused: Shortfall[], need: Amounts): Event[] {
  const cases = refused.map((shortfall) => {
    const owner = ownerOf(shortfall.scope, node);
    const answerable = answerableFor(owner);
    const givesUp = answerable && failurePolicy(answerable) !== 'hold' ? answerable : undefined;
    return { ...shortfall, owner, givesUp, message: limitMessage(context, node, shortfall, owner, need) };
  });
  const error = { kind: 'limit', message: cases[0]!.message } as const;
  if (isSummary(node.step)) return giveUp(node, error);
  const holding = cases.filter(({ givesUp }) => !givesUp);
  if (holding.length === 0) {
    return [{ type: 'step.stopping', step: cases[0]!.givesUp!.path, stopping: { outcome: 'fail', error } }];
  }
  let raised = 0;
  return holding.map(({ scope, dimension, owner, message }): Event => {
    const existing = scope.holds[dimension];
    if (existing) return { type: 'hold.joined', holdId: existing.id, step: node.path };
    const limit = { owner: owner.path, kind: scope.kind, dimension, revision: scope.revision };
    return {
      type: 'hold.raised',
      holdId: nextHoldId(context.tree, raised++),
      step: node.path,
      reason: 'LIMIT',
      message,
      limit,
    };
  });
}

function limitMessage(
  { now }: Context,
  node: Node,
  { scope, dimension }: Shortfall,
  owner: Node,
  need: Amounts,
): string {
  const whose = { workOrder: `work order ${owner.run.order.id}`, run: `run ${owner.run.id}` };
  const name = scope.kind === 'workOrder' || scope.kind === 'run' ? whose[scope.kind] : nameOf(owner);
  const show = (amount: bigint): string => formatAmount(dimension, amount);
  const figures = [`${show(usageOf(scope, dimension, now))} used`];
  if (dimension === 'cost') {
    if (scope.stuck.cost > 0n) figures.push(`${show(scope.stuck.cost)} kept for unknown effects`);
    if (scope.limits.reserve) figures.push(`${show(scope.limits.reserve)} protected as reserve`);
    if (need.cost > 1n) figures.push(`${node.path} needs ${show(need.cost)}`);
  }
  return `the ${dimension} limit of ${name} is ${show(scope.limits[dimension]!)} (${figures.join(', ')})`;
}
