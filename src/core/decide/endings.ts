// The ways in which a step ends, and what a failure leads to.

import type { Step } from '../../workflow/plan.ts';
import type { HoldReason, StepError } from '../../workflow/vocabulary.ts';
import type { EndDetails, Event, EventOf } from '../events.ts';
import type { Context } from '../facts.ts';
import { nameOf, nextHoldId } from '../names.ts';
import type { EndStatus } from '../outcome.ts';
import { ValueError } from '../outputs.ts';
import type { Node } from '../state.ts';
import { failurePolicy, isTopLevel, sibling, stepsIn } from '../tree.ts';

export const hasGate = (step: Step): boolean => stepsIn(step).some(({ kind }) => kind === 'approve');

/** The siblings with an unapproved gate that stand before this step. */
export function barrierBefore(node: Node): string[] {
  if (node.step.needs.length === 0) return [];
  return [...new Set(node.step.needs.flatMap((position) => sibling(node, position).ending!.barrier ?? []))];
}

/** Whether a gate in the step went unapproved, with nothing inside written to take that into account. */
function holdsUnapprovedGate(node: Node, status: EndStatus, error: StepError | undefined): boolean {
  const { inside } = node;
  if (!inside)
    return status !== 'succeeded' && error !== undefined && (error.kind === 'rejected' || hasGate(node.step));
  if (inside.tally && status === 'succeeded') return inside.tally.unapproved.size > 0;
  if (inside.tally || inside.children.size === 0) return status !== 'succeeded' && hasGate(node.step);
  return inside.children.values().some((child) => child.ending!.barrier !== undefined && !isNeeded(child));
}

function isNeeded(node: Node): boolean {
  return node.step.dependents.some((position) => sibling(node, position).step.needs.includes(node.position));
}

/** A step of this branch that was canceled, or kept back by one that was, and that the branch cannot do without. */
export function undoneIn(branch: Node): Node | undefined {
  const children = branch.inside!.children.values();
  return children.find(({ ending, step }) => ending?.verdict === 'broken' && step.onFailure !== 'continue');
}

export function unfulfilledIn({ inside, step }: Node): string | undefined {
  if (!inside) return undefined;
  const { child, tally, owed, children } = inside;
  if (step.kind === 'workflow') {
    return step.required && child?.closure?.disposition !== 'COMPLETED' ? child?.id : undefined;
  }
  return (
    (tally?.unfulfilled ?? owed)?.values().next().value ??
    children.values().find((at) => at.ending?.unfulfilled)?.ending!.unfulfilled
  );
}

/** A required child that failed before it could open, or was canceled by name. */
function isUnopenedChild({ step, stopping }: Node, status: EndStatus): boolean {
  return step.kind === 'workflow' && step.required && (status === 'failed' || stopping?.outcome === 'cancel');
}

export function end(node: Node, status: EndStatus, error?: StepError, details?: EndDetails): Event[] {
  const event: EventOf<'step.ended'> = { type: 'step.ended', step: node.path, status, error, ...details };
  const barrier = node.startedAt === undefined ? barrierBefore(node) : [];
  if (holdsUnapprovedGate(node, status, error)) barrier.push(node.step.id);
  if (barrier.length > 0) event.barrier = barrier;
  if (!node.inside) return [isUnopenedChild(node, status) ? { ...event, unfulfilled: node.path } : event];
  event.unfulfilled = unfulfilledIn(node);
  const { child } = node.inside;
  if (!child || child.closure) return [event];
  return [{ type: 'order.closed', workOrderId: child.id, disposition: 'CANCELED' }, event];
}

export function hold(
  context: Context,
  node: Node,
  reason: HoldReason,
  message: string,
  error?: StepError,
): Event[] {
  return [{ type: 'hold.raised', holdId: nextHoldId(context.tree), step: node.path, reason, message, error }];
}

/** The step's own failure: `onFailure` decides, and by default a person does. */
export function fail(context: Context, node: Node, error: StepError, reason?: HoldReason): Event[] {
  const unattended = isTopLevel(node) || node.parent!.step.kind === 'schedule';
  if (unattended || failurePolicy(node) !== 'hold') return giveUp(node, error);
  const acceptance = node.step.kind === 'verify' || node.step.kind === 'accept';
  return hold(
    context,
    node,
    reason ?? (acceptance ? 'ACCEPTANCE_FAILED' : 'STEP_FAILED'),
    error.message,
    error,
  );
}

/** A failure ends each branch around it, up to the first that continues. */
export function failingAround(node: Node, error: StepError): Event[] {
  const cause = { kind: error.kind, message: `${nameOf(node)} failed: ${error.message}` };
  const failing: Event[] = [];
  for (let at = node; !takesFailure(at) && !at.parent!.inside!.failure; at = at.parent!) {
    failing.push({ type: 'branch.failing', step: at.parent!.path, error: cause });
  }
  return failing;
}

export function giveUp(node: Node, error: StepError): Event[] {
  const verdict = node.step.onFailure === 'continue' ? 'ran' : undefined;
  return [...failingAround(node, error), ...end(node, 'failed', error, { verdict })];
}

function takesFailure(node: Node): boolean {
  return isTopLevel(node) || node.step.onFailure === 'continue' || node.parent!.step.kind === 'schedule';
}

/** Makes a value that cannot be had the failure of the step that needs it. */
export function guarded<Result>(context: Context, node: Node, decide: () => Result): Result | Event[] {
  try {
    return decide();
  } catch (error) {
    if (!(error instanceof ValueError)) throw error;
    if (error.damaged) return hold(context, node, 'ARTIFACT_MISMATCH', error.message);
    return fail(context, node, { kind: 'expression', message: error.message });
  }
}
