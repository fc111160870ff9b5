// Paths, keys and ids. All come from positions and counters, so a replay gives the same ones.

import { outlineOf } from '../workflow/change/outline.ts';
import { slotAt, slotOf } from '../workflow/change/slots.ts';
import type { BranchStep, Step, WorkflowPlan } from '../workflow/plan.ts';
import type { HandoffRef } from './outcome.ts';
import type { Node, Run, Tree, WorkOrder } from './state.ts';

/** The gate at which a work order that an agent has started waits. It is no step. */
export const CONTRACT_GATE = '@contract';

/** Of a pass, a member or a run. Keys sort in tree order. */
export function childKey(parentKey: string, index: number): string {
  return parentKey + slotAt(index);
}

export function stepKey(parentKey: string, branch: BranchStep, position: number): string {
  return parentKey + slotOf(branch, position);
}

/** Or the same. A step that was inserted after another has that one's key and a `~`. */
export function isBelow(key: string, outer: string): boolean {
  return key.startsWith(outer) && key[outer.length] !== '~';
}

/** A run's top level has the path `''`; in a child, its owner's path and a dot. */
export function stepPath(parent: Node, id: string): string {
  return parent === parent.run.root ? parent.path + id : `${parent.path}.${id}`;
}

/** A node as messages name it. */
export function nameOf(node: Node): string {
  if (node !== node.run.root) return node.path;
  return node.parent ? node.parent.path : 'the run';
}

export function rootIdOf(id: string): string {
  return /^[^-.]*/.exec(id)![0];
}

export const childOrderId = (tree: Tree): string => `${tree.id}-${tree.counters.order}`;
export const nextRunId = (workOrderId: string, order?: WorkOrder): string =>
  `${workOrderId}.r${(order?.runs.length ?? 0) + 1}`;
export const segmentId = (run: Run): string => `${run.id}.s${run.segment}`;
export const operationId = (tree: Tree, node: Node): string => `${tree.id}.o${node.instance}`;
export const waitId = (tree: Tree, node: Node): string => `${tree.id}.w${node.instance}.${node.attempts}`;
export const handoffId = (tree: Tree, node: Node): string => `${tree.id}.h${node.handoff}`;
export const deliveryIdOf = ({ handoffId, revision }: HandoffRef, to: Node): string =>
  `${handoffId}.${revision}.d${to.instance}`;
export const handoffNumber = (id: string): number => Number(id.slice(id.lastIndexOf('h') + 1));
export const nextAttemptId = (tree: Tree): string => `${tree.id}.a${tree.counters.attempt + 1}`;
export const nextHoldId = (tree: Tree, offset = 0): string =>
  `${tree.id}.x${tree.counters.hold + 1 + offset}`;

const positions = new WeakMap<BranchStep, Map<string, number>>();

export function positionOf(branch: BranchStep, id: string): number | undefined {
  let byId = positions.get(branch);
  if (!byId)
    positions.set(branch, (byId = new Map(branch.steps.map((step, position) => [step.id, position]))));
  return byId.get(id);
}

/** Where a path leads in a root run's plan, whether or not that step is live. Indices may be left out. */
export function locate(
  run: { root: Pick<Node, 'step' | 'key'> },
  path: string,
): { step: Step; key: string } | undefined {
  let step: Step = run.root.step;
  let key = run.root.key;
  for (const [, index, id] of path.matchAll(/\[(\d+)\]|((?:@accept\.|@summary\.)?[^.[]+)/g)) {
    if (index !== undefined) {
      if (!('body' in step)) return undefined;
      step = step.body;
      key = childKey(key, Number(index));
      continue;
    }
    if ('body' in step) step = step.body;
    if (step.kind === 'workflow') step = step.child.body;
    const position: number | undefined = step.kind === 'branch' ? positionOf(step, id!) : undefined;
    if (step.kind !== 'branch' || position === undefined) return undefined;
    key = stepKey(key, step, position);
    step = step.steps[position]!;
  }
  return { step, key };
}

export function stepAt({ body }: WorkflowPlan, path: string): Step | undefined {
  return locate({ root: { step: body, key: '' } }, path)?.step;
}

export const hasStep = (workflow: WorkflowPlan, path: string): boolean =>
  stepAt(workflow, path) !== undefined;

/** The kinds of the steps around this one, which name its stored results and its ledger. */
export function wayTo(workflow: WorkflowPlan, name: string): string | undefined {
  if (!hasStep(workflow, name)) return undefined;
  return Array.from(name.matchAll(/\./g), ({ index }) => stepAt(workflow, name.slice(0, index))?.kind).join();
}

/** Those of its children too, by path without indices. */
export function* namedSteps(workflow: WorkflowPlan, prefix = ''): Generator<[string, Step]> {
  for (const [path, step] of outlineOf(workflow).steps) {
    yield [prefix + path, step];
    if (step.kind === 'workflow') yield* namedSteps(step.child, `${prefix}${path}.`);
  }
}
