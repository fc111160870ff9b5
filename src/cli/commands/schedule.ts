import type { Command } from '../../protocol/commands.ts';
import type { Schedule, Timing } from '../../workflow/plan.ts';
import { timingProblem } from '../../workflow/timing.ts';
import { existingWork, listWorkOrders, type Context } from '../context.ts';
import { showOnly, takeDecision, type Decision, type ProofFlags } from '../decide/decision.ts';
import { findPerson } from '../decide/person.ts';
import { badUsage } from '../failure.ts';
import type { Outcome } from '../output.ts';
import { preflight } from '../preflight.ts';
import { renderSchedules } from '../render/work-order.ts';
import { addressed } from '../text/hints.ts';
import {
  durationValue,
  flagValue,
  parseLimits,
  requiredInputs,
  timeValue,
  type LimitFlags,
} from '../values.ts';
import { loadWorkflow, type WorkflowFlags } from '../workflow-file.ts';
import { done } from './send.ts';

interface AddFlags extends ProofFlags, LimitFlags, WorkflowFlags, Omit<Schedule, 'timing'> {
  cron?: string;
  every?: string;
  at?: string;
  tz?: string;
  unconfined?: boolean;
}

export async function add(context: Context, file: string, flags: AddFlags): Promise<Outcome> {
  const schedule: Schedule = { timing: timingOf(flags), overlap: flags.overlap, catchUp: flags.catchUp };
  const problem = timingProblem(schedule.timing);
  if (problem) throw badUsage(problem);
  const limits = parseLimits(flags);
  const workflow = await loadWorkflow(context.praxis, file, flags);
  const { plan, source, credentials } = workflow;
  const inputs = requiredInputs(plan, flags.input);
  const command: Command = {
    type: 'schedule',
    ...source,
    inputs,
    unconfined: flags.unconfined,
    schedule,
    limits,
  };
  const decision: Decision = { command, credentials, material: flags.material };
  if (flags.show) return showOnly(context.praxis, decision);
  await preflight(context, workflow);
  const result = await takeDecision(context.praxis, await findPerson(context, flags), decision);
  return done(result, ['See how it goes', `praxis status ${result.workOrderId}`]);
}

function timingOf({ cron, tz, ...flags }: AddFlags): Timing {
  if (cron !== undefined) return { cron, timeZone: tz ?? Intl.DateTimeFormat().resolvedOptions().timeZone };
  const everyMs = flagValue('--every', flags.every, durationValue);
  if (everyMs !== undefined) return { everyMs };
  const at = flagValue('--at', flags.at, timeValue);
  if (at !== undefined) return { at };
  throw badUsage('Say when it runs: --cron "0 3 * * *", --every 1h or --at 2030-01-31T09:00:00Z.');
}

export async function list(context: Context): Promise<Outcome> {
  const workOrders = await listWorkOrders(context, 'schedules');
  const none = addressed('No schedules. Add one with: praxis schedule add FILE --every 1h');
  return { json: { workOrders }, text: () => (workOrders.length > 0 ? renderSchedules(workOrders) : none) };
}

export async function remove(context: Context, id: string): Promise<Outcome> {
  return done(
    await context.praxis.command({ type: 'unschedule', workOrderId: existingWork(context, id).id }),
  );
}
