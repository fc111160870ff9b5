// After a change, a kept result is never worked out again or taken back, and a stale one is never used.

import type { EventOf } from '../../../src/core/events.ts';
import type { Task } from '../../../src/protocol/executor.ts';
import type { Oracle } from './oracle.ts';
import type { RootRecord } from './record.ts';

const isEngines = (path: string): boolean => path.includes('@');

export const results: Oracle = (bench) => {
  /** The attempts whose results went stale, with the run in which they did. It may have reused them from an earlier one. */
  const stale = new Map<string, string>();
  const runsOfAttempts = new Map<string, string>();

  function judgeReview(root: RootRecord, event: EventOf<'change.proposed'>): void {
    const listed = new Set(event.impact.affected.filter((name) => !isEngines(name)));
    const [disputed] = listed.symmetricDifference(root.proposalIn(event).impact.affected);
    if (disputed) bench.object(`${event.name} is wrong about whether it affects ${disputed}`);
  }

  function markStale(root: RootRecord, { name }: EventOf<'change.activated'>): void {
    const proposal = root.proposals.get(name);
    if (!proposal || proposal.draft.kind === 'agent') return;
    const { runId } = root.order;
    for (const [id, { started }] of root.attempts)
      if (proposal.impact.isStale(started.step)) stale.set(id, runId);
  }

  /** Every simulated output names its attempt. */
  function judgeInputs({ attemptId, job, handoffs }: Task): void {
    const given = JSON.stringify([job, handoffs.filter(({ handover }) => !handover)]);
    for (const [, source] of given.matchAll(/output of ([\w.-]+)/g))
      if (stale.get(source!) === runsOfAttempts.get(attemptId))
        bench.object(`${attemptId} was given the stale result of ${source}`);
  }

  function judgeRewind({ attemptId, job }: Task): void {
    if (job.kind !== 'clone') return;
    for (const operationId of job.undo?.operations ?? []) {
      const { attempts } = bench.record.attempt(attemptId)!.root;
      if (
        !attempts.entries().some(([id, { started }]) => started.operationId === operationId && stale.has(id))
      )
        bench.object(`${attemptId} takes back ${operationId}, which is not stale`);
    }
  }

  return {
    journaled({ root, event }) {
      if (event.type === 'change.proposed') judgeReview(root, event);
      if (event.type === 'change.activated') markStale(root, event);
      if (event.type === 'attempt.started') runsOfAttempts.set(event.attemptId, root.order.runId);
      if (event.type === 'step.started' && root.revision > 1 && root.step(event.step).ended)
        bench.object(`${event.step} runs again, though its result was kept`);
      if (event.type !== 'step.kept' || isEngines(event.step)) return;
      if (root.step(event.step).ended?.status !== event.status)
        bench.object(`${event.step} is kept as ${event.status}, but has no such result that still stands`);
    },

    dispatched(task) {
      if (stale.size > 0) judgeInputs(task);
      judgeRewind(task);
    },
  };
};
