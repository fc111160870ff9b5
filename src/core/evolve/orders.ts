import { append } from '../../workflow/lists.ts';
import type { EventOf, OrderEvent } from '../events.ts';
import { openScope, ownScopes } from '../ledger.ts';
import { childKey, CONTRACT_GATE } from '../names.ts';
import type { Run, Scope, Source, WorkOrder, Workspace } from '../state.ts';
import { currentRun, isInSchedule, rootOrder } from '../tree.ts';
import { remember } from './decisions.ts';
import type { Change, Evolvers } from './index.ts';
import { brake, createNode, nodeAt, openInside, setPhase, startClocks } from './nodes.ts';

function orderOf({ tree, observer }: Change, event: { workOrderId: string }): WorkOrder {
  const order = tree.orders.get(event.workOrderId)!;
  observer.touched(order);
  return order;
}

function sourceOf(change: Change, order: WorkOrder, { source }: EventOf<'run.started'>): Source {
  if (!source) return order.owner!.run.source;
  const previous = order.runs.at(-1);
  const ownName = previous ? `${order.id}-r${order.runs.length + 1}` : order.id;
  const name = source.reuse ? previous!.source.name : ownName;
  return {
    plan: change.plans.get(source.planDigest)!,
    planDigest: source.planDigest,
    definitionDigest: source.definitionDigest,
    origin: source.origin,
    name,
    reusable: source.reuse ? order.runs.toReversed() : [],
    repeat: source.repeat ?? [],
  };
}

function startRun(change: Change, event: EventOf<'run.started'>): void {
  const order = orderOf(change, event);
  const { owner } = order;
  const source = sourceOf(change, order, event);
  const workflow = owner?.step.kind === 'workflow' ? owner.step.child : source.plan.workflow;
  if (workflow.contractDigest !== order.contract.digest) {
    order.contract = { revision: order.contract.revision + 1, digest: workflow.contractDigest };
  }
  const previous = order.runs.at(-1);
  if (owner && previous) change.observer.stale(owner.key);
  const number = order.runs.length + 1;
  // The run and its top level point at each other, so `root` comes a moment later.
  const run = { id: event.runId, number, order, source, workflow, inputs: event.inputs, segment: 1 } as Run;
  run.scopes = new Map();
  run.unseen = [];
  run.revision = { number: 1, parentDigest: null };
  run.proposed = 0;
  run.proposals = undefined;
  run.superseded = new Map();
  run.outdated = undefined;
  run.sentBack = undefined;
  run.cutOff = undefined;
  run.mayRepeat = undefined;
  run.leftUnseen = undefined;
  run.root = createNode(change, workflow.body, {
    path: owner ? `${owner.path}.` : '',
    key: owner ? owner.key : childKey('', number),
    position: 0,
    parent: owner,
    run,
    scope: openScope('run', order.scope, workflow.runLimits),
    workspace: owner?.workspace ?? startingFolder(change, source),
  });
  order.runs.push(run);
  change.tree.epoch = event.epoch;
  change.tree.wholeSince ||= event.epoch;
  run.root.approval = owner?.approval;
  run.root.ranIn = owner?.ranIn ?? 0;
  startClocks(run.root, change.at);
  openInside(change, run.root, event.branch);
  if (owner) setPhase(change, owner, 'open');
  else if (change.tree.unapprovedSince !== undefined) brake(change, run.root, 1);
}

function startingFolder({ tree }: Change, { origin }: Source): Workspace {
  return { base: origin.base, users: 0, exclusive: false, agentWrote: tree.written.has('') };
}

export const orderEvolvers: Evolvers<OrderEvent> = {
  'order.opened'(change, { workOrderId, step, limits, by }) {
    if (by !== undefined) change.tree.startedBy = by;
    const owner = step === undefined ? undefined : nodeAt(change, step);
    const order: WorkOrder = {
      id: workOrderId,
      owner,
      createdAt: change.at,
      scope: openScope('workOrder', owner?.scope, limits),
      contract: { revision: 0, digest: '' },
      runs: [],
      signals: new Map(),
      ticks: 0,
    };
    if (owner) owner.inside!.child = order;
    change.tree.orders.set(workOrderId, order);
    change.tree.counters.order++;
  },

  'run.started': startRun,

  'contract.proposed'(change) {
    change.tree.unapprovedSince = change.at;
    brake(change, currentRun(orderOf(change, { workOrderId: change.tree.id })).root, 1);
  },

  'contract.decided'(change, { decision, lent = [] }) {
    const { tree } = change;
    const { root, source } = currentRun(orderOf(change, { workOrderId: tree.id }));
    remember(tree, CONTRACT_GATE, decision);
    if (decision.verdict !== 'approved') return;
    tree.unapprovedSince = undefined;
    source.origin = { ...source.origin, lent };
    brake(change, root, -1);
  },

  'segment.started'({ tree, observer }, { epoch }) {
    tree.epoch = epoch;
    for (const order of tree.orders.values()) {
      if (!currentRun(order).end) currentRun(order).segment++;
      observer.touched(order);
    }
  },

  'run.ended'(change, event) {
    const run = currentRun(orderOf(change, event));
    run.end = { state: event.state, output: event.output ?? null, error: event.error };
    run.scopes.clear();
    run.proposals = undefined;
    if (!run.root.parent) return;
    change.observer.wake(run.root.parent);
    if (event.state === 'COMPLETED' || isInSchedule(run.root)) return;
    const top = currentRun(rootOrder(change.tree));
    for (const workspace of run.unseen) (top.leftUnseen ??= new Map()).set(workspace.clone!.name, workspace);
  },

  'order.canceling'(change, event) {
    orderOf(change, event).cancellation = { requestedBy: event.requestedBy, owner: event.owner };
  },

  'order.accepted'(change, event) {
    orderOf(change, event).acceptance = { by: event.by, commit: event.commit };
  },

  'order.closed'(change, event) {
    const order = orderOf(change, event);
    order.closure = { disposition: event.disposition, at: change.at, unconfined: change.tree.unconfined };
    if (order.owner) change.tree.orders.delete(order.id);
  },

  // A closed work order never changes; the assessment lives in the journal and in its stored view.
  'acceptance.invalidated'() {},

  'confinement.waived'({ tree, observer }) {
    tree.unconfined = true;
    for (const order of tree.orders.values()) observer.touched(order);
  },

  'clock.accepted'({ tree, at }, { backMs }) {
    // Moving the starts back with the clock keeps the time already elapsed.
    const scopes = new Set<Scope>(tree.nodes.values().map(({ scope }) => scope));
    for (const order of tree.orders.values()) {
      const run = currentRun(order);
      for (const scope of [order.scope, run.root.scope, ...run.scopes.values()]) scopes.add(scope);
    }
    for (const scope of scopes) if (scope.startedAt !== undefined) scope.startedAt -= backMs;
    tree.lastAt = at;
  },

  'restore.applied'({ tree }, { path, evidence }) {
    (tree.doneAhead ??= new Map()).set(path, evidence);
  },

  'restore.reconciled'(change, { epoch, spent }) {
    const { tree, at } = change;
    const { root } = currentRun(orderOf(change, { workOrderId: tree.id }));
    tree.wholeSince = epoch;
    // The lost home went on counting, and may have given the next operation ids to other steps.
    tree.counters.instance = Math.max(tree.counters.instance, at);
    root.cost += BigInt(spent);
    for (const scope of ownScopes(root)) scope.spent.cost += BigInt(spent);
  },

  'signal.received'(change, event) {
    const { signals } = orderOf(change, event);
    if (event.kept) append(signals, event.name, event.data);
  },

  'signal.consumed'(change, event) {
    const { signals } = orderOf(change, event);
    const kept = signals.get(event.name)!;
    kept.shift();
    if (kept.length === 0) signals.delete(event.name);
  },

  'human.decided'({ tree }, { repeats }) {
    if (repeats) (currentRun(rootOrder(tree)).mayRepeat ??= []).push(repeats);
  },
};
