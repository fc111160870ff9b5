import { Group, Text } from '@mantine/core';
import type { ReactNode } from 'react';
import { Visible } from '../ui/Visible.tsx';
import classes from './Graph.module.css';

export const TITLE_HEIGHT = 54;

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
