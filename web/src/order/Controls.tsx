import { Button } from '@mantine/core';
import { IconPlayerPause, IconPlayerPlay, IconX } from '@tabler/icons-react';
import { useMutation } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import type { WorkOrderView } from '../../../src/protocol/views.ts';
import { CommandDialog } from '../decide/CommandDialog.tsx';
import { decide } from '../decide/decide.ts';
import { OrderDecisions } from '../decide/menus.tsx';
import { useCan } from '../session/me.ts';
import { openDialog } from '../ui/dialogs.tsx';
import { Visible } from '../ui/Visible.tsx';

interface SteeringProps {
  workOrderId: string;
  step?: string;
  /** Absent for what can no longer be paused. */
  paused?: boolean;
}

function CancelDialog({ workOrderId, step }: SteeringProps): ReactNode {
  const effect = step ? 'the step and all that is in it' : 'every step and child, and closes the work order';
  return (
    <CommandDialog
      title={<Visible>{`Cancel ${step ?? workOrderId}?`}</Visible>}
      lead={`This stops ${effect}. It cannot be taken back, and what has been done or spent stays.`}
      submit={`Cancel the ${step ? 'step' : 'work order'}`}
      isDangerous
      command={() => ({ type: 'cancel', workOrderId, step })}
    />
  );
}

/** Pause, resume and cancel, for a work order or one of its steps. */
export function Steering({ workOrderId, step, paused }: SteeringProps): ReactNode {
  const { mutate: send, isPending } = useMutation({
    mutationFn: (type: 'pause' | 'resume') => decide({ type, workOrderId, step }),
  });
  if (!useCan('operator')) return null;
  const size = step ? 'xs' : 'sm';
  return (
    <>
      {paused !== undefined && (
        <Button
          size={size}
          variant={paused ? 'filled' : 'default'}
          leftSection={paused ? <IconPlayerPlay size={15} /> : <IconPlayerPause size={15} />}
          aria-busy={isPending}
          onClick={() => isPending || send(paused ? 'resume' : 'pause')}
        >
          {paused ? 'Resume' : 'Pause'}
          {step && ' step'}
        </Button>
      )}
      <Button
        size={size}
        variant="default"
        leftSection={<IconX size={15} />}
        onClick={() => void openDialog(() => <CancelDialog workOrderId={workOrderId} step={step} />)}
      >
        Cancel{step && ' step'}
      </Button>
    </>
  );
}

export function Controls({ order }: { order: WorkOrderView }): ReactNode {
  const { workOrderId, state, run } = order;
  return (
    <>
      {state !== 'CLOSED' && run.state !== 'CANCELING' && (
        <Steering
          workOrderId={workOrderId}
          paused={run.state === 'FAILED' ? undefined : run.state === 'PAUSED'}
        />
      )}
      <OrderDecisions order={order} />
    </>
  );
}
