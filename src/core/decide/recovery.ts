// What a tree does when a new coordinator takes it over, it comes from a backup, or the clock has gone back.

import { formatDuration } from '../../workflow/units.ts';
import type { Event } from '../events.ts';
import type { Context } from '../facts.ts';
import { nextHoldId } from '../names.ts';
import { ValueError } from '../outputs.ts';
import type { Node } from '../state.ts';
import { currentRun, holdOf, rootOrder } from '../tree.ts';
import { Values } from '../values.ts';
import { hold } from './endings.ts';

const CLOCK_TOLERANCE_MS = 60_000;

/** The new segment is recorded before anything is dispatched under the new epoch. */
export function newSegment({ tree, epoch }: Context): Event[] {
  return tree.epoch === epoch || tree.orders.size === 0 || currentRun(rootOrder(tree)).end
    ? []
    : [{ type: 'segment.started', epoch }];
}

/** Each run that was executing goes on or is held, by its `restart` rule. */
export function takeOver(context: Context): Event[] {
  const { tree } = context;
  const segment = newSegment(context);
  if (segment.length === 0) return [];
  const roots = [...tree.orders.values()].map((order) => currentRun(order).root);
  const held = roots.filter(
    (root) => wasExecuting(root) && !holdOf(root, 'RESTART') && !mayContinue(context, root),
  );
  const message =
    'the coordinator restarted while it was executing, and its "restart" rule leaves going on to a human';
  return [
    ...segment,
    ...held.map(({ path }, at): Event => ({
      type: 'hold.raised',
      holdId: nextHoldId(tree, at),
      step: path,
      reason: 'RESTART',
      message,
    })),
  ];
}

function wasExecuting({ loads, brakes, run }: Node): boolean {
  return !run.order.cancellation && (loads.running > 0 || (loads.queued > 0 && brakes === 0));
}

function mayContinue({ facts }: Context, root: Node): boolean {
  const { restart } = root.run.workflow;
  if (typeof restart === 'string') return restart === 'auto';
  try {
    return new Values(facts, root).holds(restart.when);
  } catch (error) {
    if (error instanceof ValueError) return false;
    throw error;
  }
}

/** Until a human has spoken, each run of the work order is held, a later one too. */
export function checkRestore(context: Context): Event[] {
  const { tree, restore } = context;
  if (!restore || tree.orders.size === 0 || tree.wholeSince > restore.epoch) return [];
  const { root } = currentRun(rootOrder(tree));
  if (root.phase === 'ended' || holdOf(root, 'RESTORED')) return [];
  const when = new Date(restore.takenAt).toISOString();
  const message = `it comes from a backup of ${when}, and steps may have run and spent money since`;
  return hold(context, root, 'RESTORED', message);
}

export function checkClock(context: Context): Event[] {
  const { tree, now } = context;
  if (tree.orders.size === 0 || tree.lastAt - now <= CLOCK_TOLERANCE_MS) return [];
  const { root, end } = currentRun(rootOrder(tree));
  if (end || holdOf(root, 'CLOCK_UNCERTAIN')) return [];
  const message = `the clock went back by ${formatDuration(tree.lastAt - now)}, so its timers and deadlines cannot be trusted`;
  return hold(context, root, 'CLOCK_UNCERTAIN', message);
}
