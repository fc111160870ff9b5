// What people and agents have asked to change. A request's reason names its draft, and so the journal does too.

import type { EventOf } from '../../../src/core/events.ts';
import type { Blueprint, StepSpec, TaskSpec } from '../workflows/blueprint.ts';
import { Impact, outline } from '../workflows/impact.ts';
import { isWithin, levelsOf, withoutIndices, type StepLevel } from '../workflows/paths.ts';

export type Draft =
  | { kind: 'file'; blueprint: Blueprint }
  | { kind: 'steps'; proposer: string; steps: StepSpec[] }
  | { kind: 'agent'; step: string; claude: boolean; model: string | undefined };

export interface ProposalRecord {
  proposed: EventOf<'change.proposed'>;
  draft: Draft;
  base: Blueprint;
  next: Blueprint;
  impact: Impact;
  decision?: 'approved' | 'rejected';
}

function withSteps(base: Blueprint, { proposer, steps }: Extract<Draft, { kind: 'steps' }>): Blueprint {
  const next = structuredClone(base);
  const { siblings, step } = levelsOf(next, proposer).at(-1) as StepLevel;
  siblings.push(...steps.map((added) => ({ needs: [step.id], ...added })));
  return next;
}

/** A step can finish while the successor is probed, so the journal has to say which ones it was still in time for. */
function withAgent(
  base: Blueprint,
  { step: outer, claude, model }: Extract<Draft, { kind: 'agent' }>,
  isInTime: (name: string, step: TaskSpec) => boolean,
): Blueprint {
  const next = structuredClone(base);
  const agents = [...outline(next.steps)].flatMap(([name, { step }]) =>
    step.kind === 'agent' ? [{ name, step }] : [],
  );
  for (const { name, step } of agents) {
    if (!isWithin(name, withoutIndices(outer)) || !isInTime(name, step)) continue;
    Object.assign(step, {
      claude,
      model: model ?? (Boolean(step.claude) === claude ? step.model : undefined),
    });
  }
  for (const { step } of agents) {
    const source = agents.find((other) => other.step.id === step.keys?.continue)?.step;
    if (source && Boolean(source.claude) !== Boolean(step.claude)) delete step.keys!.continue;
  }
  return next;
}

export function proposalOf(
  proposed: EventOf<'change.proposed'>,
  draft: Draft,
  base: Blueprint,
  hasEnded: (path: string) => boolean,
): ProposalRecord {
  const isInTime = (name: string, { keys }: TaskSpec): boolean =>
    proposed.impact.modified.includes(name) && !(keys?.continue && hasEnded(name));
  const next =
    draft.kind === 'file'
      ? draft.blueprint
      : draft.kind === 'steps'
        ? withSteps(base, draft)
        : withAgent(base, draft, isInTime);
  // Only the compiler knows where a workflow needs them.
  const prepared = [...proposed.impact.added, ...proposed.impact.removed].flatMap(
    (name) => /^(.*)@(?:setup|workspace)$/.exec(name)?.[1] ?? [],
  );
  return { proposed, draft, base, next, impact: new Impact(base, next, prepared) };
}
