// What follows from the way an attempt ended.

import type { AttemptResult } from '../../workflow/job.ts';
import type { Step, TaskStep } from '../../workflow/plan.ts';
import { formatDuration } from '../../workflow/units.ts';
import type { Event, Requeue } from '../events.ts';
import { outcomesAt, type Context } from '../facts.ts';
import type { Node } from '../state.ts';
import { effectOf, failurePolicy, sibling } from '../tree.ts';
import { end, fail, giveUp, hold } from './endings.ts';

const MAX_DEATHS = 5;
const FIRST_BACK_OFF_MS = 1000;
const MAX_BACK_OFF_MS = 5 * 60_000;
const DISK_WAIT_MS = 10_000;
const QUOTA_WAIT_MS = { least: 1000, unknown: 5 * 60_000 };

type Ended<End extends AttemptResult['end']> = Extract<AttemptResult, { end: End }>;

function requeue(node: Node, why: Requeue, at?: number): Event[] {
  return [{ type: 'step.requeued', step: node.path, why, at }];
}

export function judgeAttempt(context: Context, node: Node, stoppedFromAbove: boolean): Event[] {
  const step = node.step as TaskStep;
  const { last, uncertain, question } = node.task!;
  const { result, stop } = last!;
  if (uncertain) return hold(context, node, 'UNKNOWN_EFFECT', uncertaintyOf(node, step));
  const isEnding = stoppedFromAbove || node.stopping !== undefined;
  // An agent that has asked is not done, even if it ended before it could be stopped.
  if (question !== undefined)
    return isEnding ? requeue(node, 'stopped') : [{ type: 'gate.opened', step: node.path, text: question }];
  if (result.end === 'succeeded')
    return [...reviseHandoff(context, node, step, result), ...end(node, 'succeeded')];
  // The stop under way ends it; nobody should be asked about work that is no longer wanted.
  if (isEnding) return requeue(node, 'stopped');
  if (result.end === 'failed') return judgeFailure(context, node, step, result);
  if (result.end === 'unstarted') return judgeObstacle(context, node, result);
  if (stop === 'timeout')
    return retryOrFail(context, node, step, { kind: 'timeout', message: timeoutOf(step) });
  if (stop) return requeue(node, 'stopped');
  if (node.task!.deaths + 1 < MAX_DEATHS) return requeue(node, 'interrupted');
  const message = `it was interrupted ${MAX_DEATHS} times${result.end === 'interrupted' ? `: ${result.message}` : ''}`;
  return hold(context, node, 'STEP_FAILED', message, { kind: 'interrupted', message });
}

export function timeoutOf(step: Step): string {
  return `timed out after ${formatDuration(step.timeoutMs!)}`;
}

function uncertaintyOf(node: Node, step: TaskStep): string {
  const { result, stop } = node.task!.last!;
  const how = result.end === 'interrupted' ? `was interrupted (${result.message})` : 'was stopped midway';
  return `it ${stop === 'timeout' ? timeoutOf(step) : how}, so its outside effect may or may not have happened`;
}

function reviseHandoff({ facts }: Context, node: Node, step: TaskStep, { output }: AttemptResult): Event[] {
  if (step.kind !== 'agent' || step.summarizes === undefined || typeof output !== 'string') return [];
  const subject = sibling(node, step.summarizes);
  const outcome = outcomesAt(facts, [subject.key])[0];
  return outcome
    ? [
        {
          type: 'handoff.revised',
          step: subject.path,
          revision: subject.revision + 1,
          summary: output,
          outcome,
        },
      ]
    : [];
}

function judgeFailure(
  context: Context,
  node: Node,
  step: TaskStep,
  { error, retryAt }: Ended<'failed'>,
): Event[] {
  if (error.kind === 'auth') return fail(context, node, error, 'CREDENTIAL_REQUIRED');
  if (error.kind !== 'quota') return retryOrFail(context, node, step, error);
  const at = Math.max(retryAt ?? context.now + QUOTA_WAIT_MS.unknown, context.now + QUOTA_WAIT_MS.least);
  return requeue(node, 'quota', at);
}

function retryOrFail(context: Context, node: Node, step: TaskStep, error: Ended<'failed'>['error']): Event[] {
  const { failures } = node.task!;
  if (failures >= step.retries || effectOf(context.tree, step) === 'external')
    return fail(context, node, error);
  return requeue(node, 'retry', context.now + Math.min(FIRST_BACK_OFF_MS * 2 ** failures, MAX_BACK_OFF_MS));
}

function judgeObstacle(context: Context, node: Node, { obstacle, message }: Ended<'unstarted'>): Event[] {
  if (obstacle === 'DISK_FULL') return requeue(node, 'disk', context.now + DISK_WAIT_MS);
  if (obstacle === 'TREE_CHANGED') {
    const text = `The files have changed since ${node.approval!.step} was approved. Run ${node.path} on them?`;
    return [{ type: 'gate.opened', step: node.path, text }];
  }
  if (obstacle === 'CREDENTIAL_REQUIRED' && failurePolicy(node) !== 'hold')
    return giveUp(node, { kind: 'auth', message });
  return hold(context, node, obstacle, message);
}
