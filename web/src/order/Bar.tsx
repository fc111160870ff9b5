import type { ReactNode } from 'react';
import type { Tone } from '../ui/State.tsx';
import classes from './Bar.module.css';

/** Shares of a whole. The figures stand beside it in words. */
export function Bar({
  parts,
  total,
}: {
  parts: { size: number; tone: Tone; hatched?: boolean }[];
  total: number;
}): ReactNode {
  return (
    <div className={classes.bar} aria-hidden>
      {parts.map(
        ({ size, tone, hatched }, at) =>
          size > 0 && (
            <span
              key={at}
              data-tone={tone}
              data-hatched={hatched}
              style={{ width: `${(100 * size) / Math.max(size, total)}%` }}
            />
          ),
      )}
    </div>
  );
}
