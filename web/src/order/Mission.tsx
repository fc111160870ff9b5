import { SimpleGrid, Text } from '@mantine/core';
import type { ReactNode } from 'react';
import type { Imported } from '../../../src/protocol/missions.ts';
import { dateTime } from '../ui/format.ts';
import { Notice } from '../ui/Notice.tsx';
import { Visible } from '../ui/Visible.tsx';
import { Card } from './Card.tsx';
import { Facts } from './Facts.tsx';
import { Entries } from './HistoryTab.tsx';

const MAX_RUNS = 100;

/** All that an imported mission has. Its amounts are in its own unit, so none is shown as dollars. */
export function Mission({ mission }: { mission: Imported }): ReactNode {
  const { missionId, runs, unknownEffects, original } = mission;
  const shown = runs
    .slice(-MAX_RUNS)
    .map(({ runId, lastTransition, acceptance, spent, reserved }) => [
      runId,
      `Last transition: ${lastTransition ?? 'none'}. Acceptance: ${acceptance ?? 'none'}. ${spent} spent, ${reserved} reserved.`,
    ]);
  return (
    <>
      <Notice tone="gray" title="An imported finite-v1 mission">
        It is read-only, and can never run. <Visible>{mission.importedBy}</Visible> imported it on{' '}
        {dateTime(mission.importedAt)}.
      </Notice>
      <SimpleGrid cols={{ base: 1, md: 2 }} style={{ alignItems: 'start' }}>
        <Card title="Mission">
          <Facts
            of={{
              'Last state': mission.state,
              Contract: mission.contractId,
              Budget: `${mission.budget}, in its own unit`,
              Spent: mission.spent,
              Reserved: mission.reserved,
              Attempts: mission.attempts,
              'Unknown effects': unknownEffects.length > 0 && unknownEffects.join(', '),
              Original: `${original.form}, SHA-256 ${original.sha256}`,
              Unavailable: mission.unavailable.join(', '),
            }}
          />
        </Card>
        <Card title="Runs">
          <Facts of={Object.fromEntries(shown)} />
          {shown.length === 0 && <Text size="sm">It had none.</Text>}
          {runs.length > MAX_RUNS && <Text size="sm">These are the last of {runs.length}.</Text>}
        </Card>
      </SimpleGrid>
      <Entries workOrderId={missionId} type="history" />
    </>
  );
}
