// What a step has done before. Under `--reuse` its result is taken where nothing has changed, and no effect is
// repeated unasked.

import type { TaskStep } from '../../workflow/plan.ts';
import { isCovered, withoutIndices } from '../../workflow/step-path.ts';
import { isStalePath } from '../change/impact.ts';
import type { Event } from '../events.ts';
import { outcomesAt, type Context } from '../facts.ts';
import { locate } from '../names.ts';
import type { Outcome } from '../outcome.ts';
import type { Node } from '../state.ts';
import { currentRun, effectOf, isEngineStep, lineage, rootOrder } from '../tree.ts';
import { end, hold } from './endings.ts';
import { workOf } from './work.ts';

/** What stood at this node's path in the earlier runs, newest first. */
function earlier({ facts }: Context, node: Node): { runId: string; outcome: Outcome }[] {
  const places = node.run.source.reusable.flatMap((run) => {
    const key = locate(run, node.path)?.key;
    return key === undefined ? [] : [{ runId: run.id, key }];
  });
  const outcomes = outcomesAt(
    facts,
    places.map(({ key }) => key),
  );
  return outcomes.flatMap((outcome, at) => (outcome ? [{ runId: places[at]!.runId, outcome }] : []));
}

/** A fan-out around it has another list now, so an item may have had its turn under another index. */
function mayHaveMoved(context: Context, node: Node): boolean {
  const name = withoutIndices(node.path);
  if (!node.run.source.reusable.some(({ root }) => root.externals?.has(name))) return false;
  return lineage(node).some(
    (at) =>
      at.step.kind === 'each' &&
      earlier(context, at).some(
        ({ outcome: { parts } }) =>
          parts && 'members' in parts && parts.itemsDigest !== at.inside!.itemsDigest,
      ),
  );
}

/** A change in a later run has affected the step, and has taken back what it wrote. */
function isOutdated({ tree }: Context, { path }: Node, runId: string): boolean {
  const { runs } = rootOrder(tree);
  const later = runs.slice(runs.findIndex(({ id }) => id === runId) + 1);
  return later.some(({ outdated }) => outdated && isStalePath(path, outdated));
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

export function fromEarlierRun(context: Context, node: Node, step: TaskStep): Event[] | undefined {
  const { reusable, repeat } = node.run.source;
  if (reusable.length === 0 || node.attempts > 0 || node.task!.mayRepeat || isEngineStep(step))
    return undefined;
  const isRedone = lineage(node).some(({ redone }) => redone);
  const found = earlier(context, node).find(({ outcome }) => outcome.status === 'succeeded');
  if (found && !node.fresh && !isRedone && !isOutdated(context, node, found.runId)) {
    const { output, stored, exitCode, log, artifacts, session, fingerprint } = found.outcome;
    if (fingerprint === workOf(context, node, step).fingerprint) {
      const evidence = { output, stored, exitCode, log, artifacts, session };
      return end(node, 'succeeded', undefined, { evidence, reused: { runId: found.runId, fingerprint } });
    }
  }
  const name = withoutIndices(node.path);
  const agreed =
    isCovered(name, repeat) || (isRedone && currentRun(rootOrder(context.tree)).mayRepeat?.has(name));
  if (effectOf(context.tree, step) !== 'external' || agreed) return undefined;
  if (mayHaveMoved(context, node)) {
    return hold(
      context,
      node,
      'STEP_FAILED',
      'its list has changed, and an earlier run may have had this outside effect for the same item',
    );
  }
  const message = `it finished in ${found?.runId}, but it or something before it has changed, and running it repeats its outside effect`;
  return found && hold(context, node, 'STEP_FAILED', message);
}
