import { NativeSelect, SegmentedControl, SimpleGrid, TextInput } from '@mantine/core';
import type { ReactNode } from 'react';
import type { Schedule, Timing } from '../../../src/workflow/plan.ts';
import { parseDuration } from '../../../src/workflow/units.ts';

export interface ScheduleTexts extends Omit<Schedule, 'timing'> {
  kind: 'every' | 'cron' | 'at';
  every: string;
  cron: string;
  timeZone: string;
  at: string;
}

export const NEW_SCHEDULE: ScheduleTexts = {
  kind: 'every',
  every: '1d',
  cron: '0 3 * * *',
  timeZone: Intl.DateTimeFormat().resolvedOptions().timeZone,
  at: '',
  overlap: 'skip',
  catchUp: 'once',
};

const options = (labels: Record<string, string>): { value: string; label: string }[] =>
  Object.entries(labels).map(([value, label]) => ({ value, label }));

function timingOf({ kind, every, cron, timeZone, at }: ScheduleTexts): Timing {
  if (kind === 'cron') return { cron, timeZone };
  if (kind === 'at') return { at: new Date(at).getTime() };
  const everyMs = parseDuration(every);
  if (everyMs === undefined) throw new Error(`"${every}" is not an interval. Give one such as 1h30m or 3d.`);
  return { everyMs };
}

export function parseSchedule(texts: ScheduleTexts): Schedule {
  return { timing: timingOf(texts), overlap: texts.overlap, catchUp: texts.catchUp };
}

export function ScheduleFields({
  texts,
  onChange,
}: {
  texts: ScheduleTexts;
  onChange: (texts: ScheduleTexts) => void;
}): ReactNode {
  const bound = (name: keyof ScheduleTexts) => ({
    value: texts[name],
    onChange: ({ target }: { target: { value: string } }) => onChange({ ...texts, [name]: target.value }),
  });
  return (
    <>
      <SegmentedControl
        aria-label="Kind of timing"
        data={options({ every: 'Interval', cron: 'Cron', at: 'Once' })}
        value={texts.kind}
        onChange={(kind) => onChange({ ...texts, kind: kind as ScheduleTexts['kind'] })}
      />
      {texts.kind === 'every' && (
        <TextInput label="Every" description="Such as 1h30m or 3d" required {...bound('every')} />
      )}
      {texts.kind === 'at' && (
        <TextInput
          label="At"
          type="datetime-local"
          description="In this browser's time zone"
          required
          {...bound('at')}
        />
      )}
      <SimpleGrid cols={{ base: 1, xs: 2 }}>
        {texts.kind === 'cron' && (
          <TextInput
            label="Pattern"
            classNames={{ input: 'mono' }}
            description="Minute, hour, day, month and weekday"
            required
            {...bound('cron')}
          />
        )}
        {texts.kind === 'cron' && <TextInput label="Time zone" required {...bound('timeZone')} />}
        <NativeSelect
          label="While a tick is still open"
          data={options({ skip: 'Skip the next', queue: 'Queue the next', allow: 'Run both' })}
          {...bound('overlap')}
        />
        <NativeSelect
          label="After missed ticks"
          data={options({ once: 'Run once', skip: 'Skip them', all: 'Run them all' })}
          {...bound('catchUp')}
        />
      </SimpleGrid>
    </>
  );
}
