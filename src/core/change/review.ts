// What a human is shown of a change.

import { drawingOf } from '../../workflow/change/drawing.ts';
import { outlineOf } from '../../workflow/change/outline.ts';
import { isCovered, withoutIndices } from '../../workflow/step-path.ts';
import { formatMoney } from '../../workflow/units.ts';
import type { Review } from '../commands/ruling.ts';
import type { Context } from '../facts.ts';
import { hasStep } from '../names.ts';
import { perhapsRenamed, repeatsIn } from '../repeats.ts';
import type { Proposal, Run } from '../state.ts';
import { isEngineStep, isTask, subtree } from '../tree.ts';
import { replacedIn } from './fate.ts';
import { isAtOrIn, isStalePath, sortResults, type Stored } from './impact.ts';

const MAX_LINES = 500;
const MAX_DRAWN_STEPS = 2000;

/** The proposal format wants a reason. */
export const NO_REASON = 'No reason was given.';

const isWritten = (path: string): boolean => !/@(workspace|result)$/.test(path);

function lines(texts: string[]): string {
  const more = texts.length - MAX_LINES;
  return [...texts.slice(0, MAX_LINES), ...(more > 0 ? [`and ${more} more`] : [])].join('\n');
}

function described({ path, status, cost }: { path: string; status: string; cost: string }): string {
  return `${path} (${status}${cost === '0' ? '' : `, ${formatMoney(cost)}`})`;
}

/** Files are a dependency that the graph does not show. */
function sharedWorkspaceWarning(run: Run, proposal: Proposal, kept: Stored[]): string {
  const outlines = [run.workflow, proposal.plan.workflow].map(outlineOf);
  const uses = (path: string, access: string[]): boolean =>
    outlines.some(({ steps }) => {
      const step = steps.get(path);
      return (
        step !== undefined && isTask(step) && !isEngineStep(step) && access.includes(step.permissions.access)
      );
    });
  const writers = [...proposal.affected].filter((path) => uses(path, ['write']));
  if (writers.length === 0 || proposal.replaces || !kept.some(({ outcome }) => isWritten(outcome.path)))
    return '';
  const files = run.source.plan.needsRepository
    ? 'In a private clone, what the stale steps wrote is saved under a ref and taken back.'
    : 'The workspace is your folder, so what the stale steps wrote stays in it.';
  return `These write a workspace that kept steps have used, whose results may rest on those files: ${writers.slice(0, 20).join(', ')}.\n${files}`;
}

/** A loop's step repeats if any pass is stale, and a fan-out's if it is affected at all. */
export function repeatsOf({ tree }: Context, run: Run, proposal: Proposal, stale: Stored[]): string[] {
  if (proposal.replaces) return [];
  const removed = new Set(proposal.removed);
  // A child goes as a whole, with all that it has finished.
  const dropped = replacedIn(run.root, proposal)
    .flatMap(subtree)
    .filter(({ task, inside, path }) => (task ?? inside?.child) && isStalePath(path, proposal));
  const live = repeatsIn(tree, dropped.toArray(), run.root);
  // An added step may have run under an earlier revision, and been removed since.
  const gone = new Set([...stale.map(({ outcome }) => withoutIndices(outcome.path)), ...proposal.added]);
  const finished = [...(run.root.externals ?? [])].filter((name) => isAtOrIn(name, gone));
  // A rename may take one change or two, or follow a rerun.
  const earlier = repeatsIn(
    tree,
    run.order.runs.slice(0, -1).map(({ root }) => root),
    run.root,
  ).filter((name) => !isCovered(name, run.source.repeat));
  const { workflow } = proposal.plan;
  // Under `--reuse` such a step is reused or held when its turn comes.
  const returning =
    run.source.reusable.length > 0
      ? []
      : earlier.filter((name) => hasStep(workflow, name) && !hasStep(run.workflow, name));
  const { steps } = outlineOf(workflow);
  const isChild = (path: string): boolean => steps.get(path)?.kind === 'workflow';
  const arriving = [...proposal.added, ...proposal.modified.filter(isChild)].map((path) => steps.get(path)!);
  const left = perhapsRenamed(tree, [...(run.root.externals ?? []), ...earlier], workflow, arriving);
  // A step that is only removed runs no second time.
  const isDropped = (name: string): boolean => proposal.added.length === 0 && isAtOrIn(name, removed);
  const redone = [...live, ...finished].filter((name) => !isDropped(name));
  return [...new Set([...redone, ...returning, ...left])].toSorted();
}

const userSteps = (paths: string[]): string[] =>
  paths.filter((path) => !/@(workspace|result|accept)/.test(path));

/** The decision stands only while these do. */
function sectionsOf(run: Run, proposal: Proposal, stale: Stored[]): Review['sections'] {
  const { added, removed, modified, affected, touched, by, reason, replaces } = proposal;
  const begun = replacedIn(run.root, proposal)
    .flatMap(subtree)
    .filter(
      ({ inside, phase, attempts }) =>
        !inside && phase !== 'ended' && (attempts > 0 || (phase !== 'pending' && phase !== 'ready')),
    );
  const undone = [
    ...stale.map(({ outcome }) => outcome),
    ...begun.map(({ path, phase }) => ({ path, status: phase === 'held' ? phase : 'under way', cost: '0' })),
  ].filter(({ path }) => isWritten(path));
  const unaffected = outlineOf(proposal.plan.workflow)
    .steps.keys()
    .filter((path) => !affected.has(path) && !touched.has(path));
  return [
    {
      heading: proposal.waits ? `Proposed by ${by.step ?? by.name}` : 'Reason',
      text: reason === NO_REASON ? '' : reason,
    },
    { heading: 'Definition', text: proposal.diff, format: 'diff' },
    { heading: 'Added', text: lines(userSteps(added)) },
    { heading: 'Removed', text: lines(userSteps(removed)) },
    {
      heading: replaces ? 'Replaced wherever they have not finished' : 'Edited or rewired',
      text: lines(userSteps(modified)),
    },
    {
      heading: replaces ? 'Handed over' : removed.length > 0 ? 'Redone, or dropped if removed' : 'Redone',
      text: lines(undone.map(described)),
    },
    {
      heading: 'Not affected',
      text: replaces ? '' : lines([...unaffected].filter(isWritten)).replaceAll('\n', ', '),
    },
  ];
}

/** These move while unaffected steps go on, which must not keep a human from ever deciding. */
function notesOf({ tree }: Context, run: Run, proposal: Proposal, stored: Stored[]): Review['sections'] {
  const kept = stored.map(({ outcome }) => outcome).filter(({ path }) => isWritten(path));
  const worth = formatMoney(kept.reduce((sum, { cost }) => sum + BigInt(cost), 0n));
  const holds = [...tree.holds.values()].map(
    (hold) => `${hold.step ?? (hold.node.path || 'the run')}: ${hold.reason}`,
  );
  const { spent, limits } = run.order.scope;
  const limit = limits.cost === undefined ? '' : ` of ${formatMoney(limits.cost)}`;
  return [
    { heading: `Kept, at a cost of ${worth}`, text: lines(kept.map(described)) },
    { heading: 'Warning', text: sharedWorkspaceWarning(run, proposal, stored) },
    { heading: 'Holds, which stay until you resolve them', text: lines(holds) },
    { heading: 'Cost so far', text: `${formatMoney(spent.cost)}${limit}. Nothing is refunded.` },
  ];
}

function graphOf({ workflow }: Run, { plan, modified, affected }: Proposal): Review['graph'] {
  if ([workflow, plan.workflow].some((at) => outlineOf(at).steps.size > MAX_DRAWN_STEPS)) return undefined;
  return { before: drawingOf(workflow), after: drawingOf(plan.workflow), modified, affected: [...affected] };
}

export function reviewChange(context: Context, run: Run, proposal: Proposal): Review {
  const { stale, kept } = sortResults(context, run, proposal);
  return {
    title: proposal.replaces
      ? `Replace the agent of ${userSteps(proposal.modified).join(', ')}?`
      : `Change ${run.workflow.name} (${run.order.id}) to revision ${run.revision.number + 1}?`,
    subject: `${proposal.baseDigest} ${proposal.candidateDigest} ${proposal.planDigest}`,
    sections: sectionsOf(run, proposal, stale).filter(({ text }) => text),
    notes: notesOf(context, run, proposal, kept).filter(({ text }) => text),
    repeats: repeatsOf(context, run, proposal, stale),
    repeatsIfApproved: true,
    graph: graphOf(run, proposal),
  };
}
