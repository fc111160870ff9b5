import { Divider, PasswordInput, Stack, TextInput } from '@mantine/core';
import { useInputState } from '@mantine/hooks';
import { IconFingerprint, IconLogin2 } from '@tabler/icons-react';
import type { ReactNode } from 'react';
import type { Credential, VerificationMethod } from '../../../src/protocol/identity.ts';
import { Action } from '../forms/Action.tsx';
import { Form } from '../forms/Form.tsx';
import { existingPasskey } from './credentials.ts';

interface CredentialsProps {
  methods: VerificationMethod[];
  /** Without it, the name is asked for. */
  user?: string;
  submit: string;
  onCredential: (credential: Credential) => Promise<void>;
  onProvider: () => Promise<void>;
}

/** Each way in which a person can show who they are. */
export function CredentialChoice({
  methods,
  user,
  submit,
  onCredential,
  onProvider,
}: CredentialsProps): ReactNode {
  const [name, setName] = useInputState(user ?? '');
  const [passphrase, setPassphrase] = useInputState('');
  return (
    <Stack gap="sm">
      {methods.includes('oidc') && (
        <Action variant="default" leftSection={<IconLogin2 size={18} />} run={onProvider} data-autofocus>
          Continue with single sign-on
        </Action>
      )}
      {methods.includes('passkey') && (
        <Action
          variant="default"
          leftSection={<IconFingerprint size={18} />}
          run={async () => onCredential(await existingPasskey())}
          data-autofocus
        >
          Use a passkey
        </Action>
      )}
      {methods.includes('passphrase') && methods.length > 1 && <Divider label="or" />}
      {methods.includes('passphrase') && (
        <Form
          submit={submit}
          onSubmit={() => onCredential({ type: 'passphrase', user: name.trim(), passphrase })}
        >
          <TextInput
            label="Name"
            autoComplete="username"
            autoCapitalize="none"
            required
            withAsterisk={false}
            value={name}
            onChange={setName}
            data-autofocus={!user || undefined}
          />
          <PasswordInput
            label="Passphrase"
            autoComplete="current-password"
            required
            withAsterisk={false}
            value={passphrase}
            onChange={setPassphrase}
            data-autofocus
          />
        </Form>
      )}
    </Stack>
  );
}
