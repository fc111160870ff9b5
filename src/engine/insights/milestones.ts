// The few events that a person looks for among the many.

import type { Event } from '../../core/events.ts';
import type { HistoryEntry } from '../../protocol/views.ts';
import { narrate, stepOf } from '../views/narration.ts';
import { withAncestors, type OrderRecord } from './orders.ts';

export interface Milestone {
  cursor: string;
  at: number;
  event: Event;
}

/** A parent is spared these of its children, of which it may have thousands. */
const OWN = /^(order|contract|run|segment)\./;
/** Beside all that names who did it. */
const SHARED = new Set<Event['type']>([
  'gate.opened',
  'gate.decided',
  'hold.raised',
  'change.activated',
  'attempt.refused',
  'signal.received',
  'clock.accepted',
  'restore.applied',
  'restore.reconciled',
]);

export function noteMilestone(order: OrderRecord, milestone: Milestone): void {
  const { event } = milestone;
  const isSigned = 'by' in event && event.by !== undefined;
  if (OWN.test(event.type)) order.milestones.push(milestone);
  else if (isSigned || SHARED.has(event.type))
    for (const { milestones } of withAncestors(order)) milestones.push(milestone);
}

export function milestoneView({ cursor, at, event }: Milestone, path: string): HistoryEntry {
  return {
    cursor,
    at,
    type: event.type,
    step: stepOf(event, path),
    text: narrate(event, path),
    event: { ...event },
  };
}
