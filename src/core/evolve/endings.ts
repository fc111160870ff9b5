// The end of a step: its outcome, and what its dependents and its parent take from it.

import { slotOf } from '../../workflow/change/slots.ts';
import type { BranchStep, TaskStep } from '../../workflow/plan.ts';
import { isWithin, withoutIndices } from '../../workflow/step-path.ts';
import type { EventOf } from '../events.ts';
import { handoffId, handoffNumber, operationId } from '../names.ts';
import type { Ending, Outcome } from '../outcome.ts';
import type { Approval, Node, Run, Tree, Workspace } from '../state.ts';
import {
  currentRun,
  effectOf,
  isEngineStep,
  isTask,
  isTopLevel,
  isUnseen,
  lineage,
  rootOrder,
  sibling,
} from '../tree.ts';
import { releaseFromHolds } from './holds.ts';
import type { Change } from './index.ts';
import { cloneNameOf, dropInside, nodeAt, noteOutside, setPhase, wakeAll } from './nodes.ts';

const VERDICTS = { succeeded: 'ran', skipped: 'skipped', failed: 'broken', canceled: 'broken' } as const;

function later(a: Approval | undefined, b: Approval | undefined): Approval | undefined {
  return a && (!b || a.instance > b.instance) ? a : b;
}

/** Takes over what a step stands behind, from its branch and from its needs. */
export function inherit(node: Node): void {
  node.approval = node.parent!.approval;
  node.ranIn = node.parent!.ranIn;
  for (const position of node.step.needs) absorb(node, sibling(node, position).ending!);
}

function absorb(node: Node, ending: Pick<Ending, 'approval' | 'ranIn'>): void {
  // What follows a step with a clone of its own stands behind the approvals of the workspace around it.
  if (ending.approval?.workspace === (node.parent ?? node).workspace)
    node.approval = later(node.approval, ending.approval);
  node.ranIn = Math.max(node.ranIn, ending.ranIn);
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
  const wasDoneAhead = event.status === 'succeeded' && tree.doneAhead?.delete(node.path);
  if (wasDoneAhead) noteOutside(node);
  if (wasDoneAhead || (node.attempts > 0 && !isEngineStep(step))) node.ranIn = rootOrder(tree).runs.length;
  else node.ranIn = Math.max(node.ranIn, event.reused?.ranIn ?? 0);
  node.ending = endingOf(node, event);
  if (event.status === 'succeeded') noteSuccess(tree, node);
  if (event.status === 'canceled' && node.task?.last && effectOf(tree, step as TaskStep) === 'external')
    (currentRun(rootOrder(tree)).cutOff ??= new Set()).add(node.path);
  if (!isTopLevel(node)) observer.recorded(node.key, outcomeOf(change, node, event));
  leave(change, node);
}

/** The stored outcome stays as it is, under the revision that made it. */
export function keepStep(change: Change, event: EventOf<'step.kept'>): void {
  const node = nodeAt(change, event.step);
  const { workspace, run } = node;
  const { handoffId: id, revision } = event.handoff;
  inherit(node);
  if (event.approval) node.approval = later(node.approval, { ...event.approval, workspace });
  if (event.approval && node.step.kind === 'approve') workspace.seen = event.approval.seen.tree;
  node.instance = node.handoff = handoffNumber(id);
  node.revision = revision;
  node.attempts = event.attempts;
  for (const at of lineage(node)) {
    // From the step that was opened again upwards, the cost is still counted.
    if (!at.redone) at.cost += BigInt(event.cost);
    if (at.redone || at.reopened) break;
  }
  // A later redo must still know what it would repeat.
  const name = withoutIndices(node.path);
  for (const external of run.root.externals ?? []) {
    if (isWithin(external, name)) noteExternal(node, external);
  }
  if (run.order.owner) takeOverUnseen(change.tree, node);
  node.ending = endingOf(node, event);
  leave(change, node);
}

/** A child that keeps its predecessor's work answers for the clones in it. */
function takeOverUnseen(tree: Tree, node: Node): void {
  for (const [name, workspace] of currentRun(rootOrder(tree)).leftUnseen ?? [])
    if (isWithin(name, cloneNameOf(node))) noteUnseen(node.run, workspace);
}

function noteUnseen(run: Run, workspace: Workspace): void {
  run.unseen = [...run.unseen.filter(({ clone }) => clone!.name !== workspace.clone!.name), workspace];
}

function endingOf(node: Node, event: EventOf<'step.ended' | 'step.kept'>): Ending {
  const { status, error, barrier, unfulfilled } = event;
  const verdict = event.verdict ?? VERDICTS[status];
  return { status, verdict, error, barrier, unfulfilled, approval: node.approval, ranIn: node.ranIn };
}

/** A later pass makes up for a required child only by completing it. */
function noteChild(node: Node, { status, unfulfilled }: Ending): void {
  const name = withoutIndices(node.path);
  for (const { step, inside, run } of lineage(node)) {
    if (step.kind !== 'loop' || run !== node.run) continue;
    if (unfulfilled) (inside!.owed ??= new Map()).set(name, unfulfilled);
    else if (status === 'succeeded') inside!.owed?.delete(name);
  }
}

function leave(change: Change, node: Node): void {
  if (node.step.kind === 'workflow') noteChild(node, node.ending!);
  releaseFromHolds(change, node);
  node.wakeAt = undefined;
  node.task = undefined;
  node.consumed = undefined;
  setPhase(change, node, 'ended');
  dropInside(change, node);
  if (node.inside) node.inside.items = undefined;
  // What waited for a rewind that was given up goes on without it.
  if (node.step.kind === 'clone' && change.tree.undo.size > 0) wakeAll(change, node.parent!);
  if (node.parent) tellNeighbours(change, node, node.parent);
}

function noteExternal(node: Node, name: string): void {
  for (let at: Node | undefined = node; at && !at.externals?.has(name); at = at.parent)
    (at.externals ??= new Set()).add(name);
}

function noteSuccess(tree: Tree, node: Node): void {
  const { step, workspace } = node;
  if (isTask(step) && effectOf(tree, step) === 'external') noteExternal(node, withoutIndices(node.path));
  if (!isTopLevel(node) && workspace !== node.parent!.workspace && isUnseen(workspace))
    noteUnseen(node.run, workspace);
}

function tellNeighbours({ tree, observer, at }: Change, node: Node, parent: Node): void {
  const siblings = parent.inside!;
  for (const position of node.step.dependents) {
    const dependent = sibling(node, position);
    if (--dependent.unmet === 0) observer.wake(dependent);
  }
  // A redo that its branch's failure has overtaken must not keep back the steps that outlast a failure.
  if (siblings.redoing?.delete(node) && siblings.redoing.size === 0) {
    for (const other of siblings.children.values()) {
      if (other.phase !== 'pending' || other.stopping?.outcome !== 'redo') continue;
      other.stopping = undefined;
      observer.wake(other);
    }
  }
  if (parent.step.kind === 'schedule') siblings.freedAt = at;
  const isMember = parent.step.kind === 'each' || parent.step.kind === 'schedule';
  if (isMember) {
    const { ranIn, unfulfilled, barrier, approval } = node.ending!;
    const tally = (siblings.tally ??= {
      ranIn: 0,
      approval: undefined,
      unapproved: new Set(),
      unfulfilled: new Map(),
    });
    if (approval?.workspace === parent.workspace) tally.approval = later(tally.approval, approval);
    tally.ranIn = Math.max(tally.ranIn, ranIn);
    if (unfulfilled) tally.unfulfilled.set(node.position, unfulfilled);
    if (barrier) tally.unapproved.add(node.position);
    if (node.paused) (siblings.pausedMembers ??= new Set()).add(node.position);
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
    planRevision: node.run.revision.number > 1 ? node.run.revision.number : undefined,
    ending: storedEnding(node, event),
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
    externals: node.step.kind === 'loop' ? node.externals && [...node.externals] : undefined,
    exitCode: evidence?.exitCode,
    log: evidence?.log || undefined,
    error: event.error,
    artifacts: evidence?.artifacts,
    agent: node.step.kind === 'agent' ? node.step.agent : undefined,
    session: evidence?.session ?? task?.session,
    item: node.item,
    overtaken: event.overtaken,
    clone: ownClone && { name: ownClone.name, branch: ownClone.branch, base: workspace.base },
    childWorkOrderId: node.inside?.child?.id,
    reusedFrom: event.reused?.runId,
    ranIn: event.reused?.ranIn,
  };
}

function storedEnding(
  { approval, workspace, parent }: Node,
  { verdict, barrier, unfulfilled }: EventOf<'step.ended'>,
): Outcome['ending'] {
  const isShared = approval?.workspace === workspace && workspace === parent!.workspace;
  const seen = isShared
    ? { instance: approval.instance, step: approval.step, seen: approval.seen }
    : undefined;
  return (verdict ?? barrier ?? unfulfilled ?? seen)
    ? { verdict, barrier, unfulfilled, approval: seen }
    : undefined;
}

function partsOf({ step, inside }: Node): Outcome['parts'] {
  if (!inside) return undefined;
  // A child's steps have their keys right below the step that owns it.
  if (step.kind === 'workflow') return stepsOf(step.child.body);
  if (step.kind === 'each') return { members: inside.opened, itemsDigest: inside.itemsDigest! };
  if (step.kind === 'loop' && inside.opened > 0) return { pass: inside.opened - 1 };
  return step.kind === 'branch' ? stepsOf(step) : undefined;
}

function stepsOf(branch: BranchStep): Outcome['parts'] {
  if (branch.output) return undefined;
  return {
    steps: branch.steps.flatMap((child, position) =>
      isEngineStep(child) ? [] : [[child.id, slotOf(branch, position)]],
    ),
  };
}
