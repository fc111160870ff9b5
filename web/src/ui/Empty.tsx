import { Stack, Text, ThemeIcon } from '@mantine/core';
import type { Icon } from '@tabler/icons-react';
import type { ReactNode } from 'react';

interface EmptyProps {
  icon: Icon;
  title: string;
  /** What would be here, and how it gets here. */
  children?: ReactNode;
  action?: ReactNode;
}

export function Empty({ icon: Picture, title, children, action }: EmptyProps): ReactNode {
  return (
    <Stack align="center" gap={6} py={56} px="md" ta="center">
      <ThemeIcon size={48} radius="xl" variant="light" mb={6}>
        <Picture size={24} stroke={1.6} />
      </ThemeIcon>
      <Text fw={600}>{title}</Text>
      <Text size="sm" c="dimmed" maw={420} mb={action ? 'sm' : 0}>
        {children}
      </Text>
      {action}
    </Stack>
  );
}
