// No proposal touches the contract, and one takes effect only on its own base, by a human's word or within the rule.

import type { EventOf } from '../../../src/core/events.ts';
import { beyondRule, breachOf } from '../workflows/contract.ts';
import type { ProposalRecord } from './drafts.ts';
import type { Oracle, Word } from './oracle.ts';
import type { RootRecord } from './record.ts';

/** Whether the human was shown this very proposal. */
function isAbout({ request: { command }, challenge }: Word, { proposed }: ProposalRecord): boolean {
  if (command.type === 'change' || command.type === 'replace') return command.reason === proposed.reason;
  return challenge.material.step === proposed.name;
}

function faultInDecision(
  root: RootRecord,
  { type, name }: EventOf<'change.approved' | 'change.rejected'>,
  word: Word | undefined,
): string | undefined {
  const proposal = root.proposals.get(name);
  if (!proposal) return 'its base is gone';
  if (proposal.decision) return `it was ${proposal.decision} before`;
  const isRejected = type === 'change.rejected';
  if (!isRejected && root.proposals.values().some(({ decision }) => decision === 'approved'))
    return 'another proposal on its base had won';
  if (word && isAbout(word, proposal) && isRejected === (word.request.command.type === 'reject'))
    return undefined;
  const { draft, base } = proposal;
  return isRejected || draft.kind !== 'steps'
    ? 'no human said so'
    : beyondRule(base, draft.proposer, draft.steps);
}

export const proposals: Oracle = (bench) => ({
  journaled({ root, event, word }) {
    if (event.type === 'change.proposed') {
      const { base, next, draft } = root.proposalIn(event);
      const breach = breachOf(base, next);
      if (breach) bench.object(`${event.name} is in the journal, though ${breach}`);
      if (event.by.step !== (draft.kind === 'steps' ? draft.proposer : undefined))
        bench.object(`${event.name} is put down to ${event.by.step ?? 'a person'}`);
    }
    if (event.type === 'change.approved' || event.type === 'change.rejected') {
      const fault = faultInDecision(root, event, word);
      if (fault) bench.object(`${event.type} was recorded for ${event.name}, though ${fault}`);
    }
    if (event.type === 'change.activated' && root.proposals.get(event.name)?.decision !== 'approved')
      bench.object(`${event.name} took effect without an approval on this revision`);
    if (
      event.type === 'attempt.started' &&
      (event.planRevision ?? 1) !== root.revision &&
      !root.ordersAround(event.step)[1]
    )
      bench.object(`${event.attemptId} is not bound to revision ${root.revision}`);
  },
});
