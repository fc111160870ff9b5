import { Button, Group, NativeSelect, Text, TextInput } from '@mantine/core';
import { useInputState } from '@mantine/hooks';
import { IconPlus, IconUsers } from '@tabler/icons-react';
import type { ReactNode } from 'react';
import type { Role, UserView } from '../../../src/protocol/identity.ts';
import { ROLES } from '../../../src/protocol/roles.ts';
import { usePages } from '../api/queries.ts';
import { CommandDialog } from '../decide/CommandDialog.tsx';
import { decide } from '../decide/decide.ts';
import { useCanDecide, useMe } from '../session/me.ts';
import { verify } from '../session/verify.tsx';
import { ActionMenu } from '../ui/ActionMenu.tsx';
import { openDialog } from '../ui/dialogs.tsx';
import { Empty } from '../ui/Empty.tsx';
import { count, sentenceCase } from '../ui/format.ts';
import { Listing, type Column } from '../ui/Listing.tsx';
import { Page } from '../ui/Page.tsx';
import { Tag } from '../ui/State.tsx';
import { Time } from '../ui/Time.tsx';
import { Visible } from '../ui/Visible.tsx';
import { showInvitation, showSecret } from './secret.tsx';

const MAY: Record<Role, string> = {
  viewer: 'reads',
  operator: 'also starts and steers work',
  approver: 'also decides',
  owner: 'also manages people and tokens',
};
const ROLE_CHOICES = ROLES.map((role) => ({ value: role, label: `${sentenceCase(role)}: ${MAY[role]}` }));
const EMAIL_FIELD = {
  label: 'Email',
  type: 'email',
  description:
    'For single sign-on: whoever signs in with this verified address within seven days becomes this user.',
};

function InviteDialog(): ReactNode {
  const [name, setName] = useInputState('');
  const [role, setRole] = useInputState<string>('approver');
  const [email, setEmail] = useInputState('');
  return (
    <CommandDialog
      title="Invite a person"
      command={() => ({
        type: 'user.invite',
        name: name.trim(),
        role: role as Role,
        email: email || undefined,
      })}
      onDone={(result) => showInvitation(name.trim(), result)}
    >
      <TextInput
        label="Name"
        description="Such as their login. Decisions are recorded under it."
        required
        value={name}
        onChange={setName}
        data-autofocus
      />
      <NativeSelect label="Role" data={ROLE_CHOICES} value={role} onChange={setRole} />
      <TextInput {...EMAIL_FIELD} value={email} onChange={setEmail} />
    </CommandDialog>
  );
}

function RoleDialog({ user }: { user: UserView }): ReactNode {
  const [role, setRole] = useInputState<string>(user.role);
  const [email, setEmail] = useInputState('');
  return (
    <CommandDialog
      title={`Edit ${user.name}`}
      command={() => ({
        type: 'user.assign',
        name: user.name,
        role: role as Role,
        email: email || undefined,
      })}
    >
      <NativeSelect label="Role" data={ROLE_CHOICES} value={role} onChange={setRole} data-autofocus />
      <TextInput {...EMAIL_FIELD} placeholder="Stays as it is" value={email} onChange={setEmail} />
    </CommandDialog>
  );
}

function RecoverDialog({ user: { name } }: { user: UserView }): ReactNode {
  return (
    <CommandDialog
      title={`Recover ${name}`}
      lead={`For an owner who has lost every credential. The code works after three days, unless ${name} is verified before then.`}
      submit="Make the code"
      command={() => ({ type: 'user.recover', name })}
      onDone={(result) => showSecret('The recovery code', result)}
    />
  );
}

function Actions({ user }: { user: UserView }): ReactNode {
  const { name } = user;
  const { principal } = useMe();
  const isAtMachine = principal.kind === 'SERVICE';
  const actions = [
    { label: 'Change the role or email…', run: () => openDialog(() => <RoleDialog user={user} />) },
    // One's own reset would sign this page out before it could show the invitation.
    name !== principal.name && {
      label: 'Reset and invite again…',
      run: async () => showInvitation(name, await decide({ type: 'user.reset', name })),
    },
    isAtMachine &&
      user.role === 'owner' && {
        label: 'Recover…',
        run: () => openDialog(() => <RecoverDialog user={user} />),
      },
    { label: 'Remove…', isDangerous: true, run: () => decide({ type: 'user.remove', name }) },
  ];
  return useCanDecide('owner') && <ActionMenu label={`Actions for ${name}`} compact actions={actions} />;
}

function Methods({ user: { methods, passkeys, invitedUntil, recoveryFrom } }: { user: UserView }): ReactNode {
  const labels = {
    passphrase: 'Passphrase',
    passkey: count(passkeys.length, 'passkey'),
    oidc: 'Single sign-on',
  };
  return (
    <Group gap={6}>
      {methods.map((method) => (
        <Tag key={method} tone="gray">
          {labels[method]}
        </Tag>
      ))}
      {invitedUntil !== undefined && <Tag tone="blue">Invited</Tag>}
      {recoveryFrom !== undefined && (
        <Tag tone="red">
          Recovery opens <Time at={recoveryFrom} />
        </Tag>
      )}
    </Group>
  );
}

const COLUMNS: Column<UserView>[] = [
  {
    heading: 'Name',
    cell: ({ name, email }) => (
      <>
        <Text size="sm" fw={600}>
          {name}
        </Text>
        {email && (
          <Text size="xs" c="dimmed">
            <Visible>{email}</Visible>
          </Text>
        )}
      </>
    ),
  },
  { heading: 'Role', cell: ({ role }) => sentenceCase(role) },
  { heading: 'Signs in with', isMinor: true, cell: (user) => <Methods user={user} /> },
  { heading: 'Added', isMinor: true, cell: ({ createdAt }) => <Time at={createdAt} /> },
  { cell: (user) => <Actions user={user} /> },
];

export function PeoplePage(): ReactNode {
  const [{ enrolled }, isOwner] = [useMe(), useCanDecide('owner')];
  const invite = enrolled && isOwner && (
    <Button leftSection={<IconPlus size={16} />} onClick={() => void openDialog(() => <InviteDialog />)}>
      Invite
    </Button>
  );
  const empty = (
    <Empty
      icon={IconUsers}
      title="There is no owner yet"
      action={<Button onClick={() => void verify()}>Become the owner</Button>}
    >
      The first person to enrol owns this installation, and can invite others.
    </Empty>
  );
  return (
    <Page
      title="People"
      lead={
        isOwner ? 'Who can sign in, and what they may do.' : 'Only an owner sees and manages other people.'
      }
      actions={invite}
    >
      <Listing
        pages={usePages({ type: 'users' })}
        rowsOf={(page) => page.users}
        keyOf={(user) => user.name}
        columns={COLUMNS}
        empty={empty}
      />
    </Page>
  );
}
