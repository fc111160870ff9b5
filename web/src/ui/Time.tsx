import { useInterval } from '@mantine/hooks';
import { useState, type ReactNode } from 'react';
import { dateTime } from './format.ts';

const relative = new Intl.RelativeTimeFormat('en', { style: 'short' });
const UNITS = [
  ['day', 86_400_000],
  ['hour', 3_600_000],
  ['minute', 60_000],
] as const;

export function useNow(everyMs: number): number {
  const [now, setNow] = useState(Date.now);
  useInterval(() => setNow(Date.now()), everyMs, { autoInvoke: true });
  return now;
}

/** "5 min. ago" or "in 2 days", with the exact time as its title. */
export function Time({ at }: { at: number }): ReactNode {
  const ahead = at - useNow(15_000);
  const [unit, size] = UNITS.find(([, ms]) => Math.abs(ahead) >= ms) ?? [];
  return (
    <time dateTime={new Date(at).toISOString()} title={dateTime(at)}>
      {unit
        ? relative.format(Math.round(ahead / size), unit)
        : ahead > 15_000
          ? 'within a minute'
          : 'just now'}
    </time>
  );
}
