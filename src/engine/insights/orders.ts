// Every work order that a tree has had, with its runs and its spend.

import type { Event } from '../../core/events.ts';
import { segmentId } from '../../core/names.ts';
import type { Node, Run, Scope, Tree, WorkOrder } from '../../core/state.ts';
import { currentRun } from '../../core/tree.ts';
import type { RunView } from '../../protocol/insights.ts';
import type { WorkflowPlan } from '../../workflow/plan.ts';
import { runState } from '../views/order.ts';
import type { Milestone } from './milestones.ts';
import { SpendSeries } from './spend.ts';

/** An event that has just been applied. */
export interface Moment {
  tree: Tree;
  at: number;
  event: Event;
  /** The step and the work order that it is about. Either may have just left the tree. */
  node: Node | undefined;
  order: WorkOrder;
  /** Its number in the journal. */
  count: number;
}

export interface RunRecord extends Pick<
  RunView,
  'startedAt' | 'endedAt' | 'segments' | 'revision' | 'error'
> {
  id: string;
  order: OrderRecord;
  scope: Scope;
  /** These two follow the latest revision of its plan. */
  workflow: WorkflowPlan;
  root: Pick<Node, 'step' | 'key' | 'path'>;
  state?: RunView['state'];
  /** The number of the event that started it. */
  since: number;
}

export interface OrderRecord {
  id: string;
  /** The run that a child is a step of. */
  within?: RunRecord;
  runs: RunRecord[];
  spend: SpendSeries;
  milestones: Milestone[];
}

export function* withAncestors(order: OrderRecord): Generator<OrderRecord> {
  for (let at: OrderRecord | undefined = order; at; at = at.within?.order) yield at;
}

function planOf({
  workflow,
  revision,
  root: { step, key, path },
}: Run): Pick<RunRecord, 'workflow' | 'revision' | 'root'> {
  return { workflow, revision: revision.number, root: { step, key, path } };
}

export class OrderBook {
  readonly #orders = new Map<string, OrderRecord>();

  of(id: string): OrderRecord {
    let order = this.#orders.get(id);
    if (!order) this.#orders.set(id, (order = { id, runs: [], spend: new SpendSeries(), milestones: [] }));
    return order;
  }

  runOf({ order, number }: Run): RunRecord {
    return this.of(order.id).runs[number - 1]!;
  }

  note({ tree, at, event, order, count }: Moment): void {
    switch (event.type) {
      case 'order.opened':
        this.of(order.id).within = order.owner && this.runOf(order.owner.run);
        return this.#noteSpend(order, at);
      case 'run.started':
        return this.#start(currentRun(order), at, count);
      case 'segment.started':
        for (const run of tree.orders.values().map(currentRun))
          if (!run.end) this.runOf(run).segments.push({ segmentId: segmentId(run), startedAt: at });
        return;
      case 'change.activated': {
        const run = currentRun(order);
        return void Object.assign(this.runOf(run), planOf(run));
      }
      case 'run.ended': {
        const { state, error } = event;
        return void Object.assign(this.runOf(currentRun(order)), { state, error, endedAt: at });
      }
      case 'attempt.started':
      case 'attempt.metered':
      case 'attempt.ended':
      case 'attempt.reconciled':
      case 'restore.reconciled':
        return this.#noteSpend(order, at);
      default:
    }
  }

  #start(run: Run, at: number, since: number): void {
    const order = this.of(run.order.id);
    order.runs.push({
      id: run.id,
      order,
      scope: run.root.scope,
      ...planOf(run),
      startedAt: at,
      segments: [{ segmentId: segmentId(run), startedAt: at }],
      since,
    });
  }

  #noteSpend(from: WorkOrder, at: number): void {
    for (let order: WorkOrder | undefined = from; order; order = order.owner?.run.order)
      this.of(order.id).spend.note(at, order.scope.spent.cost, order.scope.reserved.cost);
  }
}

export function runView(tree: Tree, run: RunRecord): RunView {
  const { id, error, revision, startedAt, endedAt, scope, segments } = run;
  return {
    runId: id,
    state: run.state ?? runState(tree, tree.orders.get(run.order.id)!),
    error,
    revision,
    startedAt,
    endedAt,
    cost: scope.spent.cost.toString(),
    attempts: scope.attempts.toString(),
    segments: [...segments],
  };
}
