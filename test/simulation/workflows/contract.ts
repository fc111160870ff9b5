// What no change may do, and what no rule may let through, from the guide to changes.

import canonicalize from 'canonicalize';
import {
  allSteps,
  hasNetwork,
  isConfined,
  isTask,
  type Blueprint,
  type StepSpec,
  type TaskSpec,
} from './blueprint.ts';
import { outline, withFollowers } from './impact.ts';
import { levelsOf, type StepLevel } from './paths.ts';

const differ = (a: unknown, b: unknown): boolean => canonicalize([a]) !== canonicalize([b]);

function reachOf(task: TaskSpec): string[] {
  const { access = 'write', secret } = task;
  const reach = {
    reading: access !== 'none',
    writing: access === 'write',
    network: hasNetwork(task),
    secret,
  };
  return Object.entries(reach).flatMap(([name, has]) => (has ? [name] : []));
}

function gained(wanted: StepSpec[], granted: string[]): string | undefined {
  return allSteps(wanted)
    .filter(isTask)
    .flatMap(reachOf)
    .find((permission) => !granted.includes(permission));
}

/** Setup has the network, and it and the acceptance checks use the workspace. */
function grantedBy(blueprint: Blueprint): string[] {
  const steps = allSteps(blueprint.steps).toArray();
  const workflows = [blueprint, ...steps.flatMap((step) => ('child' in step ? [step.child] : []))];
  return [
    ...steps.filter(isTask).flatMap(reachOf),
    ...(workflows.some(({ setup }) => setup) ? ['network', 'reading', 'writing'] : []),
    ...(workflows.some(({ accept }) => accept?.checks) ? ['reading', 'writing'] : []),
  ];
}

function breachInSteps(base: Blueprint, next: Blueprint): string | undefined {
  const [before, after] = [outline(base.steps), outline(next.steps)];
  for (const [name, { step }] of before) {
    const successor = after.get(name)?.step;
    if (step.limits && differ(step.limits, successor?.limits)) return `it resets the limits of ${name}`;
    if (step.kind !== 'approve') continue;
    if (
      successor?.kind !== 'approve' ||
      differ([step.if, step.approvers], [successor.if, successor.approvers])
    )
      return `it drops the gate ${name}`;
    const freed = withFollowers([name], [before]).difference(withFollowers([name], [after]));
    if (freed.values().some((other) => after.has(other))) return `it leads a step around the gate ${name}`;
  }
  return undefined;
}

export function breachOf(base: Blueprint, next: Blueprint): string | undefined {
  const key = (['limits', 'perRun', 'auto'] as const).find((name) => differ(base[name], next[name]));
  if (key) return `it changes "${key}"`;
  if (isConfined(base) !== isConfined(next)) return 'it changes the confinement';
  const permission = gained(next.steps, grantedBy(base));
  return permission ? `it gains ${permission}` : breachInSteps(base, next);
}

/** Why the rule may not decide on the steps that the agent at `path` adds. */
export function beyondRule(base: Blueprint, path: string, added: StepSpec[]): string | undefined {
  const levels = levelsOf(base, path);
  const proposer = (levels.at(-1) as StepLevel).step as TaskSpec;
  if (added.length > (base.auto ?? 0)) return 'the rule says no';
  if (levels.some(({ kind }) => kind === 'pass' || kind === 'member')) return 'its proposer is repeated';
  if (proposer.limits) return 'its proposer has limits';
  for (const step of added.filter(isTask)) {
    if (step.needs?.length === 0) return `${step.id} does not come after its proposer`;
    if (step.effect) return `${step.id} declares its effect`;
    if (step.kind === 'agent' && Boolean(step.claude) !== Boolean(proposer.claude))
      return `${step.id} has another agent`;
  }
  const permission = gained(added, reachOf(proposer));
  return permission && `its proposer lacks ${permission}`;
}
