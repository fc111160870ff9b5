// The list of steps: live ones from memory, and ended ones from their stored outcomes.

import { isRedoing } from '../../core/decide/gates.ts';
import { NotLoaded } from '../../core/facts.ts';
import { isBelow, operationId } from '../../core/names.ts';
import type { Outcome } from '../../core/outcome.ts';
import { outputOf, ValueError } from '../../core/outputs.ts';
import type { Node, Tree } from '../../core/state.ts';
import { isPaused, isTopLevel, lineage } from '../../core/tree.ts';
import type { StepView } from '../../protocol/views.ts';
import type { ResultRow } from '../../store/store.ts';
import type { Json, StepStatus } from '../../workflow/vocabulary.ts';

export type Keyed = [key: string, view: StepView];

function statusOf(node: Node, holding: Set<Node>): StepStatus {
  if (node.holds?.size) return 'held';
  if (node.phase === 'pending') return node.redone ? 'stale' : 'pending';
  if (node.phase === 'ready') return 'pending';
  if (node.loads.running > 0 || (node.loads.queued > 0 && !isPaused(node))) return 'running';
  return holding.has(node) ? 'held' : 'waiting';
}

export function waitingFor(node: Node): string | undefined {
  const { awaits, wakeAt, task } = node;
  if (node.paused) return 'paused';
  if (node.holds?.size && !node.error) return node.holds.values().next().value!.message;
  if (node.stopping) return `stopping: ${node.stopping.error.message}`;
  if (isRedoing(node)) return 'was rejected, and waits for the work that it sends back to settle';
  if (node.phase === 'waiting' && node.gate) return node.gate.text;
  if (awaits)
    return 'signal' in awaits
      ? `waits for signal ${awaits.signal}`
      : `waits for work order ${awaits.workOrder}`;
  if (wakeAt === undefined) return undefined;
  const result = task?.last?.result;
  const until = new Date(wakeAt).toISOString();
  const cause =
    result?.end === 'failed' ? result.error.message : result?.end === 'unstarted' && result.message;
  return cause ? `tries again at ${until}: ${cause}` : `waits until ${until}`;
}

function* liveBelow(node: Node, after: string): Generator<Node> {
  const children = [...(node.inside?.children.values() ?? [])];
  // A step that has moved in the file keeps its place in the list, in later runs too.
  children.sort((a, b) => (a.key < b.key ? -1 : 1));
  for (const child of children) {
    if (child.phase === 'ended' || (child.key < after && !isBelow(after, child.key))) continue;
    if (child.key > after && !isTopLevel(child)) yield child;
    yield* liveBelow(child, after);
  }
}

export function liveSteps(
  tree: Tree,
  root: Node,
  page: { after: string; limit: number },
  activityOf: (attemptId: string) => string | undefined,
): Keyed[] {
  const holding = new Set(
    tree.holds.values().flatMap(({ node, held }) => [node, ...held].values().flatMap(lineage)),
  );
  const view = (node: Node): StepView => {
    const { task, workspace } = node;
    const last = node.phase === 'held' ? task?.last?.result : undefined;
    return {
      path: node.path.slice(root.path.length),
      kind: node.step.kind,
      status: statusOf(node, holding),
      attempts: node.attempts,
      output: last?.output ?? null,
      exitCode: last?.exitCode,
      error: node.error,
      cost: node.cost.toString(),
      startedAt: node.startedAt,
      activity: task?.attempt ? activityOf(task.attempt.id) : waitingFor(node),
      operationId: task?.fingerprint && operationId(tree, node),
      consumed: node.consumed,
      branch: workspace === node.parent!.workspace ? undefined : workspace.clone?.branch,
      item: node.item,
      childWorkOrderId: node.inside?.child?.id,
    };
  };
  return liveBelow(root, page.after)
    .take(page.limit)
    .map((node): Keyed => [node.key, view(node)])
    .toArray();
}

export function endedSteps(rows: ResultRow[], pathPrefix: string): Keyed[] {
  const outcomes = new Map(rows.map(({ key, body }) => [key, JSON.parse(body) as Outcome]));
  return rows.map(({ key, stale }): Keyed => {
    const outcome = outcomes.get(key)!;
    return [
      key,
      {
        path: outcome.path.slice(pathPrefix.length),
        kind: outcome.kind,
        status: stale ? 'stale' : outcome.status,
        attempts: outcome.attempts,
        output: outcome.parts ? (stale ? null : outputOnPage(outcomes, key)) : (outcome.output ?? null),
        stored: outcome.stored,
        exitCode: outcome.exitCode,
        error: outcome.error,
        cost: outcome.cost,
        startedAt: outcome.startedAt,
        endedAt: outcome.endedAt,
        operationId: outcome.operationId,
        artifacts: outcome.artifacts,
        summary: outcome.summary,
        handoff: outcome.status === 'stale' ? undefined : outcome.handoff,
        consumed: outcome.consumed,
        branch: outcome.clone?.branch,
        item: outcome.item,
        childWorkOrderId: outcome.childWorkOrderId,
        reusedFrom: outcome.reusedFrom,
        planRevision: outcome.planRevision ?? 1,
      },
    ];
  });
}

/** A branch shows its output when all that it is made of is on the same page. */
function outputOnPage(outcomes: Map<string, Outcome>, key: string): Json {
  try {
    return outputOf({ outcome: (at) => outcomes.get(at), content: () => undefined }, key, outcomes.get(key)!);
  } catch (error) {
    if (error instanceof NotLoaded || error instanceof ValueError) return null;
    throw error;
  }
}

/** A live step takes the place of the stale outcome that it is redoing. */
export function mergeSteps(live: Keyed[], ended: Keyed[]): Keyed[] {
  if (live.length === 0) return ended;
  return [...new Map([...ended, ...live])].toSorted(([a], [b]) => (a < b ? -1 : 1));
}
