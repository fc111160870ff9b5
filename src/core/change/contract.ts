// What no proposal may touch, whoever makes it.

import { dependentsOf } from '../../workflow/change/formats.ts';
import { bodyOf, outlineOf } from '../../workflow/change/outline.ts';
import type { Plan, Step, WorkflowPlan } from '../../workflow/plan.ts';
import { wayTo } from '../names.ts';
import { isTask, stepsIn } from '../tree.ts';

const NEW_RUN = 'That takes a new run: "praxis rerun" after this one has failed, or "praxis run".';

const same = (a: unknown, b: unknown): boolean => JSON.stringify(a) === JSON.stringify(b);

/** Each thing that a step may reach, in words. */
function* permissionsOf(step: Step): Generator<string> {
  if (!isTask(step) || step.kind === 'clone' || step.kind === 'result') return;
  const { access, network, secrets, read, write } = step.permissions;
  if (access !== 'none') yield 'reading the workspace';
  if (access === 'write') yield 'writing the workspace';
  if (network === true) yield 'the whole network';
  for (const host of Array.isArray(network) ? network : []) yield `the host ${host}`;
  for (const name of secrets) yield `the secret ${name}`;
  for (const path of read) yield `reading ${path}`;
  for (const path of write) yield `writing ${path}`;
  if (step.kind === 'agent' && step.trust) yield "the repository's hooks";
}

/** The first thing that `wanted` may reach and `granted` may not. */
export function excessOf(wanted: Iterable<Step>, granted: Iterable<Step>): string | undefined {
  const allowed = new Set(Iterator.from(granted).flatMap(permissionsOf));
  const isCovered = (permission: string): boolean =>
    allowed.has(permission) || (permission.startsWith('the host ') && allowed.has('the whole network'));
  return Iterator.from(wanted)
    .flatMap(permissionsOf)
    .find((permission) => !isCovered(permission));
}

/** The limits in a child count too, because a child is replaced as a whole. */
function limitsOf(step: Step | undefined): unknown[] {
  if (!step) return [];
  const steps = step.kind === 'workflow' ? [...stepsIn(step)] : [step, bodyOf(step)];
  const all = steps.flatMap((at) => [
    at?.limits,
    ...(at?.kind === 'workflow' ? [at.child.limits, at.child.runLimits] : []),
  ]);
  return all.filter((limits) => limits && Object.keys(limits).length > 0);
}

function limitsBreach(base: WorkflowPlan, candidate: WorkflowPlan): string | undefined {
  const remedy = 'Leave it as it was in the file, and use "praxis limit".';
  if (!same([base.limits, base.runLimits], [candidate.limits, candidate.runLimits]))
    return `It changes "limits". ${remedy}`;
  const { steps } = outlineOf(candidate);
  for (const [path, step] of outlineOf(base).steps) {
    const limits = limitsOf(step);
    if (limits.length === 0) continue;
    const next = steps.get(path);
    if (
      same(limits, limitsOf(next)) &&
      step.kind === next!.kind &&
      wayTo(base, path) === wayTo(candidate, path)
    )
      continue;
    return `It renames, moves, removes or changes the limits of ${path}, which would reset their ledger. ${remedy}`;
  }
  return undefined;
}

function acceptanceBreach(base: WorkflowPlan, candidate: WorkflowPlan): string | undefined {
  const checks = ({ body }: WorkflowPlan): string[][] =>
    body.steps.flatMap((step) => (step.kind === 'verify' ? [[step.id, step.command]] : []));
  const by = ({ body }: WorkflowPlan): string | undefined =>
    body.steps.find((step) => step.kind === 'accept')?.when;
  const keepsHuman = by(base) === by(candidate) || (by(base) === undefined && by(candidate) === 'unseen');
  return same(checks(base), checks(candidate)) && keepsHuman
    ? undefined
    : `It changes how the work is accepted. ${NEW_RUN}`;
}

/** Who decides each gate in a step, and when it is asked. */
function gatesIn(step: Step | undefined): unknown[] {
  const steps = step?.kind === 'workflow' ? [...stepsIn(step)] : [step];
  const gates = steps.flatMap((at) => (at?.kind === 'approve' ? [[at.id, at.approvers, at.if?.source]] : []));
  return gates.length > 0 ? [step!.if?.source, ...gates] : [];
}

function behind(workflow: WorkflowPlan, path: string): Set<string> {
  const { tasks, names } = outlineOf(workflow);
  const dependents = dependentsOf(tasks);
  const reached = new Set(names.keys().filter((id) => names.get(id) === path));
  for (const id of reached) for (const next of dependents.get(id) ?? []) reached.add(next);
  return new Set(reached.values().map((id) => names.get(id)!));
}

function gateBreach(base: WorkflowPlan, candidate: WorkflowPlan): string | undefined {
  const { steps } = outlineOf(candidate);
  for (const [path, step] of outlineOf(base).steps) {
    const gates = gatesIn(step);
    if (gates.length === 0) continue;
    if (!same(gates, gatesIn(steps.get(path))))
      return `It drops the gate ${path}, or changes its "if" or "approvers". ${NEW_RUN}`;
    const guarded = behind(candidate, path);
    const freed = behind(base, path)
      .values()
      .find((name) => steps.has(name) && !name.includes('@') && !guarded.has(name));
    if (freed !== undefined) return `It takes ${freed} out from behind the gate ${path}. ${NEW_RUN}`;
  }
  return undefined;
}

function authorityBreach(base: Plan, candidate: Plan): string | undefined {
  const [before, after] = [base.workflow, candidate.workflow];
  if (base.confined !== candidate.confined) {
    return `It ${base.confined ? 'would end the confinement. Add "sandbox: true".' : `brings in an agent or a sandbox. ${NEW_RUN}`}`;
  }
  for (const [key, ours, theirs] of [
    ['workspace', before.body.workspace, after.body.workspace],
    ['protect', before.protect, after.protect],
    ['changes', before.autoChange?.source, after.autoChange?.source],
  ] as const) {
    if (!same(ours, theirs)) return `It changes "${key}". ${NEW_RUN}`;
  }
  if (candidate.needsRepository && !base.needsRepository)
    return `It brings in a workspace with a branch. ${NEW_RUN}`;
  const excess = excessOf(stepsIn(after.body), stepsIn(before.body));
  return excess === undefined ? gateBreach(before, after) : `It gains a permission: ${excess}. ${NEW_RUN}`;
}

/** Why the candidate is another contract, with what to do instead. */
export function contractBreach(base: Plan, candidate: Plan): string | undefined {
  return (
    authorityBreach(base, candidate) ??
    limitsBreach(base.workflow, candidate.workflow) ??
    acceptanceBreach(base.workflow, candidate.workflow)
  );
}
