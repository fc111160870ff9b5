import { Group, Paper, Stack, Text } from '@mantine/core';
import { IconTimeline } from '@tabler/icons-react';
import type { ReactNode } from 'react';
import { Link } from 'react-router';
import type { AttemptView } from '../../../src/protocol/insights.ts';
import type { WorkOrderView } from '../../../src/protocol/views.ts';
import { span } from '../../../src/workflow/units.ts';
import { useApi } from '../api/queries.ts';
import { Empty } from '../ui/Empty.tsx';
import { count, dateTime, money } from '../ui/format.ts';
import { Loaded } from '../ui/Loaded.tsx';
import { Tag } from '../ui/State.tsx';
import { useNow } from '../ui/Time.tsx';
import { Visible } from '../ui/Visible.tsx';
import { isCounted, logLink, resultOf } from './attempts.ts';
import { Pager, usePaging } from './Pager.tsx';
import classes from './Timeline.module.css';

const ATTEMPTS_PER_PAGE = 100;
const UNCOUNTED =
  "An attempts limit leaves out the engine's own steps (@), checks, and attempts that never started.";

function Bars({ workOrderId, attempts }: { workOrderId: string; attempts: AttemptView[] }): ReactNode {
  const now = useNow(1000);
  const endOf = ({ startedAt, endedAt = now }: AttemptView): number => Math.max(startedAt, endedAt);
  const from = Math.min(...attempts.map(({ startedAt }) => startedAt));
  const length = Math.max(1, Math.max(...attempts.map(endOf)) - from);
  const share = (ms: number): string => `${(100 * ms) / length}%`;
  return (
    <Paper withBorder className={classes.timeline}>
      <div className={classes.heading} aria-hidden>
        <span>Step</span>
        <span className={classes.axis}>
          <span>{dateTime(from)}</span>
          <span>+{span(length)}</span>
        </span>
        <span>Result</span>
        <span className={classes.figure}>Time</span>
        <span className={classes.figure}>Cost</span>
      </div>
      <ol aria-label="Attempts">
        {attempts.map((attempt) => {
          const { word, tone } = resultOf(attempt);
          const { attemptId, step, startedAt, cost, segmentId } = attempt;
          return (
            <li key={attemptId} data-tone={tone}>
              <Link
                to={logLink(workOrderId, attempt)}
                className={classes.row}
                title={`${attemptId} of ${segmentId}, ${dateTime(startedAt)}`}
              >
                <span className={classes.step}>
                  <Visible>{step}</Visible>
                  {!isCounted(attempt) && <span className={classes.aside}> not counted</span>}
                </span>
                <span className={classes.track}>
                  <span
                    style={{
                      left: `min(${share(startedAt - from)}, 100% - 3px)`,
                      width: share(endOf(attempt) - startedAt),
                    }}
                  />
                </span>
                <span>
                  <Tag tone={tone}>{word}</Tag>
                </span>
                <span className={classes.figure}>{span(endOf(attempt) - startedAt)}</span>
                <span className={classes.figure}>{cost !== '0' && money(cost)}</span>
              </Link>
            </li>
          );
        })}
      </ol>
    </Paper>
  );
}

export function TimelineTab({ order: { workOrderId, usage } }: { order: WorkOrderView }): ReactNode {
  const counted = Number(usage.attempts.spent);
  const paging = usePaging();
  const asked = useApi(
    { type: 'attempts', workOrderId, cursor: paging.cursor, limit: ATTEMPTS_PER_PAGE },
    { keepPrevious: true },
  );
  return (
    <Loaded query={asked}>
      {({ attempts, total, nextCursor }) =>
        total === 0 ? (
          <Empty icon={IconTimeline} title="No attempts">
            Each time a command, a function or an agent runs, it gets a bar here.
          </Empty>
        ) : (
          <Stack gap="xs">
            <Group justify="space-between">
              <Text size="sm" c="dimmed">
                {attempts.length < total && `${attempts.length} of `}
                {count(total, 'attempt')}
                {counted < total &&
                  `, ${counted.toLocaleString()} ${attempts.length < total ? 'in all' : 'of them'} counted. ${UNCOUNTED}`}
              </Text>
              <Pager paging={paging} nextCursor={nextCursor} />
            </Group>
            <Bars workOrderId={workOrderId} attempts={attempts.toReversed()} />
          </Stack>
        )
      }
    </Loaded>
  );
}
