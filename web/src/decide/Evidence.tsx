import { Group, Stack, Text } from '@mantine/core';
import { useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { EXPLAINED_BY_LOG } from '../../../src/protocol/remedies.ts';
import type { HoldView } from '../../../src/protocol/views.ts';
import { log, query } from '../api/client.ts';
import { Plain } from '../ui/Plain.tsx';
import { Tag } from '../ui/State.tsx';

const TAIL_BYTES = 2048;
const TAIL_LINES = 6;
const COLOURS = new RegExp(String.raw`\x1b\[[\d;]*m`, 'g');

const VERDICTS = {
  applied: <Tag tone="green">It happened</Tag>,
  'not-applied': <Tag tone="blue">It did not happen</Tag>,
  unknown: <Tag tone="gray">It cannot tell</Tag>,
};

async function lastWords(workOrderId: string, step: string): Promise<string> {
  const last = (await query({ type: 'logs', workOrderId, step })).logs.at(-1);
  return last ? (await log(last.attemptId, Math.max(0, last.size - TAIL_BYTES))).text() : '';
}

/** What the step's check found, or else the end of its log where that says what went wrong. */
export function Evidence({
  workOrderId,
  hold: { holdId, reason, step, evidence },
}: {
  workOrderId: string;
  hold: HoldView;
}): ReactNode {
  const printed = useQuery({
    queryKey: [null, 'last words', holdId],
    queryFn: () => lastWords(workOrderId, step!),
    enabled: !evidence && step !== null && EXPLAINED_BY_LOG.includes(reason),
    staleTime: 'static',
  });
  const tail = (evidence?.log ?? printed.data ?? '')
    .replace(COLOURS, '')
    .trimEnd()
    .split(/\r\n?|\n/)
    .slice(-TAIL_LINES)
    .join('\n');
  if (!evidence && !tail) return null;
  return (
    <Stack gap={6}>
      {evidence && (
        <Group gap="xs">
          <Text size="sm">Its check says</Text>
          {VERDICTS[evidence.verdict]}
        </Group>
      )}
      {tail && <Plain>{tail}</Plain>}
    </Stack>
  );
}
