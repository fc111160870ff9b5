// No step starts before its needs allow, nothing runs behind an unapproved gate, and approvals are of what runs.

import { isExternal, type BranchSpec, type StepSpec } from '../workflows/blueprint.ts';
import type { Level, StepLevel } from '../workflows/paths.ts';
import type { Oracle } from './oracle.ts';
import type { RootRecord } from './record.ts';

type Sibling = Pick<StepLevel, 'step' | 'siblings' | 'prefix'>;

const pathOf = ({ prefix, step }: Sibling): string => prefix + step.id;

function needsOf(at: Sibling): Sibling[] {
  return at.siblings.filter(({ id }) => at.step.needs?.includes(id)).map((step) => ({ ...at, step }));
}

/** The ids of the unapproved gates, or of branches that hold one, that this step stands behind. */
function barriersBefore(root: RootRecord, at: Sibling): string[] {
  return needsOf(at).flatMap((need) => barriersAfter(root, need));
}

/** A step that got past a gate has taken it into account. One that never started passes it on. */
function barriersAfter(root: RootRecord, at: Sibling): string[] {
  const inherited = root.step(pathOf(at)).started ? [] : barriersBefore(root, at);
  return isUnapproved(root, at) ? [...inherited, at.step.id] : inherited;
}

function isUnapproved(root: RootRecord, at: Sibling): boolean {
  const { step } = at;
  const path = pathOf(at);
  const { ended, started, decided } = root.step(path);
  if (step.kind === 'approve') return ended?.status !== 'skipped' && decided?.decision.verdict !== 'approved';
  if (!started) return false;
  if (step.kind === 'workflow') return endsUnapproved(root, step.child.steps, `${path}.`);
  if (step.kind !== 'branch') return false;
  const repeats: string[] = [];
  while (root.steps.has(`${path}[${repeats.length}]`)) repeats.push(`${path}[${repeats.length}]`);
  const bodies = step.each ? repeats : step.loop ? repeats.slice(-1) : [path];
  return bodies.some((body) =>
    endsUnapproved(root, ((root.step(body).endedAs ?? step) as BranchSpec).steps, `${body}.`),
  );
}

function endsUnapproved(root: RootRecord, siblings: StepSpec[], prefix: string): boolean {
  const last = siblings.filter(({ id }) => !siblings.some(({ needs }) => needs?.includes(id)));
  return last.some((step) => barriersAfter(root, { step, siblings, prefix }).length > 0);
}

function faultInStart(root: RootRecord, at: Sibling): string | undefined {
  const needs = needsOf(at).map((need) => ({
    ...root.step(pathOf(need)).ended,
    policy: need.step.onFailure,
  }));
  const { join = 'all' } = at.step;
  if (needs.some(({ status }) => !status)) return 'one of its needs has not ended';
  const gate = barriersBefore(root, at).find((id) => id !== at.step.if?.names);
  if (gate !== undefined) return `it stands behind ${gate}, which was not approved`;
  if (join === 'always' || needs.length === 0) return undefined;
  const ran = needs.filter(({ status }) => status !== 'skipped').length;
  return ran < (join === 'all' ? needs.length : 1)
    ? `its join is "${join}", and ${ran} needs ran`
    : undefined;
}

/** Whether an approval in the same workspace stands before this step, or before a branch around it. */
function isBehindApproval(root: RootRecord, levels: Level[]): boolean {
  const isApproved = (at: Sibling): boolean =>
    (at.step.kind === 'approve' && root.step(pathOf(at)).decided?.decision.verdict === 'approved') ||
    needsOf(at).some(isApproved);
  const outermost = levels.findLastIndex(
    (level) => level.kind === 'run' || ('clone' in level.step && level.step.clone),
  );
  return levels
    .slice(outermost + 1)
    .some((level) => level.kind === 'step' && needsOf(level).some(isApproved));
}

export const gates: Oracle = (bench) => {
  const approvedTrees = new Set<string>();
  const needApprovedTree = new Set<string>();

  return {
    journaled({ root, event, word }) {
      if (event.type === 'gate.decided' && event.decision.verdict === 'approved')
        for (const { tree } of word?.challenge.material.diffs ?? []) approvedTrees.add(tree);
      if (event.type === 'attempt.started' && isBehindApproval(root, root.levels(event.step)))
        needApprovedTree.add(event.attemptId);
      if (event.type !== 'step.started' && event.type !== 'step.ended') return;
      const level = root.levels(event.step).at(-1)!;
      if (level.kind !== 'step') return;
      const fault = event.type === 'step.started' && faultInStart(root, level);
      if (fault) bench.object(`${event.step} started, though ${fault}`);
      const { kind } = level.step;
      if (
        event.type !== 'step.ended' ||
        event.status !== 'succeeded' ||
        (kind !== 'approve' && kind !== 'ask')
      )
        return;
      const verdict = root.step(event.step).decided?.decision.verdict;
      if (verdict !== (kind === 'ask' ? 'answered' : 'approved'))
        bench.object(`${event.step} passed undecided`);
    },

    began({ attemptId, step, place }, state) {
      if (!state || !needApprovedTree.has(attemptId) || approvedTrees.has(state.tree)) return;
      const { spec } = bench.record.attempt(attemptId)!;

      const reachesOutside = spec.effect === 'idempotent' || isExternal(spec, place.confined);
      if (reachesOutside && !spec.role)
        bench.object(`${step} runs on ${state.tree}, which no human has approved`);
    },
  };
};
