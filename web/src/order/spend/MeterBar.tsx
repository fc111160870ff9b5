import type { ReactNode } from 'react';
import { formatDuration } from '../../../../src/workflow/units.ts';
import type { Limits } from '../../../../src/workflow/vocabulary.ts';
import { amountOf } from '../../ui/format.ts';
import { Bar } from '../Bar.tsx';

const NEARLY_FULL = 0.9;

/** A time is given as it was set, and not as a measurement. */
export function limitOf(dimension: keyof Limits, limit: string): string {
  return dimension === 'active' || dimension === 'elapsed'
    ? formatDuration(Number(limit))
    : amountOf(dimension, limit);
}

export function MeterBar({
  spent,
  reserved,
  limit,
}: Record<'spent' | 'reserved' | 'limit', string>): ReactNode {
  const tone = Number(spent) + Number(reserved) >= NEARLY_FULL * Number(limit) ? 'amber' : 'blue';
  return (
    <Bar
      total={Number(limit)}
      parts={[
        { size: Number(spent), tone },
        { size: Number(reserved), tone, hatched: true },
      ]}
    />
  );
}
