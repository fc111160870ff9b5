import { Anchor, Button, Group, Paper, SegmentedControl, Stack, Text } from '@mantine/core';
import { useState, type ReactNode } from 'react';
import { Link } from 'react-router';
import type { HistoryEntry, WorkOrderView } from '../../../src/protocol/views.ts';
import { useApi } from '../api/queries.ts';
import { openRecordedMaterial } from '../decide/RecordedMaterial.tsx';
import { dateTime, isInPlan, sentenceCase } from '../ui/format.ts';
import { Loaded } from '../ui/Loaded.tsx';
import { Plain } from '../ui/Plain.tsx';
import { Tag } from '../ui/State.tsx';
import { Visible } from '../ui/Visible.tsx';
import classes from './History.module.css';
import { Pager, usePaging } from './Pager.tsx';
import { stepLink, useParameter } from './place.ts';

const ENTRIES_PER_PAGE = 100;
const LINE_CHARACTERS = 400;

function Entry({ workOrderId, entry }: { workOrderId: string; entry: HistoryEntry }): ReactNode {
  const { at, type, text, step, event } = entry;
  const [isOpen, setOpen] = useState(false);
  const isDecision = type === 'human.decided';
  return (
    <li className={classes.entry} data-decision={isDecision || undefined}>
      <time dateTime={new Date(at).toISOString()}>{dateTime(at)}</time>
      <Group gap="4px 10px">
        {isDecision && <Tag tone="violet">Decision</Tag>}
        <span>
          <Visible>{text.length > LINE_CHARACTERS ? `${text.slice(0, LINE_CHARACTERS)}…` : text}</Visible>
        </span>
        {isDecision && (
          <Button
            variant="default"
            size="compact-xs"
            onClick={() => openRecordedMaterial(event.materialDigest as string, workOrderId)}
          >
            What they saw
          </Button>
        )}
      </Group>
      <Group gap="sm" wrap="nowrap">
        {isInPlan(step) && (
          <Anchor component={Link} to={stepLink(workOrderId, step)} size="xs" aria-label={`Step ${step}`}>
            Step
          </Anchor>
        )}
        <Anchor
          component="button"
          size="xs"
          aria-expanded={isOpen}
          aria-label={`Record of ${sentenceCase(type)}`}
          onClick={() => setOpen(!isOpen)}
        >
          Record
        </Anchor>
      </Group>
      {isOpen && (
        <div className={classes.record}>
          <Plain>{JSON.stringify(event, null, 2)}</Plain>
        </div>
      )}
    </li>
  );
}

export function Entries({
  workOrderId,
  type,
}: {
  workOrderId: string;
  type: 'milestones' | 'history';
}): ReactNode {
  const paging = usePaging();
  const asked = useApi(
    { type, workOrderId, cursor: paging.cursor, limit: ENTRIES_PER_PAGE },
    { keepPrevious: true },
  );
  return (
    <Loaded query={asked}>
      {({ entries, nextCursor }) => (
        <>
          <Paper withBorder component="ol" className={classes.entries} aria-label="History">
            {entries.map((entry) => (
              <Entry key={entry.cursor} workOrderId={workOrderId} entry={entry} />
            ))}
          </Paper>
          <Pager
            paging={paging}
            nextCursor={nextCursor}
            names={type === 'history' ? ['Earlier', 'Later'] : undefined}
          />
        </>
      )}
    </Loaded>
  );
}

export function HistoryTab({ order: { workOrderId } }: { order: WorkOrderView }): ReactNode {
  const [all, setAll] = useParameter('all');
  const type = all ? 'history' : 'milestones';
  return (
    <Stack gap="xs">
      <Group gap="sm">
        <SegmentedControl
          size="xs"
          aria-label="Events to show"
          value={type}
          onChange={(value) => setAll(value === 'history' ? '1' : null)}
          data={[
            { value: 'milestones', label: 'Milestones' },
            { value: 'history', label: 'Every event' },
          ]}
        />
        <Text size="sm" c="dimmed">
          {all ? 'The whole journal, oldest first.' : 'Runs, gates, holds and decisions, newest first.'}
        </Text>
      </Group>
      <Entries key={type} workOrderId={workOrderId} type={type} />
    </Stack>
  );
}
