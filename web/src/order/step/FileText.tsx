import { Button, Group, Stack, Text } from '@mantine/core';
import { IconDownload } from '@tabler/icons-react';
import { keepPreviousData, useMutation, useQuery } from '@tanstack/react-query';
import { useEffect, useLayoutEffect, useRef, useState, type ReactNode } from 'react';
import { byteSize } from '../../../../src/workflow/units.ts';
import { download } from '../../api/client.ts';
import { open } from '../../api/http.ts';
import { Problem } from '../../ui/Notice.tsx';
import { piecesOf } from '../../ui/Visible.tsx';
import { PORTION_BYTES, readPortion } from './portion.ts';
import classes from './StepPanel.module.css';

// oxlint-disable-next-line no-control-regex
const COLOURS_AND_ERASURES = /\u001b\[[\d;]*[mK]/g;
const NEAR_END_PIXELS = 24;

/** One piece of text, however many controls it has. Those that are not dropped are spelled out. */
function printable(text: string): string {
  return piecesOf(text.replaceAll(COLOURS_AND_ERASURES, '').replaceAll(/\r\n?/g, '\n'))
    .map(({ text: piece, isMark }) => (isMark ? `‹${piece}›` : piece))
    .join('');
}

/** `address` is under the API's path. */
export function Download({ address, name }: { address: string; name: string }): ReactNode {
  const {
    mutate: save,
    isPending,
    error,
  } = useMutation({ mutationFn: async () => download(await open(address), name) });
  return (
    <>
      <Button
        variant="default"
        size="compact-xs"
        leftSection={<IconDownload size={13} />}
        loading={isPending}
        aria-label={`Download ${name}`}
        onClick={() => save()}
      >
        Download
      </Button>
      <Problem error={error} />
    </>
  );
}

interface FileTextProps {
  address: string;
  size: number;
  /** For saving it. */
  name: string;
  label: string;
  /** It opens at its end, and stays there as it grows. */
  follows?: boolean;
}

/** A log or a stored output, as text. */
export function FileText({ address, size, name, label, follows }: FileTextProps): ReactNode {
  const [pinned, setPinned] = useState(follows ? undefined : 0);
  const last = Math.max(0, size - PORTION_BYTES);
  const from = pinned ?? last;
  const to = Math.min(size, from + PORTION_BYTES);
  // A file that grows faster than it is read would otherwise cancel each read with the next.
  const { data, error, refetch } = useQuery({
    queryKey: [null, address, pinned],
    queryFn: async ({ signal }) => ({
      from,
      to,
      text: printable(
        await readPortion(await open(`${address}?offset=${from}`, undefined, signal), from === 0),
      ),
    }),
    placeholderData: keepPreviousData,
    gcTime: 0,
  });
  const isBehind = data !== undefined && (data.from !== from || data.to !== to);
  useEffect(() => {
    if (isBehind) void refetch({ cancelRefetch: false });
  }, [isBehind, to, data, refetch]);
  const pane = useRef<HTMLPreElement>(null);
  useLayoutEffect(() => {
    if (pinned === undefined && data) pane.current!.scrollTop = pane.current!.scrollHeight;
  }, [pinned, data]);
  const onScroll = (): void => {
    const { scrollTop, scrollHeight, clientHeight } = pane.current!;
    const isAtEnd = scrollHeight - scrollTop - clientHeight < NEAR_END_PIXELS;
    if (pinned === undefined && !isAtEnd) setPinned(data?.from);
  };
  const jump = (word: string, offset: number, disabled: boolean): ReactNode => (
    <Button
      variant="default"
      size="compact-xs"
      disabled={disabled}
      onClick={() => {
        pane.current!.scrollTop = offset < from && word !== 'Start' ? pane.current!.scrollHeight : 0;
        setPinned(offset);
      }}
    >
      {word}
    </Button>
  );
  return (
    <Stack gap="xs">
      <Problem error={error} />
      <pre
        ref={pane}
        className={`plain ${classes.file}`}
        role="region"
        aria-label={label}
        tabIndex={0}
        onScroll={onScroll}
      >
        {data?.text}
      </pre>
      <Group gap={6}>
        <Text size="xs" c="dimmed" mr="auto">
          {last > 0 && `${byteSize(from)} to ${byteSize(to)} of `}
          {byteSize(size)}
        </Text>
        {last > 0 && (
          <Button.Group>
            {jump('Start', 0, from === 0)}
            {jump('Earlier', Math.max(0, from - PORTION_BYTES), from === 0)}
            {jump('Later', to, to === size)}
          </Button.Group>
        )}
        {pinned !== undefined && (follows || last > 0) && (
          <Button variant="default" size="compact-xs" onClick={() => setPinned(undefined)}>
            {follows ? 'Follow the end' : 'End'}
          </Button>
        )}
        <Download address={address} name={name} />
      </Group>
    </Stack>
  );
}
