import { Button, Group, Modal, Text } from '@mantine/core';
import { useDisclosure } from '@mantine/hooks';
import { IconPlayerPause, IconPlayerPlay, IconX } from '@tabler/icons-react';
import { useMutation } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import type { WorkOrderView } from '../../../src/protocol/views.ts';
import { decide } from '../decide/decide.ts';
import { useCan } from '../session/me.ts';
import { Visible } from '../ui/Visible.tsx';

interface SteeringProps {
  workOrderId: string;
  step?: string;
  /** Absent for what can no longer be paused. */
  paused?: boolean;
}

/** Pause, resume and cancel, for a work order or one of its steps. */
export function Steering({ workOrderId, step, paused }: SteeringProps): ReactNode {
  const [isAsking, asking] = useDisclosure();
  const { mutate: send, isPending } = useMutation({
    mutationFn: (type: 'pause' | 'resume' | 'cancel') => decide({ type, workOrderId, step }),
  });
  if (!useCan('operator')) return null;
  const size = step ? 'xs' : 'sm';
  const subject = step ? 'step' : 'work order';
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
      <Button size={size} variant="default" leftSection={<IconX size={15} />} onClick={asking.open}>
        Cancel{step && ' step'}
      </Button>
      <Modal
        opened={isAsking}
        onClose={asking.close}
        title={<Visible>{`Cancel ${step ?? workOrderId}?`}</Visible>}
      >
        <Text size="sm">
          {step
            ? 'This stops the step and all that is in it.'
            : 'This stops every step and child, and closes the work order.'}{' '}
          It cannot be taken back. What has already been done or spent stays.
        </Text>
        <Group justify="flex-end" mt="lg" gap="xs">
          <Button variant="default" onClick={asking.close} data-autofocus>
            Keep it
          </Button>
          <Button
            color="red"
            onClick={() => {
              asking.close();
              send('cancel');
            }}
          >
            Cancel the {subject}
          </Button>
        </Group>
      </Modal>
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
    </>
  );
}
