import type { PlanStep } from '../../../src/protocol/views.ts';
import { withoutIndices } from '../../../src/workflow/step-path.ts';
import { idOf } from '../graph/plan.ts';

/** The paths of all that leads to a gate or to a branch around it, less the gate's own needs. */
export function furtherUp(gate: string, plan: PlanStep[]): string[] {
  const needsOf = new Map(plan.map(({ path, needs }) => [path, needs]));
  const ids = gate.split('.');
  return ids.flatMap((id, depth) => {
    const around = ids.slice(0, depth);
    const direct = new Set(needsOf.get(withoutIndices([...around, id].join('.'))));
    const all = new Set(direct);
    for (const path of all) for (const need of needsOf.get(path)!) all.add(need);
    const found = depth === ids.length - 1 ? all.difference(direct) : all;
    return Array.from(found, (path) => [...around, idOf(path)].join('.'));
  });
}
