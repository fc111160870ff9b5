// From its approval a change starts nothing that it replaces, it takes effect once all that has settled, and it
// clears no hold. That it refunds nothing is for the ledger, whose books take no notice of changes.

import type { Oracle } from './oracle.ts';
import { isUnsettled, type RootRecord } from './record.ts';

export const activation: Oracle = (bench) => {
  /** The holds that were in force when a change took effect, until the work order is next shown. */
  const carried = new Map<RootRecord, string[]>();

  return {
    journaled({ root, event }) {
      if (event.type === 'attempt.started' && !event.check) {
        const approved = root.proposals.values().find(({ decision }) => decision === 'approved');
        // A run that is failing takes no change, and still saves its work.
        if (approved && !root.step('').failing && root.isReplacedBy(approved, event.step))
          bench.object(`${event.step} started, though ${approved.proposed.name} is about to replace it`);
      }
      const proposal = event.type === 'change.activated' && root.proposals.get(event.name);
      if (!proposal) return;
      for (const attempt of root.attempts.values().filter(isUnsettled)) {
        const { step, attemptId } = attempt.started;
        if (root.isReplacedBy(proposal, step))
          bench.object(`${event.name} took effect while ${attemptId} of ${step} was not settled`);
      }
      const isOwn = (path: string): boolean => root.ordersAround(path).length === 1;
      const own = [...root.holds].filter(([, { steps }]) => steps.values().every(isOwn));
      carried.set(
        root,
        own.map(([id]) => id),
      );
    },

    shown({ workOrderId, holds }) {
      const root = bench.record.rootOf(workOrderId)!;
      if (root.id !== workOrderId) return;
      const cleared = carried
        .get(root)
        ?.find((id) => root.holds.has(id) && !holds.some(({ holdId }) => holdId === id));
      if (cleared) bench.object(`a change cleared the hold ${cleared}`);
      carried.delete(root);
    },
  };
};
