import { Anchor, Group, NativeSelect, Stack, Text } from '@mantine/core';
import type { ReactNode } from 'react';
import { Link } from 'react-router';
import { useApi } from '../../api/queries.ts';
import { count, dateTime, money } from '../../ui/format.ts';
import { Loaded } from '../../ui/Loaded.tsx';
import { Tag } from '../../ui/State.tsx';
import { Visible } from '../../ui/Visible.tsx';
import { logLink, resultOf } from '../attempts.ts';
import { Duration } from '../Duration.tsx';
import { Pager, usePaging } from '../Pager.tsx';
import { useParameter } from '../place.ts';
import { FileText } from './FileText.tsx';
import { None, Rows } from './parts.tsx';

interface OfStep {
  workOrderId: string;
  step: string;
}

export function Attempts({ workOrderId, step }: OfStep): ReactNode {
  const paging = usePaging();
  const asked = useApi(
    { type: 'attempts', workOrderId, step, cursor: paging.cursor, limit: 20 },
    { keepPrevious: true },
  );
  return (
    <Loaded query={asked}>
      {({ attempts, nextCursor }) => (
        <Stack gap="xs">
          <Rows none="It has made no attempt.">
            {attempts.map((attempt) => {
              const { attemptId, startedAt, segmentId, cost, tokens, message } = attempt;
              const { word, tone } = resultOf(attempt);
              return (
                <li key={attemptId}>
                  <Group justify="space-between" gap="xs" wrap="nowrap">
                    <Anchor component={Link} to={logLink(workOrderId, attempt)} size="sm" truncate>
                      <Visible>{attempt.step === step ? attemptId : attempt.step}</Visible>
                    </Anchor>
                    <Tag tone={tone}>{word}</Tag>
                  </Group>
                  <Text size="xs" c="dimmed">
                    {dateTime(startedAt)} · <Duration {...attempt} /> · {money(cost)}
                    {tokens !== '0' && ` · ${count(Number(tokens), 'token')}`} · {segmentId}
                  </Text>
                  {message && (
                    <Text size="sm">
                      <Visible>{message}</Visible>
                    </Text>
                  )}
                </li>
              );
            })}
          </Rows>
          <Pager paging={paging} nextCursor={nextCursor} />
        </Stack>
      )}
    </Loaded>
  );
}

/** What the chosen attempt prints, or else the latest. */
export function Log({ workOrderId, step, label }: OfStep & { label: string }): ReactNode {
  const [chosen, choose] = useParameter('attempt');
  const asked = useApi({ type: 'attempts', workOrderId, step });
  return (
    <Loaded query={asked}>
      {({ attempts }) => {
        const attempt = attempts.find(({ attemptId }) => attemptId === chosen) ?? attempts[0];
        if (!attempt) return <None>It has not run.</None>;
        const { attemptId, logSize, result } = attempt;
        return (
          <Stack gap="xs">
            {(attempts.length > 1 || (chosen ?? attemptId) !== attemptId) && (
              <NativeSelect
                size="xs"
                aria-label="Attempt"
                value={attemptId}
                onChange={({ target }) => choose(target.selectedIndex === 0 ? null : target.value)}
                data={attempts.map((one) => ({
                  value: one.attemptId,
                  label: `${one.attemptId}: ${resultOf(one).word}, ${dateTime(one.startedAt)}`,
                }))}
              />
            )}
            {logSize === 0 ? (
              <None>{result === 'running' ? 'It has printed nothing yet.' : 'It printed nothing.'}</None>
            ) : (
              <FileText
                key={attemptId}
                address={`/logs/${encodeURIComponent(attemptId)}`}
                size={logSize}
                name={`${attemptId}.log`}
                label={label}
                follows
              />
            )}
          </Stack>
        );
      }}
    </Loaded>
  );
}
