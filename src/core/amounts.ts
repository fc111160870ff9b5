import { formatDuration, formatMoney } from '../workflow/units.ts';
import type { Dimension } from '../workflow/vocabulary.ts';

export function formatAmount(dimension: Dimension | 'reserve', amount: bigint): string {
  if (dimension === 'cost' || dimension === 'reserve') return formatMoney(amount);
  return dimension === 'active' || dimension === 'elapsed'
    ? formatDuration(Number(amount))
    : amount.toString();
}
