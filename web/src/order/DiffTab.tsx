import { Button, Group, Stack, Text, Title } from '@mantine/core';
import { IconGitBranch, IconRefresh } from '@tabler/icons-react';
import type { ReactNode } from 'react';
import { hasCode } from '../../../src/protocol/errors.ts';
import type { WorkOrderView } from '../../../src/protocol/views.ts';
import { useApi } from '../api/queries.ts';
import { Diff } from '../ui/Diff.tsx';
import { Empty } from '../ui/Empty.tsx';
import { Loaded } from '../ui/Loaded.tsx';
import { Notice, Problem } from '../ui/Notice.tsx';
import { Time } from '../ui/Time.tsx';
import { Visible } from '../ui/Visible.tsx';
import { useParameter } from './place.ts';

export function DiffTab({ order: { workOrderId } }: { order: WorkOrderView }): ReactNode {
  const [step] = useParameter('step');
  // It runs git in the workspace, which is too dear to do at each commit.
  const asked = useApi({ type: 'diff', workOrderId, step }, { live: false });
  if (hasCode(asked.error, 'NO_REPOSITORY', 'WRONG_STATE'))
    return (
      <Empty icon={IconGitBranch} title="No diff">
        {asked.error.message}
      </Empty>
    );
  return (
    <Loaded query={asked}>
      {({ diff, uncommitted, branch, commit, truncated }) => (
        <Stack gap="sm">
          <Group justify="space-between" gap="xs">
            <Text size="sm" c="dimmed">
              <span className="mono">
                <Visible>{branch ?? 'HEAD'}</Visible>
              </span>{' '}
              at <span className="mono">{commit.slice(0, 10)}</span>, read <Time at={asked.dataUpdatedAt} />
            </Text>
            <Button
              variant="default"
              size="xs"
              leftSection={<IconRefresh size={14} />}
              loading={asked.isFetching}
              onClick={() => void asked.refetch()}
            >
              Read again
            </Button>
          </Group>
          <Problem error={asked.error} />
          {truncated && <Notice tone="amber">The diff is too long to show whole. Git has all of it.</Notice>}
          <Diff diff={diff} />
          {uncommitted && (
            <>
              <Title order={2} size="h3" mt="sm">
                Not committed
              </Title>
              <Diff diff={uncommitted} />
            </>
          )}
        </Stack>
      )}
    </Loaded>
  );
}
