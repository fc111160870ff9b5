// What a step gave, and what it was given.

import { Anchor, Group, Pagination, SegmentedControl, Stack, Text, Title } from '@mantine/core';
import { useState, type ReactNode } from 'react';
import { Link } from 'react-router';
import type { StepView } from '../../../../src/protocol/views.ts';
import { byteSize } from '../../../../src/workflow/units.ts';
import { idOf } from '../../graph/plan.ts';
import { textOf } from '../../ui/format.ts';
import { Markdown } from '../../ui/Markdown.tsx';
import { Plain } from '../../ui/Plain.tsx';
import { Visible } from '../../ui/Visible.tsx';
import { Facts } from '../Facts.tsx';
import { stepLink } from '../place.ts';
import { Download, FileText } from './FileText.tsx';
import { None, Rows } from './parts.tsx';

const ARTIFACTS_PER_PAGE = 50;

const addressOf = (digest: string): string => `/artifacts/${encodeURIComponent(digest)}`;

export function Output({
  step: { path, kind, output, stored, endedAt },
  holdsSteps,
}: {
  step: StepView;
  holdsSteps: boolean;
}): ReactNode {
  const [look, setLook] = useState('Markdown');
  if (stored)
    return (
      <FileText
        key={stored.digest}
        address={addressOf(stored.digest)}
        size={stored.size}
        name={`${path}.${stored.format === 'json' ? 'json' : 'txt'}`}
        label="Output"
      />
    );
  if (output === null || output === '') {
    const ended = holdsSteps ? 'See the outputs of the steps inside it.' : 'It gave no output.';
    return <None>{endedAt === undefined ? 'It has no output yet.' : ended}</None>;
  }
  if (kind !== 'agent' || typeof output !== 'string') return <Plain>{textOf(output)}</Plain>;
  return (
    <Stack gap="xs">
      <SegmentedControl
        size="xs"
        w="fit-content"
        aria-label="Show the output as"
        data={['Markdown', 'Text']}
        value={look}
        onChange={setLook}
      />
      {look === 'Markdown' ? <Markdown>{output}</Markdown> : <Plain>{output}</Plain>}
    </Stack>
  );
}

export function Artifacts({ step: { artifacts = [] } }: { step: StepView }): ReactNode {
  const [page, setPage] = useState(1);
  return (
    <Stack gap="xs">
      <Rows none="It left no files in $PRAXIS_ARTIFACTS.">
        {artifacts
          .slice((page - 1) * ARTIFACTS_PER_PAGE, page * ARTIFACTS_PER_PAGE)
          .map(({ name, digest, size }) => (
            <Group component="li" key={name} gap="sm">
              <Text size="sm" flex={1} miw={0} title={`SHA-256 ${digest}`}>
                <Visible>{name}</Visible>
              </Text>
              <Text size="xs" c="dimmed">
                {byteSize(size)}
              </Text>
              <Download address={addressOf(digest)} name={name} />
            </Group>
          ))}
      </Rows>
      <Pagination
        size="sm"
        withControls={false}
        hideWithOnePage
        total={Math.ceil(artifacts.length / ARTIFACTS_PER_PAGE)}
        value={page}
        onChange={setPage}
      />
    </Stack>
  );
}

export function Handoffs({ workOrderId, step }: { workOrderId: string; step: StepView }): ReactNode {
  const { path, consumed = [], handoff, summary, operationId, planRevision } = step;
  // They are named from the root, and a child's page names steps from the child. A need is always a sibling.
  const branch = path.slice(0, -idOf(path).length);
  return (
    <Stack gap="xs">
      <Title order={3}>Received</Title>
      <Rows none="Nothing was handed to it.">
        {consumed.map(({ step: from, handoffId, revision }) => (
          <Group component="li" key={handoffId} justify="space-between" gap="xs">
            <Anchor component={Link} to={stepLink(workOrderId, branch + idOf(from))} size="sm">
              <Visible>{branch + idOf(from)}</Visible>
            </Anchor>
            <Text size="xs" c="dimmed">
              {handoffId}, revision {revision}
            </Text>
          </Group>
        ))}
      </Rows>
      <Title order={3} mt="xs">
        Handed on
      </Title>
      {handoff ? (
        <Facts
          of={{
            Handoff: `${handoff.handoffId}, revision ${handoff.revision}`,
            Operation: operationId,
            Plan: `Revision ${planRevision}`,
          }}
        />
      ) : (
        <None>It hands on its result when it ends.</None>
      )}
      {summary && <Markdown>{summary}</Markdown>}
    </Stack>
  );
}
