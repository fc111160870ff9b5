import { Chip, Group, Stack } from '@mantine/core';
import type { ReactNode } from 'react';
import type { Members } from '../../../../src/protocol/insights.ts';
import { STEP_STATUSES } from '../../../../src/workflow/vocabulary.ts';
import { sentenceCase } from '../../ui/format.ts';
import { useParameter } from '../place.ts';
import { LongList } from '../steps/LongList.tsx';

export function Inside({
  workOrderId,
  step,
  members,
}: {
  workOrderId: string;
  step: string;
  members?: Members;
}): ReactNode {
  const [asked, setStatus] = useParameter('status');
  const status = STEP_STATUSES.find((known) => known === asked);
  const counts = new Map([
    ...(status ? [[status, 0] as const] : []),
    ...(members?.tally.map((part) => [part.status, part.count] as const) ?? []),
  ]);
  return (
    <Stack gap="xs">
      {counts.size > 0 && (
        <Chip.Group value={status ?? 'all'} onChange={(value) => setStatus(value === 'all' ? null : value)}>
          <Group gap={6} role="radiogroup" aria-label="Status">
            <Chip size="xs" value="all">
              All
            </Chip>
            {STEP_STATUSES.filter((known) => counts.has(known)).map((known) => (
              <Chip key={known} size="xs" value={known}>
                {sentenceCase(known)} {counts.get(known)!.toLocaleString()}
              </Chip>
            ))}
          </Group>
        </Chip.Group>
      )}
      <LongList key={status} workOrderId={workOrderId} step={step} status={status} />
    </Stack>
  );
}
