// Each tick of a schedule answers one due time of its own, never early, and as its rules allow.

import type { ChildSpec } from '../workflows/blueprint.ts';
import type { Oracle } from './oracle.ts';
import type { RootRecord } from './record.ts';

interface Ticking {
  /** Undefined once no tick is to come. */
  due: number | undefined;
  lastFired: number;
}

export const ticks: Oracle = (bench) => {
  const schedules = new Map<string, Ticking>();

  function faultInTick(
    root: RootRecord,
    { due, lastFired }: Ticking,
    index: number,
    now: number,
  ): string | undefined {
    const { overlaps } = root.blueprint.steps[0] as ChildSpec;
    if (due === undefined) return 'the schedule was over';
    if (due <= lastFired) return `the tick for ${due} had fired already`;
    if (due > now) return `it was ${due - now} ms early`;
    return index > 0 && !overlaps && !root.step(`tick[${index - 1}]`).ended
      ? 'the one before was open'
      : undefined;
  }

  return {
    journaled({ root, at, event }) {
      if (!('step' in event) || event.step !== 'tick') return;
      const ticking = schedules.get(root.id) ?? { due: undefined, lastFired: 0 };
      schedules.set(root.id, ticking);
      if (event.type === 'schedule.advanced') ticking.due = event.next;
      if (event.type !== 'member.opened') return;
      const fault = faultInTick(root, ticking, event.index, at);
      if (fault) bench.object(`tick ${event.index} of ${root.id} fired, though ${fault}`);
      ticking.lastFired = ticking.due ?? Infinity;
    },
  };
};
