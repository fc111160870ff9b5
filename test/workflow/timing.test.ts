import { expect, test } from 'vitest';
import { nextTick, timingProblem } from '../../src/workflow/timing.ts';

const timeZone = 'America/New_York';

function ticksBetween(cron: string, from: string, to: string): string[] {
  const ticks: string[] = [];
  const next = (after: number): number => nextTick({ cron, timeZone }, after, 0)!;
  for (let tick = next(Date.parse(from) - 1); tick < Date.parse(to); tick = next(tick)) {
    ticks.push(new Date(tick).toISOString());
  }
  return ticks;
}

test('a time that the clocks skip fires once, when they jump', () => {
  expect(ticksBetween('30 2 * * *', '2027-03-14T05:00Z', '2027-03-15T04:00Z')).toEqual([
    '2027-03-14T07:00:00.000Z',
  ]);
});

test('a time that the clocks repeat fires once, the first time', () => {
  expect(ticksBetween('30 1 * * *', '2027-11-07T04:00Z', '2027-11-08T05:00Z')).toEqual([
    '2027-11-07T05:30:00.000Z',
  ]);
  expect(ticksBetween('30 1 * * *', '2027-11-07T06:10Z', '2027-11-08T05:00Z')).toEqual([]);
});

test('a half-hourly pattern fires 50 times in a day of 25 hours, and 46 times in one of 23', () => {
  expect(ticksBetween('*/30 * * * *', '2027-11-07T04:00Z', '2027-11-08T05:00Z')).toHaveLength(50);
  expect(ticksBetween('*/30 * * * *', '2027-03-14T05:00Z', '2027-03-15T04:00Z')).toHaveLength(46);
});

test('an interval counts from its anchor, and a single time fires once', () => {
  expect([500, 1499, 1500, 9000].map((after) => nextTick({ everyMs: 1000 }, after, 500))).toEqual([
    1500, 1500, 2500, 9500,
  ]);
  expect([99, 100].map((after) => nextTick({ at: 100 }, after, 0))).toEqual([100, undefined]);
});

test.each([
  [{ cron: '* * *', timeZone }, 'five fields'],
  [{ cron: '61 * * * *', timeZone }, 'minute: 61'],
  [{ cron: '2030-01-31T09:00:00', timeZone }, 'not a cron pattern'],
  [{ cron: '0 0 30 2 *', timeZone }, 'matches no date'],
  [{ cron: '* * * * *', timeZone: 'New York' }, 'not a time zone'],
  [{ everyMs: 10 }, 'out of range'],
  [{ at: 1e18 }, 'out of range'],
])('%j is refused with: %s', (timing, message) => {
  expect(timingProblem(timing)).toContain(message);
});

test.each([
  { cron: '@daily', timeZone },
  { cron: '30 2 * * mon-fri', timeZone: 'UTC' },
  { everyMs: 1000 },
  { at: 0 },
])('%j is accepted', (timing) => expect(timingProblem(timing)).toBeUndefined());
