import { Paper, SimpleGrid, Text } from '@mantine/core';
import type { ReactNode } from 'react';
import type { Status, WorkOrderView } from '../../../src/protocol/views.ts';
import { amountOf, sentenceCase } from '../ui/format.ts';
import { Notice } from '../ui/Notice.tsx';
import { Time } from '../ui/Time.tsx';
import { Visible } from '../ui/Visible.tsx';
import { Duration } from './Duration.tsx';
import { limitOf, MeterBar } from './spend/MeterBar.tsx';

/** The work order's totals, and what is unusual about it. */
export function Summary({
  order,
  readAt,
}: {
  order: WorkOrderView & Pick<Status, 'archivedAt'>;
  readAt: number;
}): ReactNode {
  const { usage, run, cancellation, acceptance, schedule } = order;
  return (
    <>
      <Paper withBorder px="md" py="sm">
        <SimpleGrid cols={{ base: 2, sm: 4 }} spacing="xl" verticalSpacing="sm">
          {(['cost', 'tokens', 'attempts', 'elapsed'] as const).map((dimension) => {
            const { spent, reserved, limit } = usage[dimension];
            const label = dimension === 'attempts' ? 'Counted attempts' : sentenceCase(dimension);
            return (
              <div key={dimension} role="group" aria-label={label}>
                <Text size="xs" c="dimmed">
                  {label}
                  {reserved !== '0' && `, ${amountOf(dimension, reserved)} reserved`}
                </Text>
                <Text fw={600} mb={limit ? 4 : 0}>
                  {dimension === 'elapsed' && order.state !== 'CLOSED' ? (
                    <Duration startedAt={readAt - Number(spent)} />
                  ) : (
                    amountOf(dimension, spent)
                  )}
                  <Text span size="sm" c="dimmed">
                    {limit && ` of ${limitOf(dimension, limit)}`}
                  </Text>
                </Text>
                {limit && <MeterBar spent={spent} reserved={reserved} limit={limit} />}
              </div>
            );
          })}
        </SimpleGrid>
      </Paper>
      {run.state === 'FAILED' && (
        <Notice tone="red" title="The run failed">
          <Visible>{run.error?.message ?? ''}</Visible>
        </Notice>
      )}
      {cancellation && (
        <Notice tone="gray">
          <Visible>{cancellation.requestedBy}</Visible> asked to cancel it. It closes once all its steps have
          settled.
        </Notice>
      )}
      {run.pendingChange && (
        <Notice tone="blue">
          The change {run.pendingChange} is approved. It takes effect once the steps that it replaces have
          settled.
        </Notice>
      )}
      {acceptance?.state === 'INVALIDATED' && (
        <Notice tone="amber" title="Its acceptance was invalidated">
          <Visible>{acceptance.reason ?? ''}</Visible>
        </Notice>
      )}
      {order.archivedAt && (
        <Notice tone="gray">
          It was archived <Time at={order.archivedAt} />. Its record is whole; its logs and files are gone.
        </Notice>
      )}
      {schedule?.nextAt && (
        <Notice tone="violet">
          Next tick: <Time at={schedule.nextAt} />
        </Notice>
      )}
    </>
  );
}
