// Why a work order or a step is as it is, and the command that moves it.

import { quote } from 'shlex';
import { unsettled } from '../../core/change/activation.ts';
import { approvedChange } from '../../core/change/fate.ts';
import { isRedoing } from '../../core/decide/gates.ts';
import type { Facts } from '../../core/facts.ts';
import { busyWorkspace } from '../../core/occupancy.ts';
import type { Node, Tree, WorkOrder } from '../../core/state.ts';
import {
  contains,
  currentRun,
  isBraked,
  isPaused,
  isTask,
  isTopLevel,
  sibling,
  subtree,
} from '../../core/tree.ts';
import { EXPLAINED_BY_LOG } from '../../protocol/remedies.ts';
import type { Explanation, HoldView, StepView, WorkOrderView } from '../../protocol/views.ts';
import { isWithin } from '../../workflow/step-path.ts';
import { formatMoney } from '../../workflow/units.ts';
import type { ErrorKind } from '../../workflow/vocabulary.ts';
import { pathIn } from './attention.ts';
import { waitingFor } from './steps.ts';

type Reason = Explanation['reasons'][number];

const MAX_NAMED = 5;
/** These arise without anything having been run. */
const UNLOGGED_ERRORS: ErrorKind[] = ['rejected', 'limit', 'expression', 'canceled', 'blocked'];

const reason = (text: string, ...commands: string[]): Reason => ({
  text: /[.?!]$/.test(text) ? text : `${text}.`,
  commands,
});

function listed(names: string[]): string {
  const more = names.length - MAX_NAMED;
  return names.slice(0, MAX_NAMED).join(', ') + (more > 0 ? ` and ${more} more` : '');
}

const logsOf = (workOrderId: string, path: string): string => `praxis logs ${workOrderId} ${quote(path)}`;

/** A failure that has ended a branch or a run names its step only in its message, as `failingAround` words it. */
function logsOfCause(workOrderId: string, error: StepView['error'], within?: string): string[] {
  if (!error || UNLOGGED_ERRORS.includes(error.kind)) return [];
  const named = /^(\S+) failed: /.exec(error.message)?.[1];
  const path = within === undefined || (named && isWithin(named, within)) ? named : within;
  return path === undefined ? [] : [logsOf(workOrderId, path)];
}

/** By hold, the command that shows what its step has printed, if it has run. */
function logsOfHolds(order: WorkOrder): Map<string, string> {
  const logs = new Map<string, string>();
  for (const node of subtree(currentRun(order).root)) {
    for (const hold of node.holds ?? []) {
      const hasRun = isTask(node.step)
        ? node.attempts > 0
        : node.inside && EXPLAINED_BY_LOG.includes(hold.reason);
      const path = hasRun && hold.node === node && hold.step === undefined && pathIn(order, node);
      if (path) logs.set(hold.id, logsOf(order.id, path));
    }
  }
  return logs;
}

function ofHold({ step, reason: code, message, evidence, commands }: HoldView, logs?: string): Reason {
  const found = evidence ? `. Its check says: ${evidence.verdict}` : '';
  const edit =
    code === 'STEP_FAILED' && commands.length > 1 && !step?.includes('@')
      ? '. If its definition is at fault, edit the file and use "praxis change"'
      : '';
  return reason(
    `${step ?? 'The run'} is held (${code}): ${found || edit ? message.replace(/\.$/, '') : message}${found}${edit}`,
    ...(logs ? [logs] : []),
    ...commands,
  );
}

/** The gates and holds at or inside the given steps, or all of them. */
function ofAttention(
  order: WorkOrder,
  { gates, holds }: WorkOrderView,
  within?: (step: string | null) => boolean,
): Reason[] {
  const logs = logsOfHolds(order);
  return [
    ...gates
      .filter(({ step }) => within?.(step) ?? true)
      .map((gate) => reason(`${gate.step} waits for a human: ${gate.text}`, ...gate.commands)),
    ...holds.filter(({ step }) => within?.(step) ?? true).map((hold) => ofHold(hold, logs.get(hold.holdId))),
  ];
}

export function explainEnded({
  workOrderId: id,
  disposition,
  acceptance,
  run,
  usage,
  parentWorkOrderId,
}: WorkOrderView): Reason[] {
  const spent = `It spent ${formatMoney(usage.cost.spent)}`;
  if (acceptance?.state === 'INVALIDATED') {
    return [
      reason(
        `It closed as completed, but its acceptance was invalidated: ${acceptance.reason}. Corrective work is a new work order`,
      ),
    ];
  }
  if (disposition === 'COMPLETED')
    return [reason(`It is completed, accepted by ${acceptance?.by}. ${spent}`, `praxis report ${id}`)];
  if (disposition === 'CANCELED') return [reason(`It was canceled. ${spent}`, `praxis report ${id}`)];
  const commands = parentWorkOrderId
    ? [`praxis why ${parentWorkOrderId}`]
    : [...logsOfCause(id, run.error), `praxis rerun ${id} --reuse`, `praxis cancel ${id}`];
  return [reason(`Run ${run.runId} has failed: ${run.error?.message}`, ...commands)];
}

export function explainOrder(tree: Tree, order: WorkOrder, view: WorkOrderView): Reason[] {
  const { root, end } = currentRun(order);
  if (end) return explainEnded(view);
  const reasons: Reason[] = [];
  if (view.cancellation) {
    reasons.push(
      reason(
        `It is being canceled, and closes once all its effects are known. ${view.cancellation.owner} sees that through`,
      ),
    );
  } else if (isPaused(root)) {
    reasons.push(
      reason('It is paused, so nothing new starts', `praxis resume ${root.paused ? order.id : tree.id}`),
    );
  }
  const change = approvedChange(root.run);
  if (change) {
    const names = unsettled(root.run, change).map((node) => pathIn(order, node)!);
    reasons.push(
      reason(`${change.name} is approved, and takes effect once these have settled: ${listed(names)}`),
    );
  }
  return [...reasons, ...ofAttention(order, view), ...ofMotion(order, subtree(root).toArray())];
}

function ofMotion(order: WorkOrder, nodes: Node[]): Reason[] {
  const named = (chosen: Node[]): string[] => chosen.map((node) => pathIn(order, node)!);
  const running = named(nodes.filter(({ phase }) => phase === 'running'));
  const queued = named(nodes.filter((node) => node.phase === 'ready' && !isBraked(node)));
  const waiting = nodes.filter(
    (node) =>
      node.phase !== 'ended' &&
      node !== currentRun(order).root &&
      (node.paused || (node.phase !== 'held' && (node.awaits || node.wakeAt || isRedoing(node)))),
  );
  const reasons = waiting.slice(0, MAX_NAMED).map((node) => ofWaiting(order, node));
  if (running.length > 0) reasons.push(reason(`Running: ${listed(running)}`, `praxis wait ${order.id}`));
  if (queued.length > 0) {
    reasons.push(
      reason(
        `Ready, and waiting for a worker, the workspace or money that running steps have reserved: ${listed(queued)}`,
      ),
    );
  }
  return reasons;
}

/** What only other work orders keep back, at or inside this step. */
export function explainFolder(facts: Facts, order: WorkOrder, within: Node): Reason[] {
  const isKeptOut = (node: Node): boolean => {
    const obstacle = node.phase === 'ready' && busyWorkspace(facts, node);
    return Boolean(obstacle) && obstacle !== node.workspace;
  };
  const names = subtree(within)
    .filter(isKeptOut)
    .map((node) => pathIn(order, node)!)
    .toArray();
  if (names.length === 0) return [];
  const text = `Another work order is running in ${within.run.source.origin.cwd}, and a writing agent needs that folder to itself. Waiting for it: ${listed(names)}`;
  return [reason(text, 'praxis list')];
}

function ofWaiting(order: WorkOrder, node: Node): Reason {
  const { awaits } = node;
  const path = pathIn(order, node)!;
  if (node.paused && isTopLevel(node))
    return reason(`The child at ${path} is paused`, `praxis resume ${node.run.order.id}`);
  if (node.paused) return reason(`${path} is paused`, `praxis resume ${order.id} ${quote(path)}`);
  const text = `${path} ${waitingFor(node)}`;
  if (!awaits) return reason(text);
  return reason(
    text,
    'signal' in awaits
      ? `praxis signal ${order.id} ${quote(awaits.signal)}${'schema' in node.step && node.step.schema !== undefined ? ' --data JSON' : ''}`
      : `praxis why ${quote(awaits.workOrder)}`,
  );
}

/** Follows `needs` back to the steps that are under way, since those are what a pending step really waits for. */
export function explainStep(order: WorkOrder, node: Node, view: WorkOrderView): Reason[] {
  const reached = new Set([node]);
  for (const at of reached) {
    if (at.phase !== 'pending') continue;
    for (const position of [...at.step.needs, ...at.step.after]) {
      if (sibling(at, position).phase !== 'ended') reached.add(sibling(at, position));
    }
  }
  const causes = [...reached].filter(({ phase }) => phase !== 'pending');
  const paths = causes.map((cause) => pathIn(order, cause)!);
  const isCause = (step: string | null): boolean =>
    step === null || paths.some((path) => isWithin(step, path));
  const shared = causes.flatMap((cause) => [...subtree(cause)].flatMap(({ holds }) => [...(holds ?? [])]));
  const joined = view.holds.filter(
    ({ holdId, step }) => !isCause(step) && shared.some(({ id }) => id === holdId),
  );
  const reasons = [
    ...ofAttention(order, view, isCause),
    ...joined.map((hold) => ofHold(hold)),
    ...ofMotion(
      order,
      causes.flatMap((cause) => [...subtree(cause)]),
    ),
  ];
  const path = pathIn(order, node)!;
  if (node.phase === 'pending' && paths.length > 0)
    reasons.unshift(reason(`${path} has not started: it comes after ${listed(paths)}`));
  if (isPaused(node) && !causes.some((cause) => cause.paused && contains(cause, node))) {
    reasons.push(reason(`${path} is paused`, `praxis resume ${order.id}`));
  }
  return reasons.length > 0
    ? reasons
    : [reason(`${path} ${waitingFor(node) ?? 'waits for the steps around it'}`)];
}

export function explainOutcome(workOrderId: string, { path, status, error, attempts }: StepView): Reason[] {
  const logs =
    attempts > 0
      ? [logsOf(workOrderId, path)]
      : status === 'failed'
        ? logsOfCause(workOrderId, error, path)
        : [];
  if (status === 'stale') return [reason(`${path} is stale: it belongs to work that was sent back`, ...logs)];
  if (status !== 'skipped')
    return [
      reason(
        `${path} ${status === 'canceled' ? 'was canceled' : status}${error ? `: ${error.message}` : ''}`,
        ...logs,
      ),
    ];
  return [
    reason(
      `${path} did not run: ${error?.message ?? 'its "if" was false, or the steps that it needs were skipped'}`,
    ),
  ];
}
