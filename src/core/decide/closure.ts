// The end of a run, and the closing of its work order.

import type { Evidence } from '../../workflow/job.ts';
import type { Event } from '../events.ts';
import { outcomesAt, type Context } from '../facts.ts';
import type { Node } from '../state.ts';
import { end, giveUp, unfulfilledIn } from './endings.ts';

/**
 * Every step has ended, so every reservation is settled, every effect is known and every child is closed. The
 * checks and the human's acceptance were steps too.
 */
export function completeRun(context: Context, root: Node, evidence: Evidence | undefined): Event[] {
  const unfulfilled = unfulfilledIn(root);
  if (unfulfilled) {
    const message = `the required child ${unfulfilled} did not complete; one that may fail needs "required: false"`;
    return giveUp(root, { kind: 'blocked', message });
  }
  const { order, workflow } = root.run;
  const workOrderId = order.id;
  const { contractDigest } = workflow;
  const commit = root.workspace.clone && root.workspace.final?.commit;
  return [
    ...end(root, 'succeeded'),
    { type: 'run.ended', workOrderId, state: 'COMPLETED', output: evidence?.output },
    { type: 'order.accepted', workOrderId, by: acceptedBy(context, root), contractDigest, commit },
    { type: 'order.closed', workOrderId, disposition: 'COMPLETED' },
  ];
}

function acceptedBy({ facts }: Context, root: Node): string {
  const { children } = root.inside!;
  const last = children.get(children.size - 1);
  if (last?.step.kind !== 'accept' || last.ending!.status !== 'succeeded') return 'checks';
  return (outcomesAt(facts, [last.key])[0]!.output as { by: string }).by;
}

/** A run that did not complete. A failed one leaves its work order open, for a linked new run. */
export function closeRun(root: Node): Event[] {
  const { order } = root.run;
  const { error } = root.ending!;
  const canceled =
    order.cancellation !== undefined || (root.parent !== undefined && root.ending!.status === 'canceled');
  if (!canceled) return [{ type: 'run.ended', workOrderId: order.id, state: 'FAILED', error }];
  return [
    { type: 'run.ended', workOrderId: order.id, state: 'CANCELED', error },
    { type: 'order.closed', workOrderId: order.id, disposition: 'CANCELED' },
  ];
}
