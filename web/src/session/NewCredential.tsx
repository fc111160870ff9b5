import { Divider, PasswordInput, Stack } from '@mantine/core';
import { useInputState } from '@mantine/hooks';
import { IconFingerprint } from '@tabler/icons-react';
import type { ReactNode } from 'react';
import type { Proof } from '../../../src/protocol/identity.ts';
import { Action } from '../forms/Action.tsx';
import { Form } from '../forms/Form.tsx';
import { createPasskey } from './credentials.ts';

export type Fresh = Pick<Proof, 'newPassphrase' | 'newPasskey'>;

export function NewCredential({
  user,
  onNew,
}: {
  user: string;
  onNew: (fresh: Fresh) => Promise<void>;
}): ReactNode {
  const [newPassphrase, setPassphrase] = useInputState('');
  const [again, setAgain] = useInputState('');
  const submit = async (): Promise<void> => {
    if (newPassphrase !== again) throw new Error('The two passphrases differ. Type them again.');
    await onNew({ newPassphrase });
  };
  return (
    <Stack gap="sm">
      <Action
        variant="default"
        leftSection={<IconFingerprint size={18} />}
        disabled={user === ''}
        run={async () => onNew({ newPasskey: await createPasskey(user) })}
      >
        Create a passkey
      </Action>
      <Divider label="or" />
      <Form submit="Set the passphrase" disabled={user === ''} onSubmit={submit}>
        <PasswordInput
          label="New passphrase"
          description="The command line can use a passphrase, but no passkey."
          autoComplete="new-password"
          required
          withAsterisk={false}
          value={newPassphrase}
          onChange={setPassphrase}
        />
        <PasswordInput
          label="The same again"
          autoComplete="new-password"
          required
          withAsterisk={false}
          value={again}
          onChange={setAgain}
        />
      </Form>
    </Stack>
  );
}
