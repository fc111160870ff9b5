import { Anchor, Center, Code, Paper, Stack, Text, TextInput, Title } from '@mantine/core';
import { useDocumentTitle, useInputState } from '@mantine/hooks';
import { useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import type { SignInMethods } from '../../../src/protocol/identity.ts';
import { json } from '../api/http.ts';
import { Logo } from '../shell/Logo.tsx';
import { Loaded } from '../ui/Loaded.tsx';
import { Problem } from '../ui/Notice.tsx';
import { arrival, type Arrival } from './arrival.ts';
import { CredentialChoice } from './CredentialChoice.tsx';
import { signIn } from './credentials.ts';
import { NewCredential, type Fresh } from './NewCredential.tsx';
import { leaveForProvider } from './oidc.ts';

export function Doorway({ title, children }: { title: string; children: ReactNode }): ReactNode {
  useDocumentTitle(`${title} · Praxis`);
  return (
    <Center component="main" mih="100dvh" p="md">
      <Stack w="100%" maw={400} align="center" gap="lg">
        <Logo />
        <Paper withBorder p="xl" w="100%" radius="lg">
          <Stack>
            <Title order={1}>{title}</Title>
            {children}
          </Stack>
        </Paper>
      </Stack>
    </Center>
  );
}

export function SignIn({ problem }: Arrival): ReactNode {
  const methods = useQuery({ queryKey: [null, 'methods'], queryFn: () => json<SignInMethods>('/sign-in') });
  return (
    <Doorway title="Sign in">
      <Problem error={problem} />
      <Loaded query={methods}>
        {(offered) => (
          <CredentialChoice
            {...offered}
            submit="Sign in"
            onCredential={signIn}
            onProvider={leaveForProvider}
          />
        )}
      </Loaded>
      <Text size="sm" c="dimmed">
        On the coordinator's machine, <Code>praxis ui</Code> opens this page signed in.
      </Text>
      {methods.data?.methods.includes('passphrase') && (
        <Anchor
          component="button"
          size="sm"
          ta="left"
          onClick={() => arrival.set({ invitation: { code: '', user: '' } })}
        >
          Use an invitation or a recovery code
        </Anchor>
      )}
    </Doorway>
  );
}

export function Invitation(brought: { code: string; user: string }): ReactNode {
  const [code, setCode] = useInputState(brought.code);
  const [user, setUser] = useInputState(brought.user);
  const redeem = async (fresh: Fresh): Promise<void> => {
    if (code.trim() === '') throw new Error('Give the code first.');
    await signIn({ type: 'invitation', code: code.trim(), ...fresh });
    arrival.set({});
  };
  return (
    <Doorway title={brought.code ? 'Welcome' : 'Use a code'}>
      <Text size="sm" c="dimmed">
        Choose how you will sign in and confirm decisions. It takes the place of any passphrase or passkey
        that you had.
      </Text>
      <TextInput
        label="Name"
        autoComplete="username"
        readOnly={brought.user !== ''}
        value={user}
        onChange={setUser}
      />
      {!brought.code && <TextInput label="Code" autoComplete="off" value={code} onChange={setCode} />}
      <NewCredential user={user.trim()} onNew={redeem} />
      <Anchor component="button" size="sm" ta="left" onClick={() => arrival.set({})}>
        Sign in another way
      </Anchor>
    </Doorway>
  );
}
