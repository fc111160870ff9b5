// A step's slot names its stored results. It keeps the slot through every revision, wherever it moves in the file.

import type { BranchStep, Plan, Step } from '../plan.ts';
import { bodyOf } from './outline.ts';

/** The length goes first, so that slots sort as their numbers do and none begins with another. */
export function slotAt(position: number): string {
  const digits = position.toString(36);
  return `${digits.length}${digits}`;
}

export function slotOf(branch: BranchStep, position: number): string {
  return branch.steps[position]!.slot ?? slotAt(position);
}

/** `~` sorts after all that is below the step before, so a new step is listed where it was inserted. */
function reslot(branch: BranchStep, base: BranchStep, edition: string): BranchStep {
  const before = new Map(
    base.steps.map((step, position) => [step.id, { step, slot: slotOf(base, position) }]),
  );
  let anchor = '0';
  const steps = branch.steps.map((step, position): Step => {
    const old = before.get(step.id);
    if (old?.step.kind !== step.kind) return { ...step, slot: `${anchor}~${edition}${slotAt(position)}` };
    anchor = old.slot.split('~')[0]!;
    const slotted = { ...step, slot: old.slot };
    if (slotted.kind === 'branch') return reslot(slotted, bodyOf(old.step)!, edition);
    if (slotted.kind !== 'loop' && slotted.kind !== 'each') return slotted;
    return { ...slotted, body: reslot(slotted.body, bodyOf(old.step)!, edition) };
  });
  return { ...branch, steps };
}

/** A rerun keeps its plan's slots but counts revisions afresh, so a new slot names the run too. */
export function withSlotsOf(base: Plan, candidate: Plan, run: number, revision: number): Plan {
  const body = reslot(candidate.workflow.body, base.workflow.body, slotAt(run) + slotAt(revision));
  return { ...candidate, workflow: { ...candidate.workflow, body } };
}
