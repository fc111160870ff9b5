// An attempt ends once and as its worker said, a finished step stays finished, and only its result is handed on.

import type { EventOf } from '../../../src/core/events.ts';
import type { AttemptResult, Task } from '../../../src/protocol/executor.ts';
import { isTask } from '../workflows/blueprint.ts';
import type { Oracle } from './oracle.ts';
import { isUnsettled, type AttemptRecord, type RootRecord } from './record.ts';

const essenceOf = ({ end, output, stored }: AttemptResult): string => JSON.stringify([end, output, stored]);

function faultInStart(root: RootRecord, event: EventOf<'attempt.started'>): string | undefined {
  const { started, ended, lastAttempt } = root.step(event.step);
  if (root.attempts.has(event.attemptId)) return 'its id was used before';
  if (!started || ended) return 'its step is not under way';
  if (lastAttempt && lastAttempt.started.operationId !== event.operationId) return 'its operation id changed';
  if (lastAttempt && !event.check && isUnsettled(lastAttempt)) return 'the attempt before it is not settled';
  const sharers = root.attempts.values().filter(({ started }) => started.operationId === event.operationId);
  return !lastAttempt && sharers.some(() => true) ? 'its operation id belongs to other work' : undefined;
}

function hasSucceeded(attempt: AttemptRecord | undefined): boolean {
  return attempt?.reconciled?.applied ?? attempt?.ended?.result.end === 'succeeded';
}

export const attempts: Oracle = (bench) => {
  const dispatched = new Set<string>();
  const reported = new Map<string, AttemptResult>();
  /** What each attempt's needs had given when it was admitted. */
  const owed = new Map<string, Map<string, AttemptResult>>();

  function judgeEnd(root: RootRecord, { attemptId, result }: EventOf<'attempt.ended'>): void {
    const attempt = root.attempts.get(attemptId)!;
    const heard = reported.get(attemptId);
    const wasLost = attempt.epoch !== root.epoch;
    if (attempt.ended) bench.object(`${attemptId} ended twice`);
    else if (wasLost ? result.end !== 'interrupted' : dispatched.has(attemptId) && !heard)
      bench.object(`${attemptId} ended as ${result.end} without a report`);
    else if (!wasLost && heard && essenceOf(heard) !== essenceOf(result))
      bench.object(`${attemptId} reported ${essenceOf(heard)}, but ${essenceOf(result)} was recorded`);
  }

  function judgeStepEnd(root: RootRecord, { step, status, reused }: EventOf<'step.ended'>): void {
    const level = root.levels(step).at(-1)!;
    const { ended, lastAttempt } = root.step(step);
    if (ended) bench.object(`${step} ended twice`);
    if (level.kind !== 'step' || !isTask(level.step) || reused) return;
    if (lastAttempt && isUnsettled(lastAttempt))
      bench.object(`${step} ended with an attempt that is not settled`);
    if (status === 'succeeded' && !hasSucceeded(lastAttempt) && !root.doneAhead.has(step))
      bench.object(`${step} succeeded, but no attempt did`);
  }

  function resultsOfNeeds(root: RootRecord, path: string): Map<string, AttemptResult> {
    const level = root.levels(path).at(-1)!;
    const needs = level.kind === 'step' ? (level.step.needs ?? []).map((id) => level.prefix + id) : [];
    const results = needs.map((need) => [need, root.step(need).lastAttempt?.ended?.result] as const);
    return new Map(results.filter((pair): pair is [string, AttemptResult] => pair[1]?.end === 'succeeded'));
  }

  function judgeHandoffs({ attemptId, handoffs }: Task): void {
    for (const [need, result] of owed.get(attemptId) ?? []) {
      const manifest = handoffs.find(({ step }) => step === need);
      if (!manifest || essenceOf({ ...manifest, end: 'succeeded' }) !== essenceOf(result))
        bench.object(`${attemptId} was not handed the latest result of ${need}`);
    }
  }

  return {
    journaled({ root, event }) {
      if (event.type === 'attempt.ended') judgeEnd(root, event);
      if (event.type === 'step.ended') judgeStepEnd(root, event);
      if (event.type !== 'attempt.started') return;
      const fault = faultInStart(root, event);
      if (fault) bench.object(`${event.attemptId} of ${event.step} started, though ${fault}`);
      owed.set(event.attemptId, resultsOfNeeds(root, event.step));
    },

    dispatched(task) {
      dispatched.add(task.attemptId);
      judgeHandoffs(task);
    },

    reported({ attemptId }, report) {
      if (report.type === 'ended') reported.set(attemptId, report.result);
    },
  };
};
