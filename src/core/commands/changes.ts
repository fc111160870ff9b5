// Proposing a change to a live run, and deciding it.

import { PreflightError } from '../../workflow/change/formats.ts';
import { resolveInputs } from '../../workflow/inputs.ts';
import type { Plan } from '../../workflow/plan.ts';
import { unsettled } from '../change/activation.ts';
import { contractBreach } from '../change/contract.ts';
import { approvedChange, replacedIn } from '../change/fate.ts';
import { assess, type Assessment } from '../change/impact.ts';
import { NO_REASON, reviewChange } from '../change/review.ts';
import { whyNotAutomatic } from '../change/rule.ts';
import type { Event, EventOf, Proposer } from '../events.ts';
import type { Context } from '../facts.ts';
import { proposalOf } from '../evolve/changes.ts';
import type { Proposal, Run } from '../state.ts';
import { currentRun, subtree } from '../tree.ts';
import { requireApprovedContract } from './contract.ts';
import type { Compiled } from './orders.ts';
import { liveRoot, Refusal, type CommandContext, type OnOrder, type Ruling } from './ruling.ts';

const MAX_OPEN_PROPOSALS = 20;
const NAME_PREFIX = '@change.';

export interface Candidate extends Omit<Compiled, 'origin'> {
  /** The plan that it was made from. */
  basePlanDigest: string;
  /** Where its called modules are. */
  folder: string;
  diff: string;
  /** It only gives unfinished steps another agent. */
  replaces?: boolean;
}

interface Change extends OnOrder {
  candidate: Candidate;
  reason?: string;
  repeat?: string[];
}

/** One candidate is ruled on four times between being shown and being approved. It has one base, which is checked. */
const assessments = new WeakMap<Plan, { runId: string; subject: string; assessment: Assessment }>();

export function changeableRun(context: Context, command: OnOrder): Run {
  const { run, inside, stopping } = liveRoot(context, command);
  const { order, workflow } = run;
  requireApprovedContract(context.tree);
  if (order.owner)
    throw new Refusal('WRONG_STATE', `${order.id} is a child. Edit its file, and change ${context.tree.id}.`);
  if (workflow.body.steps[0]?.kind === 'schedule') {
    throw new Refusal(
      'WRONG_STATE',
      `${order.id} is a schedule. Remove it, and add it again from the new file.`,
    );
  }
  if (stopping || inside!.failure)
    throw new Refusal('WRONG_STATE', `Run ${run.id} is ending. "praxis why ${order.id}" says more.`);
  const approved = approvedChange(run);
  if (!approved) return run;
  throw new Refusal(
    'STALE_PROPOSAL',
    `${approved.name} is approved and about to take effect. Propose again once it has: praxis why ${order.id}`,
  );
}

function proposed(
  run: Run,
  { candidate, reason }: Change,
  by: Proposer,
): { event: EventOf<'change.proposed'>; proposal: Proposal } {
  const { plan, planDigest, definitionDigest, folder, diff, replaces } = candidate;
  if (candidate.basePlanDigest !== run.source.planDigest) {
    throw new Refusal('STALE_PROPOSAL', 'The run has been changed in the meantime. Propose again.');
  }
  const known = assessments.get(plan);
  const breach = known?.runId === run.id ? undefined : contractBreach(run.source.plan, plan);
  if (breach) throw new Refusal('CONTRACT_CHANGED', `A change cannot touch the contract. ${breach}`);
  const given = Object.entries(run.inputs).filter(([name]) => Object.hasOwn(plan.workflow.inputs, name));
  const resolved = resolveInputs(plan.workflow.inputs, Object.fromEntries(given));
  if ('problems' in resolved)
    throw new Refusal(
      'INVALID_INPUT',
      `A run keeps its inputs, and a new one needs a default. ${resolved.problems.join(' ')}`,
    );
  const name = `${NAME_PREFIX}${run.proposed + 1}`;
  const about = {
    proposalId: `${run.id}.p${run.proposed + 1}`,
    by,
    reason: reason || NO_REASON,
  };
  try {
    const subject = JSON.stringify(about);
    const assessment = known?.subject === subject ? known.assessment : assess(run, plan.workflow, about);
    assessments.set(plan, { runId: run.id, subject, assessment });
    const event = {
      type: 'change.proposed',
      name,
      ...about,
      ...assessment,
      planDigest,
      definitionDigest,
      folder,
      diff,
      replaces,
      inputs: resolved.inputs,
    } as const;
    return { event, proposal: proposalOf(event, plan, 0) };
  } catch (error) {
    if (!(error instanceof PreflightError)) throw error;
    throw new Refusal(
      'INVALID_INPUT',
      error.code === 'NO_CHANGE'
        ? 'That is what the run already does, so there is nothing to change.'
        : error.message,
    );
  }
}

function approval(context: CommandContext, run: Run, proposal: Proposal): Ruling {
  const { id } = run.order;
  const replaced = [...replacedIn(run.root, proposal)].flatMap((node) => [...subtree(node)]);
  const heldInChild = replaced.find((node) => node.run !== run && node.holds?.size);
  if (heldInChild) {
    throw new Refusal(
      'WRONG_STATE',
      `${heldInChild.path} is held, in a child that this would replace. Resolve that first: praxis why ${id}`,
    );
  }
  const uncertain = proposal.replaces && replaced.find(({ task }) => task?.uncertain);
  if (uncertain)
    throw new Refusal(
      'WRONG_STATE',
      `${uncertain.path} has an unknown effect, and stays held. Use "praxis reconcile" first.`,
    );
  const lent = proposal.plan.credentials.filter((name) => context.actor.lends?.includes(name));
  const waiting = unsettled(run, proposal).map(({ path }) => path);
  const when =
    waiting.length > 0
      ? `It takes effect once these have settled: ${waiting.slice(0, 10).join(', ')}.`
      : 'It has taken effect.';
  const holds = context.tree.holds.size > 0 ? ` Holds stay as they are: praxis why ${id}` : '';
  return {
    events: [{ type: 'change.approved', name: proposal.name, by: context.actor.name, lent }],
    message: `Approved revision ${run.revision.number + 1} of ${id}. ${when}${holds}`,
    review: reviewChange(context, run, proposal),
  };
}

/** A human's own change: proposed and approved in one commit. */
export function change(context: CommandContext, command: Change): Ruling {
  const run = changeableRun(context, command);
  const { event, proposal } = proposed(run, command, { name: context.actor.name });
  const ruling = approval(context, run, proposal);
  return { ...ruling, events: [event, ...ruling.events] };
}

/** `attemptId` is set by the engine, from the token of the agent that asks. */
export function propose(context: CommandContext, command: Change & { attemptId?: string }): Ruling {
  const run = changeableRun(context, command);
  const node =
    command.attemptId === undefined ? undefined : context.tree.running.get(command.attemptId)?.node;
  if (command.attemptId !== undefined && node?.run !== run)
    throw new Refusal('WRONG_STATE', 'That attempt is not running in this run.');
  if ((run.proposals?.size ?? 0) >= MAX_OPEN_PROPOSALS) {
    throw new Refusal(
      'TOO_LARGE',
      `${MAX_OPEN_PROPOSALS} proposals already wait for a human. Decide those first.`,
    );
  }
  const by: Proposer = node
    ? { name: command.attemptId!, step: node.path, branch: node.parent!.path }
    : { name: context.actor.name };
  const { event, proposal } = proposed(run, command, by);
  const needsHuman = node ? whyNotAutomatic(context, node, proposal) : 'no rule applies';
  if (needsHuman !== undefined) {
    const message = `Proposed ${proposal.name}. It waits for a human${node ? `, because ${needsHuman}` : `: praxis approve ${run.order.id} ${proposal.name}`}`;
    return { events: [{ ...event, waits: true }], message };
  }
  const approved: Event = { type: 'change.approved', name: proposal.name, by: 'changes.auto' };
  return {
    events: [event, approved],
    message: `Added ${proposal.added.filter((path) => !path.includes('@')).join(', ')}. They start after this step ends.`,
  };
}

/** The proposal that an `approve` or `reject` is about: the one it names, or the only thing that is open. */
export function proposalMeant(
  { tree }: CommandContext,
  { workOrderId, step }: OnOrder,
): Proposal | undefined {
  const order = tree.orders.get(workOrderId);
  const open = [...((order && currentRun(order).proposals?.values()) ?? [])].filter(
    ({ approvedBy }) => approvedBy === undefined,
  );
  if (step === undefined)
    return open.length === 1 && !tree.waiting.values().some(({ gate }) => gate) ? open[0] : undefined;
  const named = open.find(({ name }) => name === step);
  if (named || !step.startsWith(NAME_PREFIX) || tree.decided.has(step)) return named;
  const exists = order && Number(step.slice(NAME_PREFIX.length)) <= currentRun(order).proposed;
  if (!exists)
    throw new Refusal('NOT_FOUND', `There is no proposal ${step}. "praxis inbox" lists the open ones.`);
  throw new Refusal(
    'STALE_PROPOSAL',
    `${step} is stale: the run has changed or ended since it was proposed. Propose it again.`,
  );
}

export function approveProposal(context: CommandContext, command: OnOrder, proposal: Proposal): Ruling {
  const ruling = approval(context, changeableRun(context, command), proposal);
  return { ...ruling, review: { ...ruling.review!, step: proposal.name } };
}

export function rejectProposal(
  context: CommandContext,
  command: OnOrder & { reason: string },
  proposal: Proposal,
): Ruling {
  const { name } = proposal;
  return {
    events: [{ type: 'change.rejected', name, by: context.actor.name, reason: command.reason }],
    message: `Rejected ${name}.`,
    review: { ...reviewChange(context, liveRoot(context, command).run, proposal), step: name },
  };
}
