// A plan as people draw it: each step, and the siblings that it comes after.

import type { BranchStep, WorkflowPlan } from '../plan.ts';
import { bodyOf } from './outline.ts';

export interface DrawnStep {
  path: string;
  kind: string;
  needs: string[];
}

function* stepsOf(branch: BranchStep, prefix: string): Generator<DrawnStep> {
  for (const step of branch.steps) {
    const path = prefix + step.id;
    const before = [...new Set([...step.needs, ...step.after])];
    yield { path, kind: step.kind, needs: before.map((position) => prefix + branch.steps[position]!.id) };
    const body = bodyOf(step);
    if (body) yield* stepsOf(body, `${path}.`);
  }
}

/** In plan order, by path without indices. A child workflow is one step. */
export function drawingOf(workflow: WorkflowPlan): DrawnStep[] {
  return [...stepsOf(workflow.body, '')];
}
