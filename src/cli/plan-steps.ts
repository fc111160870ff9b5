import type { BranchStep, Step } from '../workflow/plan.ts';

export interface PlacedStep {
  /** Without indices, as in `fix.test`. */
  path: string;
  step: Step;
}

/** Every step of a plan, children's included, outer ones first. */
export function everyStep(branch: BranchStep, prefix = ''): PlacedStep[] {
  return branch.steps.flatMap((step) => {
    const path = prefix + step.id;
    const body = bodyOf(step);
    return [{ path, step }, ...(body ? everyStep(body, `${path}.`) : [])];
  });
}

function bodyOf(step: Step): BranchStep | undefined {
  if (step.kind === 'branch') return step;
  if (step.kind === 'workflow') return step.child.body;
  return step.kind === 'loop' || step.kind === 'each' ? step.body : undefined;
}
