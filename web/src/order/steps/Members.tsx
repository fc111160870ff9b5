import { ActionIcon, Group, Text, UnstyledButton } from '@mantine/core';
import { IconChevronLeft, IconChevronRight } from '@tabler/icons-react';
import type { ReactNode } from 'react';
import type { Members } from '../../../../src/protocol/insights.ts';
import type { StepStatus } from '../../../../src/workflow/vocabulary.ts';
import { STEP_TONES } from '../../ui/State.tsx';
import { Bar } from '../Bar.tsx';
import type { Outlined } from './outline.ts';
import { StatusIcon } from './StatusIcon.tsx';
import classes from './Steps.module.css';

export const TALLY_HEIGHT = 36;
export const PICKER_HEIGHT = 34;

/** What needs attention comes first, where a short line still shows it. */
const URGENCY: StepStatus[] = ['held', 'failed', 'waiting', 'running', 'succeeded', 'pending'];
const rank = (status: StepStatus): number =>
  URGENCY.includes(status) ? URGENCY.indexOf(status) : URGENCY.length;

const memberName = (kind: string): string =>
  kind === 'loop' ? 'Pass' : kind === 'schedule' ? 'Tick' : 'Member';

export function Tally({ members: { tally, expected = 0 } }: { members: Members }): ReactNode {
  const begun = tally.reduce((sum, { count }) => sum + count, 0);
  const parts = tally.toSorted((a, b) => rank(a.status) - rank(b.status));
  const words = parts.map(({ status, count }) => `${count.toLocaleString()} ${status}`);
  if (expected > begun) words.push(`${(expected - begun).toLocaleString()} to come`);
  return (
    <div className={classes.tally} style={{ height: TALLY_HEIGHT }}>
      <Bar
        total={Math.max(begun, expected)}
        parts={parts.toReversed().map(({ status, count }) => ({ size: count, tone: STEP_TONES[status] }))}
      />
      <Text size="xs" c="dimmed" truncate mt={4} title={words.join(', ')}>
        {words.join(', ') || 'None'}
      </Text>
    </div>
  );
}

/** Chooses the pass or member whose steps are drawn. */
export function Picker({ step, onPick }: { step: Outlined; onPick: (index: number) => void }): ReactNode {
  const { index, first, lines, total } = step.member!;
  const name = memberName(step.written.kind);
  const arrow = (to: number, label: string, picture: ReactNode): ReactNode =>
    total > lines.length && (
      <ActionIcon
        size={24}
        variant="subtle"
        color="gray"
        aria-label={`${label} of ${step.path}`}
        onClick={() => onPick((to + total) % total)}
      >
        {picture}
      </ActionIcon>
    );
  return (
    <Group
      gap={4}
      px={12}
      h={PICKER_HEIGHT}
      align="flex-start"
      wrap="nowrap"
      role="group"
      aria-label={`${name} shown of ${step.path}`}
    >
      <Text size="xs" c="dimmed" lh="24px" mr={2} visibleFrom={total > lines.length ? 'xs' : undefined}>
        {name}
      </Text>
      {arrow(index - 1, 'Previous', <IconChevronLeft size={15} />)}
      {lines.map(({ status, label }, at) => (
        <UnstyledButton
          key={first + at}
          className={classes.chip}
          data-tone={STEP_TONES[status]}
          aria-pressed={first + at === index}
          aria-label={`${name} ${first + at}, ${status}`}
          title={label}
          onClick={() => onPick(first + at)}
        >
          <StatusIcon status={status} size={12} />
          {first + at}
        </UnstyledButton>
      ))}
      {arrow(index + 1, 'Next', <IconChevronRight size={15} />)}
    </Group>
  );
}

/** Room for the picker's name, its buttons with their digits, and its arrows. */
export function pickerWidth({ lines, total }: NonNullable<Outlined['member']>): number {
  return 78 + lines.length * (31 + 7.5 * String(total).length) + (total > lines.length ? 56 : 0);
}
