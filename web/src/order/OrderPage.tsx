import { Anchor, Group, Stack } from '@mantine/core';
import { useDocumentVisibility } from '@mantine/hooks';
import { lazy, Suspense, useEffect, type ComponentType, type ReactNode } from 'react';
import { Link, useParams } from 'react-router';
import type { WorkOrderView } from '../../../src/protocol/views.ts';
import { refresh, useApi } from '../api/queries.ts';
import { Needs } from '../decide/Needs.tsx';
import { workPath } from '../ui/format.ts';
import { Loaded, Loading } from '../ui/Loaded.tsx';
import { Page } from '../ui/Page.tsx';
import { OrderState } from '../ui/State.tsx';
import { Time } from '../ui/Time.tsx';
import { Visible } from '../ui/Visible.tsx';
import { Controls } from './Controls.tsx';
import { DetailsTab } from './DetailsTab.tsx';
import { DiffTab } from './DiffTab.tsx';
import { HistoryTab } from './HistoryTab.tsx';
import { Mission } from './Mission.tsx';
import classes from './OrderPage.module.css';
import { RunsTab } from './RunsTab.tsx';
import { StepsTab } from './steps/StepsTab.tsx';
import { Summary } from './Summary.tsx';
import { TimelineTab } from './TimelineTab.tsx';

const LOOK_AGAIN_MS = { untold: 1000, idle: 15_000 };

const SpendTab = lazy(async () => ({ default: (await import('./spend/SpendTab.tsx')).SpendTab }));

const TABS: { path: string; name: string; Content: ComponentType<{ order: WorkOrderView }> }[] = [
  { path: '', name: 'Steps', Content: StepsTab },
  { path: 'timeline', name: 'Timeline', Content: TimelineTab },
  { path: 'spend', name: 'Spend', Content: SpendTab },
  { path: 'diff', name: 'Diff', Content: DiffTab },
  { path: 'runs', name: 'Runs', Content: RunsTab },
  { path: 'history', name: 'History', Content: HistoryTab },
  { path: 'details', name: 'Details', Content: DetailsTab },
];

/** No notice tells of a child, of what a step prints, or of the time that passes. */
function useLookAgain({ workOrderId, parentWorkOrderId, state, settled, run }: WorkOrderView): void {
  const isUntold = parentWorkOrderId !== undefined || (!settled && run.state !== 'WAITING');
  const everyMs = isUntold ? LOOK_AGAIN_MS.untold : LOOK_AGAIN_MS.idle;
  const isNeeded = useDocumentVisibility() === 'visible' && state !== 'CLOSED';
  useEffect(() => {
    if (!isNeeded) return undefined;
    const timer = setInterval(() => void refresh(workOrderId), everyMs);
    return () => clearInterval(timer);
  }, [workOrderId, isNeeded, everyMs]);
}

function Lead({ order }: { order: WorkOrderView }): ReactNode {
  const { workOrderId, parentWorkOrderId: parent, startedBy, createdAt } = order;
  return (
    <Group gap="0 14px">
      <span className="mono">
        <Visible>{workOrderId}</Visible>
      </span>
      <span>
        {order.imported ? 'Began' : <Visible>{`Started by ${startedBy},`}</Visible>} <Time at={createdAt} />
      </span>
      {parent && (
        <Anchor component={Link} to={workPath(parent)} inherit underline="always">
          Child of {parent}
        </Anchor>
      )}
    </Group>
  );
}

function Order({ order, readAt }: { order: WorkOrderView; readAt: number }): ReactNode {
  const asked = useParams().tab;
  const current = TABS.find(({ path }) => path === asked) ?? TABS[0]!;
  useLookAgain(order);
  if (order.imported)
    return (
      <Page title={order.name} badge={<OrderState order={order} />} lead={<Lead order={order} />} wide>
        <Mission mission={order.imported} />
      </Page>
    );
  return (
    <Page
      title={order.name}
      badge={<OrderState order={order} />}
      lead={<Lead order={order} />}
      actions={<Controls order={order} />}
      wide
    >
      <Summary order={order} readAt={readAt} />
      <Needs order={order} />
      <Stack gap="md">
        <nav className={classes.tabs} aria-label="Work order">
          {TABS.map((tab) => (
            <Link
              key={tab.path}
              to={workPath(order.workOrderId) + (tab.path && `/${tab.path}`)}
              aria-current={tab === current ? 'page' : undefined}
            >
              {tab.name}
            </Link>
          ))}
        </nav>
        <Suspense fallback={<Loading />}>
          <current.Content order={order} />
        </Suspense>
      </Stack>
    </Page>
  );
}

export function OrderPage(): ReactNode {
  const status = useApi({ type: 'status', workOrderId: useParams().id!, limit: 1 });
  return (
    <Loaded query={status}>
      {(order) => <Order key={order.workOrderId} order={order} readAt={status.dataUpdatedAt} />}
    </Loaded>
  );
}
