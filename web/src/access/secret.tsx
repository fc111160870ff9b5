import { Button, CopyButton, Group, Stack, Text } from '@mantine/core';
import type { ReactNode } from 'react';
import type { CommandResult } from '../../../src/protocol/commands.ts';
import { Dialog, openDialog, useDismiss } from '../ui/dialogs.tsx';
import { Visible } from '../ui/Visible.tsx';

function SecretDialog({ title, about, secret }: { title: string; about: string; secret: string }): ReactNode {
  return (
    <Dialog title={title} size="lg">
      <Stack>
        <Text size="sm" c="dimmed">
          <Visible>{about}</Visible> It is shown only this once.
        </Text>
        <output className="plain" aria-label={title}>
          {secret}
        </output>
        <Group justify="flex-end" gap="xs">
          <CopyButton value={secret}>
            {({ copied, copy }) => (
              <Button variant="default" onClick={copy} data-autofocus>
                {copied ? 'Copied' : 'Copy'}
              </Button>
            )}
          </CopyButton>
          <Button onClick={useDismiss()}>Done</Button>
        </Group>
      </Stack>
    </Dialog>
  );
}

export function showSecret(title: string, result: CommandResult | undefined): void {
  if (result?.secret)
    void openDialog(() => <SecretDialog title={title} about={result.message} secret={result.secret!} />);
}

export function showInvitation(user: string, result: CommandResult | undefined): void {
  const link = (code: string): string =>
    `${location.origin}/#${new URLSearchParams({ invitation: code, user }).toString()}`;
  showSecret('The invitation', result?.secret ? { ...result, secret: link(result.secret) } : undefined);
}
