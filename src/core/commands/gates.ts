// Decisions at gates, and what a human is shown for them.

import { textOf } from '../../workflow/evaluate.ts';
import type { Json } from '../../workflow/vocabulary.ts';
import { isFrozen } from '../change/fate.ts';
import { redoneBy } from '../decide/gates.ts';
import { dataProblem } from '../decide/waits.ts';
import type { Decision } from '../events.ts';
import type { Facts } from '../facts.ts';
import { stepAt, waitId } from '../names.ts';
import type { Outcome } from '../outcome.ts';
import { outcomeAt, partKeys } from '../outputs.ts';
import { repeatsIn } from '../repeats.ts';
import type { Node, Tree } from '../state.ts';
import {
  contains,
  currentRun,
  isEngineStep,
  isQuestion,
  rootOrder,
  sibling,
  stopFromAbove,
  usesOuterWorkspace,
} from '../tree.ts';
import { approveProposal, proposalMeant, rejectProposal } from './changes.ts';
import { approveContract, isContractMeant, rejectContract } from './contract.ts';
import { cancel } from './control.ts';
import {
  liveRoot,
  Refusal,
  target,
  type CommandContext,
  type OnOrder,
  type Review,
  type Ruling,
} from './ruling.ts';

const MAX_SECTIONS = 200;
const MAX_DIFFS = 50;

export function isOpenGate(node: Node): boolean {
  return (
    node.phase === 'waiting' &&
    node.gate !== undefined &&
    !node.stopping &&
    !stopFromAbove(node) &&
    !isFrozen(node)
  );
}

export function approve(
  context: CommandContext,
  command: OnOrder & { note?: string; repeat?: string[] },
): Ruling {
  if (isContractMeant(context, command)) return approveContract(context);
  const proposal = proposalMeant(context, command);
  if (proposal) return approveProposal(context, command, proposal);
  return decideGate(context, command, { verdict: 'approved', by: context.actor.name, note: command.note });
}

export function reject(
  context: CommandContext,
  command: OnOrder & { reason: string; repeat?: string[] },
): Ruling {
  if (isContractMeant(context, command))
    return rejectContract(context, command.reason, cancel(context, { workOrderId: command.workOrderId }));
  const proposal = proposalMeant(context, command);
  if (proposal) return rejectProposal(context, command, proposal);
  return decideGate(context, command, { verdict: 'rejected', by: context.actor.name, note: command.reason });
}

export function answer(context: CommandContext, command: OnOrder & { value: Json }): Ruling {
  return decideGate(context, command, { verdict: 'answered', by: context.actor.name, value: command.value });
}

function decideGate(context: CommandContext, command: OnOrder, decision: Decision): Ruling {
  const node = gateOf(context, command, decision.verdict === 'answered');
  const root = liveRoot(context, command);
  const step = node.path.slice(root.path.length);
  if (isQuestion(node) !== (decision.verdict === 'answered')) {
    const how = isQuestion(node)
      ? 'a question: use "praxis answer"'
      : 'a gate: use "praxis approve" or "praxis reject"';
    throw new Refusal('WRONG_STATE', `${step} is ${how}.`);
  }
  // The value is not known yet when the question is first shown.
  const problem =
    node.step.kind === 'ask' && context.actor.human && dataProblem(node, decision.value ?? null);
  if (problem)
    throw new Refusal('INVALID_INPUT', `The answer does not fit the schema of ${step}: ${problem}`);
  return {
    events: [{ type: 'gate.decided', step: node.path, decision, seen: context.actor.human?.seen }],
    message: `${decision.verdict[0]!.toUpperCase()}${decision.verdict.slice(1)} ${step}.`,
    review: { ...reviewGate(context, node), step, repeats: repeatsIn(context.tree, redoneBy(node), root) },
  };
}

function gateOf(context: CommandContext, command: OnOrder, answering: boolean): Node {
  const { tree } = context;
  const order = tree.orders.get(command.workOrderId);
  const root = order && currentRun(order).root;
  const path = command.step === undefined ? undefined : (root?.path ?? '') + command.step;
  const open = [...tree.waiting].filter((node) => root && isOpenGate(node) && contains(root, node));
  const fitting = open.length > 1 ? open.filter((node) => isQuestion(node) === answering) : open;
  const named = path === undefined ? fitting : open.filter((node) => node.path === path);
  if (named.length === 1) return named[0]!;
  const names = (named.length > 1 ? named : open)
    .slice(0, 10)
    .map((node) => node.path.slice(root!.path.length))
    .join(', ');
  if (named.length > 1)
    throw new Refusal('WRONG_STATE', `${named.length} gates are open. Name one, such as: ${names}`);
  const [step, decision] = [...tree.decided].findLast(([at]) => path === undefined || at === path) ?? [];
  if (decision)
    throw new Refusal('ALREADY_DECIDED', `${step} was already ${decision.verdict} by ${decision.by}.`);
  target(context, command);
  const hint = names ? `Open: ${names}.` : `"praxis why ${command.workOrderId}" says what it waits for.`;
  throw new Refusal('WRONG_STATE', `${command.step ?? command.workOrderId} has no open gate. ${hint}`);
}

function reviewGate({ tree, facts }: CommandContext, node: Node): Review {
  const { step, run } = node;
  const siblings = [...node.parent!.inside!.children.values()];
  const shown =
    step.kind === 'accept' ? siblings.filter(isEvidence).map(({ position }) => position) : step.needs;
  const sections: Review['sections'] = [];
  for (const position of shown) describe(facts, sibling(node, position).key, sections);
  const unseen = step.kind === 'accept' ? run.unseen : [];
  if (unseen.length > 0) {
    const text = unseen.map(({ clone, final }) => `${clone!.branch} at ${final?.commit}`).join('\n');
    sections.push({ heading: 'Branches that no gate has shown', text });
  }
  if (step.kind === 'run') sections.push({ heading: 'Command', text: step.command });
  // The user's own edits in a folder that no step could reach are no part of the work.
  const isApart =
    unseen.length > 0 && !tree.unconfined && !node.workspace.clone && !usesOuterWorkspace(run.root.step);
  const own = isApart ? [] : [node.workspace];
  const workspaces = isQuestion(node) ? [] : [...own, ...unseen].slice(0, MAX_DIFFS);
  return {
    title: node.gate!.text,
    subject: waitId(tree, node),
    sections,
    diffs: workspaces.map((workspace) => ({ node, workspace })),
    schema: step.kind === 'ask' ? step.schema : undefined,
    approvers: approversOf(tree, node),
  };
}

/** Files that have changed since a gate go before the people of that gate again. */
function approversOf(tree: Tree, node: Node): string[] | undefined {
  const isAskedAgain = node.task && node.approval && !isQuestion(node);
  const gate = isAskedAgain ? stepAt(currentRun(rootOrder(tree)).workflow, node.approval!.step) : node.step;
  return gate?.kind === 'approve' ? gate.approvers : undefined;
}

function isEvidence({ step, ending }: Node): boolean {
  return ending !== undefined && (step.kind === 'verify' || !isEngineStep(step));
}

/** One section for each step that did something, a branch's steps in its place. */
function describe(facts: Facts, key: string, sections: Review['sections']): void {
  if (sections.length > MAX_SECTIONS) return;
  if (sections.length === MAX_SECTIONS) {
    sections.push({
      heading: 'More',
      text: `Only ${MAX_SECTIONS} results are shown here. "praxis report" has them all.`,
    });
    return;
  }
  const outcome = outcomeAt(facts, key);
  const { parts } = outcome;
  if (!parts) {
    sections.push({ heading: `${outcome.path} (${outcome.status})`, text: textFor(outcome) });
  } else {
    for (const part of partKeys(key, parts)) describe(facts, part, sections);
  }
}

function textFor({ output = null, stored, error, log, summary, artifacts = [] }: Outcome): string {
  return [
    summary,
    stored ? `${stored.size} bytes, with SHA-256 ${stored.digest}` : textOf(output) || log,
    error?.message,
    ...artifacts.map(({ name, size, digest }) => `Artifact ${name}: ${size} bytes, with SHA-256 ${digest}`),
  ]
    .filter(Boolean)
    .join('\n');
}
