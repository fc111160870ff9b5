// A plan's flat list of steps, as a tree.

import type { PlanStep } from '../../../src/protocol/views.ts';

/** The ids of the engine's own steps may have a dot, as `@accept.tests` does. */
const LAST_ID = /(?:^|\.)(@[^[]*|[^.]*)$/;

export interface Written extends PlanStep {
  id: string;
  inside: Written[];
}

/** `fix[2].test` gives `test`, and `fix[2]` itself. */
export const idOf = (path: string): string => LAST_ID.exec(path)![1]!;

export function treeOf(steps: PlanStep[]): Written[] {
  const top: Written[] = [];
  const byPath = new Map<string, Written>();
  for (const step of steps) {
    const written: Written = { ...step, id: idOf(step.path), inside: [] };
    byPath.set(step.path, written);
    (byPath.get(step.path.slice(0, -written.id.length - 1))?.inside ?? top).push(written);
  }
  return top;
}
