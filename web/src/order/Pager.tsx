import { Button, Group } from '@mantine/core';
import { useState, type ReactNode } from 'react';

export interface Paging {
  cursor: string | undefined;
  /** The cursors that led here. */
  trail: string[];
  setTrail: (trail: string[]) => void;
}

/** One page at a time, so that a long list costs no more than a short one. */
export function usePaging(): Paging {
  const [trail, setTrail] = useState<string[]>([]);
  return { cursor: trail.at(-1), trail, setTrail };
}

interface PagerProps {
  paging: Paging;
  nextCursor: string | undefined;
  names?: [back: string, on: string];
}

export function Pager({
  paging: { cursor, trail, setTrail },
  nextCursor,
  names = ['Newer', 'Older'],
}: PagerProps): ReactNode {
  if (trail.length === 0 && !nextCursor) return null;
  return (
    <Group gap="xs" justify="flex-end">
      <Button
        variant="default"
        size="xs"
        disabled={trail.length === 0}
        onClick={() => setTrail(trail.slice(0, -1))}
      >
        {names[0]}
      </Button>
      <Button
        variant="default"
        size="xs"
        disabled={!nextCursor}
        onClick={() => nextCursor !== cursor && setTrail([...trail, nextCursor!])}
      >
        {names[1]}
      </Button>
    </Group>
  );
}
