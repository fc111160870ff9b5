import { Button, Group, NativeSelect, Text, TextInput } from '@mantine/core';
import { useInputState } from '@mantine/hooks';
import { IconKey, IconPlus } from '@tabler/icons-react';
import type { ReactNode } from 'react';
import type { CommandOf } from '../../../src/protocol/commands.ts';
import type { TokenView } from '../../../src/protocol/identity.ts';
import { parseDuration } from '../../../src/workflow/units.ts';
import { usePages } from '../api/queries.ts';
import { CommandDialog } from '../decide/CommandDialog.tsx';
import { useCanDecide, useMe } from '../session/me.ts';
import { openDialog } from '../ui/dialogs.tsx';
import { Empty } from '../ui/Empty.tsx';
import { Listing, type Column } from '../ui/Listing.tsx';
import { Page } from '../ui/Page.tsx';
import { Tag } from '../ui/State.tsx';
import { Time } from '../ui/Time.tsx';
import { showSecret } from './secret.tsx';

const USES = {
  'A service that reads': { kind: 'SERVICE', role: 'viewer' },
  'A service that starts and steers work': { kind: 'SERVICE', role: 'operator' },
  'An agent that reads': { kind: 'AGENT', role: 'viewer' },
  'An agent that starts and proposes, under approval': { kind: 'AGENT', role: 'operator' },
} as const;
type Use = keyof typeof USES;

const KINDS = { HUMAN: 'Sign-in', SERVICE: 'Service', AGENT: 'Agent' };

function CreateDialog(): ReactNode {
  const [name, setName] = useInputState('');
  const [use, setUse] = useInputState(Object.keys(USES)[0]!);
  const [life, setLife] = useInputState('30d');
  const [only, setOnly] = useInputState('');
  const command = (): CommandOf<'token.create'> => {
    const lifeMs = parseDuration(life);
    if (lifeMs === undefined) throw new Error(`"${life}" is not a duration. Give one such as 12h or 30d.`);
    return {
      type: 'token.create',
      name: name.trim(),
      ...USES[use as Use],
      lifeMs,
      onlyWorkOrder: only.trim() || undefined,
    };
  };
  return (
    <CommandDialog
      title="Create a token"
      lead="No token can approve anything."
      command={command}
      onDone={(result) => showSecret('The token', result)}
    >
      <TextInput
        label="Name"
        placeholder="Such as ci"
        required
        value={name}
        onChange={setName}
        data-autofocus
      />
      <NativeSelect label="For" data={Object.keys(USES)} value={use} onChange={setUse} />
      <TextInput label="Lasts" description="Up to 366d" required value={life} onChange={setLife} />
      <TextInput label="Only for the work order" placeholder="Any" value={only} onChange={setOnly} />
    </CommandDialog>
  );
}

function revoke({ tokenId, name }: TokenView): void {
  void openDialog(() => (
    <CommandDialog
      title={`Revoke this token of ${name}?`}
      lead="Whoever holds it is refused from now on."
      submit="Revoke"
      isDangerous
      command={() => ({ type: 'token.revoke', tokenId })}
    />
  ));
}

function Name({ token }: { token: TokenView }): ReactNode {
  return (
    <>
      <Group gap="xs">
        <Text size="sm" fw={600}>
          {token.name}
        </Text>
        {useMe().principal.tokenId === token.tokenId && <Tag tone="blue">This browser</Tag>}
      </Group>
      <Text size="xs" c="dimmed">
        {[KINDS[token.kind], token.role, token.onlyWorkOrder && `only ${token.onlyWorkOrder}`]
          .filter(Boolean)
          .join(' · ')}
      </Text>
    </>
  );
}

const COLUMNS: Column<TokenView>[] = [
  { heading: 'Name', cell: (token) => <Name token={token} /> },
  { heading: 'Issued by', isMinor: true, cell: ({ issuedBy }) => issuedBy },
  { heading: 'Created', isMinor: true, cell: ({ createdAt }) => <Time at={createdAt} /> },
  { heading: 'Expires', cell: ({ expiresAt }) => <Time at={expiresAt} /> },
  {
    cell: (token) => (
      <Button
        variant="default"
        size="xs"
        aria-label={`Revoke the token of ${token.name}`}
        onClick={() => revoke(token)}
      >
        Revoke
      </Button>
    ),
  },
];

export function TokensPage(): ReactNode {
  const isOwner = useCanDecide('owner');
  const create = isOwner && (
    <Button leftSection={<IconPlus size={16} />} onClick={() => void openDialog(() => <CreateDialog />)}>
      Create a token
    </Button>
  );
  const empty = (
    <Empty icon={IconKey} title="No tokens">
      A token lets a program use the API.
    </Empty>
  );
  return (
    <Page
      title="Tokens"
      lead={
        isOwner
          ? 'The programs and browsers that can use the API.'
          : 'Where you are signed in. Only an owner makes tokens.'
      }
      actions={create}
    >
      <Listing
        pages={usePages({ type: 'tokens' })}
        rowsOf={(page) => page.tokens}
        keyOf={(token) => token.tokenId}
        columns={COLUMNS}
        empty={empty}
      />
    </Page>
  );
}
