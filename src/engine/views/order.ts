import { approvedChange, credentialsOf, isKeptBack } from '../../core/change/fate.ts';
import { awaitsContract } from '../../core/commands/contract.ts';
import { usageOf } from '../../core/ledger.ts';
import { segmentId } from '../../core/names.ts';
import type { Node, Scope, Tree, WorkOrder } from '../../core/state.ts';
import { currentRun, isBraked, isPaused, rootOrder, stopFromAbove, subtree } from '../../core/tree.ts';
import type { HomeLayout } from '../../protocol/home.ts';
import type { WorkOrderView } from '../../protocol/views.ts';
import type { Dimension } from '../../workflow/vocabulary.ts';
import { workspacePath } from '../places.ts';
import { contractView, gatesOf, gateView, holdsOf, holdView, proposalView } from './attention.ts';

function canStart(tree: Tree, root: Node): boolean {
  if (root.loads.queued === 0 || isBraked(root)) return false;
  if (!currentRun(rootOrder(tree)).proposals && tree.undo.size === 0) return true;
  return subtree(root).some(
    (node) =>
      node.phase === 'ready' && !isBraked(node) && (node.task!.check === 'due' || !isKeptBack(tree, node)),
  );
}

function isExecuting(tree: Tree, order: WorkOrder): boolean {
  const { root } = currentRun(order);
  return root.loads.running > 0 || canStart(tree, root);
}

export function isSettled(tree: Tree, order: WorkOrder): boolean {
  const { root } = currentRun(order);
  return !isExecuting(tree, order) && (root.loads.sleeping === 0 || isBraked(root));
}

export function runState(tree: Tree, order: WorkOrder): WorkOrderView['run']['state'] {
  const { end, root } = currentRun(order);
  if (end) return end.state;
  if (order.cancellation || stopFromAbove(root)) return 'CANCELING';
  if (isPaused(root)) return 'PAUSED';
  return isExecuting(tree, order) ? 'RUNNING' : 'WAITING';
}

function usageView(scope: Scope, now: number): WorkOrderView['usage'] {
  const meter = (dimension: Dimension): WorkOrderView['usage']['tokens'] => ({
    spent: usageOf(scope, dimension, now).toString(),
    reserved:
      dimension === 'attempts' || dimension === 'elapsed' ? '0' : scope.reserved[dimension].toString(),
    limit: scope.limits[dimension]?.toString(),
  });
  return {
    cost: { ...meter('cost'), reserve: scope.limits.reserve?.toString() },
    tokens: meter('tokens'),
    attempts: meter('attempts'),
    active: meter('active'),
    elapsed: meter('elapsed'),
  };
}

function scheduleView(order: WorkOrder): WorkOrderView['schedule'] {
  const { root, workflow } = currentRun(order);
  const step = workflow.body.steps[0];
  if (step?.kind !== 'schedule') return undefined;
  const node = root.inside?.children.get(0);
  return { ...step.schedule, nextAt: node?.wakeAt ?? null, ticks: order.ticks };
}

export function orderView(
  tree: Tree,
  order: WorkOrder,
  home: HomeLayout,
  now: number,
  most = Infinity,
): WorkOrderView {
  const run = currentRun(order);
  const { closure, acceptance, contract } = order;
  const { plan, planDigest, origin } = run.source;
  const { workspace } = run.root;
  const state = runState(tree, order);
  const isEnding = run.root.stopping ?? run.root.inside?.failure;
  const proposals = [...((!isEnding && run.proposals?.values()) || [])]
    .filter(({ approvedBy }) => !approvedBy)
    .map((proposal) => proposalView(order, proposal));
  return {
    workOrderId: order.id,
    parentWorkOrderId: order.owner?.run.order.id,
    name: run.workflow.name,
    startedBy: tree.startedBy,
    state: closure ? 'CLOSED' : state === 'PAUSED' ? 'SUSPENDED' : 'OPEN',
    disposition: closure?.disposition ?? null,
    contract: { contractId: `${order.id}.c`, ...contract },
    run: {
      runId: run.id,
      state,
      segmentId: segmentId(run),
      predecessorRunId: order.runs.at(-2)?.id,
      planDigest,
      revision: run.revision.number,
      pendingChange: approvedChange(run)?.name,
      error: run.end?.error,
    },
    settled: isSettled(tree, order),
    gates: closure
      ? []
      : [
          ...gatesOf(tree, order)
            .take(most)
            .map((node) => gateView(tree, order, node)),
          ...proposals,
          ...(awaitsContract(tree) ? [contractView(tree)] : []),
        ],
    holds: closure
      ? []
      : holdsOf(tree, order)
          .take(most)
          .map((hold) => holdView(tree, order, hold, now))
          .toArray(),
    usage: usageView(order.scope, closure?.at ?? now),
    output: run.end?.output ?? null,
    source: origin.cwd,
    workspace: {
      path: workspacePath(home, run, workspace),
      branch: workspace.clone?.branch,
      base: workspace.base,
    },
    confined: plan.confined && !(closure ?? tree).unconfined,
    credentials: credentialsOf(run),
    acceptance: acceptance && { state: 'ACCEPTED', ...acceptance },
    cancellation: closure ? undefined : order.cancellation,
    schedule: scheduleView(order),
    createdAt: order.createdAt,
    closedAt: closure?.at,
  };
}
