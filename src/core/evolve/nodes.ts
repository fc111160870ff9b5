// Making, moving and dropping nodes, with the counts that spare every later decision a scan.

import type { Step } from '../../workflow/plan.ts';
import { partsOf } from '../../workflow/step-path.ts';
import type { CloneNames } from '../events.ts';
import { openScope, ownScopes } from '../ledger.ts';
import { childKey, stepPath } from '../names.ts';
import type { Load, Node, Phase, Run, Scope, Tree, Workspace } from '../state.ts';
import { isTask, lineage, sibling, subtree } from '../tree.ts';
import type { Change } from './index.ts';

interface Placement {
  path: string;
  key: string;
  position: number;
  parent: Node | undefined;
  run: Run;
  scope: Scope;
  workspace: Workspace;
}

export function createNode({ tree, observer }: Change, step: Step, placement: Placement): Node {
  const node: Node = {
    step,
    path: placement.path,
    key: placement.key,
    position: placement.position,
    parent: placement.parent,
    run: placement.run,
    phase: 'pending',
    unmet: step.needs.length + step.after.length,
    instance: 0,
    startedAt: undefined,
    scope: placement.scope,
    workspace: placement.workspace,
    cost: 0n,
    attempts: 0,
    handoff: 0,
    revision: 0,
    consumed: undefined,
    ending: undefined,
    wakeAt: undefined,
    load: undefined,
    loads: { running: 0, queued: 0, sleeping: 0 },
    brakes: 0,
    task: isTask(step) ? { failures: 0, deaths: 0 } : undefined,
    inside: undefined,
    approval: undefined,
    ranIn: 0,
    // Most nodes get these, and one shape for all keeps every walk of the tree fast.
    item: undefined,
    externals: undefined,
    touchedOutside: undefined,
  };
  tree.nodes.set(node.path, node);
  const siblings = node.parent?.inside;
  if (siblings) {
    siblings.children.set(node.position, node);
    siblings.open++;
  }
  if (node.unmet === 0) observer.wake(node);
  return node;
}

export function createChild(change: Change, parent: Node, step: Step, position: number): Node {
  const path = step.id ? stepPath(parent, step.id) : `${parent.path}[${position}]`;
  const { run, scope, workspace } = parent;
  const key = step.slot === undefined ? childKey(parent.key, position) : parent.key + step.slot;
  const node = createNode(change, step, { path, key, position, parent, run, scope, workspace });
  if (step.limits) {
    const name = ledgerName(node);
    node.scope = run.scopes.get(name) ?? openScope('step', scope, step.limits);
    run.scopes.set(name, node.scope);
  }
  if (step.kind === 'agent' && step.maxCost)
    node.scope = openScope('operation', node.scope, { cost: step.maxCost });
  return node;
}

/** Every pass of a loop gets the same name, so a loop cannot get around a limit inside it. */
function ledgerName(node: Node): string {
  return [...lineage(node)]
    .map((at) => (at.parent?.step.kind === 'loop' ? '*' : at.step.id || at.position))
    .join('/');
}

export function openInside(change: Change, node: Node, names: CloneNames | undefined): void {
  const { step } = node;
  node.inside = { children: new Map(), open: 0, opened: 0, busyMembers: 0, runningMembers: 0 };
  setPhase(change, node, 'open');
  if (step.kind !== 'branch') return;
  if (step.workspace?.type === 'branch') node.workspace = newClone(change.tree, node, names);
  for (const [position, child] of step.steps.entries()) createChild(change, node, child, position);
}

export const cloneNameOf = ({ run, path }: Node): string => [run.source.name, ...partsOf(path)].join('.');

function newClone(tree: Tree, node: Node, names: CloneNames | undefined): Workspace {
  const name = cloneNameOf(node);
  const clone = {
    name,
    branch: names?.branch ?? `praxis/${name.replaceAll('.', '-')}`,
    from: names?.from ?? node.workspace.clone?.branch ?? node.run.source.origin.base ?? 'HEAD',
  };
  return { clone, users: 0, exclusive: false, agentWrote: tree.written.has(clone.name) };
}

export function startClocks(node: Node, at: number): void {
  node.startedAt = at;
  if (node.scope !== node.parent?.scope) for (const scope of ownScopes(node)) scope.startedAt ??= at;
}

/** Forgets all that is below a node. */
export function dropInside({ tree }: Change, node: Node): void {
  if (!node.inside) return;
  for (const below of subtree(node)) if (below !== node) tree.nodes.delete(below.path);
  node.inside.children.clear();
}

/** Takes a node out of its branch, with all that is below it. Nothing in it is running. */
export function retire(change: Change, node: Node): void {
  const siblings = node.parent!.inside!;
  if (node.phase !== 'ended') siblings.open--;
  siblings.redoing?.delete(node);
  node.redone ||= node.phase !== 'pending';
  for (const below of [...subtree(node)].toReversed()) {
    below.wakeAt = undefined;
    setPhase(change, below, 'ended');
  }
  dropInside(change, node);
}

/** The next occurrence of a retired step, which carries on its accounts. */
export function succeed(change: Change, old: Node, step: Step, position: number): Node {
  const node = createChild(change, old.parent!, step, position);
  const { cost, attempts, handoff, revision, item, paused, feedback, redone, externals, touchedOutside } =
    old;
  Object.assign(node, {
    cost,
    attempts,
    handoff,
    revision,
    item,
    paused,
    feedback,
    redone,
    externals,
    touchedOutside,
  });
  node.brakes = paused ? 1 : 0;
  // A step that someone canceled before it began stays canceled.
  if (old.stopping?.outcome === 'cancel' && !old.ending) node.stopping = old.stopping;
  return node;
}

export function noteOutside(node: Node): void {
  for (let at: Node | undefined = node; at && !at.touchedOutside; at = at.parent) at.touchedOutside = true;
}

export function recountNeeds({ observer }: Change, node: Node): void {
  const before = [...node.step.needs, ...node.step.after];
  node.unmet = before.filter((position) => sibling(node, position).phase !== 'ended').length;
  observer.wake(node);
}

export function wakeAll({ observer }: Change, node: Node): void {
  for (const below of subtree(node)) if (below.phase !== 'ended') observer.wake(below);
}

export function setPhase(change: Change, node: Node, phase: Phase): void {
  if (node.phase === 'waiting') change.tree.waiting.delete(node);
  if (phase === 'waiting') change.tree.waiting.add(node);
  node.phase = phase;
  const load = loadOf(node);
  if (load !== node.load) {
    if (load) addLoad(change, node, load, 1);
    if (node.load) addLoad(change, node, node.load, -1);
    node.load = load;
  }
  change.observer.touched(node.run.order);
  change.observer.wake(node);
  for (const gate of node.parent?.inside?.redoing ?? []) change.observer.wake(gate);
  // An approved change may be waiting for this step to settle.
  const top = change.tree.orders.get(change.tree.id)!.runs.at(-1)!;
  if (top.proposals) change.observer.wake(top.root);
}

function loadOf(node: Node): Load | undefined {
  if (node.phase === 'running') return 'running';
  if (node.phase === 'ready') return 'queued';
  if (node.phase !== 'waiting' && node.phase !== 'open') return undefined;
  return node.wakeAt === undefined ? undefined : 'sleeping';
}

export function brake(change: Change, node: Node, by: 1 | -1): void {
  const wasBusy = isBusy(node);
  node.brakes += by;
  recountMember(change, node, wasBusy, node.loads.running > 0);
  if (node.parent && node.brakes === (by === 1 ? 1 : 0)) {
    addLoad(change, node.parent, 'queued', -by * node.loads.queued);
    addLoad(change, node.parent, 'sleeping', -by * node.loads.sleeping);
  }
  for (const below of subtree(node)) change.observer.touched(below.run.order);
  wakeAll(change, node);
}

function addLoad(change: Change, from: Node, load: Load, amount: number): void {
  for (let node: Node | undefined = from; node; node = node.parent) {
    const { loads } = node;
    const wasBusy = isBusy(node);
    const wasRunning = loads.running > 0;
    // By name, since a computed key is several times slower, at every level.
    if (load === 'running') loads.running += amount;
    else if (load === 'queued') loads.queued += amount;
    else loads.sleeping += amount;
    recountMember(change, node, wasBusy, wasRunning);
    if (node.brakes > 0 && load !== 'running') return;
  }
}

function isBusy(node: Node): boolean {
  return node.loads.running > 0 || (node.brakes === 0 && node.loads.queued > 0);
}

function recountMember({ observer }: Change, node: Node, wasBusy: boolean, wasRunning: boolean): void {
  if (node.parent?.step.kind !== 'each') return;
  const inside = node.parent.inside!;
  inside.busyMembers += Number(isBusy(node)) - Number(wasBusy);
  inside.runningMembers += Number(node.loads.running > 0) - Number(wasRunning);
  if (wasBusy && !isBusy(node)) observer.wake(node.parent);
}

export function nodeAt({ tree }: Change, path: string): Node {
  const node = tree.nodes.get(path);
  if (!node) throw new Error(`The journal of ${tree.id} names the step "${path}", which is not live.`);
  return node;
}
