import { Text } from '@mantine/core';
import type { ReactNode } from 'react';
import classes from './StepPanel.module.css';

export function None({ children }: { children: string }): ReactNode {
  return (
    <Text size="sm" c="dimmed">
      {children}
    </Text>
  );
}

export function Rows({ none, children }: { none: string; children: ReactNode[] }): ReactNode {
  return children.length === 0 ? <None>{none}</None> : <ul className={classes.rows}>{children}</ul>;
}
