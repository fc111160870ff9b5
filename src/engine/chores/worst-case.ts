// The most that a workflow can cost before a human has to decide something, over every path through it.

import { least } from '../../core/ledger.ts';
import type { Step, WorkflowPlan } from '../../workflow/plan.ts';
import type { Limits } from '../../workflow/vocabulary.ts';

/** Undefined when nothing bounds it. */
type Bound = bigint | undefined;

function capped(cost: Bound, limits: Limits | undefined): Bound {
  if (limits?.cost === undefined) return cost;
  return least(cost ?? BigInt(limits.cost), BigInt(limits.cost));
}

function times(cost: Bound, count: number | undefined): Bound {
  if (cost === 0n || count === 0) return 0n;
  return cost === undefined || count === undefined ? undefined : cost * BigInt(count);
}

export function worstCase({ body, limits, runLimits }: WorkflowPlan): Bound {
  return capped(capped(costOf(body), runLimits), limits);
}

function costOf(step: Step): Bound {
  return capped(uncapped(step), step.limits);
}

function uncapped(step: Step): Bound {
  switch (step.kind) {
    case 'run':
    case 'call':
      return times(BigInt(step.maxCost ?? 0), step.retries + 1);
    case 'agent':
      return step.maxCost === undefined ? undefined : BigInt(step.maxCost);
    case 'branch':
      return step.steps
        .map(costOf)
        .reduce((sum, cost) => (sum === undefined || cost === undefined ? undefined : sum + cost), 0n);
    case 'loop':
      return times(costOf(step.body), step.max);
    case 'each': {
      const list =
        'list' in step.items ? step.items.list : 'literal' in step.items ? step.items.literal : undefined;
      return times(costOf(step.body), Array.isArray(list) ? list.length : undefined);
    }
    case 'workflow':
      return worstCase(step.child);
    default:
      return 0n;
  }
}
