// Each event in a line.

import { formatAmount } from '../../core/amounts.ts';
import type { Event, EventOf, Figures } from '../../core/events.ts';
import { formatDuration, formatMoney } from '../../workflow/units.ts';
import type { Limits } from '../../workflow/vocabulary.ts';

const time = (at: number): string => new Date(at).toISOString();
const because = (reason: string | undefined): string => (reason ? `: ${reason}` : '');
const costing = ({ cost }: Figures, verb: string): string => (cost ? `, ${verb} ${formatMoney(cost)}` : '');

const REQUEUED = {
  retry: 'will be tried again',
  interrupted: 'was interrupted, and starts again',
  stopped: 'was stopped',
  quota: "waits for its provider's quota",
  disk: 'finds the disk full, and tries again',
  due: 'is due again',
  approved: 'may go ahead',
  answered: 'goes on with its answer',
};

const LINES: { [Type in Event['type']]: (event: EventOf<Type>, step: string) => string } = {
  'order.opened': (event) => `work order ${event.workOrderId} opened${event.by ? ` by ${event.by}` : ''}`,
  'contract.proposed': () => 'its contract waits for a human',
  'contract.decided': ({ decision }) =>
    `the contract was ${decision.verdict} by ${decision.by}${because(decision.note)}`,
  'run.started': (event) => `run ${event.runId} started`,
  'segment.started': (event) => `a new coordinator took over (epoch ${event.epoch})`,
  'run.ended': (event) =>
    `the run of ${event.workOrderId} ended ${event.state}${because(event.error?.message)}`,
  'order.canceling': (event) => `${event.requestedBy} asked to cancel ${event.workOrderId}`,
  'order.accepted': (event) =>
    `${event.workOrderId} accepted by ${event.by}${event.commit ? ` at ${event.commit}` : ''}`,
  'order.closed': (event) => `work order ${event.workOrderId} closed ${event.disposition}`,
  'acceptance.invalidated': (event) =>
    `${event.by} invalidated the acceptance of ${event.workOrderId}: ${event.reason}`,
  'confinement.waived': (event) => `${event.by} let it run without a sandbox`,
  'clock.accepted': (event) => `the clock, back by ${formatDuration(event.backMs)}, is trusted again`,
  'restore.applied': (event) =>
    `${event.by} recorded that ${event.path} took effect after the backup: ${event.note}`,
  'restore.reconciled': (event) =>
    `${event.by} released it after the restore, with ${formatMoney(BigInt(event.spent))} spent since the backup: ${event.note}`,
  'signal.received': (event) => `signal ${event.name} ${event.kept ? 'kept for a later step' : 'received'}`,
  'signal.consumed': (event) => `the kept signal ${event.name} was taken`,
  'human.decided': (event) => `${event.by} gave "${event.command}", verified by ${event.method}`,
  'step.started': (_, step) => `${step} began`,
  'member.opened': (event, step) => `${step}[${event.index}] opened`,
  'step.waiting': (event, step) =>
    `${step} waits ${event.until === undefined ? `for ${event.workOrder ?? `signal ${event.signal}`}` : `until ${time(event.until)}`}`,
  'step.requeued': (event, step) =>
    `${step} ${REQUEUED[event.why]}${event.at ? ` at ${time(event.at)}` : ''}`,
  'step.stopping': (event, step) => `${step} is stopping: ${event.stopping.error.message}`,
  'step.paused': (event, step) => `${event.by} paused ${step}`,
  'step.resumed': (event, step) => `${event.by} resumed ${step}`,
  'branch.failing': (event, step) => `${step} gives up: ${event.error.message}`,
  'step.ended': (event, step) =>
    `${step} ${event.reused ? `reused from ${event.reused.runId}` : event.status}${because(event.error?.message)}`,
  'step.kept': (event, step) => `${step} is kept as ${event.status}`,
  'change.proposed': (event) => `${event.by.step ?? event.by.name} proposed ${event.name}: ${event.reason}`,
  'change.approved': (event) => `${event.by} approved ${event.name}`,
  'change.rejected': (event) => `${event.by} rejected ${event.name}: ${event.reason}`,
  'change.activated': (event) =>
    `revision ${event.revision} took effect; results kept: ${event.kept.length}, stale: ${event.stale.length}`,
  'steps.reset': (event) => `${event.steps.join(', ')} will be redone${because(event.feedback)}`,
  'handoff.revised': (event, step) =>
    `the handoff of ${step} gained a summary, as revision ${event.revision}`,
  'loop.extended': (event, step) => `${step} gained passes: ${event.passes}`,
  'schedule.advanced': ({ due, next, skipped }) =>
    (due === undefined
      ? ''
      : `the tick of ${time(due)} ${skipped ? `was skipped, as ${skipped}` : 'fired'}; `) +
    (next === undefined ? 'no tick follows' : `the next tick is at ${time(next)}`),
  'gate.opened': (event, step) => `${step} asks: ${event.text}`,
  'gate.decided': ({ decision }, step) =>
    `${step} ${decision.verdict} by ${decision.by}${because(decision.note)}`,
  'attempt.started': (event, step) =>
    `${event.check ? `the check of ${step}` : step} is running as ${event.attemptId}${costing(event.reserve ?? {}, 'reserving')}`,
  'handoff.acknowledged': (_, step) => `${step} received its handoffs whole`,
  'attempt.asked': (_, step) => `${step} has a question`,
  'attempt.refused': (event, step) => `${step} asked for ${event.request}, and was refused`,
  'attempt.session': (event, step) => `${step} is in conversation ${event.session}`,
  'attempt.metered': (event, step) => `${step} was metered${costing(event.used, 'at')}`,
  'attempt.stopping': (event, step) => `${step} is asked to stop (${event.why})`,
  'attempt.ended': (event, step) =>
    `attempt ${event.attemptId} of ${step} ended: ${event.result.end}${costing(event.charge, 'charged')}`,
  'attempt.reconciled': (event, step) =>
    `${event.by} found ${step} ${event.applied ? 'applied' : 'not applied'}: ${event.note}`,
  'attempt.fenced': (event, step) =>
    `a late result of ${step} (${event.attemptId}) was refused, and is kept as evidence`,
  'hold.raised': (event, step) => `${step} is held (${event.reason}): ${event.message}`,
  'hold.joined': (event, step) => `${step} is held too (${event.holdId})`,
  'hold.resolved': (event) => `${event.by} resolved hold ${event.holdId}`,
  'reserve.granted': (event, step) => `${event.by} let ${step} spend the reserve`,
  'limit.changed': (event) => {
    const limits = Object.entries(event.limits) as [keyof Limits, string][];
    const text = limits.map(([name, amount]) => `${name} ${formatAmount(name, BigInt(amount))}`).join(', ');
    return `${event.by} set the limits of ${event.owner.replace(/\.$/, '') || 'the work order'} to ${text}`;
  },
};

/** The step that an event is about, as a work order with this path sees it. Undefined for a run's top level. */
export function stepOf(event: Event, pathPrefix = ''): string | undefined {
  const path = 'step' in event ? event.step : undefined;
  return path && !path.endsWith('.') && path.length > pathPrefix.length
    ? path.slice(pathPrefix.length)
    : undefined;
}

export function narrate(event: Event, pathPrefix = ''): string {
  const owner = 'step' in event && event.step?.slice(pathPrefix.length, -1);
  const step = stepOf(event, pathPrefix) ?? (owner ? `the run of ${owner}` : 'the run');
  return (LINES[event.type] as (event: Event, step: string) => string)(event, step);
}
