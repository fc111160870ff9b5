import { hash } from 'node:crypto';
import { textOf } from '../../workflow/evaluate.ts';
import type { StepEvent } from '../events.ts';
import { handoffId, operationId } from '../names.ts';
import type { Node } from '../state.ts';
import { currentRun, isTask, rootOrder, sibling } from '../tree.ts';
import { remember } from './decisions.ts';
import { endStep, inherit, keepStep } from './endings.ts';
import { releaseFromHolds } from './holds.ts';
import type { Change, Evolvers } from './index.ts';
import {
  brake,
  createChild,
  dropInside,
  nodeAt,
  openInside,
  recountNeeds,
  retire,
  setPhase,
  startClocks,
  succeed,
  wakeAll,
} from './nodes.ts';

function redo(change: Change, old: Node, feedback: string | undefined): Node {
  releaseFromHolds(change, old);
  if (old.phase !== 'pending' || old.reopened) change.observer.stale(old.key);
  if (old.attempts > 0 && old.instance > 0) old.run.superseded.set(old.path, operationId(change.tree, old));
  if (old.phase !== 'pending' && old.run.source.reusable.length > 0)
    (currentRun(rootOrder(change.tree)).sentBack ??= new Set()).add(old.path);
  retire(change, old);
  const node = succeed(change, old, old.step, old.position);
  node.feedback = feedback ?? old.feedback;
  return node;
}

export const stepEvolvers: Evolvers<StepEvent> = {
  'step.started'(change, event) {
    const node = nodeAt(change, event.step);
    const { step } = node;
    node.instance = change.tree.counters.instance = event.instance;
    node.consumed = event.consumed?.map((revision, index) => {
      const need = sibling(node, step.needs[index]!);
      return { step: need.path, handoffId: handoffId(change.tree, need), revision };
    });
    inherit(node);
    startClocks(node, change.at);
    if (isTask(step)) return setPhase(change, node, 'ready');
    if (step.kind !== 'branch' && step.kind !== 'workflow' && !('body' in step))
      return setPhase(change, node, 'waiting');
    openInside(change, node, event.branch);
    if (!event.items) return;
    node.inside!.items = event.items;
    node.inside!.itemsDigest = hash('sha256', JSON.stringify(event.items), 'base64url');
  },

  'member.opened'(change, event) {
    const node = nodeAt(change, event.step);
    const inside = node.inside!;
    if (!('body' in node.step)) return;
    if (node.step.kind === 'loop') {
      node.ranIn = Math.max(node.ranIn, inside.children.get(event.index - 1)?.ending?.ranIn ?? 0);
      dropInside(change, node);
      node.wakeAt = undefined;
      inside.rested = false;
    }
    createChild(change, node, node.step.body, event.index).item = inside.items?.[event.index];
    inside.opened = event.index + 1;
    if (node.step.kind === 'schedule') node.run.order.ticks++;
    setPhase(change, node, 'open');
  },

  'step.waiting'(change, { step, until, signal, workOrder }) {
    const node = nodeAt(change, step);
    node.wakeAt = until;
    if (signal !== undefined) node.awaits = { signal };
    if (workOrder !== undefined) node.awaits = { workOrder };
    if (node.inside) node.inside.rested = true;
    setPhase(change, node, node.inside ? 'open' : 'waiting');
  },

  'step.requeued'(change, event) {
    const node = nodeAt(change, event.step);
    const task = node.task!;
    if (event.why === 'interrupted') task.deaths++;
    if (event.why === 'answered') {
      const answer = textOf(node.gate!.decision!.value ?? null);
      task.answers = [...(task.answers ?? []), { question: task.question!, answer }];
      task.question = undefined;
    }
    if (event.why === 'retry') {
      task.failures++;
      task.session = undefined;
    }
    node.gate = undefined;
    node.wakeAt = event.at;
    setPhase(change, node, event.at === undefined ? 'ready' : 'waiting');
  },

  'step.stopping'(change, event) {
    const node = nodeAt(change, event.step);
    node.stopping = event.stopping;
    wakeAll(change, node);
  },

  'step.paused'(change, event) {
    const node = nodeAt(change, event.step);
    node.paused = true;
    brake(change, node, 1);
  },

  'step.resumed'(change, event) {
    const node = nodeAt(change, event.step);
    node.paused = false;
    brake(change, node, -1);
  },

  'branch.failing'(change, event) {
    const node = nodeAt(change, event.step);
    node.inside!.failure = event.error;
    wakeAll(change, node);
  },

  'step.ended': endStep,

  'steps.reset'(change, event) {
    const fresh = event.steps.map((path) => redo(change, nodeAt(change, path), event.feedback));
    for (const node of fresh) recountNeeds(change, node);
  },

  'step.kept': keepStep,

  'handoff.revised'(change, { step, revision, summary, outcome }) {
    const node = nodeAt(change, step);
    node.revision = revision;
    change.observer.recorded(node.key, { ...outcome, summary, handoff: { ...outcome.handoff, revision } });
  },

  'loop.extended'(change, event) {
    const inside = nodeAt(change, event.step).inside!;
    inside.extraPasses = (inside.extraPasses ?? 0) + event.passes;
  },

  'schedule.advanced'(change, event) {
    const node = nodeAt(change, event.step);
    node.wakeAt = event.next;
    setPhase(change, node, 'open');
  },

  'gate.opened'(change, event) {
    const node = nodeAt(change, event.step);
    node.gate = { text: event.text, since: change.at };
    setPhase(change, node, 'waiting');
  },

  'gate.decided'(change, { step, decision, seen }) {
    const node = nodeAt(change, step);
    node.gate!.decision = decision;
    remember(change.tree, step, decision);
    if (decision.verdict === 'approved') {
      const { workspace } = node;
      workspace.seen = seen?.tree ?? true;
      // A task that was asked about again still stands behind its gate.
      const gate = (node.task && node.approval?.step) ?? step;
      if (seen) node.approval = { instance: node.instance, step: gate, workspace, seen };
    }
    if (decision.verdict === 'rejected') (node.parent!.inside!.redoing ??= new Set()).add(node);
    setPhase(change, node, 'judging');
  },
};
