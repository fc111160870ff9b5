// What every kind of step has.

import type { Step } from '../plan.ts';
import { DIMENSIONS, type Limits } from '../vocabulary.ts';
import type { WrittenLimits, WrittenStep } from './format.ts';

export type Placement = Pick<Step, 'id' | 'needs' | 'after' | 'dependents' | 'join' | 'if'>;
export type Policy = Pick<Step, 'onFailure' | 'timeoutMs' | 'limits'>;
export type Basics = Placement & Policy;

export function unplaced(id: string, join: Step['join'] = 'all'): Placement {
  return { id, needs: [], after: [], dependents: [], join };
}

export function policyOf({ onFailure, timeout, limits }: WrittenStep): Policy {
  const policy: Policy = {};
  if (onFailure) policy.onFailure = onFailure;
  if (timeout) policy.timeoutMs = timeout;
  if (limits) policy.limits = limitsOf(limits);
  return policy;
}

export function limitsOf(written: WrittenLimits = {}): Limits {
  const limits: Limits = {};
  for (const dimension of DIMENSIONS) {
    if (written[dimension] !== undefined) limits[dimension] = String(written[dimension]);
  }
  return limits;
}
