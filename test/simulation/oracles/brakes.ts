// Nothing new starts under a pause, a cancellation or a hold, after a restart that needs a human, or on a bad clock.

import type { EventOf } from '../../../src/core/events.ts';
import { isWithin, type RunLevel } from '../workflows/paths.ts';
import type { Entry, Oracle } from './oracle.ts';
import type { OrderRecord, RootRecord } from './record.ts';

const CLOCK_TOLERANCE_MS = 60_000;

/** A `check` only gathers evidence, and a cancellation waits for that. */
function brakeOn(root: RootRecord, { step, check }: EventOf<'attempt.started'>): string | undefined {
  const around = root.levels(step).map(({ path }) => ({ path, ...root.step(path) }));
  const canceled =
    around.find(({ canceled }) => canceled)?.path ??
    root.ordersAround(step).find(({ canceling }) => canceling)?.id;
  if (check) return undefined;
  if (canceled !== undefined) return `"${canceled}" is canceled`;
  const paused = around.find(({ paused }) => paused);
  if (paused) return `"${paused.path}" is paused`;
  const isAround = (held: string): boolean => around.some(({ path }) => path === held);
  const hold = root.holds
    .values()
    .find(({ steps, leftBehind }) =>
      leftBehind ? steps.values().every(isAround) : steps.values().some(isAround),
    );
  return hold && `it is held for ${hold.reason}`;
}

function needsHumanAfterRestart(root: RootRecord, order: OrderRecord): boolean {
  const { restart } = (root.levels(order.prefix).at(-1) as RunLevel).workflow;
  const wasExecuting = root.attempts
    .values()
    .some(({ started, ended }) => !ended && isWithin(started.step, order.prefix));
  return wasExecuting && (restart === 'human' || (restart === 'when' && order.inputs.flag !== true));
}

export const brakes: Oracle = (bench) => {
  const latestTimes = new Map<RootRecord, number>();
  /** The runs that wait for a human's `resume`, and why. */
  const awaitingHuman = new Map<string, { root: RootRecord; prefix: string; why: string }>();

  function watchForDoubt({ root, at, event, word }: Entry): void {
    const latest = latestTimes.get(root) ?? at;
    const doubt = ({ runId, prefix }: OrderRecord, why: string): unknown =>
      awaitingHuman.set(runId, { root, prefix, why });
    if (latest - at > CLOCK_TOLERANCE_MS && event.type !== 'clock.accepted')
      doubt(root.order, 'the clock went back');
    latestTimes.set(root, event.type === 'clock.accepted' ? at : Math.max(latest, at));
    if (event.type === 'segment.started')
      for (const order of root.orders.values().filter(({ closed }) => !closed))
        if (needsHumanAfterRestart(root, order)) doubt(order, 'of a restart');
    const command = word?.request.command;
    if (command?.type !== 'resume' || event.type !== 'hold.resolved') return;
    const resumed = root.orders.get(command.workOrderId)!.prefix + (command.step ?? '');
    for (const [runId, waiting] of awaitingHuman)
      if (waiting.root === root && isWithin(waiting.prefix, resumed)) awaitingHuman.delete(runId);
  }

  return {
    journaled(entry) {
      watchForDoubt(entry);
      const { root, event } = entry;
      if (event.type !== 'attempt.started') return;
      const doubt = root
        .ordersAround(event.step)
        .map(({ runId }) => awaitingHuman.get(runId))
        .find(Boolean);
      const brake =
        brakeOn(root, event) ?? (doubt && !event.check && `it needs a human because ${doubt.why}`);
      if (brake) bench.object(`${event.attemptId} of ${event.step} started, though ${brake}`);
    },
  };
};
