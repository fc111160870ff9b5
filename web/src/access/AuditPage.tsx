import { Button, Text } from '@mantine/core';
import { IconHistory } from '@tabler/icons-react';
import type { ReactNode } from 'react';
import type { AuditEntry } from '../../../src/protocol/identity.ts';
import { usePages } from '../api/queries.ts';
import { openRecordedMaterial } from '../decide/RecordedMaterial.tsx';
import { Empty } from '../ui/Empty.tsx';
import { Listing, type Column } from '../ui/Listing.tsx';
import { Page } from '../ui/Page.tsx';
import { Time } from '../ui/Time.tsx';
import { Visible } from '../ui/Visible.tsx';

const COLUMNS: Column<AuditEntry>[] = [
  {
    heading: 'What',
    cell: ({ text, by, method, action }) => (
      <>
        <Visible>{text}</Visible>
        <Text size="xs" c="dimmed">
          <Visible>{`${action} by ${by}${method ? `, verified by ${method}` : ''}`}</Visible>
        </Text>
      </>
    ),
  },
  { heading: 'When', cell: ({ at }) => <Time at={at} /> },
  {
    isMinor: true,
    cell: ({ materialDigest }) =>
      materialDigest && (
        <Button variant="default" size="xs" onClick={() => openRecordedMaterial(materialDigest)}>
          What was shown
        </Button>
      ),
  },
];

export function AuditPage(): ReactNode {
  const empty = (
    <Empty icon={IconHistory} title="Nothing is recorded yet">
      Enrolments, invitations, roles and tokens are recorded here.
    </Empty>
  );
  return (
    <Page
      title="Audit log"
      lead="What was done to this installation. A work order's decisions are in its own history."
    >
      <Listing
        pages={usePages({ type: 'audit', limit: 50 })}
        rowsOf={(page) => page.entries}
        keyOf={(_, index) => index}
        columns={COLUMNS}
        empty={empty}
      />
    </Page>
  );
}
