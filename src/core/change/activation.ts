// When an approved change takes effect, and how the results that it keeps come back.

import { isRedoing } from '../decide/gates.ts';
import { failingAround, hasGate } from '../decide/endings.ts';
import type { Event } from '../events.ts';
import { outcomesAt, type Context } from '../facts.ts';
import type { Node, Proposal, Run } from '../state.ts';
import { downstream, isEngineStep, lineage, subtree } from '../tree.ts';
import { approvedChange, replacedIn } from './fate.ts';
import { canStand, isStalePath, sortResults } from './impact.ts';

/** The steps that have to settle before the change can take effect. */
export function unsettled(run: Run, proposal: Proposal): Node[] {
  const isBusy = (node: Node): boolean =>
    node.phase === 'running' ||
    node.phase === 'judging' ||
    node.task?.uncertain !== undefined ||
    (node.phase !== 'ended' && node.inside?.child !== undefined);
  const replaced = replacedIn(run.root, proposal).flatMap((node) => subtree(node).filter(isBusy));
  // A rewind that is under way has its own list of what to take back.
  const isRewinding = ({ step, phase }: Node): boolean => step.kind === 'clone' && phase === 'running';
  return [
    ...new Set([...replaced, ...subtree(run.root).filter((node) => isRedoing(node) || isRewinding(node))]),
  ];
}

/** One event moves the run from one revision to the next, so it is wholly old or wholly new. */
export function activate(context: Context, run: Run): Event[] {
  const proposal = approvedChange(run);
  if (!proposal) return [];
  const waiting = unsettled(run, proposal);
  if (waiting.length > 0) {
    const error = { kind: 'canceled', message: `${proposal.name} replaces it` } as const;
    const children = waiting.filter(
      ({ inside, stopping, run: own }) => inside?.child && !stopping && own === run,
    );
    return children.map(({ path }) => ({
      type: 'step.stopping',
      step: path,
      stopping: { outcome: 'redo', error },
    }));
  }
  const { stale, reopened, kept } = sortResults(context, run, proposal);
  const undone = proposal.replaces
    ? []
    : (context.tree.writes.get(run.source.name) ?? []).flatMap(({ step }, at) =>
        isStalePath(step, proposal) ? [at] : [],
      );
  return [
    {
      type: 'change.activated',
      name: proposal.name,
      revision: run.revision.number + 1,
      stale: stale.map(({ key, outcome }) => ({ key, step: outcome.path, operationId: outcome.operationId })),
      reopened: reopened.map(({ key, outcome }) => ({ key, step: outcome.path, kind: outcome.kind })),
      kept: kept.map(({ outcome }) => ({ step: outcome.path, ...outcome.handoff })),
      undone,
    },
  ];
}

/** A human has decided a gate after it, knowing that it had no result. One now would pass that gate unseen. */
function isDecidedWithout({ facts }: Context, node: Node): boolean {
  const gates = downstream(node).filter((at) => at !== node && hasGate(at.step));
  return outcomesAt(
    facts,
    gates.map(({ key }) => key),
  ).some((gate) => gate?.status === 'succeeded' || gate?.status === 'failed');
}

/** Inside a step that a change has opened again, a stored result that did not go stale stands. */
export function keep(context: Context, node: Node): Event[] | undefined {
  if (node.run.revision.number === 1 && !node.run.order.owner) return undefined;
  if (!lineage(node).some(({ reopened }) => reopened)) return undefined;
  const outcome = outcomesAt(context.facts, [node.key])[0];
  if (!outcome || outcome.status === 'stale') return undefined;
  if (!canStand(outcome) && (isEngineStep(node.step) || !isDecidedWithout(context, node))) return undefined;
  const { status, error, ending, handoff, cost, attempts } = outcome;
  const failing = status === 'failed' ? failingAround(node, error!) : [];
  return [
    ...failing,
    { type: 'step.kept', step: node.path, status, error, ...ending, handoff, cost, attempts },
  ];
}
