// What a contract allows, as a human is shown it, and the gate at which an agent's work order waits for one.

import type { Step, WorkflowPlan } from '../../workflow/plan.ts';
import type { Json, Limits } from '../../workflow/vocabulary.ts';
import { formatAmount } from '../amounts.ts';
import type { Origin } from '../events.ts';
import { CONTRACT_GATE } from '../names.ts';
import type { Tree } from '../state.ts';
import { currentRun, isTask, rootOrder, stepsIn } from '../tree.ts';
import { Refusal, type CommandContext, type OnOrder, type Review, type Ruling } from './ruling.ts';

export const UNCONFINED_WARNING = {
  heading: 'No sandbox',
  text: 'Its agents and commands can read, change and reach all that you can. Only your passphrase keeps them from deciding for you.',
};

export function awaitsContract(tree: Tree): boolean {
  const order = rootOrder(tree);
  return tree.unapprovedSince !== undefined && !order.cancellation && !currentRun(order).end;
}

/** Until then nothing of it is run, changed or read from its folder. */
export function requireApprovedContract({ id, unapprovedSince }: Tree): void {
  if (unapprovedSince === undefined) return;
  throw new Refusal(
    'WRONG_STATE',
    `No human has approved the contract of ${id}. "praxis why ${id}" says more.`,
  );
}

export function isContractMeant(
  { tree }: CommandContext,
  { workOrderId, step = CONTRACT_GATE }: OnOrder,
): boolean {
  return workOrderId === tree.id && step === CONTRACT_GATE && awaitsContract(tree);
}

function reviewContract(tree: Tree): Review {
  const { workflow, inputs, source } = currentRun(rootOrder(tree));
  const { plan, origin, planDigest, definitionDigest } = source;
  return {
    title: `Run ${workflow.name}, as ${tree.startedBy} asks?`,
    subject: `${tree.id} ${planDigest}`,
    step: CONTRACT_GATE,
    sections: [
      ...contractSections(workflow, origin, plan.confined && !tree.unconfined),
      ...inputSections(inputs),
      {
        heading: 'Its modules find their packages from',
        text: Object.keys(plan.modules).length > 0 ? origin.folder : '',
      },
    ].filter(({ text }) => text),
    definitionDigest,
  };
}

export function approveContract({ tree, actor }: CommandContext): Ruling {
  const lent = currentRun(rootOrder(tree)).source.plan.credentials.filter((name) =>
    actor.lends?.includes(name),
  );
  return {
    events: [{ type: 'contract.decided', decision: { verdict: 'approved', by: actor.name }, lent }],
    message: `Approved the contract of ${tree.id}.`,
    review: reviewContract(tree),
  };
}

/** `canceling` is what a plain cancellation leads to. */
export function rejectContract({ tree, actor }: CommandContext, note: string, canceling: Ruling): Ruling {
  return {
    events: [
      { type: 'contract.decided', decision: { verdict: 'rejected', by: actor.name, note } },
      ...canceling.events,
    ],
    message: `Rejected the contract of ${tree.id}, which is canceled.`,
    review: reviewContract(tree),
  };
}

export function inputSections(inputs: Json): Review['sections'] {
  const text = JSON.stringify(inputs, undefined, 2);
  return text === '{}' ? [] : [{ heading: 'Inputs', text, format: 'code' }];
}

export function contractSections(
  workflow: WorkflowPlan,
  origin: Origin,
  confined: boolean,
): Review['sections'] {
  const reach = new Set([
    confined ? 'its workspace' : 'all that you can reach, as it has no sandbox',
    ...stepsIn(workflow.body).flatMap(reachOf),
  ]);
  return [
    { heading: 'Workflow', text: `${workflow.name}, in ${origin.cwd}` },
    { heading: 'Limits', text: describeLimits(workflow.limits) },
    { heading: 'It may use', text: [...reach].join('\n') },
  ];
}

function* reachOf(step: Step): Generator<string> {
  if (!isTask(step)) return;
  const { network, secrets, write } = step.permissions;
  if (step.kind === 'agent') yield `the agent ${step.agent}`;
  if (network) yield 'the network';
  for (const name of secrets) yield `the secret ${name}`;
  for (const path of write) yield `the path ${path}`;
}

export function describeLimits(limits: Limits): string {
  const entries = Object.entries(limits) as [keyof Limits, string][];
  return (
    entries.map(([name, amount]) => `${name} ${formatAmount(name, BigInt(amount))}`).join(', ') || 'none'
  );
}
