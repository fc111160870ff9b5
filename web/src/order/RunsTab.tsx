import { SimpleGrid, Stack, Text, Timeline } from '@mantine/core';
import type { ReactNode } from 'react';
import type { RunView } from '../../../src/protocol/insights.ts';
import type { WorkOrderView } from '../../../src/protocol/views.ts';
import { useApi } from '../api/queries.ts';
import { amountOf, dateTime, money, sentenceCase } from '../ui/format.ts';
import { Loaded } from '../ui/Loaded.tsx';
import { RUN_TONES, Tag } from '../ui/State.tsx';
import { Card } from './Card.tsx';
import { Duration } from './Duration.tsx';
import { Facts } from './Facts.tsx';
import { Pager, usePaging } from './Pager.tsx';

const SEGMENTS_SHOWN = 20;

function Run({ run }: { run: RunView }): ReactNode {
  const { runId, state, startedAt, endedAt, segments } = run;
  const earlier = Math.max(0, segments.length - SEGMENTS_SHOWN);
  return (
    <Card
      title={`Run ${runId}`}
      aside={
        <Tag tone={RUN_TONES[state]} dot>
          {sentenceCase(state)}
        </Tag>
      }
    >
      <SimpleGrid cols={{ base: 1, sm: 2 }} style={{ alignItems: 'start' }}>
        <Facts
          of={{
            Started: dateTime(startedAt),
            Ended: endedAt && dateTime(endedAt),
            Time: <Duration startedAt={startedAt} endedAt={endedAt} />,
            Cost: money(run.cost),
            'Counted attempts': amountOf('attempts', run.attempts),
            Plan: `Revision ${run.revision}`,
            Cause: run.error?.message,
          }}
        />
        <Stack gap="xs">
          <Text size="sm" c="dimmed">
            Segments{earlier > 0 && `, after ${earlier.toLocaleString()} earlier ones`}
          </Text>
          <Timeline bulletSize={12} lineWidth={2} active={SEGMENTS_SHOWN}>
            {segments.slice(earlier).map((segment, at) => (
              <Timeline.Item key={segment.segmentId}>
                <Text size="sm" lh={1} mb={4}>
                  {segment.segmentId}
                </Text>
                <Text size="xs" c="dimmed">
                  {earlier + at === 0 ? 'The run began' : 'A new coordinator took over'},{' '}
                  {dateTime(segment.startedAt)}
                </Text>
              </Timeline.Item>
            ))}
          </Timeline>
        </Stack>
      </SimpleGrid>
    </Card>
  );
}

export function RunsTab({ order: { workOrderId } }: { order: WorkOrderView }): ReactNode {
  const paging = usePaging();
  const asked = useApi(
    { type: 'runs', workOrderId, cursor: paging.cursor, limit: 20 },
    { keepPrevious: true },
  );
  return (
    <Loaded query={asked}>
      {({ runs, nextCursor }) => (
        <Stack>
          {runs.map((run) => (
            <Run key={run.runId} run={run} />
          ))}
          <Pager paging={paging} nextCursor={nextCursor} />
        </Stack>
      )}
    </Loaded>
  );
}
