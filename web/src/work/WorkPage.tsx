import { Code, Group, NativeSelect, TextInput } from '@mantine/core';
import { useDebouncedCallback, useHotkeys } from '@mantine/hooks';
import { IconListDetails, IconSearch } from '@tabler/icons-react';
import { useRef, type ReactNode } from 'react';
import type { WorkOrderView } from '../../../src/protocol/views.ts';
import { usePages } from '../api/queries.ts';
import { Empty } from '../ui/Empty.tsx';
import { sentenceCase } from '../ui/format.ts';
import { Page } from '../ui/Page.tsx';
import { useSearch } from '../ui/search.ts';
import { RUN_TONES } from '../ui/State.tsx';
import { OrderListing, StartButton } from './OrderListing.tsx';

const STATES = Object.keys(RUN_TONES) as WorkOrderView['run']['state'][];

const CHOICES = [
  { value: '', label: 'All' },
  { value: 'open', label: 'Not closed' },
  { value: 'inbox', label: 'Needs a person' },
  {
    group: 'State',
    items: STATES.map((state) => ({ value: state.toLowerCase(), label: sentenceCase(state) })),
  },
];

export function WorkPage(): ReactNode {
  const [search, change] = useSearch();
  const [text, show] = [search.get('search') ?? '', search.get('show') ?? ''];
  const pages = usePages(
    {
      type: 'list',
      filter: show === 'open' || show === 'inbox' ? show : 'all',
      state: STATES.find((state) => state === show.toUpperCase()),
      search: text.trim() || undefined,
      limit: 25,
    },
    { keepPrevious: true },
  );
  const searchFor = useDebouncedCallback((typed: string) => change({ search: typed }), 200);
  const field = useRef<HTMLInputElement>(null);
  useHotkeys([['/', () => field.current!.focus()]]);
  const empty =
    text || show ? (
      <Empty icon={IconSearch} title="No work order matches">
        The search looks at the id, the workflow's name, its folder and who started it.
      </Empty>
    ) : (
      <Empty icon={IconListDetails} title="No work orders yet">
        Each workflow that is started here, or with <Code>praxis run</Code>, becomes one.
      </Empty>
    );
  return (
    <Page title="Work orders" actions={<StartButton />}>
      <Group gap="xs">
        <TextInput
          ref={field}
          type="search"
          aria-label="Search"
          placeholder="Search by name, id, folder or person"
          leftSection={<IconSearch size={16} />}
          flex="1 1 10rem"
          maxLength={256}
          defaultValue={text}
          onChange={({ target }) => searchFor(target.value)}
        />
        <NativeSelect
          aria-label="Show"
          data={CHOICES}
          value={show}
          onChange={({ target }) => change({ show: target.value })}
        />
      </Group>
      <OrderListing pages={pages} empty={empty} />
    </Page>
  );
}
