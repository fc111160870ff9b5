import { Anchor, Button, Group, Progress, Stack, Text, type ButtonProps } from '@mantine/core';
import { IconPlus } from '@tabler/icons-react';
import type { ReactNode } from 'react';
import { Link } from 'react-router';
import type { QueryResults } from '../../../src/protocol/queries.ts';
import type { WorkOrderView } from '../../../src/protocol/views.ts';
import type { Pages } from '../api/queries.ts';
import { useCan } from '../session/me.ts';
import { spendOf, workPath } from '../ui/format.ts';
import { Listing, type Column } from '../ui/Listing.tsx';
import { OrderState, Tag } from '../ui/State.tsx';
import { Time } from '../ui/Time.tsx';
import { Visible } from '../ui/Visible.tsx';

export const NAME: Column<WorkOrderView> = {
  heading: 'Workflow',
  cell: ({ workOrderId, name, source, imported }) => (
    <>
      <Anchor component={Link} to={workPath(workOrderId)} size="sm" fw={600}>
        <Visible>{name}</Visible>
      </Anchor>
      <Text size="xs" c="dimmed" title={source}>
        <Visible>{imported ? workOrderId : `${workOrderId} · ${source.split('/').at(-1)}`}</Visible>
      </Text>
    </>
  ),
};

export const STATE: Column<WorkOrderView> = {
  heading: 'State',
  cell: (order) => (
    <Group gap={6}>
      <OrderState order={order} />
      {order.gates.length > 0 && <Tag tone="gray">{order.gates.length} to decide</Tag>}
    </Group>
  ),
};

function Spend({ order }: { order: WorkOrderView }): ReactNode {
  const { spent, limit } = order.usage.cost;
  const share = (100 * Number(spent)) / Number(limit);
  return (
    <Stack gap={4} align="flex-end">
      <Text size="sm" textWrap="nowrap">
        {spendOf(order)}
      </Text>
      {Number.isFinite(share) && (
        <Progress
          value={Math.min(100, share)}
          size={4}
          w={88}
          color={share >= 90 ? 'orange' : undefined}
          aria-label="Share of the cost limit"
        />
      )}
    </Stack>
  );
}

export const SPEND: Column<WorkOrderView> = {
  heading: 'Spent',
  isNumeric: true,
  cell: (order) => <Spend order={order} />,
};

const COLUMNS: Column<WorkOrderView>[] = [
  NAME,
  STATE,
  { heading: 'Started', isMinor: true, cell: ({ createdAt }) => <Time at={createdAt} /> },
  { heading: 'By', isMinor: true, cell: ({ startedBy }) => startedBy },
  SPEND,
];

interface OrderListingProps {
  pages: Pages<QueryResults['list']>;
  columns?: Column<WorkOrderView>[];
  empty: ReactNode;
}

export function OrderListing({ columns = COLUMNS, ...listing }: OrderListingProps): ReactNode {
  return (
    <Listing
      {...listing}
      columns={columns}
      rowsOf={(page) => page.workOrders}
      keyOf={(order) => order.workOrderId}
    />
  );
}

export function StartButton(props: ButtonProps): ReactNode {
  return (
    useCan('operator') && (
      <Button component={Link} to="/start" leftSection={<IconPlus size={16} />} {...props}>
        Start a workflow
      </Button>
    )
  );
}
