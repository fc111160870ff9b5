// What a person can do about each kind of hold. The first remedy is the usual one.

import type { ComponentType } from 'react';
import type { Command } from '../../../src/protocol/commands.ts';
import { openDialog } from '../ui/dialogs.tsx';
import { decide } from './decide.ts';
import { openRaise } from './dialogs/LimitDialog.tsx';
import { GiveUpDialog, LendDialog, PassesDialog, ReconcileDialog, type OnHold } from './dialogs/recovery.tsx';
import { RanSinceDialog, ReleaseDialog } from './dialogs/restore.tsx';

export interface Remedy {
  label: string;
  needsHuman: boolean;
  run: () => unknown;
}

const sending = (label: string, command: Command, needsHuman = false): Remedy => ({
  label,
  needsHuman,
  run: () => decide(command),
});

export function remediesFor({ order, hold }: OnHold): Remedy[] {
  const { workOrderId, usage } = order;
  const { step, reason, limit, commands } = hold;
  const offers = (verb: string): boolean => commands.some((command) => command.startsWith(`praxis ${verb} `));
  const asking = (label: string, Dialog: ComponentType<OnHold>, needsHuman = true): Remedy => ({
    label,
    needsHuman,
    run: () => openDialog(() => <Dialog order={order} hold={hold} />),
  });
  const raise: Remedy = { label: 'Raise the limit', needsHuman: true, run: () => openRaise(hold) };
  const resume = { type: 'resume', workOrderId } as const;
  const retry = { type: 'retry', workOrderId, step: step! } as const;
  const giveUp = asking('Give up', GiveUpDialog, false);
  // Only a hold that a change left behind offers a retry with no way to cancel: its own step is gone.
  if (offers('retry') && !offers('cancel'))
    return [...(offers('limit') ? [raise] : []), sending('Release the hold', retry)];
  switch (reason) {
    case 'LIMIT': {
      const reserveHelps =
        step !== null &&
        limit?.dimension === 'cost' &&
        limit.scope === 'workOrder' &&
        Number(usage.cost.reserve) > 0;
      return reserveHelps
        ? [raise, sending('Spend the reserve', { ...retry, fromReserve: true }, true)]
        : [raise];
    }
    case 'UNKNOWN_EFFECT':
      return step === null ? [] : [asking('Reconcile', ReconcileDialog)];
    case 'RESTORED':
      return [asking('Name a step that ran', RanSinceDialog), asking('Go on', ReleaseDialog)];
    case 'LOOP_EXHAUSTED':
      return step === null ? [] : [asking('Allow more passes', PassesDialog), giveUp];
    case 'STEP_FAILED':
    case 'ACCEPTANCE_FAILED':
      return step === null ? [] : [sending('Retry', retry), giveUp];
    case 'SANDBOX_UNAVAILABLE':
      return [
        sending('Check again', resume),
        sending('Go on without a sandbox', { ...resume, unconfined: true }, true),
      ];
    case 'CREDENTIAL_REQUIRED':
      return [asking('Provide it', LendDialog, false)];
    case 'RESTART':
    case 'CLOCK_UNCERTAIN':
      return [sending('Go on', resume, true)];
    default:
      return [sending('Check again', resume)];
  }
}
