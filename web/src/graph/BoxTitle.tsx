import { Group, Text } from '@mantine/core';
import type { ReactNode } from 'react';
import { Visible } from '../ui/Visible.tsx';
import classes from './Graph.module.css';

export const TITLE_HEIGHT = 54;

const KINDS: Record<string, string> = {
  run: 'Command',
  call: 'Function',
  agent: 'Agent',
  approve: 'Approval',
  ask: 'Question',
  wait: 'Wait',
  branch: 'Branch',
  loop: 'Loop',
  each: 'Fan-out',
  workflow: 'Child',
  schedule: 'Schedule',
  clone: 'Clone',
  result: 'Result',
  verify: 'Check',
  accept: 'Acceptance',
  contract: 'Contract',
};

export const kindName = (kind: string): string => KINDS[kind] ?? kind;

interface BoxTitleProps {
  icon: ReactNode;
  name: string;
  /** Under the name. */
  note: string;
  /** Beside the name. */
  aside?: ReactNode;
}

export function BoxTitle({ icon, name, note, aside }: BoxTitleProps): ReactNode {
  return (
    <div className={classes.title}>
      <span className={classes.picture}>{icon}</span>
      <div>
        <Group gap={6} wrap="nowrap" justify="space-between">
          <Text size="sm" fw={600} truncate title={name}>
            <Visible>{name}</Visible>
          </Text>
          <Text size="xs" c="dimmed" flex="none">
            {aside}
          </Text>
        </Group>
        <Text size="xs" c="dimmed" truncate title={note}>
          <Visible>{note}</Visible>
        </Text>
      </div>
    </div>
  );
}
