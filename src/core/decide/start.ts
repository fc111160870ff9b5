// Whether a step whose needs have ended runs, and how it begins.

import { MAX_FAN_OUT } from '../../workflow/bounds.ts';
import { resolveInputs } from '../../workflow/inputs.ts';
import type { EachStep, WorkflowStep, WorkspacePlan, WorkflowPlan } from '../../workflow/plan.ts';
import type { Json } from '../../workflow/vocabulary.ts';
import type { CloneNames, Event, EventOf, Origin } from '../events.ts';
import type { Context } from '../facts.ts';
import { childOrderId, nextRunId } from '../names.ts';
import { ValueError } from '../outputs.ts';
import type { Node, WorkOrder } from '../state.ts';
import { isEngineStep, isUnseen, sibling } from '../tree.ts';
import { beforeRun, Values } from '../values.ts';
import { barrierBefore, end, undoneIn, unfulfilledIn } from './endings.ts';
import { firstTick } from './schedule.ts';
import { beginWait } from './waits.ts';

export function start(context: Context, node: Node): Event[] {
  const values = new Values(context.facts, node);
  const passedOver =
    isEngineStep(node.step) && node.step.needs.length === 0 ? chorePassedOver(node) : joinRefused(node);
  if (passedOver) return passedOver;
  if (node.step.if && !values.holds(node.step.if)) return end(node, 'skipped');
  return begin(context, node, values);
}

function joinRefused(node: Node): Event[] | undefined {
  const { step } = node;
  if (step.needs.length === 0) return undefined;
  const needs = step.needs.map((position) => sibling(node, position));
  const broken =
    step.join === 'always' ? undefined : needs.find(({ ending }) => ending!.verdict === 'broken');
  if (broken) {
    const { status, error } = broken.ending!;
    const message =
      error?.kind === 'blocked'
        ? error.message
        : `${broken.path} ${status === 'failed' ? status : 'was canceled'}`;
    return end(node, 'skipped', { kind: 'blocked', message }, { verdict: 'broken' });
  }
  const gate = barrierBefore(node).find(
    (id) => !step.if?.reads.some((read) => read.from === 'steps' && read.id === id),
  );
  if (gate !== undefined) {
    const message = `it stands behind ${gate}, which was not approved; only a step whose "if" names ${gate} runs then`;
    return end(node, 'skipped', { kind: 'blocked', message });
  }
  const ran = needs.filter(({ ending }) => ending!.verdict === 'ran').length;
  const enough = { all: needs.length, any: 1, always: 0 }[step.join];
  return ran >= enough ? undefined : end(node, 'skipped');
}

/** The engine saves a workspace whatever happened in it, but verifies and accepts only work that went through. */
function chorePassedOver(node: Node): Event[] | undefined {
  const { step, workspace, run } = node;
  if (step.kind === 'result') return workspace.clone && !workspace.base ? end(node, 'skipped') : undefined;
  if (step.kind !== 'verify' && step.kind !== 'accept') return undefined;
  const needless =
    step.kind === 'accept' && step.when === 'unseen' && !isUnseen(workspace) && run.unseen.length === 0;
  return needless || undoneIn(node.parent!) || unfulfilledIn(node.parent!) ? end(node, 'skipped') : undefined;
}

function begin(context: Context, node: Node, values: Values): Event[] {
  const { step } = node;
  const started: EventOf<'step.started'> = {
    type: 'step.started',
    step: node.path,
    instance: context.tree.counters.instance + 1,
  };
  if (step.needs.length > 0)
    started.consumed = step.needs.map((position) => sibling(node, position).revision);
  switch (step.kind) {
    case 'approve':
    case 'ask':
      return [started, { type: 'gate.opened', step: node.path, text: values.text(step.text) }];
    case 'accept':
      return [started, { type: 'gate.opened', step: node.path, text: 'Accept this work?' }];
    case 'wait':
      return [started, beginWait(context, node, step, values.text(step.value))];
    case 'branch':
      return [{ ...started, branch: cloneNames(step.workspace, values) }];
    case 'each':
      return [{ ...started, items: itemsOf(step, values) }];
    case 'workflow':
      return [started, ...openChild(context, node, step, values)];
    case 'schedule':
      return [started, firstTick(context, node, step)];
    default:
      return [started];
  }
}

function cloneNames(
  workspace: WorkspacePlan | undefined,
  values: Pick<Values, 'text'>,
): CloneNames | undefined {
  if (workspace?.type !== 'branch' || (!workspace.branch && !workspace.from)) return undefined;
  return {
    branch: workspace.branch && values.text(workspace.branch),
    from: workspace.from && values.text(workspace.from),
  };
}

function itemsOf(step: EachStep, values: Values): Json[] {
  const items = values.value(step.items);
  if (!Array.isArray(items)) {
    const got = JSON.stringify(items).slice(0, 80);
    throw new ValueError(`"each" gave ${got}, not a list. A step's output is parsed if it has a schema.`);
  }
  if (items.length > MAX_FAN_OUT)
    throw new ValueError(`"each" got ${items.length} items; the limit is ${MAX_FAN_OUT}.`);
  return items;
}

function openChild(context: Context, node: Node, step: WorkflowStep, values: Values): Event[] {
  const given = values.value(step.with) ?? {};
  if (typeof given !== 'object' || Array.isArray(given))
    throw new ValueError('"with" must give a map of inputs.');
  const resolved = resolveInputs(step.child.inputs, given);
  if ('problems' in resolved) throw new ValueError(resolved.problems.join(' '));
  const workOrderId = childOrderId(context.tree);
  return [
    { type: 'order.opened', workOrderId, step: node.path, limits: step.child.limits },
    childRun(context, node, workOrderId, resolved.inputs),
  ];
}

export function childRun(
  context: Context,
  owner: Node,
  workOrderId: string,
  inputs: Record<string, Json>,
  order?: WorkOrder,
): Event {
  return startOfRun(
    context,
    { workOrderId, inputs, order },
    (owner.step as WorkflowStep).child,
    owner.run.source.origin,
  );
}

/** `order` is undefined for a first run. */
export function startOfRun(
  { epoch }: Context,
  { workOrderId, inputs, order }: { workOrderId: string; inputs: Record<string, Json>; order?: WorkOrder },
  workflow: WorkflowPlan,
  origin: Origin,
): EventOf<'run.started'> {
  const branch = cloneNames(workflow.body.workspace, beforeRun(workOrderId, inputs, origin));
  return { type: 'run.started', workOrderId, runId: nextRunId(workOrderId, order), epoch, inputs, branch };
}
