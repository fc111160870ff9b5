import { Button } from '@mantine/core';
import { useState, type ReactNode } from 'react';
import { count } from './format.ts';
import { Visible } from './Visible.tsx';

const PORTION = 40_000;

/** Untrusted text, exactly as it is. Much of it comes a portion at a time. */
export function Plain({ children }: { children: string }): ReactNode {
  const [shown, setShown] = useState(PORTION);
  return (
    <div>
      <pre className="plain">
        <Visible>{children.slice(0, shown)}</Visible>
      </pre>
      {children.length > shown && (
        <Button variant="default" size="xs" mt="xs" onClick={() => setShown(shown * 2)}>
          Show more ({count(children.length - shown, 'character')} left)
        </Button>
      )}
    </div>
  );
}
