// What a step does next by itself. The answer depends on the state alone, so asking twice is harmless.

import { keep } from '../change/activation.ts';
import { isFrozen, isKeptBack } from '../change/fate.ts';
import type { Event } from '../events.ts';
import type { Context } from '../facts.ts';
import type { StepError } from '../../workflow/vocabulary.ts';
import type { Node, StopReason } from '../state.ts';
import {
  currentRun,
  deadlineOf,
  isBraked,
  isInterruptible,
  isPaused,
  isTask,
  isTopLevel,
  stopFromAbove,
} from '../tree.ts';
import { advanceInside } from './branches.ts';
import { closeRun } from './closure.ts';
import { end, fail, guarded } from './endings.ts';
import { judgeDecision } from './gates.ts';
import { judgeAttempt, timeoutOf } from './judgement.ts';
import { start } from './start.ts';
import { advanceWait } from './waits.ts';

export function advance(context: Context, node: Node): Event[] {
  if (node.phase === 'ended') return isTopLevel(node) && !node.run.end ? closeRun(node) : [];
  if (node.phase === 'pending' && node.unmet > 0) return [];
  const kept = node.phase === 'pending' && !isFrozen(node) && keep(context, node);
  if (kept) return kept;
  const stopped = stopFromAbove(node);
  if (node.phase === 'running')
    return steer(context, node, stopped !== undefined || node.stopping !== undefined);
  // What an attempt did is judged before any stop, so that finished work stays finished.
  if (node.phase === 'judging' && !node.gate) return judgeAttempt(context, node, stopped !== undefined);
  if (stopped || node.stopping) return windDown(context, node, stopped);
  return guarded(context, node, () => proceed(context, node));
}

function proceed(context: Context, node: Node): Event[] {
  const deadline = deadlineOf(node);
  if (deadline !== undefined && deadline <= context.now) {
    const error: StepError = {
      kind: 'timeout',
      message: timeoutOf(node.step),
    };
    return [{ type: 'step.stopping', step: node.path, stopping: { outcome: 'fail', error } }];
  }
  switch (node.phase) {
    case 'pending':
      return isBraked(node) || isKeptBack(context.tree, node) ? [] : start(context, node);
    case 'judging':
      return judgeDecision(context, node);
    case 'waiting':
      return advanceWait(context, node);
    case 'open':
      return advanceInside(context, node);
    default:
      return [];
  }
}

/** Pause and cancel reach a running step only as far as its `stop` rule allows. */
function steer({ tree }: Context, node: Node, ending: boolean): Event[] {
  const attempt = node.task!.attempt!;
  const why: StopReason | undefined = ending
    ? 'cancel'
    : (isBraked(node) && isPaused(node)) || isFrozen(node)
      ? 'pause'
      : undefined;
  if (!why || attempt.stop || attempt.purpose === 'check') return [];
  if (!isTask(node.step) || !isInterruptible(tree, node.step)) return [];
  return [{ type: 'attempt.stopping', step: node.path, attemptId: attempt.id, why }];
}

function windDown(context: Context, node: Node, fromAbove: StepError | undefined): Event[] {
  if (node.task?.uncertain || (node.inside?.open ?? 0) > 0) return [];
  // A child's run closes before the step that owns it ends.
  if (node.inside?.child && !currentRun(node.inside.child).end) return [];
  if (fromAbove) {
    const isOvertaken = node.parent!.step.kind === 'each' && node.stopping?.outcome !== 'cancel';
    return end(node, 'canceled', fromAbove, isOvertaken ? { overtaken: true } : undefined);
  }
  const { outcome, error } = node.stopping!;
  if (outcome === 'fail') return fail(context, node, error);
  return outcome === 'redo' && node.phase === 'pending' ? [] : end(node, 'canceled', error);
}
