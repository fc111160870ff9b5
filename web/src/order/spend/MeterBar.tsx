import type { ReactNode } from 'react';
import { Bar } from '../Bar.tsx';

const NEARLY_FULL = 0.9;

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
