import { formatDuration, formatMoney } from '../../workflow/units.ts';
import type { Decimal, Json, Limits } from '../../workflow/vocabulary.ts';

/** A measured time, to the two units that matter. */
export function span(ms: number): string {
  const seconds = Math.max(0, Math.floor(ms / 1000));
  const [minutes, hours, days] = [60, 3600, 86_400].map((unit) => Math.floor(seconds / unit));
  if (days) return `${days}d ${hours! % 24}h`;
  if (hours) return `${hours}h ${minutes! % 60}m`;
  if (minutes) return `${minutes}m ${seconds % 60}s`;
  return seconds < 10 ? `${(Math.floor(Math.max(0, ms) / 100) / 10).toFixed(1)}s` : `${seconds}s`;
}

/** Local time, as `2030-01-31 09:00:00`. It avoids `Intl`, which is slow to load. */
export function localTime(at: number): string {
  const shifted = new Date(at - new Date(at).getTimezoneOffset() * 60_000);
  return shifted.toISOString().slice(0, 19).replace('T', ' ');
}

export function count(amount: number, noun: string): string {
  return `${amount} ${noun}${amount === 1 ? '' : 's'}`;
}

export function byteSize(bytes: number): string {
  if (bytes < 1024) return `${bytes} B`;
  return bytes < 1024 ** 2 ? `${(bytes / 1024).toFixed(1)} KiB` : `${(bytes / 1024 ** 2).toFixed(1)} MiB`;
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
