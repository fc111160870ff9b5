// How the steps that contain others move on, and end.

import { schemaProblem } from '../../workflow/json-schema.ts';
import type { BranchStep, EachStep, LoopStep } from '../../workflow/plan.ts';
import { activate } from '../change/activation.ts';
import { awaitsChange } from '../change/fate.ts';
import type { Event } from '../events.ts';
import type { Context } from '../facts.ts';
import { isHeldAtLimit } from '../ledger.ts';
import { nameOf } from '../names.ts';
import type { Node } from '../state.ts';
import { currentRun, isBraked } from '../tree.ts';
import { Values } from '../values.ts';
import { completeRun } from './closure.ts';
import { end, fail, giveUp, undoneIn } from './endings.ts';
import { advanceSchedule } from './schedule.ts';

export function advanceInside(context: Context, node: Node): Event[] {
  const { step } = node;
  const { failure, open } = node.inside!;
  if (failure) return open === 0 ? giveUp(node, failure) : [];
  const activation = node === node.run.root ? activate(context, node.run) : [];
  if (activation.length > 0 || node.holds?.size || awaitsChange(node)) return activation;
  if (step.kind === 'each') return advanceEach(node, step);
  if (step.kind === 'schedule') return advanceSchedule(context, node, step);
  if (open > 0) return [];
  if (step.kind === 'branch') return endBranch(context, node, step);
  return step.kind === 'loop' ? advanceLoop(context, node, step) : endChild(context, node);
}

function endBranch(context: Context, node: Node, step: BranchStep): Event[] {
  const undone = undoneIn(node);
  if (undone) return endCanceled(node, undone);
  const evidence = step.output && { output: new Values(context.facts, node, true).value(step.output) };
  const problem = evidence && step.schema !== undefined && schemaProblem(step.schema, evidence.output);
  if (problem)
    return fail(context, node, { kind: 'schema', message: `its output does not fit its schema: ${problem}` });
  return node === node.run.root
    ? completeRun(context, node, evidence)
    : end(node, 'succeeded', undefined, { evidence });
}

/** Canceling a step does not make it optional: what contains it has not done its work. */
function endCanceled(node: Node, child: Node): Event[] {
  const message = child.stopping ? `${nameOf(child)} was canceled` : child.ending!.error!.message;
  return end(node, 'canceled', { kind: 'canceled', message });
}

function advanceLoop(context: Context, node: Node, step: LoopStep): Event[] {
  const { children, opened, extraPasses = 0, rested } = node.inside!;
  const pass = children.get(opened - 1);
  if (pass && !rested) {
    if (pass.ending!.status === 'canceled') return endCanceled(node, pass);
    const last = opened >= step.max + extraPasses;
    if (step.until ? new Values(context.facts, pass, true).holds(step.until) : last)
      return end(node, 'succeeded');
    if (last) {
      const message = `"${step.until!.source}" is still false after ${opened} ${opened === 1 ? 'pass' : 'passes'}`;
      return fail(context, node, { kind: 'exhausted', message }, 'LOOP_EXHAUSTED');
    }
    if (step.everyMs) return [{ type: 'step.waiting', step: node.path, until: context.now + step.everyMs }];
  }
  if (isBraked(node) || (node.wakeAt ?? 0) > context.now) return [];
  return [{ type: 'member.opened', step: node.path, index: opened }];
}

/** A member that is held or waiting is not busy, and so leaves its slot to the next. */
function advanceEach(node: Node, step: EachStep): Event[] {
  const { items, opened, open, busyMembers } = node.inside!;
  if (opened === items!.length) return open === 0 ? end(node, 'succeeded') : [];
  if (busyMembers >= step.parallel || isBraked(node) || isHeldAtLimit(node.scope)) return [];
  return [{ type: 'member.opened', step: node.path, index: opened }];
}

function endChild(context: Context, node: Node): Event[] {
  const child = node.inside!.child!;
  const result = currentRun(child).end;
  if (!result) return [];
  const evidence = currentRun(child).workflow.body.output && { output: result.output };
  if (result.state === 'COMPLETED') return end(node, 'succeeded', undefined, { evidence });
  return result.state === 'FAILED' ? fail(context, node, result.error!) : end(node, 'canceled', result.error);
}
