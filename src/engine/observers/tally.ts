// Counts since this coordinator started. Every key comes from a fixed set of words.

import type { Event } from '../../core/events.ts';
import type { AttemptResult } from '../../workflow/job.ts';
import { HOLD_REASONS } from '../../workflow/vocabulary.ts';

export const zeroFor = <Key extends string>(keys: readonly Key[]): Record<Key, number> =>
  Object.fromEntries(keys.map((key) => [key, 0])) as Record<Key, number>;

export class Tally {
  readonly attempts: Record<AttemptResult['end'], number> = {
    succeeded: 0,
    failed: 0,
    interrupted: 0,
    stopped: 0,
    unstarted: 0,
  };
  readonly runs = { COMPLETED: 0, FAILED: 0, CANCELED: 0 };
  readonly holds = zeroFor(HOLD_REASONS);
  microDollars = 0;
  tokens = 0;
  commits = 0;
  commitMs = 0;

  count(event: Event): void {
    const { type } = event;
    if (type === 'attempt.ended') this.attempts[event.result.end]++;
    else if (type === 'run.ended') this.runs[event.state]++;
    else if (type === 'hold.raised') this.holds[event.reason]++;
    // An attempt with an unknown effect is charged when it is reconciled.
    if (type === 'attempt.ended' ? !event.uncertain : type === 'attempt.reconciled') {
      const { cost, tokens } = (event as Extract<Event, { charge: unknown }>).charge;
      if (cost) this.microDollars += Number(cost);
      if (tokens) this.tokens += Number(tokens);
    }
  }
}
