// A work order closes only when it is safe to, completes only when it is accepted, and never changes afterwards.

import type { Event } from '../../../src/core/events.ts';
import type { WorkOrderView } from '../../../src/protocol/views.ts';
import { isWithin, type RunLevel } from '../workflows/paths.ts';
import type { Oracle } from './oracle.ts';
import { isUnsettled, type OrderRecord, type RootRecord } from './record.ts';

/** Evidence and assessments are appended to a closed work order, and change nothing in it. */
const AFTERWORDS = new Set<Event['type']>(['attempt.fenced', 'acceptance.invalidated', 'human.decided']);

function ordersTouchedBy(root: RootRecord, event: Event): OrderRecord[] {
  if ('workOrderId' in event) return [root.orders.get(event.workOrderId) ?? root.order].filter(Boolean);
  if ('step' in event) return root.ordersAround(event.step);
  return root.orders.size > 0 ? [root.order] : [];
}

function looseEndOf(root: RootRecord, order: OrderRecord): string | undefined {
  const attempt = root.attempts
    .values()
    .find((at) => isUnsettled(at) && isWithin(at.started.step, order.prefix));
  const child = root.orders.values().find(({ parent, closed }) => parent === order && !closed);
  if (attempt) return `${attempt.started.attemptId} is not settled`;
  if (child) return `its child ${child.id} is open`;
  return order.runEnded ? undefined : 'its run has not ended';
}

function unmetConditionOf(root: RootRecord, order: OrderRecord): string | undefined {
  const { steps, accept } = (root.levels(order.prefix).at(-1) as RunLevel).workflow;
  const statusOf = (id: string): string | undefined => root.step(order.prefix + id).ended?.status;
  if (order.canceling) return 'it was being canceled';
  if (accept?.checks && statusOf('@accept.tests') !== 'succeeded') return 'its checks have not passed';
  if (accept?.by === 'human' && statusOf('@accept') !== 'succeeded') return 'no human has accepted it';
  for (const step of steps) {
    const status = statusOf(step.id);
    const isRequiredChild =
      step.kind === 'workflow' && !step.optional && root.step(order.prefix + step.id).started;
    // A change can excuse a failure afterwards, but takes no excuse back.
    const policies = [step.onFailure, root.step(order.prefix + step.id).endedAs?.onFailure];
    const mayFail = policies.includes('continue') || (step.kind === 'workflow' && step.optional);
    const child = root.orderAt(`${order.prefix}${step.id}.`);
    if (!status || (!mayFail && status !== 'succeeded' && status !== 'skipped'))
      return `${step.id} is ${status}`;
    if (isRequiredChild && child?.closed !== 'COMPLETED')
      return `its required child ${step.id} did not complete`;
  }
  return undefined;
}

export const closure: Oracle = (bench) => {
  const finalViews = new Map<string, string>();
  const essenceOf = (view: WorkOrderView): string => JSON.stringify({ ...view, acceptance: undefined });

  return {
    journaled({ root, event }) {
      const closed =
        !AFTERWORDS.has(event.type) && ordersTouchedBy(root, event).find((order) => order.closed);
      if (closed) return bench.object(`${closed.id} is closed, and ${event.type} changed it`);
      if (
        event.type === 'run.started' &&
        root.orders.get(event.workOrderId)!.runId &&
        !root.orders.get(event.workOrderId)!.runEnded
      )
        bench.object(`${event.runId} started beside the run before it`);
      if (event.type !== 'order.closed') return;
      const order = root.orders.get(event.workOrderId)!;
      const fault =
        looseEndOf(root, order) ?? (event.disposition === 'COMPLETED' && unmetConditionOf(root, order));
      if (fault) bench.object(`${order.id} closed as ${event.disposition}, though ${fault}`);
    },

    shown(view) {
      const { workOrderId, disposition } = view;
      const closed = bench.record.rootOf(workOrderId)!.orders.get(workOrderId)!.closed;
      if (disposition !== (closed ?? null))
        bench.object(`${workOrderId} is ${closed}, and shows as ${disposition}`);
      if (!closed) return;
      const [first, now] = [finalViews.get(workOrderId), essenceOf(view)];
      if (first && first !== now) bench.object(`${workOrderId} is closed, and went from ${first} to ${now}`);
      finalViews.set(workOrderId, now);
    },
  };
};
