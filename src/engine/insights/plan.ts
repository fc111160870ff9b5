import type { PlanStep } from '../../protocol/views.ts';
import { drawingOf } from '../../workflow/change/drawing.ts';
import { outlineOf } from '../../workflow/change/outline.ts';
import type { WorkflowPlan } from '../../workflow/plan.ts';

/** A plan's drawing, with the steps of its children too. */
export function planSteps(workflow: WorkflowPlan, prefix = ''): PlanStep[] {
  const { steps } = outlineOf(workflow);
  return drawingOf(workflow).flatMap(({ path, kind, needs }) => {
    const step = steps.get(path)!;
    const owner = step.kind === 'schedule' ? step.body : step;
    return [
      { path: prefix + path, kind, needs: needs.map((need) => prefix + need) },
      ...(owner.kind === 'workflow' ? planSteps(owner.child, `${prefix}${path}.`) : []),
    ];
  });
}
