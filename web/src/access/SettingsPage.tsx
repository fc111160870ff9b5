import { Button, Group, Paper, Stack, Text, Title } from '@mantine/core';
import type { ReactNode } from 'react';
import type { UserView } from '../../../src/protocol/identity.ts';
import { challenge, send } from '../api/client.ts';
import { useApi } from '../api/queries.ts';
import { announce } from '../decide/announce.ts';
import { decide } from '../decide/decide.ts';
import { useCanDecide, useMe } from '../session/me.ts';
import { NewCredential, type Fresh } from '../session/NewCredential.tsx';
import { asVerified, verify } from '../session/verify.tsx';
import { Dialog, openDialog, useDismiss } from '../ui/dialogs.tsx';
import { Loaded } from '../ui/Loaded.tsx';
import { Page } from '../ui/Page.tsx';
import { Time } from '../ui/Time.tsx';
import { Visible } from '../ui/Visible.tsx';
import { showSecret } from './secret.tsx';

function Row({
  title,
  action,
  onClick,
  children,
}: {
  title: string;
  action?: string;
  onClick?: () => unknown;
  children: ReactNode;
}): ReactNode {
  return (
    <Group justify="space-between" wrap="nowrap" className="row">
      <div>
        <Text size="sm" fw={600}>
          {title}
        </Text>
        <Text size="sm" c="dimmed">
          {children}
        </Text>
      </div>
      {action && (
        <Button variant="default" size="xs" flex="none" onClick={() => void onClick?.()}>
          {action}
        </Button>
      )}
    </Group>
  );
}

function Part({ title, children }: { title: string; children: ReactNode }): ReactNode {
  return (
    <Stack component="section" gap="xs">
      <Title order={2}>{title}</Title>
      <Paper withBorder>{children}</Paper>
    </Stack>
  );
}

function EnrollDialog({ name }: { name: string }): ReactNode {
  const dismiss = useDismiss();
  const command = { type: 'enroll' } as const;
  const enroll = async (fresh: Fresh): Promise<void> => {
    const result = await asVerified(async (session) =>
      send(command, { proof: { challengeId: (await challenge(command)).challengeId, session, ...fresh } }),
    );
    if (announce(result)) dismiss();
  };
  return (
    <Dialog title={`A new credential for ${name}`} size="sm">
      <NewCredential user={name} onNew={enroll} />
    </Dialog>
  );
}

function Credentials({ user }: { user: UserView }): ReactNode {
  const enroll = (): unknown => openDialog(() => <EnrollDialog name={user.name} />);
  const hasPassphrase = user.methods.includes('passphrase');
  return (
    <Part title={`How ${user.name} signs in`}>
      <Row title="Passphrase" action={hasPassphrase ? 'Change it' : 'Set one'} onClick={enroll}>
        {hasPassphrase
          ? 'It works here and on the command line.'
          : 'None. The command line needs one to decide.'}
      </Row>
      <Row title="Passkeys" action="Add one" onClick={enroll}>
        Confirm decisions with a fingerprint, a face or a security key.
      </Row>
      {user.passkeys.map(({ passkeyId, site, createdAt }) => (
        <Row
          key={passkeyId}
          title={`Passkey for ${site}`}
          action="Remove"
          onClick={() => decide({ type: 'passkey.remove', passkeyId })}
        >
          Added <Time at={createdAt} />
        </Row>
      ))}
      <Row
        title="Recovery code"
        action={user.hasRecoveryCode ? 'Replace it' : 'Make one'}
        onClick={async () => showSecret('Your recovery code', await decide({ type: 'user.recoveryCode' }))}
      >
        {user.hasRecoveryCode ? 'You have one.' : 'None yet.'} It replaces a lost passphrase or passkey.
      </Row>
    </Part>
  );
}

function Account(): ReactNode {
  const { enrolled, user: name } = useMe();
  const user = useApi({ type: 'users', limit: 10_000 }).data?.users.find((known) => known.name === name);
  if (user) return <Credentials user={user} />;
  return (
    <Part title="Your account">
      {enrolled ? (
        <Row title="This browser stands for the machine's operator">
          To manage your own passphrase and passkeys, sign out, and sign in as yourself.
        </Row>
      ) : (
        <Row title="There is no owner yet" action="Become the owner" onClick={verify}>
          Decisions need a passkey or a passphrase.
        </Row>
      )}
    </Part>
  );
}

function Installation(): ReactNode {
  const probe = useApi({ type: 'probe', env: {}, credentials: {}, agents: [], thorough: true });
  return (
    <Part title="This installation">
      <Loaded query={probe}>
        {({ sandbox, unconfinedBy }) => (
          <>
            <Row title={sandbox?.ok ? 'The sandbox works' : 'There is no sandbox'}>
              <Visible>{sandbox?.detail ?? ''}</Visible>
            </Row>
            <Row
              title="Where no sandbox is available"
              action={unconfinedBy ? 'Hold such runs' : 'Run without one'}
              onClick={() => decide({ type: 'waive', unconfined: !unconfinedBy })}
            >
              {unconfinedBy
                ? `Runs go without one, as ${unconfinedBy} decided.`
                : 'A run with an agent is held.'}
            </Row>
          </>
        )}
      </Loaded>
    </Part>
  );
}

export function SettingsPage(): ReactNode {
  return (
    <Page title="Settings" narrow>
      <Account />
      {useCanDecide('owner') && <Installation />}
    </Page>
  );
}
