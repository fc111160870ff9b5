import type { ScheduleStep } from '../../workflow/plan.ts';
import { nextTick } from '../../workflow/timing.ts';
import type { Event } from '../events.ts';
import type { Context } from '../facts.ts';
import { isHeldAtLimit } from '../ledger.ts';
import type { Node } from '../state.ts';
import { isBraked } from '../tree.ts';
import { end } from './endings.ts';

/** A tick that is later than this was missed, and `catchUp` decides about it. */
const GRACE_MS = 60_000;

export function scheduleOf(root: Node): Node | undefined {
  const first = root.inside?.children.get(0);
  return first?.step.kind === 'schedule' ? first : undefined;
}

export function firstTick({ now }: Context, node: Node, { schedule }: ScheduleStep): Event {
  const { createdAt } = node.run.order;
  return {
    type: 'schedule.advanced',
    step: node.path,
    next: nextTick(schedule.timing, Math.min(now, createdAt), createdAt),
  };
}

export function skipTicksUntilNow({ now }: Context, node: Node, skipped: string): Event[] {
  return node.wakeAt === undefined || node.wakeAt > now ? [] : [movedTo(node, now, skipped)];
}

function movedTo({ wakeAt, step, path, run }: Node, after: number, skipped?: string): Event {
  const next = nextTick((step as ScheduleStep).schedule.timing, after, run.order.createdAt);
  return { type: 'schedule.advanced', step: path, due: wakeAt!, next, skipped };
}

/** A tick and the move to the next one are one commit, so no tick fires twice. */
export function advanceSchedule({ now }: Context, node: Node, { schedule }: ScheduleStep): Event[] {
  const { open, opened, freedAt = 0 } = node.inside!;
  const due = node.wakeAt;
  if (due === undefined) return open === 0 ? end(node, 'succeeded') : [];
  if (due > now || isBraked(node)) return [];
  const { overlap, catchUp } = schedule;
  // A tick is not late for the time that it spends in the queue.
  const queuedUntil = overlap !== 'queue' ? 0 : open > 0 ? now : freedAt;
  const missed = now - Math.max(due, queuedUntil) > GRACE_MS;
  if (missed && catchUp === 'skip') return [movedTo(node, now - GRACE_MS, 'it was missed')];
  const after = catchUp === 'all' ? due : now;
  if (isHeldAtLimit(node.scope)) return [movedTo(node, now, "the schedule's limit is reached")];
  if (open > 0 && overlap !== 'allow') {
    const waits = overlap === 'queue' || (missed && catchUp === 'all');
    return waits ? [] : [movedTo(node, after, 'an earlier tick is still open')];
  }
  return [{ type: 'member.opened', step: node.path, index: opened }, movedTo(node, after)];
}
