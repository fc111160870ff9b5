// The members or steps directly inside a step. Only the rows in view are fetched and drawn.

import { Text } from '@mantine/core';
import { keepPreviousData, useQuery } from '@tanstack/react-query';
import { useVirtualizer } from '@tanstack/react-virtual';
import { memo, useRef, useState, type ReactNode } from 'react';
import { Link } from 'react-router';
import type { StepLine } from '../../../../src/protocol/insights.ts';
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

/** Scrolling draws the list at each frame, and its rows only once. */
const Row = memo(function Row({ workOrderId, line }: { workOrderId: string; line: StepLine }): ReactNode {
  const { path, status, label, activity, startedAt, cost } = line;
  return (
    <Link to={stepLink(workOrderId, path)} className={classes.row} data-tone={STEP_TONES[status]}>
      <StatusIcon status={status} size={15} />
      <span>
        <Visible>{idOf(path)}</Visible>{' '}
        <small>
          <Visible>{label ?? activity ?? ''}</Visible>
        </small>
      </span>
      <small>
        {sentenceCase(status)}
        {(startedAt !== undefined || cost !== '0') && ' · '}
        <Figures line={line} />
      </small>
    </Link>
  );
});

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
                  <Row workOrderId={workOrderId} line={line} />
                </li>
              )
            );
          })}
        </ol>
      </div>
    </>
  );
}
