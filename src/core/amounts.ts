import { formatDuration, formatMoney } from '../workflow/units.ts';
import type { Dimension } from '../workflow/vocabulary.ts';

const roughly = (ms: number): number => (ms < 10_000 ? ms : Math.ceil(ms / 1000) * 1000);

export function formatAmount(dimension: Dimension | 'reserve', amount: bigint): string {
  if (dimension === 'cost' || dimension === 'reserve') return formatMoney(amount);
  return dimension === 'active' || dimension === 'elapsed'
    ? formatDuration(roughly(Number(amount)))
    : amount.toString();
}
