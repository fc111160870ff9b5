// Which results a change makes stale, worked out from two blueprints as the guide to changes describes it.

import canonicalize from 'canonicalize';
import { hasNetwork, isTask, type Blueprint, type StepSpec } from './blueprint.ts';
import { isWithin, withoutIndices } from './paths.ts';

/** These change without making anything stale. */
const SETTINGS = {
  timeoutMs: 0,
  retries: 0,
  onFailure: 0,
  stop: 0,
  check: 0,
  maxCost: 0,
  redo: 0,
  limits: 0,
};

export interface Placed {
  step: StepSpec;
  /** Goes before the id of a sibling to give its name. */
  prefix: string;
}

/** By name, which is a path without indices. A child workflow is one step. */
export function outline(steps: StepSpec[], prefix = ''): Map<string, Placed> {
  const inside = (step: StepSpec): Iterable<[string, Placed]> =>
    step.kind === 'branch' ? outline(step.steps, `${prefix}${step.id}.`) : [];
  return new Map(steps.flatMap((step) => [[prefix + step.id, { step, prefix }], ...inside(step)]));
}

/** These steps, all that is in them, and all that comes after them in any of the graphs. */
export function withFollowers(names: Iterable<string>, graphs: Map<string, Placed>[]): Set<string> {
  const reached = new Set(names);
  for (const earlier of reached) {
    for (const [name, { step, prefix }] of graphs.flatMap((graph) => [...graph]))
      if (isWithin(name, earlier) || step.needs?.some((id) => isWithin(earlier, prefix + id)))
        reached.add(name);
  }
  return reached;
}

/** Secrets bring the network with them, so saying it as well is no change, in a child either. */
function spelledOut(step: StepSpec): object {
  const needs = step.needs?.toSorted() ?? [];
  const child = 'child' in step ? { ...step.child, steps: step.child.steps.map(spelledOut) } : undefined;
  const steps = step.kind === 'branch' ? step.steps.map(spelledOut) : undefined;
  return { ...step, needs, network: isTask(step) && hasNetwork(step), child, steps };
}

/** A loop's `until` changes here only along with a step in it. */
function substanceOf(step: StepSpec | undefined): string | undefined {
  return step && canonicalize({ ...spelledOut(step), ...SETTINGS, steps: 0, loop: 0 });
}

export class Impact {
  /** By name. */
  readonly affected: ReadonlySet<string>;
  readonly #prepared: string[];
  readonly #after: Map<string, Placed>;

  /** `prepared` has the prefixes of the branches that gain or lose a preparation, which all their steps come after. */
  constructor(base: Blueprint, next: Blueprint, prepared: string[]) {
    const [before, after] = [outline(base.steps), outline(next.steps)];
    const edited = [...before.keys(), ...after.keys()].filter(
      (name) =>
        prepared.some((prefix) => name.startsWith(prefix)) ||
        substanceOf(before.get(name)?.step) !== substanceOf(after.get(name)?.step),
    );
    this.affected = withFollowers(edited, [before, after]);
    this.#after = after;
    this.#prepared = prepared;
  }

  /** A summary and a clone's result go with their step, and the acceptance is always redone. */
  isStale(path: string): boolean {
    const name = withoutIndices(path).replace('@summary.', '');
    if (this.#prepared.some((prefix) => name === `${prefix}@setup`)) return true;
    if (/@summary\.|\.@result$/.test(path) && this.touches(name.replace('.@result', ''))) return true;
    if (/^@(accept|result)/.test(name) || this.affected.values().some((outer) => isWithin(name, outer)))
      return true;
    return path.matchAll(/\[[1-9]\d*\]/g).some(({ index }) => this.restarts(path.slice(0, index)));
  }

  /** Whether an affected step is somewhere in it. */
  touches(path: string): boolean {
    const name = withoutIndices(path);
    return this.affected.values().some((inner) => inner.startsWith(`${name}.`));
  }

  /** Whether it is a loop whose later passes rested on an affected step. */
  restarts(path: string): boolean {
    const step = this.#after.get(withoutIndices(path))?.step;
    return step?.kind === 'branch' && step.loop !== undefined && this.touches(path);
  }

  /** The path itself, or for a removed step that of the nearest branch that is left. */
  survivorOf(path: string): string {
    // A branch's clone and result last as long as the branch.
    const name = withoutIndices(path).replace(/@summary\.|\.@(result|workspace)$/g, '');
    if (path === '' || this.#after.has(name) || name.startsWith('@')) return path;
    return this.survivorOf(path.replace(/\.?(@summary\.|@accept\.)?[^.]*$/, ''));
  }
}
