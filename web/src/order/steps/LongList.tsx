// The members or steps directly inside a step. Only the rows in view are fetched and drawn.

import { Text } from '@mantine/core';
import { keepPreviousData, useQuery } from '@tanstack/react-query';
import { useVirtualizer } from '@tanstack/react-virtual';
import { useRef, useState, type ReactNode } from 'react';
import { Link } from 'react-router';
import type { StepStatus } from '../../../../src/workflow/vocabulary.ts';
import { query } from '../../api/client.ts';
import { idOf } from '../../graph/plan.ts';
import { sentenceCase } from '../../ui/format.ts';
import { Problem } from '../../ui/Notice.tsx';
import { STEP_TONES } from '../../ui/State.tsx';
import { Visible } from '../../ui/Visible.tsx';
import { stepLink } from '../place.ts';
import { Figures } from './boxes.tsx';
import { StatusIcon } from './StatusIcon.tsx';
import classes from './Steps.module.css';

const ROW_HEIGHT = 36;
/** Three blocks are at hand: the one in view, and those beside it. */
const BLOCK = 40;

interface LongListProps {
  workOrderId: string;
  step?: string;
  status?: StepStatus;
}

export function LongList({ workOrderId, step, status }: LongListProps): ReactNode {
  const pane = useRef<HTMLDivElement>(null);
  const [skip, setSkip] = useState(0);
  const { data, error } = useQuery({
    queryKey: [workOrderId, 'rows', step, status, skip],
    queryFn: async ({ signal }) => ({
      skip,
      ...(await query({ type: 'steps', workOrderId, step, status, skip, limit: 3 * BLOCK }, signal)),
    }),
    placeholderData: keepPreviousData,
    gcTime: 0,
  });
  // oxlint-disable-next-line react/incompatible-library -- the console is built without React's compiler
  const rows = useVirtualizer({
    count: data?.total ?? 0,
    getScrollElement: () => pane.current,
    estimateSize: () => ROW_HEIGHT,
    overscan: 8,
    onChange: ({ range }) => setSkip(Math.max(0, Math.floor((range?.startIndex ?? 0) / BLOCK) - 1) * BLOCK),
  });
  return (
    <>
      <Problem error={data ? null : error} />
      {data?.total === 0 && (
        <Text size="sm" c="dimmed">
          None{status ? ` is ${status}` : ' has begun'}.
        </Text>
      )}
      <div
        ref={pane}
        className={`${classes.pane} mantine-focus-auto`}
        hidden={!data?.total}
        role="region"
        aria-label={`Inside ${step ?? 'the run'}`}
        tabIndex={0}
      >
        <ol style={{ height: rows.getTotalSize() }}>
          {rows.getVirtualItems().map(({ index, start }) => {
            const line = data?.steps[index - data.skip];
            return (
              line && (
                <li
                  key={line.path}
                  style={{ top: start, height: ROW_HEIGHT }}
                  aria-posinset={index + 1}
                  aria-setsize={data.total}
                >
                  <Link
                    to={stepLink(workOrderId, line.path)}
                    className={classes.row}
                    data-tone={STEP_TONES[line.status]}
                  >
                    <StatusIcon status={line.status} size={15} />
                    <Text size="sm" truncate flex={1}>
                      <Visible>{idOf(line.path)}</Visible>{' '}
                      <Text span size="xs" c="dimmed">
                        <Visible>{line.label ?? line.activity ?? ''}</Visible>
                      </Text>
                    </Text>
                    <Text size="xs" c="dimmed" flex="none">
                      {sentenceCase(line.status)}
                      {(line.startedAt !== undefined || line.cost !== '0') && ' · '}
                      <Figures line={line} />
                    </Text>
                  </Link>
                </li>
              )
            );
          })}
        </ol>
      </div>
    </>
  );
}
