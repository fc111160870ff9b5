import { SimpleGrid, Stack, Text } from '@mantine/core';
import type { ReactNode } from 'react';
import type { WorkOrderView } from '../../../src/protocol/views.ts';
import { useApi } from '../api/queries.ts';
import { dateTime, textOf } from '../ui/format.ts';
import { Plain } from '../ui/Plain.tsx';
import { Visible } from '../ui/Visible.tsx';
import { Card } from './Card.tsx';
import { Facts } from './Facts.tsx';

export function DetailsTab({ order }: { order: WorkOrderView }): ReactNode {
  const { workOrderId, output, workspace, contract, acceptance, closedAt, credentials } = order;
  const inputs = useApi({ type: 'inputs', workOrderId });
  const values = Object.entries(inputs.data?.values ?? {});
  return (
    <SimpleGrid cols={{ base: 1, md: 2 }} style={{ alignItems: 'start' }}>
      <Stack>
        <Card title="Inputs">
          {values.map(([name, value]) => (
            <div key={name}>
              <Text size="xs" c="dimmed" mb={2}>
                <Visible>{name}</Visible>
              </Text>
              <Plain>{textOf(value)}</Plain>
            </div>
          ))}
          {values.length === 0 && !inputs.isPending && (
            <Text size="sm" c="dimmed">
              {inputs.error?.message ?? 'It takes none.'}
            </Text>
          )}
        </Card>
        <Card title="Output">
          {output === null ? (
            <Text size="sm" c="dimmed">
              {closedAt ? 'It gave none.' : 'None yet.'}
            </Text>
          ) : (
            <Plain>{textOf(output)}</Plain>
          )}
        </Card>
      </Stack>
      <Card title="Contract and workspace">
        <Facts
          of={{
            Opened: dateTime(order.createdAt),
            Closed: closedAt && dateTime(closedAt),
            'Accepted by': acceptance?.by,
            'Accepted commit': acceptance?.commit,
            Contract: `${contract.contractId}, revision ${contract.revision}`,
            'Started in': order.source,
            Workspace: workspace?.path,
            Branch: workspace?.branch,
            Base: workspace?.base,
            Sandbox: order.confined ? 'Every step is confined' : 'None',
            Borrows: credentials.length > 0 && credentials.join(', '),
          }}
        />
      </Card>
    </SimpleGrid>
  );
}
