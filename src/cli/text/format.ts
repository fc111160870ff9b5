import { formatDuration, formatMoney } from '../../workflow/units.ts';
import type { Decimal, Json, Limits } from '../../workflow/vocabulary.ts';

/** Local time, as `2030-01-31 09:00:00`. It avoids `Intl`, which is slow to load. */
export function localTime(at: number): string {
  const shifted = new Date(at - new Date(at).getTimezoneOffset() * 60_000);
  return shifted.toISOString().slice(0, 19).replace('T', ' ');
}

export function count(amount: number, noun: string): string {
  return `${amount} ${noun}${amount === 1 ? '' : 's'}`;
}

export function limitAmount(name: keyof Limits, amount: Decimal): string {
  if (name === 'cost' || name === 'reserve') return formatMoney(amount);
  return name === 'active' || name === 'elapsed' ? formatDuration(Number(amount)) : amount;
}

/** Text as it is, and any other value as JSON. */
export function valueText(value: Json | undefined, indentation = 0): string {
  if (value === undefined || value === null) return '';
  return typeof value === 'string' ? value : JSON.stringify(value, null, indentation);
}
