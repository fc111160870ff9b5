// The commands that follow a run: run, rerun and wait.

import type { Work } from '../../client/work.ts';
import type { Command } from '../../protocol/commands.ts';
import { existingWork, wholeStatus, type Context } from '../context.ts';
import { sendOrDecide, showOnly, takeDecision, type Decision, type ProofFlags } from '../decide/decision.ts';
import { findPerson } from '../decide/person.ts';
import { badUsage } from '../failure.ts';
import { followToOutcome } from '../follow/conclude.ts';
import type { Outcome } from '../output.ts';
import { preflight } from '../preflight.ts';
import { fixedInputs, givenInputs, requiredInputs } from '../values.ts';
import { loadWorkflow, type WorkflowFlags } from '../workflow-file.ts';

interface StartFlags extends ProofFlags, WorkflowFlags {
  detach?: boolean;
}

export async function run(
  context: Context,
  file: string,
  flags: StartFlags & { unconfined?: boolean; dryRun?: boolean; standIns?: string },
): Promise<Outcome> {
  const { praxis } = context;
  const { unconfined } = flags;
  if (!unconfined && (flags.show || flags.material !== undefined)) {
    throw badUsage(
      'Starting a run is a decision only with --unconfined. To see what it may do: praxis validate FILE',
    );
  }
  if (flags.standIns !== undefined && !flags.dryRun)
    throw badUsage('--stand-ins goes with --dry-run. Without that, the steps would really run.');
  const workflow = await loadWorkflow(praxis, file, flags);
  if (flags.dryRun) return (await import('./dry-run.ts')).dryRun(workflow, flags);
  const { plan, source, credentials } = workflow;
  const command: Command = {
    type: 'start',
    ...source,
    inputs: requiredInputs(plan, flags.input),
    unconfined,
  };
  const decision: Decision = { command, credentials, material: flags.material };
  if (flags.show) return showOnly(praxis, decision);
  await preflight(context, workflow, flags);
  const person = await findPerson(context, flags);
  const started = await (unconfined
    ? takeDecision(praxis, person, decision)
    : praxis.command(command, { credentials }));
  const work = praxis.work(started.workOrderId!);
  return flags.detach ? detached(context, work) : followToOutcome(context, work, { fromStart: true, person });
}

export async function rerun(
  context: Context,
  id: string,
  file: string | undefined,
  flags: StartFlags & { reuse?: boolean; repeat?: string[] },
): Promise<Outcome> {
  const { praxis } = context;
  if (file === undefined && flags.cwd !== undefined)
    throw badUsage('--cwd goes with a file. Without one, the run works where the last one did.');
  let replacement = file === undefined ? undefined : await loadWorkflow(praxis, file, flags);
  const { id: workOrderId } = existingWork(context, id);
  // An agent may read nothing here, and its request is refused whatever the inputs.
  const earlier = praxis.isInStep ? undefined : await praxis.query({ type: 'inputs', workOrderId });
  if (replacement?.settings) replacement = await loadWorkflow(praxis, file!, flags, earlier?.values);
  const schemas = replacement?.plan.workflow.inputs ?? earlier?.schemas ?? {};
  const inputs = { ...fixedInputs(schemas), ...givenInputs(schemas, flags.input ?? []) };
  const { reuse, repeat, material } = flags;
  const command: Command = {
    type: 'rerun',
    workOrderId,
    replacement: replacement?.source,
    inputs,
    reuse,
    repeat,
  };
  const decision: Decision = { command, credentials: replacement?.credentials, material };
  if (flags.show) return showOnly(praxis, decision);
  if (replacement) await preflight(context, replacement, flags);
  const person = await findPerson(context, flags);
  const started = await sendOrDecide(praxis, () => Promise.resolve(person), decision);
  const work = praxis.work(started.workOrderId ?? workOrderId);
  return flags.detach
    ? detached(context, work)
    : followToOutcome(context, work, { fromStart: false, person });
}

export async function wait(context: Context, id: string): Promise<Outcome> {
  return followToOutcome(context, existingWork(context, id), {
    fromStart: false,
    person: await findPerson(context),
  });
}

async function detached({ json }: Context, work: Work): Promise<Outcome> {
  return { json: json ? await wholeStatus(work) : undefined, text: () => work.id };
}
