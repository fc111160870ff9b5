// Amounts as people write and read them. Each parser gives undefined for anything that it would have to guess at.

const MONEY = /^\$?(?=\.?\d)(\d{0,30}|[1-9]\d{0,2}(?:,\d{3}){1,9})(?:\.(\d{1,6})0*)?$/;
const MICROS_PER_DOLLAR = 1_000_000n;

/** Dollars to micro-dollars. */
export function parseMoney(text: string | number): bigint | undefined {
  const match = MONEY.exec(String(text).trim());
  if (!match) return undefined;
  const [, dollars = '', fraction = ''] = match;
  return BigInt(dollars.replaceAll(',', '') + fraction.padEnd(6, '0'));
}

export function formatMoney(micros: bigint | string): string {
  const amount = BigInt(micros);
  if (amount < 0n) return `-${formatMoney(-amount)}`;
  const fraction = String(amount % MICROS_PER_DOLLAR).padStart(6, '0');
  return `$${amount / MICROS_PER_DOLLAR}.${fraction.replace(/0{1,4}$/, '')}`;
}

const COUNT = /^(\d{1,30}|[1-9]\d{0,2}(?:[,_]\d{3}){1,9})([kKM]?)$/;

/** A whole number: `200000`, `200,000`, `200k` or `2M`. */
export function parseCount(text: string | number): bigint | undefined {
  const match = COUNT.exec(String(text).trim());
  if (!match) return undefined;
  const [, digits = '', suffix] = match;
  return BigInt(digits.replace(/[,_]/g, '')) * (suffix === 'M' ? 1_000_000n : suffix ? 1000n : 1n);
}

const UNIT_MS = { d: 86_400_000, h: 3_600_000, m: 60_000, s: 1000, ms: 1 } as const;
const AMOUNT = String.raw`(\d{1,13}(?:\.\d{1,6})?) ?`;
const DURATION = new RegExp(
  `^${Object.keys(UNIT_MS)
    .map((unit) => `(?:${AMOUNT}${unit} ?)?`)
    .join('')}$`,
);
export const MAX_DURATION_MS = 36_500 * UNIT_MS.d;

/** Milliseconds, from units in falling order: `3d`, `1h30m`, `1.5s`, `500ms`. */
export function parseDuration(text: string): number | undefined {
  const match = DURATION.exec(text.trim());
  if (!match?.[0]) return undefined;
  const parts = Object.values(UNIT_MS).map((unitMs, index) => Number(match[index + 1] ?? 0) * unitMs);
  const ms = Math.round(parts.reduce((sum, part) => sum + part));
  return ms <= MAX_DURATION_MS ? ms : undefined;
}

/** Exact to the millisecond; round first for a coarser reading. */
export function formatDuration(ms: number): string {
  let left = Math.max(0, Math.round(ms));
  let text = '';
  for (const [unit, unitMs] of Object.entries(UNIT_MS)) {
    if (left >= unitMs) text += `${Math.floor(left / unitMs)}${unit}`;
    left %= unitMs;
  }
  return text || '0s';
}

const TIME = /^(\d{4}-\d\d-\d\d)[T ](\d\d:\d\d(?::\d\d(?:\.\d{1,9})?)?) ?(?:Z|([+-]\d\d)(?::?(\d\d))?)$/i;

/** Milliseconds since the Unix epoch, from ISO 8601 with `Z` or an offset. */
export function parseTime(text: string): number | undefined {
  const match = TIME.exec(text.trim());
  if (!match) return undefined;
  const [, day = '', clock, hours = '+00', minutes = '00'] = match;
  const time = Date.parse(`${day}T${clock}${hours}:${minutes}`);
  // Date.parse turns 30 February into a day in March.
  return Number.isNaN(time) || !new Date(day).toISOString().startsWith(day) ? undefined : time;
}

/** A measured time, to the two units that matter. */
export function span(ms: number): string {
  const seconds = Math.max(0, Math.floor(ms / 1000));
  const [minutes, hours, days] = [60, 3600, 86_400].map((unit) => Math.floor(seconds / unit));
  if (days) return `${days}d ${hours! % 24}h`;
  if (hours) return `${hours}h ${minutes! % 60}m`;
  if (minutes) return `${minutes}m ${seconds % 60}s`;
  return seconds < 10 ? `${(Math.floor(Math.max(0, ms) / 100) / 10).toFixed(1)}s` : `${seconds}s`;
}

export function byteSize(bytes: number): string {
  if (bytes < 1024) return `${bytes} B`;
  return bytes < 1024 ** 2 ? `${(bytes / 1024).toFixed(1)} KiB` : `${(bytes / 1024 ** 2).toFixed(1)} MiB`;
}
