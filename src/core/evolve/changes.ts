// A run moving from one revision of its plan to the next.

import { bodyOf } from '../../workflow/change/outline.ts';
import { append } from '../../workflow/lists.ts';
import type { AgentStep, BranchStep, Plan, Step, TaskStep } from '../../workflow/plan.ts';
import { fateOf } from '../change/fate.ts';
import { isStalePath } from '../change/impact.ts';
import type { ChangeEvent, EventOf } from '../events.ts';
import { childKey, handoffId, operationId } from '../names.ts';
import type { Node, Proposal, Run } from '../state.ts';
import { currentRun, rootOrder, sibling, subtree } from '../tree.ts';
import { remember } from './decisions.ts';
import { orphanHolds } from './holds.ts';
import type { Change, Evolvers } from './index.ts';
import { createChild, recountNeeds, retire, setPhase, succeed, wakeAll } from './nodes.ts';

const runOf = ({ tree }: Change): Run => currentRun(rootOrder(tree));

export function proposalOf(event: EventOf<'change.proposed'>, plan: Plan, since: number): Proposal {
  const { type: _, impact, ...rest } = event;
  const { affected, touched, restarted } = impact;
  return {
    ...rest,
    ...impact,
    affected: new Set(affected),
    touched: new Set(touched),
    restarted: new Set(restarted),
    plan,
    since,
  };
}

/** What the successor of an agent is told of the work so far. */
function handoverFrom({ tree }: Change, old: Node): Node['handover'] {
  const { step, task } = old;
  if (step.kind !== 'agent' || !task?.last) return old.handover;
  const { output, log } = task.last.result;
  const named = {
    handoffId: handoffId(tree, { ...old, handoff: old.handoff || old.instance }),
    revision: old.revision + 1,
  };
  return {
    ...named,
    step: old.path,
    status: 'stale',
    output,
    error: old.error,
    handover: { from: step.agent, log: log ?? '' },
  };
}

/** Puts a new node in the place of `old`, or none if its step is removed. Its holds stay, on what is nearest. */
function replace(
  change: Change,
  old: Node,
  proposal: Proposal,
  next?: { step: Step; position: number },
): void {
  const parent = old.parent!;
  const fate = fateOf(old, proposal);
  const handover = proposal.replaces ? handoverFrom(change, old) : old.handover;
  for (const node of subtree(old)) {
    if (node.task?.fingerprint) old.run.superseded.set(node.path, operationId(change.tree, node));
  }
  const moveHoldsTo = orphanHolds(change, old);
  retire(change, old);
  if (!next) {
    change.tree.nodes.delete(old.path);
    return moveHoldsTo(parent);
  }
  const node = succeed(change, old, next.step, next.position);
  node.reopened = fate === 'reopen' || (fate === 'stay' && old.reopened);
  node.handover = handover;
  // It is the same operation still, so the limits that a human has set on it stand.
  if (fate === 'stay' && old.scope.kind === 'operation' && node.scope.kind === 'operation') {
    const isEdited = (old.step as AgentStep).maxCost !== (node.step as AgentStep).maxCost;
    node.scope.limits = { ...old.scope.limits, cost: (isEdited ? node : old).scope.limits.cost };
  }
  if (handover && handover !== old.handover)
    Object.assign(node, { handoff: old.handoff || old.instance, revision: handover.revision });
  if (node.task && proposal.replaces) node.task.answers = old.task?.answers;
  moveHoldsTo(node);
}

function rebindBranch(change: Change, node: Node, step: BranchStep, proposal: Proposal): void {
  const { children } = node.inside!;
  const before = new Map(children.values().map((child) => [child.step.id, child]));
  const clone = node.workspace.clone?.name;
  children.clear();
  for (const [position, next] of step.steps.entries()) {
    const old = before.get(next.id);
    before.delete(next.id);
    // A branch that is held takes its files back when it is started again.
    const rewinds =
      next.kind === 'clone' &&
      node.phase === 'open' &&
      old?.phase === 'ended' &&
      change.tree.undo.has(clone!);
    if (!old) createChild(change, node, next, position);
    // One that has not started is made afresh too, since its ledgers and its counts follow from its step.
    else if (old.phase === 'pending' || rewinds || fateOf(old, proposal) !== 'stay')
      replace(change, old, proposal, { step: next, position });
    else {
      children.set(position, Object.assign(old, { position }));
      rebind(change, old, next, proposal);
    }
  }
  for (const removed of before.values()) replace(change, removed, proposal);
  for (const position of children.keys()) recountNeeds(change, sibling(children.get(position)!, position));
}

function rebind(change: Change, node: Node, step: Step, proposal: Proposal): void {
  node.step = step;
  // A check that has yet to run goes with the key that asked for it.
  if (node.task?.check === 'due' && !node.task.attempt && !(step as TaskStep).check) {
    node.task.check = undefined;
    if (node.phase === 'ready') setPhase(change, node, 'held');
  }
  const body = bodyOf(step);
  if (!body || !node.inside || node.phase === 'ended') return;
  if (step.kind === 'branch')
    return node.inside.children.size > 0 ? rebindBranch(change, node, body, proposal) : undefined;
  for (const member of node.inside.children.values()) {
    if (member.phase === 'pending' || fateOf(member, proposal) !== 'stay')
      replace(change, member, proposal, { step: body, position: member.position });
    else rebind(change, member, body, proposal);
  }
}

/** The ended members of a fan-out that is still open have left memory, so they are brought back one by one. */
function reopenMembers(change: Change, reopened: EventOf<'change.activated'>['reopened']): void {
  const touched = new Set<Node>();
  for (const { step: path, key } of reopened) {
    const [, owner, index] = /^(.*)\[(\d+)\]$/.exec(path) ?? [];
    const node = owner === undefined ? undefined : change.tree.nodes.get(owner);
    if (
      node?.step.kind !== 'each' ||
      node.phase !== 'open' ||
      change.tree.nodes.has(path) ||
      childKey(node.key, Number(index)) !== key ||
      // A fan-out that has started again will come to it.
      Number(index) >= node.inside!.opened
    )
      continue;
    node.inside!.tally?.unapproved.delete(Number(index));
    node.inside!.tally?.unfulfilled.delete(Number(index));
    const paused = node.inside!.pausedMembers?.delete(Number(index));
    Object.assign(createChild(change, node, node.step.body, Number(index)), {
      item: node.inside!.items![Number(index)],
      reopened: true,
      paused,
      brakes: paused ? 1 : 0,
    });
    touched.add(node);
  }
  for (const { inside } of touched)
    inside!.children = new Map([...inside!.children].toSorted(([a], [b]) => a - b));
}

function outdate(run: Run, proposal: Proposal): void {
  for (const path of run.cutOff ?? []) if (isStalePath(path, proposal)) run.cutOff!.delete(path);
  if (run.source.reusable.length === 0) return;
  const { affected, restarted } = run.outdated ?? proposal;
  run.outdated = {
    affected: affected.union(proposal.affected),
    restarted: restarted.union(proposal.restarted),
  };
}

function activate(change: Change, event: EventOf<'change.activated'>): void {
  const { tree, observer, at } = change;
  const run = runOf(change);
  const proposal = run.proposals!.get(event.name)!;
  const { plan, planDigest, definitionDigest, folder, lent = [] } = proposal;
  const { origin } = run.source;
  for (const { key, step, operationId: superseded } of event.stale) {
    observer.stale(key);
    if (superseded) run.superseded.set(step, superseded);
  }
  for (const { key, step: path, kind } of event.reopened) {
    observer.recorded(key, {
      path,
      kind,
      status: 'stale',
      attempts: 0,
      cost: '0',
      endedAt: at,
      handoff: { handoffId: '', revision: 0 },
    });
  }
  const undone = new Set(event.undone);
  const writes = tree.writes.get(run.source.name) ?? [];
  for (const { clone, operationId: id } of writes.filter((_, index) => undone.has(index))) {
    append(tree.undo, clone, id);
  }
  tree.writes.set(
    run.source.name,
    writes.filter((_, index) => !undone.has(index)),
  );
  if (!proposal.replaces) outdate(run, proposal);
  // Children that go on keep the source that they began with.
  run.source = {
    ...run.source,
    plan,
    planDigest,
    definitionDigest,
    origin: { ...origin, folder, lent: [...new Set([...origin.lent, ...lent])] },
  };
  run.workflow = plan.workflow;
  run.inputs = proposal.inputs;
  run.revision = { number: event.revision, parentDigest: proposal.baseDigest };
  run.proposals = undefined;
  rebind(change, run.root, plan.workflow.body, proposal);
  reopenMembers(change, event.reopened);
  observer.touched(run.order);
  wakeAll(change, run.root);
}

export const changeEvolvers: Evolvers<ChangeEvent> = {
  'change.proposed'(change, event) {
    const run = runOf(change);
    run.proposed++;
    (run.proposals ??= new Map()).set(
      event.name,
      proposalOf(event, change.plans.get(event.planDigest)!, change.at),
    );
    change.observer.touched(run.order);
  },

  'change.approved'(change, { name, by, lent }) {
    const run = runOf(change);
    // Every other proposal had the same base, and is stale from now on.
    run.proposals = new Map([[name, { ...run.proposals!.get(name)!, approvedBy: by, lent }]]);
    remember(change.tree, name, { verdict: 'approved', by });
    change.observer.touched(run.order);
    wakeAll(change, run.root);
  },

  'change.rejected'(change, { name, by }) {
    const run = runOf(change);
    run.proposals!.delete(name);
    remember(change.tree, name, { verdict: 'rejected', by });
    change.observer.touched(run.order);
    wakeAll(change, run.root);
  },

  'change.activated': activate,
};
