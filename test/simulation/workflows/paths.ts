// Where a step's path leads in a blueprint.

import type { Blueprint, StepSpec } from './blueprint.ts';

/** A run's top level has the path `''`, or that of its owner and a dot. */
export type RunLevel = { kind: 'run'; path: string; workflow: Blueprint };
/** `prefix` goes before the id of a sibling to give its path. */
export type StepLevel = { kind: 'step'; path: string; step: StepSpec; siblings: StepSpec[]; prefix: string };
/** A loop's pass, a member of `each` or a schedule's tick. */
type RepeatLevel = { kind: 'pass' | 'member'; path: string; step: StepSpec };
export type Level = RunLevel | StepLevel | RepeatLevel;

const PARTS = /\[\d+\]|\.|@(?:accept|summary)\.\w+|[@\w]+/g;

export function isWithin(path: string, outer: string): boolean {
  // `@accept.NAME` is a step beside `@accept`, and not in it.
  if (!path.startsWith(outer) || outer.endsWith('@accept')) return path === outer;
  return outer === '' || outer.endsWith('.') || path === outer || '.['.includes(path[outer.length]!);
}

export const withoutIndices = (path: string): string => path.replaceAll(/\[\d+\]/g, '');

/** The steps that the engine adds, as the reference describes them. */
function engineStep(id: string, siblings: StepSpec[]): StepSpec {
  if (id === '@accept') return { kind: 'approve', id };
  if (!id.startsWith('@')) throw new Error(`No generated step is called ${id}.`);
  const summary = siblings.find((step) => id === `@summary.${step.id}`)?.summary;
  if (!summary) return { kind: 'run', id, role: 'chore', effect: 'idempotent' };
  return { kind: 'agent', id, role: 'summary', effect: 'none', access: 'none', maxCost: summary.maxCost };
}

function stepsInside(level: Level): StepSpec[] {
  if (level.kind === 'run') return level.workflow.steps;
  return level.step.kind === 'branch' ? level.step.steps : [];
}

/** All that contains the step, outermost first, and last the step itself. */
export function levelsOf(workflow: Blueprint, path: string): Level[] {
  const levels: Level[] = [{ kind: 'run', path: '', workflow }];
  let prefix = '';
  for (const [part] of path.matchAll(PARTS)) {
    const outer = levels.at(-1)!;
    const reached = prefix + part;
    if (part !== '.' && !part.startsWith('[')) {
      const siblings = stepsInside(outer);
      const step = siblings.find(({ id }) => id === part) ?? engineStep(part, siblings);
      levels.push({ kind: 'step', path: reached, step, siblings, prefix });
    } else if (outer.kind !== 'run' && part !== '.') {
      const kind = outer.step.kind === 'branch' && outer.step.loop ? 'pass' : 'member';
      levels.push({ kind, path: reached, step: outer.step });
    } else if (outer.kind !== 'run' && 'child' in outer.step) {
      levels.push({ kind: 'run', path: reached, workflow: outer.step.child });
    }
    prefix = reached;
  }
  return levels;
}
