// What a step has done before. Under `--reuse` its result is taken where nothing has changed, and no effect is
// repeated unasked.

import type { TaskStep } from '../../workflow/plan.ts';
import { isCovered, isWithin, withoutIndices } from '../../workflow/step-path.ts';
import { isStalePath } from '../change/impact.ts';
import type { Event, Leave } from '../events.ts';
import { outcomesAt, type Context } from '../facts.ts';
import { locate, wayTo } from '../names.ts';
import type { Outcome } from '../outcome.ts';
import type { Node, Run } from '../state.ts';
import { currentRun, effectOf, isEngineStep, lineage, rootOrder } from '../tree.ts';
import { end, hold } from './endings.ts';
import { workOf } from './work.ts';

interface Earlier {
  run: Run;
  outcome: Outcome;
}

const ranIn = ({ run, outcome }: Earlier): number => outcome.ranIn ?? run.number;
const isRedone = (node: Node): boolean => lineage(node).some(({ redone }) => redone);

/** What stood at this node's path in the earlier runs, newest first. */
function earlier({ facts }: Context, node: Node): Earlier[] {
  const places = node.run.source.reusable.flatMap((run) => {
    const key = locate(run, node.path)?.key;
    return key === undefined ? [] : [{ run, key }];
  });
  const outcomes = outcomesAt(
    facts,
    places.map(({ key }) => key),
  );
  return outcomes.flatMap((outcome, at) => (outcome ? [{ run: places[at]!.run, outcome }] : []));
}

/** A fan-out around it has another list now, so an item may have had its turn under another index. */
function hasOtherList(context: Context, node: Node): boolean {
  return lineage(node).some(
    (at) =>
      at.step.kind === 'each' &&
      earlier(context, at).some(
        ({ outcome: { parts } }) =>
          parts && 'members' in parts && parts.itemsDigest !== at.inside!.itemsDigest,
      ),
  );
}

/** An earlier run had this effect in the same loop, and none of its results from there has been reached yet. */
function isFirstInLoop(context: Context, node: Node, name: string): boolean {
  return lineage(node).some(
    (at) =>
      at.step.kind === 'loop' &&
      !at.externals?.has(name) &&
      earlier(context, at).some(({ outcome }) => outcome.externals?.includes(name)),
  );
}

/** In a later run, a change has affected the step or a redo has sent it back. */
function isOutdated({ tree }: Context, { path }: Node, run: Run): boolean {
  const later = rootOrder(tree).runs.slice(run.number);
  return later.some(
    ({ outdated, sentBack }) =>
      (outdated && isStalePath(path, outdated)) || sentBack?.values().some((outer) => isWithin(path, outer)),
  );
}

/** A human has said that it took effect after the backup that this home was restored from. */
export function fromLostHome({ tree }: Context, node: Node): Event[] | undefined {
  const evidence = tree.doneAhead?.get(node.path);
  return evidence && end(node, 'succeeded', undefined, { evidence });
}

/** A change has opened its branch again, but nobody has agreed to this step's second try. */
export function afterCutOff(context: Context, node: Node): Event[] | undefined {
  const isCutOff = currentRun(rootOrder(context.tree)).cutOff?.has(node.path);
  if (!isCutOff || node.task!.mayRepeat || !lineage(node).some(({ reopened }) => reopened)) return undefined;
  return hold(
    context,
    node,
    'STEP_FAILED',
    'it was canceled after it had begun, and running it may repeat its outside effect',
  );
}

/** The newest result, if nothing has been executed since that it depends on or that took its place. */
function reusableOf(context: Context, node: Node, past: Earlier[]): Earlier | undefined {
  const found = past.find(({ outcome }) => outcome.status === 'succeeded' || outcome.attempts > 0);
  if (found?.outcome.status !== 'succeeded' || isRedone(node)) return undefined;
  const hasOtherFiles = found.run.source.name !== node.run.source.name;
  return hasOtherFiles || ranIn(found) < node.ranIn || isOutdated(context, node, found.run)
    ? undefined
    : found;
}

function isAgreed({ tree }: Context, node: Node, name: string): boolean {
  const covers = ({ steps, within }: Leave): boolean =>
    steps.includes(name) && (within === undefined || isWithin(node.path, within));
  const given = currentRun(rootOrder(tree)).mayRepeat ?? [];
  return isCovered(name, node.run.source.repeat) || (isRedone(node) && given.some(covers));
}

/** Why running it could repeat the outside effect of an earlier run. */
function repeatIn(context: Context, node: Node, step: TaskStep, past: Earlier[]): string | undefined {
  const name = withoutIndices(node.path);
  const withEffect = node.run.source.reusable.filter(({ root }) => root.externals?.has(name));
  const finished = past.find(({ outcome }) => outcome.status === 'succeeded');
  const wasExternal = finished ? withEffect.includes(finished.run) : withEffect.length > 0;
  if (!wasExternal && effectOf(context.tree, step) !== 'external') return undefined;
  if (isAgreed(context, node, name)) return undefined;
  if (withEffect.length > 0 && hasOtherList(context, node))
    return 'its list has changed, and an earlier run may have had this outside effect for the same item';
  if (finished)
    return `it finished in ${finished.run.id}, but it or something before it has changed, and running it repeats its outside effect`;
  if (isFirstInLoop(context, node, name))
    return 'an earlier run may have had this outside effect in another pass of its loop';
  const way = wayTo(currentRun(rootOrder(context.tree)).workflow, name);
  const reshaped = withEffect.find((run) => wayTo(run.workflow, name) !== way);
  return (
    reshaped &&
    `it finished in ${reshaped.id}, whose plan has changed around it, so running it may repeat its outside effect`
  );
}

export function fromEarlierRun(context: Context, node: Node, step: TaskStep): Event[] | undefined {
  if (
    node.run.source.reusable.length === 0 ||
    node.attempts > 0 ||
    node.task!.mayRepeat ||
    isEngineStep(step)
  )
    return undefined;
  const past = earlier(context, node);
  const found = reusableOf(context, node, past);
  if (found && found.outcome.fingerprint === workOf(context, node, step).fingerprint) {
    const { output, stored, exitCode, log, artifacts, session, fingerprint } = found.outcome;
    const evidence = { output, stored, exitCode, log, artifacts, session };
    const reused = { runId: found.run.id, fingerprint, ranIn: ranIn(found) };
    return end(node, 'succeeded', undefined, { evidence, reused });
  }
  const repeat = repeatIn(context, node, step, past);
  return repeat === undefined ? undefined : hold(context, node, 'STEP_FAILED', repeat);
}
