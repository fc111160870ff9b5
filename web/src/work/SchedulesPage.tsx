import { Button, Text } from '@mantine/core';
import { IconCalendarRepeat, IconPlus } from '@tabler/icons-react';
import type { ReactNode } from 'react';
import { Link } from 'react-router';
import type { WorkOrderView } from '../../../src/protocol/views.ts';
import type { Timing } from '../../../src/workflow/plan.ts';
import { formatDuration } from '../../../src/workflow/units.ts';
import { usePages } from '../api/queries.ts';
import { OrderDecisions } from '../decide/menus.tsx';
import { useCanDecide } from '../session/me.ts';
import { Empty } from '../ui/Empty.tsx';
import { dateTime } from '../ui/format.ts';
import type { Column } from '../ui/Listing.tsx';
import { Page } from '../ui/Page.tsx';
import { Time } from '../ui/Time.tsx';
import { NAME, OrderListing, SPEND, STATE } from './OrderListing.tsx';

function timingText(timing: Timing): string {
  if ('cron' in timing) return `${timing.cron} in ${timing.timeZone}`;
  return 'everyMs' in timing ? `Every ${formatDuration(timing.everyMs)}` : `Once, ${dateTime(timing.at)}`;
}

const COLUMNS: Column<WorkOrderView>[] = [
  NAME,
  {
    heading: 'When',
    cell: ({ schedule }) => (
      <>
        {timingText(schedule!.timing)}
        <Text size="xs" c="dimmed">
          {schedule!.nextAt === null ? (
            'No further tick'
          ) : (
            <>
              Next <Time at={schedule!.nextAt} />
            </>
          )}
        </Text>
      </>
    ),
  },
  { ...STATE, isMinor: true },
  {
    heading: 'Ticks',
    isMinor: true,
    isNumeric: true,
    cell: ({ schedule }) => schedule!.ticks.toLocaleString(),
  },
  { ...SPEND, isMinor: true },
  { cell: (order) => <OrderDecisions order={order} compact /> },
];

export function SchedulesPage(): ReactNode {
  const pages = usePages({ type: 'list', filter: 'schedules', limit: 25 });
  const add = useCanDecide() && (
    <Button component={Link} to="/schedules/new" leftSection={<IconPlus size={16} />}>
      Add a schedule
    </Button>
  );
  const empty = (
    <Empty icon={IconCalendarRepeat} title="No schedules">
      A schedule starts a workflow at set times, under one budget for all its ticks.
    </Empty>
  );
  return (
    <Page title="Schedules" actions={add}>
      <OrderListing pages={pages} columns={COLUMNS} empty={empty} />
    </Page>
  );
}
