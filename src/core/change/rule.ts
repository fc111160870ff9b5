// How far `changes.auto` may go in letting an agent's proposal through with no human.

import { outlineOf } from '../../workflow/change/outline.ts';
import { evaluate, ExpressionError } from '../../workflow/evaluate.ts';
import type { AgentStep, BranchStep, Step } from '../../workflow/plan.ts';
import { isWithin } from '../../workflow/step-path.ts';
import type { Context } from '../facts.ts';
import type { Node, Proposal } from '../state.ts';
import { isEngineStep, isTask, lineage, stepsIn } from '../tree.ts';
import { runVariable } from '../values.ts';
import { excessOf } from './contract.ts';
import { sortResults } from './impact.ts';
import { repeatsOf } from './review.ts';

/** Added agents can propose too, and free ones would never reach a limit. */
const MAX_AUTOMATIC_REVISIONS = 100;

function beyondProposer(step: Step, proposer: AgentStep): string | undefined {
  if (step.kind === 'workflow' || (step.kind === 'branch' && step.workspace))
    return 'it adds a child or a workspace';
  if (step.join !== 'all') return `${step.id} could run without its proposer, by its "join"`;
  if (!isTask(step)) return undefined;
  if (step.effectDeclared) return `${step.id} declares its own effect`;
  if (step.kind === 'agent' && step.agent !== proposer.agent) return `${step.id} uses another agent`;
  const { tools } = proposer;
  if (tools && !(step.kind === 'agent' && step.tools?.every((tool) => tools.includes(tool))))
    return `${step.id} has more tools than its proposer`;
  const excess = excessOf([step], [proposer]);
  return excess && `${step.id} has a permission that its proposer lacks: ${excess}`;
}

/** Needing the proposer puts a step behind every gate that the proposer is behind. */
function followers(branch: BranchStep, id: string): Set<Step> {
  const reached = new Set(branch.steps.filter((step) => step.id === id));
  for (const step of reached) for (const position of step.dependents) reached.add(branch.steps[position]!);
  return reached;
}

function outOfBounds(node: Node, { plan, added, removed, modified }: Proposal): string | undefined {
  const { steps } = outlineOf(plan.workflow);
  const home = node.parent!.path;
  if (removed.length > 0 || modified.some((path) => !isEngineStep(steps.get(path)!)))
    return 'it does more than add steps';
  if (lineage(node).some(({ step }) => step.kind === 'each' || step.kind === 'loop'))
    return 'it would reach other members or passes';
  if (node.step.limits) return "its steps would lie outside the proposer's own limits";
  if (added.some((path) => home !== '' && !isWithin(path, home)))
    return "it adds steps outside the proposer's branch";
  const branch = home === '' ? plan.workflow.body : (steps.get(home) as BranchStep);
  const after = followers(branch, node.step.id);
  const fresh = branch.steps.filter(
    ({ id }) =>
      added.includes(home === '' ? id : `${home}.${id}`) && !id.startsWith('@accept') && id !== '@result',
  );
  const apart = fresh.find((step) => !after.has(step));
  if (apart) return `${apart.id} does not come after its proposer`;
  return fresh
    .flatMap((step) => [...stepsIn(step)])
    .map((step) => beyondProposer(step, node.step as AgentStep))
    .find(Boolean);
}

/** Why a human has to decide this proposal of the agent at `node`, or undefined if the rule lets it through. */
export function whyNotAutomatic(context: Context, node: Node, proposal: Proposal): string | undefined {
  const { workflow, inputs, revision } = node.run;
  if (!workflow.autoChange) return 'the workflow has no "changes.auto" rule';
  if (revision.number > MAX_AUTOMATIC_REVISIONS)
    return `the run has been changed ${MAX_AUTOMATIC_REVISIONS} times`;
  const bound = outOfBounds(node, proposal);
  if (bound !== undefined) return bound;
  const repeats = repeatsOf(context, node.run, proposal, sortResults(context, node.run, proposal).stale);
  if (repeats.length > 0) return `it would run ${repeats.join(', ')} again`;
  const added = proposal.added.filter((path) => !path.includes('@'));
  const proposed = { added, by: node.path, reason: proposal.reason, revision: revision.number + 1 };
  const run = runVariable(context.facts, node);
  try {
    return evaluate(workflow.autoChange, { inputs, run, feedback: '', proposal: proposed }) === true
      ? undefined
      : 'the "changes.auto" rule says no';
  } catch (error) {
    if (error instanceof ExpressionError) return `the "changes.auto" rule failed: ${error.message}`;
    throw error;
  }
}
