import { Paper, Stack, Title } from '@mantine/core';
import { IconChecks } from '@tabler/icons-react';
import type { ReactNode } from 'react';
import { usePages } from '../api/queries.ts';
import { Needs } from '../decide/Needs.tsx';
import { Empty } from '../ui/Empty.tsx';
import { count } from '../ui/format.ts';
import { Loaded } from '../ui/Loaded.tsx';
import { More } from '../ui/More.tsx';
import { Page } from '../ui/Page.tsx';
import { OrderListing, StartButton } from '../work/OrderListing.tsx';
import { useInbox } from './use-inbox.ts';

function Running(): ReactNode {
  const pages = usePages({ type: 'list', filter: 'open', state: 'RUNNING', limit: 10 });
  return (
    pages.data?.pages.some(({ workOrders }) => workOrders.length > 0) && (
      <Stack component="section" gap="xs" mt="sm">
        <Title order={2}>Running now</Title>
        <OrderListing pages={pages} empty={null} />
      </Stack>
    )
  );
}

export function InboxPage(): ReactNode {
  const { pages, orders, waiting } = useInbox();
  const lead = `${pages.hasNextPage ? 'More than ' : ''}${count(waiting, 'thing')} ${waiting === 1 ? 'needs' : 'need'} a person.`;
  const empty = (
    <Paper withBorder>
      <Empty icon={IconChecks} title="Nothing needs you">
        Approvals, questions, proposed changes and held steps appear here the moment they arise.
      </Empty>
    </Paper>
  );
  return (
    <Page title="Inbox" lead={waiting > 0 && lead} actions={<StartButton variant="default" />}>
      <Loaded query={pages}>
        {() =>
          waiting === 0 ? (
            !pages.hasNextPage && empty
          ) : (
            <Stack gap="xs">
              {orders.map((order) => (
                <Needs key={order.workOrderId} order={order} />
              ))}
            </Stack>
          )
        }
      </Loaded>
      <More pages={pages} short={waiting === 0} />
      <Running />
    </Page>
  );
}
