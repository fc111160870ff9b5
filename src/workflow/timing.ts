import { Cron } from 'croner';
import type { Timing } from './plan.ts';
import { quote } from './problems.ts';
import { formatDuration, MAX_DURATION_MS } from './units.ts';

const MIN_INTERVAL_MS = 1000;
const LAST_TIME = Date.UTC(9999, 0);

/** The first occurrence strictly after `after`. An interval's first is one interval after `anchor`. */
export function nextTick(timing: Timing, after: number, anchor: number): number | undefined {
  if ('at' in timing) return timing.at > after ? timing.at : undefined;
  if ('cron' in timing) return cronOf(timing.cron, timing.timeZone).nextRun(new Date(after))?.getTime();
  const past = Math.max(0, Math.floor((after - anchor) / timing.everyMs));
  return anchor + (past + 1) * timing.everyMs;
}

export function timingProblem(timing: Timing): string | undefined {
  if ('cron' in timing) return zoneProblem(timing.timeZone) ?? cronProblem(timing.cron);
  if ('at' in timing) {
    const valid = Number.isInteger(timing.at) && timing.at >= 0 && timing.at < LAST_TIME;
    return valid ? undefined : 'That time is out of range. Give one such as 2030-01-31T09:00:00Z.';
  }
  const { everyMs } = timing;
  if (Number.isInteger(everyMs) && everyMs >= MIN_INTERVAL_MS && everyMs <= MAX_DURATION_MS) return undefined;
  return `That interval is out of range. Give one from 1s to ${formatDuration(MAX_DURATION_MS)}.`;
}

/** With no function to call, croner only computes: it sets no timer. */
function cronOf(pattern: string, timezone: string): Cron {
  return new Cron(pattern.trim(), { timezone, mode: '5-or-6-parts' });
}

function zoneProblem(timeZone: string): string | undefined {
  try {
    new Intl.DateTimeFormat('en-US', { timeZone }).resolvedOptions();
    return undefined;
  } catch {
    return `${quote(timeZone)} is not a time zone. Give an IANA name such as America/New_York or UTC.`;
  }
}

function cronProblem(pattern: string): string | undefined {
  const remedy = 'Give minute, hour, day, month and weekday, such as "30 2 * * 1-5".';
  // croner would read it as a date.
  if (pattern.includes(':')) return `${quote(pattern)} is not a cron pattern. ${remedy}`;
  try {
    if (cronOf(pattern, 'UTC').nextRun(new Date(0))) return undefined;
    return `The cron pattern ${quote(pattern)} matches no date. Check its day and month.`;
  } catch (error) {
    const { message } = error as Error;
    const cause = message.includes('parts')
      ? 'it must have five fields'
      : message.replace(/^Cron\w*: |\.$/g, '');
    return `${quote(pattern)} is not a cron pattern: ${cause}. ${remedy}`;
  }
}
