import { Paper, Stack } from '@mantine/core';
import { useDebouncedValue } from '@mantine/hooks';
import { useState, type ReactNode } from 'react';
import { useApi } from '../api/queries.ts';
import { Loaded } from '../ui/Loaded.tsx';
import { Page } from '../ui/Page.tsx';
import { useSearch } from '../ui/search.ts';
import { StartForm } from './StartForm.tsx';
import { TYPING_MS, WorkflowPicker, type Picked } from './WorkflowPicker.tsx';

function Prepared({ picked, isSchedule }: { picked: Picked; isSchedule: boolean }): ReactNode {
  return (
    <Paper withBorder p="lg">
      <Loaded query={useApi({ type: 'prepare', ...picked })}>
        {(prepared) => <StartForm picked={picked} prepared={prepared} isSchedule={isSchedule} />}
      </Loaded>
    </Paper>
  );
}

function Choice({ folders, isSchedule }: { folders: string[]; isSchedule: boolean }): ReactNode {
  const [search, change] = useSearch();
  const [picked, setPicked] = useState({
    cwd: search.get('cwd') ?? folders[0] ?? '',
    file: search.get('file') ?? '',
  });
  const [settled] = useDebouncedValue(picked, TYPING_MS);
  const pick = (next: Picked): void => {
    setPicked(next);
    change({ ...next });
  };
  return (
    <>
      <Paper withBorder p="lg">
        <Stack>
          <WorkflowPicker picked={picked} folders={folders} onChange={pick} />
        </Stack>
      </Paper>
      {settled.cwd && settled.file && (
        <Prepared key={JSON.stringify(settled)} picked={settled} isSchedule={isSchedule} />
      )}
    </>
  );
}

export function StartPage({ isSchedule = false }: { isSchedule?: boolean }): ReactNode {
  const recent = useApi({ type: 'list', filter: 'all', limit: 50 }, { live: false });
  return (
    <Page title={isSchedule ? 'Add a schedule' : 'Start a workflow'} narrow>
      <Loaded query={recent}>
        {({ workOrders }) => (
          <Choice folders={[...new Set(workOrders.map(({ source }) => source))]} isSchedule={isSchedule} />
        )}
      </Loaded>
    </Page>
  );
}
