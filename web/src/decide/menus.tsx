// The decisions that a person can take unasked. Those that are asked for are in Needs.tsx.

import type { ComponentType, ReactNode } from 'react';
import type { StepView, WorkOrderView } from '../../../src/protocol/views.ts';
import { useCan, useCanDecide } from '../session/me.ts';
import { ActionMenu } from '../ui/ActionMenu.tsx';
import { openDialog } from '../ui/dialogs.tsx';
import { openLimit } from './dialogs/LimitDialog.tsx';
import { ChangeDialog, ReplaceDialog, RerunDialog, type OnOrder } from './dialogs/plans.tsx';
import { InvalidateDialog, SignalDialog, UnscheduleDialog } from './dialogs/steering.tsx';

const hasEnded = ({ run }: WorkOrderView): boolean => ['COMPLETED', 'FAILED', 'CANCELED'].includes(run.state);

export function OrderDecisions({ order, compact }: { order: WorkOrderView; compact?: boolean }): ReactNode {
  const [canSteer, canDecide] = [useCan('operator'), useCanDecide()];
  const opens = (Dialog: ComponentType<OnOrder>) => () => openDialog(() => <Dialog order={order} />);
  const isOpen = order.state !== 'CLOSED';
  const isLive = isOpen && !hasEnded(order);
  const isRoot = order.parentWorkOrderId === undefined;
  const hasPlan = isLive && isRoot && !order.schedule;
  const change = (type: 'change' | 'propose') => () =>
    openDialog(() => <ChangeDialog order={order} type={type} />);
  return (
    <ActionMenu
      label={compact ? `Actions for ${order.name}` : 'More'}
      compact={compact}
      actions={[
        canSteer &&
          isOpen &&
          isRoot &&
          hasEnded(order) && { label: 'Run it again…', run: opens(RerunDialog) },
        canDecide && isOpen && { label: 'Change limits…', run: () => openLimit(order) },
        canDecide && hasPlan && { label: 'Change the workflow…', run: change('change') },
        canSteer && hasPlan && { label: 'Propose a change…', run: change('propose') },
        canDecide && hasPlan && { label: 'Replace the agent…', run: opens(ReplaceDialog) },
        canSteer && isLive && !order.schedule && { label: 'Send a signal…', run: opens(SignalDialog) },
        canSteer &&
          isLive &&
          !!order.schedule?.nextAt && {
            label: 'Remove the schedule…',
            run: opens(UnscheduleDialog),
            isDangerous: true,
          },
        canDecide &&
          order.acceptance?.state === 'ACCEPTED' && {
            label: 'Invalidate the acceptance…',
            run: opens(InvalidateDialog),
            isDangerous: true,
          },
      ]}
    />
  );
}

export function StepDecisions({
  order,
  step,
}: {
  order: WorkOrderView;
  step: Pick<StepView, 'path' | 'kind' | 'status'>;
}): ReactNode {
  const [canSteer, canDecide] = [useCan('operator'), useCanDecide()];
  const opens = (Dialog: ComponentType<OnOrder>) => () =>
    openDialog(() => <Dialog order={order} step={step.path} />);
  if (hasEnded(order) || !['pending', 'running', 'waiting', 'held'].includes(step.status)) return null;
  return (
    <ActionMenu
      label={`Actions for ${step.path}`}
      compact
      actions={[
        canDecide && { label: 'Change its limits…', run: () => openLimit(order, { step: step.path }) },
        canDecide && step.kind === 'agent' && { label: 'Replace its agent…', run: opens(ReplaceDialog) },
        canSteer && step.kind === 'wait' && { label: 'Send a signal…', run: opens(SignalDialog) },
      ]}
    />
  );
}
