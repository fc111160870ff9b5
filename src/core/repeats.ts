// Which outside effects a redo, a change or a new run could bring about a second time.

import type { Step, WorkflowPlan } from '../workflow/plan.ts';
import { withoutIndices } from '../workflow/step-path.ts';
import { hasStep } from './names.ts';
import type { Node, Tree } from './state.ts';
import { effectOf, hasExternalStep, isTask, subtree } from './tree.ts';

/** The external steps that running these nodes again would repeat: those that have finished, or yet may. */
export function repeatsIn(tree: Tree, nodes: Node[], from: Node): string[] {
  const finished = nodes.flatMap(({ externals }) => [...(externals ?? [])]);
  const underWay = nodes
    .flatMap((node) => [...subtree(node)])
    .filter(
      ({ step, task }) =>
        isTask(step) && (task?.attempt ?? task?.uncertain) && effectOf(tree, step) === 'external',
    )
    .map(({ path }) => withoutIndices(path));
  const prefix = withoutIndices(from.path);
  return [...new Set([...finished, ...underWay])].map((path) => path.slice(prefix.length)).toSorted();
}

/** An effect is known by its path alone. If that is gone from `workflow` and an external step arrives, they may be one. */
export function perhapsRenamed(
  tree: Tree,
  effects: string[],
  workflow: WorkflowPlan,
  arriving: Step[],
): string[] {
  if (!arriving.some((step) => hasExternalStep(tree, step))) return [];
  const doneAhead = tree.doneAhead?.keys().map(withoutIndices) ?? [];
  return [...effects, ...doneAhead].filter((name) => !hasStep(workflow, name));
}
