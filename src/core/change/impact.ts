// What a proposal does to a run: to its steps, its live nodes and its stored results.

import { workflowDefinitionDigest, type WorkflowDefinition } from '../../workflow/change/formats.ts';
import { END, outlineOf, SETTINGS } from '../../workflow/change/outline.ts';
import { preflightWorkflowChange } from '../../workflow/change/preflight.ts';
import { digestOf } from '../../workflow/digest.ts';
import type { WorkflowPlan } from '../../workflow/plan.ts';
import { isWithin, withoutIndices } from '../../workflow/step-path.ts';
import type { Impact, Proposer } from '../events.ts';
import { NotLoaded, type Context } from '../facts.ts';
import { isBelow } from '../names.ts';
import type { Outcome } from '../outcome.ts';
import type { Outdated, Proposal, Run } from '../state.ts';

/** Acceptance evidence is always redone. */
const isEvidence = ({ kind }: Pick<Outcome, 'kind'>): boolean =>
  kind === 'result' || kind === 'verify' || kind === 'accept';

/** The protected digests belong to the run's contract, so a candidate is given them only once it is known to keep it. */
function definitionOf(
  { id, order }: Run,
  workflow: WorkflowPlan,
  revision: number,
  parentDigest: string | null,
): WorkflowDefinition {
  const part = (name: string): string => digestOf([order.contract.digest, name]);
  return {
    format: 'aiws-dynamic/1',
    workOrderId: order.id,
    runId: id,
    revision,
    parentDigest,
    authorityDigest: part('authority'),
    limitsDigest: part('limits'),
    acceptanceDigest: part('acceptance'),
    tasks: outlineOf(workflow).tasks,
  };
}

export interface Assessment {
  baseDigest: string;
  candidateDigest: string;
  proposalDigest: string;
  impact: Impact;
}

export function assess(
  run: Run,
  candidate: WorkflowPlan,
  about: { proposalId: string; by: Proposer; reason: string },
): Assessment {
  const { revision, workflow } = run;
  const base = definitionOf(run, workflow, revision.number, revision.parentDigest);
  const baseDigest = workflowDefinitionDigest(base);
  const preflight = preflightWorkflowChange(base, {
    format: 'aiws-change/1',
    proposalId: about.proposalId,
    baseDigest,
    proposedBy: {
      principalId: about.by.name.slice(0, 256),
      kind: about.by.step === undefined ? 'HUMAN' : 'AGENT',
    },
    reason: about.reason.toWellFormed(),
    candidate: definitionOf(run, candidate, revision.number + 1, baseDigest),
  });
  const [before, after] = [outlineOf(workflow), outlineOf(candidate)];
  const named = (ids: string[]): string[] => ids.map((id) => after.names.get(id) ?? before.names.get(id)!);
  const steps = (ids: string[]): string[] =>
    named(ids).filter((name) => name !== SETTINGS && !name.endsWith(END));
  const evidence = candidate.body.steps.filter(isEvidence);
  const affected = [...new Set([...steps(preflight.affected), ...evidence.map(({ id }) => id)])];
  const touched = named(preflight.affected)
    .filter((name) => name.endsWith(END))
    .map((name) => name.slice(0, -END.length));
  const isRestarted = (path: string): boolean =>
    after.steps.get(path)?.kind === 'loop' && affected.some((name) => isWithin(name, path));
  const [added, removed, modified] = [preflight.added, preflight.removed, preflight.modified].map(steps) as [
    string[],
    string[],
    string[],
  ];
  const { candidateDigest, proposalDigest } = preflight;
  return {
    baseDigest,
    candidateDigest,
    proposalDigest,
    impact: { added, removed, modified, affected, touched, restarted: touched.filter(isRestarted) },
  };
}

export interface Stored {
  key: string;
  outcome: Outcome;
}

export interface Sorted {
  stale: Stored[];
  /** Ended steps with something stale in them. They open again, around what is kept. */
  reopened: Stored[];
  kept: Stored[];
}

/** Every later pass rests on the first, so a change inside a loop leaves nothing of them. */
function isInLaterPass(path: string, restarted: Set<string>): boolean {
  return (
    restarted.size > 0 &&
    path.matchAll(/\[[1-9]\d*\]/g).some(({ index }) => restarted.has(withoutIndices(path.slice(0, index))))
  );
}

const isCanceledMember = ({ status, item, overtaken }: Outcome): boolean =>
  status === 'canceled' && item !== undefined && !overtaken;

/** A step that was canceled, or kept back by another, has no result, and is due again if its branch opens again. */
export function canStand(outcome: Outcome): boolean {
  const { kind, status, error } = outcome;
  if (kind === 'clone' || isEvidence(outcome)) return false;
  if (status === 'skipped') return error?.kind !== 'blocked';
  return status !== 'stale' && (status !== 'canceled' || isCanceledMember(outcome));
}

/** The run's finished results, each under the outermost step that has the same fate. */
export function sortResults(
  { facts }: Context,
  run: Run,
  { affected, touched, restarted, replaces }: Proposal,
): Sorted {
  const results = facts.results(run.root.key);
  if (!results) throw new NotLoaded({ results: run.root.key });
  const sorted: Sorted = { stale: [], reopened: [], kept: [] };
  let covered: string | undefined;
  for (const stored of results) {
    const { key, outcome } = stored;
    if (covered !== undefined && isBelow(key, covered)) continue;
    const name = withoutIndices(outcome.path);
    const isStale = !replaces && (affected.has(name) || isInLaterPass(outcome.path, restarted));
    const opensAgain = !replaces && touched.has(name) && !isCanceledMember(outcome);
    const fate = isStale ? 'stale' : opensAgain || outcome.status === 'stale' ? 'reopened' : 'kept';
    if (fate === 'kept' && !canStand(outcome)) continue;
    sorted[fate].push(stored);
    covered = fate === 'reopened' ? undefined : key;
  }
  return sorted;
}

export function isAtOrIn(name: string, names: Set<string>): boolean {
  return name.split('.').some((_, at, ids) => names.has(ids.slice(0, at + 1).join('.')));
}

/** A child's steps go with the step that owns it. */
export function isStalePath(path: string, { affected, restarted }: Outdated): boolean {
  return isAtOrIn(withoutIndices(path), affected) || isInLaterPass(path, restarted);
}
