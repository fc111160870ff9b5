// What a person can do about each kind of hold. The command line and the console each put it in their own words.

import type { HoldReason, Limits } from '../workflow/vocabulary.ts';
import type { Command } from './commands.ts';
import type { HoldView, WorkOrderView } from './views.ts';

export type RemedyKind =
  | 'raise'
  | 'spendReserve'
  | 'release'
  | 'reconcile'
  | 'accountForRestore'
  | 'lengthen'
  | 'retry'
  | 'giveUp'
  | 'findSandbox'
  | 'goUnconfined'
  | 'lend'
  | 'goOn'
  | 'checkAgain';

/** The end of the step's log says what went wrong. */
export const EXPLAINED_BY_LOG: HoldReason[] = [
  'STEP_FAILED',
  'ACCEPTANCE_FAILED',
  'LOOP_EXHAUSTED',
  'UNKNOWN_EFFECT',
];

/** The usual one comes first. */
export function remedyKinds(
  { usage }: WorkOrderView,
  { step, reason, limit, commands }: HoldView,
): RemedyKind[] {
  const offers = (verb: string): boolean => commands.some((command) => command.startsWith(`praxis ${verb} `));
  const forStep = (...kinds: RemedyKind[]): RemedyKind[] => (step === null ? [] : kinds);
  // Only a hold that a change left behind offers a retry with no way to cancel: its own step is gone.
  if (step !== null && offers('retry') && !offers('cancel'))
    return limit && offers('limit') ? ['raise', 'release'] : ['release'];
  switch (reason) {
    case 'LIMIT': {
      const reserveHelps =
        limit?.dimension === 'cost' && limit.scope === 'workOrder' && Number(usage.cost.reserve) > 0;
      return ['raise', ...(reserveHelps ? forStep('spendReserve') : [])];
    }
    case 'UNKNOWN_EFFECT':
      return forStep('reconcile');
    case 'RESTORED':
      return ['accountForRestore'];
    case 'LOOP_EXHAUSTED':
      return forStep('lengthen', 'giveUp');
    case 'STEP_FAILED':
    case 'ACCEPTANCE_FAILED':
      return forStep('retry', 'giveUp');
    case 'SANDBOX_UNAVAILABLE':
      return ['findSandbox', 'goUnconfined'];
    case 'CREDENTIAL_REQUIRED':
      return ['lend'];
    case 'RESTART':
    case 'CLOCK_UNCERTAIN':
      return ['goOn'];
    default:
      return ['checkAgain'];
  }
}

/** Sets new limits on the scope that a hold ran into. */
export function raiseCommand({ limit }: HoldView, limits: Limits): Command {
  const { workOrderId, step, scope } = limit!;
  return { type: 'limit', workOrderId, step, perRun: scope === 'run' || undefined, limits };
}
