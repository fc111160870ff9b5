// Questions about the live tree. Nothing here changes it.

import type { Step, TaskStep } from '../workflow/plan.ts';
import type { Effect, HoldReason, StepError } from '../workflow/vocabulary.ts';
import type { Hold, Node, Run, Tree, WorkOrder, Workspace } from './state.ts';

export const rootOrder = (tree: Tree): WorkOrder => tree.orders.get(tree.id)!;
export const currentRun = (order: WorkOrder): Run => order.runs.at(-1)!;
export const isTopLevel = (node: Node): boolean => node === node.run.root;
export const isTask = (step: Step): step is TaskStep => 'permissions' in step;
export const isEngineStep = (step: Step): boolean => step.id.startsWith('@');
export const isSummary = (step: Step): boolean => step.kind === 'agent' && step.summarizes !== undefined;
export const isWritingAgent = (step: Step): boolean =>
  step.kind === 'agent' && step.permissions.access === 'write';
export const isLive = (tree: Tree, node: Node): boolean =>
  node.phase !== 'ended' && tree.nodes.get(node.path) === node;

/** Its gate takes an answer, and not an approval. */
export function isQuestion({ step, task }: Node): boolean {
  return step.kind === 'ask' || task?.question !== undefined;
}

/** The step and all that is written inside it, children included. */
export function* stepsIn(step: Step): Generator<Step> {
  yield step;
  if (step.kind === 'branch') for (const inner of step.steps) yield* stepsIn(inner);
  else if (step.kind === 'workflow') yield* stepsIn(step.child.body);
  else if ('body' in step) yield* stepsIn(step.body);
}

/** Whether anything in the step works in the workspace around it, and not in a clone of its own. */
export function usesOuterWorkspace(step: Step): boolean {
  if (isTask(step)) return step.kind !== 'result' && step.permissions.access !== 'none';
  if (step.kind === 'branch') return step.workspace?.type !== 'branch' && step.steps.some(usesOuterWorkspace);
  if (step.kind === 'workflow') return usesOuterWorkspace(step.child.body);
  return 'body' in step && usesOuterWorkspace(step.body);
}

export function needsWorkspaceAlone(step: Step): boolean {
  return isWritingAgent(step) || step.kind === 'clone';
}

export function sibling(node: Node, position: number): Node {
  return node.parent!.inside!.children.get(position)!;
}

export function* lineage(node: Node): Generator<Node> {
  for (let at: Node | undefined = node; at; at = at.parent) yield at;
}

export function contains(outer: Node, node: Node): boolean {
  return lineage(node).some((at) => at === outer);
}

/** The node and all below it, in tree order. */
export function* subtree(node: Node): Generator<Node> {
  yield node;
  for (const child of node.inside?.children.values() ?? []) yield* subtree(child);
}

/** The step and every sibling that comes after it, however indirectly. */
export function downstream(node: Node): Node[] {
  const found = new Set([node]);
  for (const reached of found) {
    for (const position of reached.step.dependents) found.add(sibling(node, position));
  }
  return [...found].toSorted((a, b) => a.position - b.position);
}

export function holdOf(node: Node, reason: HoldReason): Hold | undefined {
  return node.holds?.values().find((hold) => hold.reason === reason);
}

export function isBraked(node: Node): boolean {
  for (let at: Node | undefined = node; at; at = at.parent) if (at.brakes > 0) return true;
  return false;
}

export function isPaused(node: Node): boolean {
  return lineage(node).some((at) => at.paused === true);
}

export function effectOf(tree: Tree, step: TaskStep): Effect {
  return tree.unconfined && !step.effectDeclared ? 'external' : step.effect;
}

export function hasExternalStep(tree: Tree, step: Step): boolean {
  return stepsIn(step).some((inner) => isTask(inner) && effectOf(tree, inner) === 'external');
}

export function isInterruptible(tree: Tree, step: TaskStep): boolean {
  if (step.stop) return step.stop === 'interrupt';
  return step.kind === 'agent' || effectOf(tree, step) !== 'external';
}

/** Why a step may not go on, when something around it is ending. `join: always` steps outlast a failure. */
export function stopFromAbove(node: Node): StepError | undefined {
  for (let at = node; at.parent; at = at.parent) {
    const { stopping, inside } = at.parent;
    const isSpared = !inside!.failure || at.inside?.failure || at.step.join === 'always';
    const cause = stopping?.error ?? (isSpared ? undefined : inside!.failure);
    if (cause) return { kind: 'canceled', message: cause.message };
  }
  return undefined;
}

/** What a failure of this step leads to. Inside a branch that gives up, it is the branch that takes the failure. */
export function failurePolicy(node: Node): 'hold' | 'fail' | 'continue' {
  if (node.step.onFailure) return node.step.onFailure;
  for (let at = node.parent; at; at = at.parent) {
    if (at.step.onFailure) return at.step.onFailure === 'hold' ? 'hold' : 'fail';
  }
  return 'hold';
}

/** When the step's own `timeout` falls due. A task's is measured by the coordinator, so that sleep does not count. */
export function deadlineOf(node: Node): number | undefined {
  if (node.task || node.step.timeoutMs === undefined || node.stopping) return undefined;
  return node.phase === 'open' || node.phase === 'waiting'
    ? node.startedAt! + node.step.timeoutMs
    : undefined;
}

/** The next time after `now` at which the node has to be looked at. */
export function dueAfter(node: Node, now: number): number | undefined {
  const deadline = deadlineOf(node);
  if (deadline === undefined && node.wakeAt === undefined) return undefined;
  const times = [node.wakeAt, deadline].filter((time): time is number => time !== undefined && time > now);
  return times.length > 0 ? Math.min(...times) : undefined;
}

/** An agent wrote here, and no gate has shown the files as they ended up. */
export function isUnseen({ agentWrote, seen, final }: Workspace): boolean {
  return agentWrote && seen !== (final?.tree ?? true);
}

/** A schedule cannot be changed, and lives long, so nothing is kept in it for a change. */
export function isInSchedule(node: Node): boolean {
  return lineage(node).some(({ step }) => step.kind === 'schedule');
}
