import { Group, Stack, Text, Title } from '@mantine/core';
import { useDocumentTitle } from '@mantine/hooks';
import type { ReactNode } from 'react';
import { Visible } from './Visible.tsx';

interface PageProps {
  title: string;
  /** Beside the title. */
  badge?: ReactNode;
  /** Under the title. */
  lead?: ReactNode;
  actions?: ReactNode;
  /** Takes the window's whole width. */
  wide?: boolean;
  /** For a form. */
  narrow?: boolean;
  children: ReactNode;
}

export function Page({ title, badge, lead, actions, wide, narrow, children }: PageProps): ReactNode {
  useDocumentTitle(`${title} · Praxis`);
  return (
    <Stack gap="lg" maw={wide ? undefined : narrow ? 680 : 1080} mx="auto">
      <Group justify="space-between" align="flex-start" gap="sm">
        <Stack gap={2} miw={0} flex="1 1 auto">
          <Group gap="sm">
            <Title order={1}>
              <Visible>{title}</Visible>
            </Title>
            {badge}
          </Group>
          {lead && (
            <Text component="div" size="sm" c="dimmed">
              {lead}
            </Text>
          )}
        </Stack>
        {actions && <Group gap="xs">{actions}</Group>}
      </Group>
      {children}
    </Stack>
  );
}
