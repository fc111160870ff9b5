// The remedies for a hold, as the console offers them.

import type { ComponentType } from 'react';
import type { Command } from '../../../src/protocol/commands.ts';
import { remedyKinds, type RemedyKind } from '../../../src/protocol/remedies.ts';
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
  const { workOrderId } = order;
  const asking = (label: string, Dialog: ComponentType<OnHold>, needsHuman = true): Remedy => ({
    label,
    needsHuman,
    run: () => openDialog(() => <Dialog order={order} hold={hold} />),
  });
  const resume = { type: 'resume', workOrderId } as const;
  const retry = { type: 'retry', workOrderId, step: hold.step! } as const;
  const checkAgain = sending('Check again', resume);
  const remedies: Record<RemedyKind, Remedy | Remedy[]> = {
    raise: { label: 'Raise the limit', needsHuman: true, run: () => openRaise(hold) },
    spendReserve: sending('Spend the reserve', { ...retry, fromReserve: true }, true),
    release: sending('Release the hold', retry),
    reconcile: asking('Reconcile', ReconcileDialog),
    accountForRestore: [asking('Name a step that ran', RanSinceDialog), asking('Go on', ReleaseDialog)],
    lengthen: asking('Allow more passes', PassesDialog),
    retry: sending('Retry', retry),
    giveUp: asking('Give up', GiveUpDialog, false),
    findSandbox: checkAgain,
    goUnconfined: sending('Go on without a sandbox', { ...resume, unconfined: true }, true),
    lend: asking('Provide it', LendDialog, false),
    goOn: sending('Go on', resume, true),
    checkAgain,
  };
  return remedyKinds(order, hold).flatMap((kind) => remedies[kind]);
}
