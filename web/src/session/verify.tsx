import { Stack, Text, TextInput } from '@mantine/core';
import { useInputState } from '@mantine/hooks';
import { useState, type ReactNode } from 'react';
import type { CommandResult } from '../../../src/protocol/commands.ts';
import { hasCode } from '../../../src/protocol/errors.ts';
import type { Credential, Verification } from '../../../src/protocol/identity.ts';
import { challenge, query, send } from '../api/client.ts';
import { json } from '../api/http.ts';
import { refreshAll } from '../api/queries.ts';
import { Dialog, openDialog } from '../ui/dialogs.tsx';
import { Problem } from '../ui/Notice.tsx';
import { CredentialChoice } from './CredentialChoice.tsx';
import type { Me } from './me.ts';
import { NewCredential, type Fresh } from './NewCredential.tsx';
import { verifyInWindow } from './oidc.ts';
import { currentSession, keepSession } from './session.ts';

type Finish = (session: string) => void;

function VerifyDialog({ me, finish }: { me: Me; finish: Finish }): ReactNode {
  const [problem, setProblem] = useState<Error>();
  const verify = async (credential: Credential): Promise<void> =>
    finish((await json<Verification>('/verifications', { credential })).session);
  const askProvider = async (): Promise<void> =>
    void (await verifyInWindow()).answered.then(verify).catch(setProblem);
  return (
    <Dialog title="Confirm that it is you" size="sm">
      <Stack>
        <Text size="sm" c="dimmed">
          Only a person can decide this. One confirmation lasts five minutes.
        </Text>
        <Problem error={problem} />
        <CredentialChoice {...me} submit="Confirm" onCredential={verify} onProvider={askProvider} />
      </Stack>
    </Dialog>
  );
}

function FirstOwnerDialog({ finish }: { finish: Finish }): ReactNode {
  const [typed, setName] = useInputState('owner');
  const name = typed.trim();
  const enroll = async (fresh: Fresh): Promise<void> => {
    const command = { type: 'enroll', name } as const;
    const { challengeId } = await challenge(command);
    const { session } = await send(command, { proof: { challengeId, ...fresh } });
    void refreshAll();
    finish(session!);
  };
  return (
    <Dialog title="Become the owner" size="sm">
      <Stack>
        <Text size="sm" c="dimmed">
          Every decision asks for a passkey or a passphrase that agents never see. Choose yours once.
        </Text>
        <TextInput label="Name" autoComplete="username" value={typed} onChange={setName} data-autofocus />
        <NewCredential user={name} onNew={enroll} />
      </Stack>
    </Dialog>
  );
}

/** Asks the person to show who they are, or to become the first owner. Gives nothing if they decline. */
export async function verify(): Promise<string | undefined> {
  const me = await query({ type: 'whoami' });
  const session = await openDialog<string>((finish) =>
    me.enrolled ? <VerifyDialog me={me} finish={finish} /> : <FirstOwnerDialog finish={finish} />,
  );
  keepSession(session);
  return session;
}

/** Only the coordinator knows whether a session still holds, so an old one is tried before the person is asked. */
export async function asVerified(
  act: (session: string) => Promise<CommandResult>,
): Promise<CommandResult | undefined> {
  const kept = currentSession();
  try {
    if (kept) return await act(kept);
  } catch (error) {
    if (!hasCode(error, 'VERIFICATION_FAILED')) throw error;
  }
  const session = await verify();
  return session === undefined ? undefined : act(session);
}
