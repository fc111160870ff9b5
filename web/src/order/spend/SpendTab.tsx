import { Anchor, Button, Group, Stack, Text } from '@mantine/core';
import { notifications } from '@mantine/notifications';
import { useMutation } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { Link } from 'react-router';
import type { LedgerView } from '../../../../src/protocol/insights.ts';
import type { WorkOrderView } from '../../../../src/protocol/views.ts';
import { query } from '../../api/client.ts';
import { useApi } from '../../api/queries.ts';
import { openLimit } from '../../decide/dialogs/LimitDialog.tsx';
import { useCanDecide } from '../../session/me.ts';
import { amountOf, sentenceCase, workPath } from '../../ui/format.ts';
import { Loaded } from '../../ui/Loaded.tsx';
import { Visible } from '../../ui/Visible.tsx';
import { Card } from '../Card.tsx';
import { Pager, usePaging } from '../Pager.tsx';
import { stepLink } from '../place.ts';
import classes from './Ledger.module.css';
import { limitOf, MeterBar } from './MeterBar.tsx';
import { SpendChart } from './SpendChart.tsx';

const LEDGERS_PER_PAGE = 50;

function nameOf({ scope, path }: LedgerView): string {
  if (scope === 'workOrder') return path ? 'Child' : 'Work order';
  if (scope === 'run') return path ? 'Run of the child' : 'This run';
  return scope === 'step' ? 'Step' : 'Agent';
}

function ChangeLimits({ ledger: { workOrderId, step, scope } }: { ledger: LedgerView }): ReactNode {
  const { mutate: change, isPending } = useMutation({
    // It may be a child's.
    mutationFn: () => query({ type: 'status', workOrderId, limit: 1 }),
    onSuccess: (owner) => openLimit(owner, { step, perRun: scope === 'run' }),
    onError: ({ message }) => notifications.show({ message, color: 'red' }),
  });
  return (
    useCanDecide() && (
      <Button variant="default" size="compact-xs" flex="none" onClick={() => isPending || change()}>
        Change
      </Button>
    )
  );
}

function Ledger({ order, ledger }: { order: WorkOrderView; ledger: LedgerView }): ReactNode {
  const { path, ended, meters } = ledger;
  return (
    <div className={classes.ledger} role="group" aria-label={`${nameOf(ledger)} ${path ?? ''}`.trim()}>
      <Group gap="xs" align="flex-start" justify="space-between" wrap="nowrap">
        <Text size="sm" fw={600} miw={0}>
          {nameOf(ledger)}{' '}
          {path && (
            <Anchor component={Link} to={stepLink(order.workOrderId, path)} inherit underline="always">
              <Visible>{path}</Visible>
            </Anchor>
          )}
          {ended && (
            <Text span size="xs" c="dimmed">
              {' '}
              ended
            </Text>
          )}
        </Text>
        {!ended && ledger.scope !== 'operation' && <ChangeLimits ledger={ledger} />}
      </Group>
      <Stack gap="sm">
        {meters.map((meter) => {
          const { dimension, spent, reserved, limit } = meter;
          const left = BigInt(limit) - BigInt(spent) - BigInt(reserved);
          const figures = { spent, reserved, [left < 0n ? 'over' : 'remaining']: left < 0n ? -left : left };
          return (
            <div key={dimension} className={classes.meter}>
              <div>
                <Text size="sm" mb={3}>
                  {sentenceCase(dimension)}, at most <b>{limitOf(dimension, limit)}</b>
                </Text>
                <MeterBar {...meter} />
              </div>
              {Object.entries(figures).map(([name, amount]) => (
                <span key={name} className={classes.figure}>
                  {amountOf(dimension, amount)} <small>{name}</small>
                </span>
              ))}
            </div>
          );
        })}
      </Stack>
    </div>
  );
}

export function SpendTab({ order }: { order: WorkOrderView }): ReactNode {
  const { workOrderId, parentWorkOrderId: parent } = order;
  const paging = usePaging();
  const asked = useApi(
    { type: 'ledgers', workOrderId, cursor: paging.cursor, limit: LEDGERS_PER_PAGE },
    { keepPrevious: true },
  );
  return (
    <Stack>
      <Card title="Spend over time">
        <SpendChart order={order} />
      </Card>
      <Card title="Limits">
        <Loaded query={asked}>
          {({ ledgers, nextCursor }) => (
            <>
              {ledgers.length === 0 && (
                <Text size="sm" c="dimmed">
                  It has no limits of its own.
                </Text>
              )}
              {ledgers.map((ledger, at) => (
                <Ledger key={at} order={order} ledger={ledger} />
              ))}
              <Pager paging={paging} nextCursor={nextCursor} names={['Previous', 'Next']} />
            </>
          )}
        </Loaded>
        {parent && (
          <Anchor component={Link} to={`${workPath(parent)}/spend`} size="sm">
            Its parent’s limits bind it too
          </Anchor>
        )}
      </Card>
    </Stack>
  );
}
