import type { HoldReason } from '../../workflow/vocabulary.ts';
import type { HoldEvent, ScopeRef } from '../events.ts';
import { ownScopes, parseLimits } from '../ledger.ts';
import type { Hold, Node, Scope } from '../state.ts';
import { subtree } from '../tree.ts';
import type { Change, Evolvers } from './index.ts';
import { brake, nodeAt, setPhase, wakeAll } from './nodes.ts';

const ON_WHOLE_RUN: HoldReason[] = ['RESTART', 'CLOCK_UNCERTAIN', 'RESTORED'];

function scopeAt(change: Change, { owner, kind }: ScopeRef): Scope {
  return ownScopes(nodeAt(change, owner)).find((scope) => scope.kind === kind)!;
}

function brakeWith(change: Change, hold: Hold, node: Node): void {
  Object.assign(hold, { node, brakes: true });
  (node.holds ??= new Set()).add(hold);
  brake(change, node, 1);
}

function keepBack(change: Change, hold: Hold, node: Node): void {
  (node.holds ??= new Set()).add(hold);
  hold.held.add(node);
  if (node.phase !== 'held') node.heldFrom = node.phase;
  setPhase(change, node, mayCheck(node) ? 'ready' : 'held');
}

/** A `check` runs under the hold that it gathers evidence for. It waits for a damaged input like any attempt. */
function mayCheck({ task, holds }: Node): boolean {
  return task?.check === 'due' && !holds!.values().some(({ reason }) => reason === 'ARTIFACT_MISMATCH');
}

function forget(change: Change, hold: Hold): void {
  change.tree.holds.delete(hold.id);
  change.observer.touched(hold.node.run.order);
  if (!hold.limit) return;
  delete hold.limit.scope.holds[hold.limit.dimension];
  // Fan-outs under this limit had stopped opening members.
  wakeAll(change, hold.limit.owner);
}

/** Returns the holds that this leaves with no step. */
function detach(node: Node): Hold[] {
  const holds = [...(node.holds ?? [])];
  node.holds = undefined;
  return holds.filter((hold) => {
    hold.held.delete(node);
    if (hold.node !== node) return false;
    hold.brakes = false;
    if (hold.held.size === 0) return true;
    hold.node = hold.held.values().next().value!;
    hold.step = undefined;
    return false;
  });
}

/** A hold goes when the last step that it keeps back does. */
export function releaseFromHolds(change: Change, node: Node): void {
  if (node.holds) for (const hold of detach(node)) forget(change, hold);
}

/** A change clears no hold. Gives the function that puts those of a replaced step on what takes its place. */
export function orphanHolds(change: Change, old: Node): (anchor: Node) => void {
  const orphans = subtree(old).flatMap(detach).toArray();
  return (anchor) => {
    for (const hold of orphans) {
      hold.step ??= hold.node.path;
      brakeWith(change, hold, anchor);
    }
  };
}

export const holdEvolvers: Evolvers<HoldEvent> = {
  'hold.raised'(change, { holdId, step, reason, message, error, limit }) {
    const node = nodeAt(change, step);
    const hold: Hold = {
      id: holdId,
      reason,
      message,
      since: change.at,
      node,
      held: new Set(),
      brakes: false,
    };
    if (limit) {
      const scope = scopeAt(change, limit);
      hold.limit = {
        scope,
        owner: nodeAt(change, limit.owner),
        dimension: limit.dimension,
        revision: limit.revision,
      };
      scope.holds[limit.dimension] = hold;
    }
    if (error) {
      node.error = error;
      node.stopping = undefined;
    }
    change.tree.counters.hold++;
    change.tree.holds.set(holdId, hold);
    (ON_WHOLE_RUN.includes(reason) ? brakeWith : keepBack)(change, hold, node);
  },

  'hold.joined'(change, event) {
    keepBack(change, change.tree.holds.get(event.holdId)!, nodeAt(change, event.step));
  },

  'hold.resolved'(change, event) {
    const hold = change.tree.holds.get(event.holdId)!;
    forget(change, hold);
    hold.node.holds!.delete(hold);
    if (hold.brakes) brake(change, hold.node, -1);
    for (const node of hold.held) {
      node.holds!.delete(hold);
      node.error = undefined;
      const { task } = node;
      if (task && hold.reason === 'STEP_FAILED')
        Object.assign(task, { failures: 0, deaths: 0, session: undefined });
      if (task && hold.reason === 'LIMIT') task.fromReserve = undefined;
      if (task && event.mayRepeat) task.mayRepeat = true;
      if ((node.holds!.size > 0 && !mayCheck(node)) || node.phase !== 'held') continue;
      setPhase(change, node, task && node.heldFrom !== 'pending' ? 'ready' : node.heldFrom!);
    }
  },

  'reserve.granted'(change, event) {
    const node = nodeAt(change, event.step);
    node.task!.fromReserve = true;
    releaseFromHolds(change, node);
    setPhase(change, node, 'ready');
  },

  'limit.changed'(change, event) {
    const scope = scopeAt(change, event);
    Object.assign(scope.limits, parseLimits(event.limits));
    scope.revision++;
    change.observer.touched(nodeAt(change, event.owner).run.order);
  },
};
