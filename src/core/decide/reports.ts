// What workers and the coordinator's own timers say about running attempts.

import type { AttemptResult, Metered } from '../../workflow/job.ts';
import type { TaskStep } from '../../workflow/plan.ts';
import type { Event, Figures } from '../events.ts';
import type { Context } from '../facts.ts';
import { amountsOf, figuresOf, freeRoom, isPastDeadline, most, sliceOf } from '../ledger.ts';
import { METERS, type Amounts, type Attempt, type Tree } from '../state.ts';
import { effectOf, isInterruptible, isSummary } from '../tree.ts';

/** An agent that keeps trying must not be able to fill the journal. */
const MAX_RECORDED_REFUSALS = 20;

export type Report = { attemptId: string; step: string } & (
  | { type: 'received' }
  | { type: 'session'; id: string }
  | { type: 'metered'; usage?: Metered; activeMs: number }
  | { type: 'asked'; question: string }
  | { type: 'refused'; request: string }
  | { type: 'timedOut' }
  | { type: 'shutdown' }
  /** `activeMs` is absent when the attempt was lost. */
  | { type: 'ended'; result: AttemptResult; activeMs?: number }
);

export function decideReport(context: Context, report: Report): Event[] {
  const { attemptId, step } = report;
  const attempt = context.tree.running.get(attemptId);
  if (!attempt)
    return report.type === 'ended'
      ? [{ type: 'attempt.fenced', step, attemptId, result: report.result }]
      : [];
  switch (report.type) {
    case 'received':
      return attempt.claiming ? [{ type: 'handoff.acknowledged', step, attemptId }] : [];
    case 'session':
      return attempt.node.task!.session === report.id
        ? []
        : [{ type: 'attempt.session', step, attemptId, session: report.id }];
    case 'metered':
      return meter(context, attempt, { ...report.usage, active: String(report.activeMs) });
    case 'asked':
      return ask(attempt, report.question);
    case 'refused':
      return attempt.refusals < MAX_RECORDED_REFUSALS
        ? [{ type: 'attempt.refused', step, attemptId, request: report.request }]
        : [];
    case 'timedOut':
      return attempt.stop ? [] : [{ type: 'attempt.stopping', step, attemptId, why: 'timeout' }];
    case 'shutdown':
      return stopIfAllowed(context.tree, attempt, 'shutdown');
    case 'ended':
      return [settle(context.tree, attempt, report.result, report.activeMs)];
  }
}

/** A human may take days, so the agent is stopped and holds neither a slot nor a reservation meanwhile. */
function ask({ id: attemptId, node, stop }: Attempt, question: string): Event[] {
  if (node.task!.question !== undefined || isSummary(node.step)) return [];
  const asked: Event = { type: 'attempt.asked', step: node.path, attemptId, question };
  return stop ? [asked] : [asked, { type: 'attempt.stopping', step: node.path, attemptId, why: 'question' }];
}

function stopIfAllowed(tree: Tree, attempt: Attempt, why: 'limit' | 'shutdown'): Event[] {
  const step = attempt.node.step as TaskStep;
  // An agent without an allowance could only stand still, so a limit stops it whatever its rule.
  const allowed = isInterruptible(tree, step) || (why === 'limit' && step.kind === 'agent');
  return attempt.stop || !allowed
    ? []
    : [{ type: 'attempt.stopping', step: attempt.node.path, attemptId: attempt.id, why }];
}

/** Totals only grow, so a report that comes twice or late changes nothing. */
function totals(attempt: Attempt, figures: Figures): Amounts {
  const used = amountsOf(figures, attempt.used);
  for (const name of METERS) used[name] = most(used[name], attempt.used[name]);
  return used;
}

/** Records what was used in full, then extends each reservation that is used up, or stops the attempt. */
function meter({ tree, now }: Context, attempt: Attempt, figures: Figures): Event[] {
  const { scope, path } = attempt.node;
  const used = totals(attempt, figures);
  const granted = { ...attempt.granted };
  let refused = false;
  for (const name of METERS) {
    if (used[name] < granted[name] || attempt.stop) continue;
    const unrecorded = used[name] - most(granted[name], attempt.used[name]);
    const free = freeRoom(scope, name, attempt.fromReserve, 'nothing');
    // It was admitted with no such limit. An agent is bound by one that has been set since.
    if (granted[name] === 0n && (free === undefined || attempt.node.step.kind !== 'agent')) continue;
    const slice = sliceOf(name, free === undefined ? undefined : most(free - unrecorded, 0n));
    if (slice === 0n || isPastDeadline(scope, now)) refused = true;
    else granted[name] = used[name] + slice;
  }
  const metered: Event = {
    type: 'attempt.metered',
    step: path,
    attemptId: attempt.id,
    used: figuresOf(used),
    granted: refused || attempt.stop ? undefined : figuresOf(granted),
  };
  return refused ? [metered, ...stopIfAllowed(tree, attempt, 'limit')] : [metered];
}

function settle(tree: Tree, attempt: Attempt, result: AttemptResult, activeMs: number | undefined): Event {
  const ended = { type: 'attempt.ended', step: attempt.node.path, attemptId: attempt.id, result } as const;
  if (attempt.purpose === 'check' || result.end === 'unstarted') return { ...ended, charge: {} };
  const step = attempt.node.step as TaskStep;
  const used = totals(attempt, { ...result.usage, active: String(activeMs ?? attempt.granted.active) });
  const cutShort = isCutShort(attempt, step, result);
  if (cutShort && effectOf(tree, step) === 'external')
    return { ...ended, charge: figuresOf(used), uncertain: true };
  // Code that an agent could have written does not get to lower its own charge.
  const final = result.usage && (step.kind === 'agent' || (!tree.agentRan && !cutShort));
  return { ...ended, charge: figuresOf(final ? used : withoutFinalFigure(attempt, used)) };
}

function isCutShort({ stop }: Attempt, step: TaskStep, result: AttemptResult): boolean {
  if (result.end !== 'stopped') return result.end === 'interrupted';
  // A custom agent reports no tool calls, but one that asks has chosen where it stops.
  if (stop === 'question' && step.kind === 'agent' && step.program.type === 'command') return false;
  return result.midEffect || stop === 'timeout';
}

/** Unknown cost is never zero: it is the reservation. */
export function withoutFinalFigure({ granted }: Attempt, used: Amounts): Amounts {
  return {
    cost: most(used.cost, granted.cost),
    tokens: most(used.tokens, granted.tokens),
    active: used.active,
  };
}
