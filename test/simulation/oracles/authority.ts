// What only a human may decide is recorded only on a human's word, once, and about what that human was shown.

import canonicalize from 'canonicalize';
import type { Event } from '../../../src/core/events.ts';
import type { Command } from '../../../src/protocol/commands.ts';
import type { HoldReason } from '../../../src/workflow/vocabulary.ts';
import { isConfined } from '../workflows/blueprint.ts';
import type { StepLevel } from '../workflows/paths.ts';
import type { Entry, Oracle, Word } from './oracle.ts';

type Commands = Command['type'][];

const EVENTS_OF_HUMANS: Partial<Record<Event['type'], Commands>> = {
  'gate.decided': ['approve', 'reject', 'answer'],
  'contract.decided': ['approve', 'reject'],
  'limit.changed': ['limit', 'rerun'],
  'attempt.reconciled': ['reconcile'],
  'acceptance.invalidated': ['invalidate'],
  'confinement.waived': ['start', 'schedule', 'resume'],
  'clock.accepted': ['resume'],
  'restore.applied': ['reconcile'],
  'restore.reconciled': ['reconcile'],
  'loop.extended': ['retry'],
  'reserve.granted': ['retry'],
};

const HOLDS_OF_HUMANS: Partial<Record<HoldReason, Commands>> = {
  UNKNOWN_EFFECT: ['reconcile'],
  LIMIT: ['limit'],
  LOOP_EXHAUSTED: ['retry'],
  RESTART: ['resume'],
  CLOCK_UNCERTAIN: ['resume'],
  RESTORED: ['reconcile'],
};

const VERDICTS: Partial<Record<Command['type'], string>> = {
  approve: 'approved',
  reject: 'rejected',
  answer: 'answered',
};

function commandsBehind({ root, event }: Entry): Commands | undefined {
  const hold = event.type === 'hold.resolved' ? root.holds.get(event.holdId) : undefined;
  // A plain retry releases what a change has left behind, since the new step is admitted afresh.
  if (hold) return hold.leftBehind || hold.rejoined ? undefined : HOLDS_OF_HUMANS[hold.reason];
  if (
    event.type === 'run.started' &&
    event.source &&
    root.blueprint.steps[0]?.kind === 'schedule' &&
    !root.order.runId
  )
    return ['schedule'];
  return EVENTS_OF_HUMANS[event.type];
}

function differenceFrom(
  { request: { command }, challenge }: Word,
  { root, event }: Entry,
): string | undefined {
  if (event.type === 'limit.changed' && command.type === 'limit')
    return canonicalize(event.limits) === canonicalize(command.limits)
      ? undefined
      : 'other limits were asked for';
  if (event.type === 'attempt.reconciled' && command.type === 'reconcile')
    return event.applied === command.applied ? undefined : 'the opposite was said';
  if (event.type !== 'gate.decided' || !('workOrderId' in command)) return undefined;
  const { step } = root.levels(event.step).at(-1) as StepLevel;
  const { verdict, by } = event.decision;
  const { material } = challenge;
  if (!root.step(event.step).gateOpen) return 'the gate was not open';
  if (verdict !== VERDICTS[command.type]) return `the human said ${command.type}`;
  if (root.orders.get(command.workOrderId)!.prefix + material.step !== event.step)
    return 'another gate was shown';
  if (step.kind === 'approve' && step.approvers?.includes(by) === false) return `${by} is not an approver`;
  return event.seen?.tree === material.diffs[0]?.tree || !event.seen ? undefined : 'other files were shown';
}

export const authority: Oracle = (bench) => {
  const spent = new Set<string>();
  /** A human has once let this installation do without a sandbox. */
  let standingWaiver = false;

  return {
    journaled(entry) {
      const { root, event, word } = entry;
      if (event.type === 'human.decided') {
        if (!word) bench.object(`a ${event.command} counts as a human's, but no human gave it`);
        if (spent.has(event.challengeId)) bench.object(`challenge ${event.challengeId} was used twice`);
        spent.add(event.challengeId);
      }
      const commands = commandsBehind(entry);
      if (!commands || (event.type === 'confinement.waived' && standingWaiver)) return;
      const fault =
        word && commands.includes(word.request.command.type)
          ? differenceFrom(word, entry)
          : 'no human gave it';
      if (fault) bench.object(`${event.type} was recorded in ${root.id}, though ${fault}`);
    },

    sent({ command, proof }) {
      standingWaiver ||= command.type === 'waive' && bench.words.has(proof?.challengeId ?? '');
    },

    dispatched({ attemptId, place }) {
      const root = bench.record.attempt(attemptId)?.root;
      if (root && isConfined(root.blueprint) && !place.confined && !root.unconfined)
        bench.object(`${attemptId} runs without a sandbox, though no waiver is durable`);
    },
  };
};
