import type { AttemptResult } from '../../workflow/job.ts';
import { append } from '../../workflow/lists.ts';
import type { AttemptEvent, EventOf } from '../events.ts';
import { account, amountsOf, countAttempt, markStuck, settle } from '../ledger.ts';
import { occupy } from '../occupancy.ts';
import type { Attempt, Node } from '../state.ts';
import {
  currentRun,
  effectOf,
  isEngineStep,
  isSummary,
  isInSchedule,
  isTask,
  isWritingAgent,
  rootOrder,
} from '../tree.ts';
import type { Change, Evolvers } from './index.ts';
import { nodeAt, noteOutside, setPhase, wakeAll } from './nodes.ts';

function attemptOf({ tree }: Change, event: AttemptEvent): Attempt {
  return tree.running.get(event.attemptId)!;
}

/** Checks and the engine's own chores use up no `attempts` limit. */
function count({ node, purpose }: Attempt, by: 1 | -1): void {
  if (purpose === 'check') return;
  node.attempts += by;
  if (!isEngineStep(node.step)) countAttempt(node.scope, by === 1 ? 1n : -1n);
}

/** Recorded at the start, because an attempt that is lost may have done any of it. */
function noteReach({ tree }: Change, node: Node): void {
  const { step, workspace } = node;
  currentRun(rootOrder(tree)).cutOff?.delete(node.path);
  tree.agentRan ||= step.kind === 'agent';
  if (isWritingAgent(step)) {
    workspace.agentWrote = true;
    tree.written.add(workspace.clone?.name ?? '');
  }
  if (isTask(step) && effectOf(tree, step) === 'external') noteOutside(node);
}

function noteFiles(change: Change, node: Node, result: AttemptResult): void {
  const { step, workspace } = node;
  // Outside git, only the order tells that a gate has not seen these files.
  if (isWritingAgent(step) && workspace.seen === true) workspace.seen = undefined;
  if (step.kind === 'result') workspace.final = result.workspace;
  if (step.kind !== 'clone') return;
  workspace.base ??= result.workspace?.commit;
  const { name } = workspace.clone!;
  if (result.end === 'succeeded' && change.tree.undo.delete(name)) wakeAll(change, node.parent!);
}

function noteWriter({ tree: { writes } }: Change, node: Node, operationId: string): void {
  const { step, workspace, run, path } = node;
  const mayWrite =
    isTask(step) && step.permissions.access === 'write' && !['clone', 'result', 'verify'].includes(step.kind);
  if (!workspace.clone || !mayWrite || isInSchedule(node)) return;
  append(writes, run.source.name, { operationId, clone: workspace.clone.name, step: path });
}

function endAttempt(change: Change, event: EventOf<'attempt.ended'>): void {
  const attempt = attemptOf(change, event);
  const { node } = attempt;
  const { result } = event;
  const task = node.task!;
  change.tree.running.delete(attempt.id);
  task.attempt = undefined;
  occupy(attempt.node.workspace, attempt, -1);
  if (attempt.purpose === 'check') {
    task.check = result;
    return setPhase(change, node, 'held');
  }
  if (result.end === 'unstarted') count(attempt, -1);
  if (!event.uncertain) settle(attempt, amountsOf(event.charge), result.usage !== undefined);
  else {
    account(attempt, attempt.granted, amountsOf(event.charge));
    markStuck(attempt, 1n);
    task.uncertain = attempt;
    task.check = isTask(node.step) && node.step.check ? 'due' : undefined;
  }
  task.last = { result, stop: attempt.stop };
  task.session = result.session ?? task.session;
  noteFiles(change, node, result);
  setPhase(change, node, 'judging');
}

export const attemptEvolvers: Evolvers<AttemptEvent> = {
  'attempt.started'(change, event) {
    const node = nodeAt(change, event.step);
    const task = node.task!;
    const attempt: Attempt = {
      id: event.attemptId,
      node,
      purpose: event.check ? 'check' : 'work',
      fromReserve: isSummary(node.step) || task.fromReserve === true,
      granted: amountsOf(undefined),
      used: amountsOf(undefined),
      claiming: event.claims === true,
      refusals: 0,
      stop: undefined,
    };
    change.tree.counters.attempt++;
    change.tree.running.set(attempt.id, attempt);
    node.gate = undefined;
    task.attempt = attempt;
    if (task.fingerprint === undefined) noteWriter(change, node, event.operationId);
    task.fingerprint = event.fingerprint;
    if (event.supersedes) node.run.superseded.delete(node.path);
    if (event.reserve) account(attempt, amountsOf(event.reserve), attempt.used);
    count(attempt, 1);
    occupy(attempt.node.workspace, attempt, 1);
    noteReach(change, node);
    setPhase(change, node, 'running');
  },

  'handoff.acknowledged'(change, event) {
    attemptOf(change, event).claiming = false;
  },

  'attempt.asked'(change, event) {
    attemptOf(change, event).node.task!.question = event.question;
  },

  'attempt.refused'(change, event) {
    attemptOf(change, event).refusals++;
  },

  'attempt.session'(change, event) {
    attemptOf(change, event).node.task!.session = event.session;
  },

  'attempt.metered'(change, event) {
    const attempt = attemptOf(change, event);
    account(attempt, amountsOf(event.granted, attempt.granted), amountsOf(event.used, attempt.used));
    change.observer.touched(attempt.node.run.order);
  },

  'attempt.stopping'(change, event) {
    attemptOf(change, event).stop = event.why;
  },

  'attempt.ended': endAttempt,

  'attempt.reconciled'(change, event) {
    const node = nodeAt(change, event.step);
    const task = node.task!;
    markStuck(task.uncertain!, -1n);
    settle(task.uncertain!, amountsOf(event.charge), false);
    task.uncertain = task.check = undefined;
    task.last = {
      result: event.applied ? { end: 'succeeded', ...event.evidence } : { end: 'stopped', midEffect: false },
    };
    task.last.stop = 'pause';
    setPhase(change, node, 'judging');
  },

  'attempt.fenced'() {},
};
