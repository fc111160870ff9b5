// The end of a step: its outcome, and what its dependents and its parent take from it.

import type { BranchStep } from '../../workflow/plan.ts';
import type { EventOf } from '../events.ts';
import { handoffId, operationId, withoutIndices } from '../names.ts';
import type { Ending, Outcome } from '../outcome.ts';
import type { Approval, Node, Tree } from '../state.ts';
import {
  effectOf,
  isEngineStep,
  isSummary,
  isTask,
  isTopLevel,
  isUnseen,
  lineage,
  sibling,
} from '../tree.ts';
import { releaseFromHolds } from './holds.ts';
import type { Change } from './index.ts';
import { dropInside, nodeAt, setPhase } from './nodes.ts';

const VERDICTS = { succeeded: 'ran', skipped: 'skipped', failed: 'broken', canceled: 'broken' } as const;

function later(a: Approval | undefined, b: Approval | undefined): Approval | undefined {
  return a && (!b || a.instance > b.instance) ? a : b;
}

/** Takes over what a step stands behind, from its branch and from its needs. */
export function inherit(node: Node): void {
  node.approval = node.parent!.approval;
  node.fresh = node.parent!.fresh;
  for (const position of node.step.needs) absorb(node, sibling(node, position).ending!);
}

function absorb(node: Node, ending: Pick<Ending, 'approval' | 'fresh'>): void {
  if (ending.approval?.workspace === node.workspace) node.approval = later(node.approval, ending.approval);
  node.fresh ||= ending.fresh;
}

export function endStep(change: Change, event: EventOf<'step.ended'>): void {
  const { tree, observer } = change;
  const node = nodeAt(change, event.step);
  const { step, inside } = node;
  if (node.instance === 0 && node.parent && !isTopLevel(node)) {
    node.instance = ++tree.counters.instance;
    inherit(node);
  }
  node.handoff ||= node.instance;
  node.revision++;
  for (const child of inside?.children.values() ?? []) absorb(node, child.ending!);
  if (inside?.tally) absorb(node, inside.tally);
  node.fresh ||= node.attempts > 0 && !isEngineStep(step);
  node.ending = {
    status: event.status,
    verdict: event.verdict ?? VERDICTS[event.status],
    error: event.error,
    barrier: event.barrier,
    unfulfilled: event.unfulfilled,
    approval: node.approval,
    fresh: node.fresh,
  };
  if (event.status === 'succeeded') noteSuccess(tree, node);
  if (!isTopLevel(node)) {
    const outcome = outcomeOf(change, node, event);
    if (step.dependents.some((position) => isSummary(sibling(node, position).step))) node.outcome = outcome;
    observer.recorded(node.key, outcome);
  }
  releaseFromHolds(change, node);
  node.wakeAt = undefined;
  node.task = undefined;
  node.consumed = undefined;
  setPhase(change, node, 'ended');
  dropInside(change, node);
  if (inside) inside.items = undefined;
  if (node.parent) tellNeighbours(change, node, node.parent);
}

function noteSuccess(tree: Tree, node: Node): void {
  const { step, workspace } = node;
  if (isTask(step) && effectOf(tree, step) === 'external') {
    const name = withoutIndices(node.path);
    for (const at of lineage(node)) (at.externals ??= new Set()).add(name);
  }
  if (!isTopLevel(node) && workspace !== node.parent!.workspace && isUnseen(workspace)) {
    node.run.unseen = node.run.unseen.filter(({ clone }) => clone!.name !== workspace.clone!.name);
    node.run.unseen.push(workspace);
  }
}

function tellNeighbours({ tree, observer }: Change, node: Node, parent: Node): void {
  const siblings = parent.inside!;
  for (const position of node.step.dependents) {
    const dependent = sibling(node, position);
    if (--dependent.unmet === 0) observer.wake(dependent);
  }
  siblings.redoing?.delete(node);
  const isMember = parent.step.kind === 'each' || parent.step.kind === 'schedule';
  if (isMember) {
    const { fresh, unfulfilled, barrier, approval } = node.ending!;
    const tally = (siblings.tally ??= { fresh: false, unfulfilled: undefined, approval: undefined });
    if (approval?.workspace === parent.workspace) tally.approval = later(tally.approval, approval);
    tally.fresh ||= fresh;
    tally.unfulfilled ??= unfulfilled;
    tally.unapproved ||= barrier !== undefined;
    siblings.children.delete(node.position);
    tree.nodes.delete(node.path);
  }
  if (--siblings.open === 0 || isMember) observer.wake(parent);
}

function outcomeOf({ tree, at }: Change, node: Node, event: EventOf<'step.ended'>): Outcome {
  const { task, workspace } = node;
  const evidence = event.evidence ?? task?.last?.result;
  const ownClone = workspace === node.parent!.workspace ? undefined : workspace.clone;
  return {
    path: node.path,
    kind: node.step.kind,
    status: event.status,
    attempts: node.attempts,
    cost: node.cost.toString(),
    startedAt: node.startedAt,
    endedAt: at,
    handoff: { handoffId: handoffId(tree, node), revision: node.revision },
    consumed: node.consumed,
    operationId: task?.fingerprint && operationId(tree, node),
    fingerprint: event.reused?.fingerprint ?? task?.fingerprint,
    output: evidence?.output,
    stored: evidence?.stored,
    parts: evidence ? undefined : partsOf(node),
    exitCode: evidence?.exitCode,
    log: evidence?.log || undefined,
    error: event.error,
    artifacts: evidence?.artifacts,
    session: evidence?.session ?? task?.session,
    item: node.item,
    clone: ownClone && { name: ownClone.name, branch: ownClone.branch, base: workspace.base },
    childWorkOrderId: node.inside?.child?.id,
    reusedFrom: event.reused?.runId,
  };
}

function partsOf({ step, inside }: Node): Outcome['parts'] {
  if (!inside) return undefined;
  // A child's steps have their keys right below the step that owns it.
  if (step.kind === 'workflow') return stepsOf(step.child.body);
  if (step.kind === 'each') return { members: inside.opened, itemsDigest: inside.itemsDigest! };
  if (step.kind === 'loop' && inside.opened > 0) return { pass: inside.opened - 1 };
  return step.kind === 'branch' ? stepsOf(step) : undefined;
}

function stepsOf({ steps, output }: BranchStep): Outcome['parts'] {
  if (output) return undefined;
  return { steps: steps.flatMap((child, position) => (isEngineStep(child) ? [] : [[child.id, position]])) };
}
