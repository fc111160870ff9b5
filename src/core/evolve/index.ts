import type { Plan } from '../../workflow/plan.ts';
import type { Event } from '../events.ts';
import type { Outcome } from '../outcome.ts';
import type { Node, Tree, WorkOrder } from '../state.ts';
import { attemptEvolvers } from './attempts.ts';
import { changeEvolvers } from './changes.ts';
import { holdEvolvers } from './holds.ts';
import { orderEvolvers } from './orders.ts';
import { stepEvolvers } from './steps.ts';

/** Told what an event touched, so that nobody has to search the tree for it. */
export interface Observer {
  /** The node may be able to move. */
  wake(node: Node): void;
  recorded(key: string, outcome: Outcome): void;
  /** The outcomes at and below this key no longer count. */
  stale(key: string): void;
  /** The work order's own facts changed, or it is leaving the tree. */
  touched(order: WorkOrder): void;
}

export interface Change {
  tree: Tree;
  at: number;
  observer: Observer;
  plans: ReadonlyMap<string, Plan>;
}

export type Evolvers<Events extends Event> = {
  [Type in Events['type']]: (change: Change, event: Extract<Events, { type: Type }>) => void;
};

const evolvers: Evolvers<Event> = {
  ...orderEvolvers,
  ...stepEvolvers,
  ...attemptEvolvers,
  ...holdEvolvers,
  ...changeEvolvers,
};

export const EVENT_TYPES = Object.keys(evolvers) as Event['type'][];

export function emptyTree(id: string): Tree {
  return {
    id,
    startedBy: '',
    revision: 0,
    unapprovedSince: undefined,
    orders: new Map(),
    nodes: new Map(),
    waiting: new Set(),
    holds: new Map(),
    running: new Map(),
    counters: { order: 0, instance: 0, attempt: 0, hold: 0 },
    epoch: 0,
    wholeSince: 0,
    doneAhead: undefined,
    lastAt: 0,
    unconfined: false,
    agentRan: false,
    written: new Set(),
    writes: new Map(),
    undo: new Map(),
    decided: new Map(),
  };
}

/** Applies an event in place. It evaluates no expression and makes no choice, so a journal outlives an upgrade. */
export function evolve(change: Change, event: Event): void {
  change.tree.revision++;
  change.tree.lastAt = Math.max(change.tree.lastAt, change.at);
  (evolvers[event.type] as (change: Change, event: Event) => void)(change, event);
}
