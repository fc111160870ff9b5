// Starting a work order, starting it again, and withdrawing its acceptance.

import { outlineOf } from '../../workflow/change/outline.ts';
import { resolveInputs } from '../../workflow/inputs.ts';
import type { Plan, Schedule, Step, WorkflowPlan } from '../../workflow/plan.ts';
import { nextTick } from '../../workflow/timing.ts';
import { formatDuration } from '../../workflow/units.ts';
import type { Json, Limits } from '../../workflow/vocabulary.ts';
import { scheduleOf } from '../decide/schedule.ts';
import { startOfRun } from '../decide/start.ts';
import type { Event, EventOf, Origin } from '../events.ts';
import { hasStep, namedSteps, stepAt } from '../names.ts';
import { ValueError } from '../outputs.ts';
import { perhapsRenamed, repeatsIn } from '../repeats.ts';
import type { WorkOrder } from '../state.ts';
import { currentRun, isWritingAgent, stepsIn } from '../tree.ts';
import { contractSections, describeLimits, inputSections, UNCONFINED_WARNING } from './contract.ts';
import { describeChange } from './limit.ts';
import { openOrder, Refusal, type CommandContext, type OnOrder, type Review, type Ruling } from './ruling.ts';

export interface Compiled {
  plan: Plan;
  planDigest: string;
  definitionDigest: string;
  origin: Origin;
}

interface Start extends Compiled {
  inputs: Record<string, Json>;
  unconfined?: boolean;
  /** There is no sandbox here, and this human has said once for all that runs then go without. */
  waivedBy?: string;
}

export function start(context: CommandContext, command: Start): Ruling {
  const { tree, actor, now } = context;
  const { workflow } = command.plan;
  const waivedBy = command.unconfined ? actor.name : command.waivedBy;
  const waive = waivedBy !== undefined && command.plan.confined;
  const events: Event[] = [
    { type: 'order.opened', workOrderId: tree.id, limits: workflow.limits, by: actor.name },
    runStarted(context, command, command.inputs),
  ];
  if (actor.isAgent) events.push({ type: 'contract.proposed' });
  if (waive) events.push({ type: 'confinement.waived', by: waivedBy });
  const first = workflow.body.steps[0];
  const standing = first?.kind === 'schedule' ? first : undefined;
  const waits = actor.isAgent ? ` It waits for a human: praxis approve ${tree.id}` : '';
  if (!standing && !command.unconfined) return { events, message: `Started ${tree.id}.${waits}` };
  const sections = contractSections(
    standing?.body.child ?? workflow,
    command.origin,
    command.plan.confined && !waive,
  );
  const ofTicks = standing?.body.with;
  sections.push(...inputSections(ofTicks && 'literal' in ofTicks ? ofTicks.literal : command.inputs));
  if (standing) {
    if (nextTick(standing.schedule.timing, now, now) === undefined) {
      throw new Refusal('INVALID_INPUT', 'That schedule would never fire. Give a time in the future.');
    }
    sections.unshift({ heading: 'When', text: describeSchedule(standing.schedule) });
    sections.push({ heading: 'Limits for all ticks together', text: describeLimits(workflow.limits) });
  }
  if (waive) sections.push(UNCONFINED_WARNING);
  const title = `${standing ? 'Schedule' : 'Run'} ${workflow.name}${waive ? ' without a sandbox' : ''}?`;
  const subject = `${command.planDigest} ${JSON.stringify(command.inputs)}`;
  return {
    events,
    message: `${standing ? 'Scheduled' : 'Started'} ${tree.id}.`,
    review: { title, subject, sections },
  };
}

function runStarted(
  context: CommandContext,
  compiled: Compiled,
  given: Record<string, Json>,
  order?: WorkOrder,
): EventOf<'run.started'> {
  const { plan, planDigest, definitionDigest, origin } = compiled;
  const resolved = resolveInputs(plan.workflow.inputs, given);
  if ('problems' in resolved) throw new Refusal('INVALID_INPUT', resolved.problems.join('\n'));
  try {
    const started = startOfRun(
      context,
      { workOrderId: context.tree.id, inputs: resolved.inputs, order },
      plan.workflow,
      origin,
    );
    return { ...started, source: { planDigest, definitionDigest, origin } };
  } catch (error) {
    throw error instanceof ValueError ? new Refusal('INVALID_INPUT', error.message) : error;
  }
}

interface Rerun extends OnOrder {
  replacement?: Compiled;
  inputs?: Record<string, Json>;
  reuse?: boolean;
  repeat?: string[];
}

export function rerun(context: CommandContext, command: Rerun): Ruling {
  const order = openOrder(context, command);
  const previous = currentRun(order);
  if (order.owner)
    throw new Refusal(
      'WRONG_STATE',
      `${order.id} is a child. Retry its step in ${order.owner.run.order.id}.`,
    );
  // A second run would fire the first one's ticks again.
  if (scheduleOf(previous.root))
    throw new Refusal('WRONG_STATE', `${order.id} is a schedule. To run its workflow now, use "praxis run".`);
  if (!previous.end) {
    throw new Refusal(
      'WRONG_STATE',
      `Run ${previous.id} has not ended. "praxis why ${order.id}" says how to move it on.`,
    );
  }
  const compiled = command.replacement ?? previous.source;
  const { workflow } = compiled.plan;
  const { written } = context.tree;
  const keepsAgentsWork = command.reuse
    ? written.size > 0
    : written.has('') && workflow.body.workspace?.type !== 'branch';
  const unaccepted = keepsAgentsWork ? lostAcceptance(previous.workflow, workflow) : undefined;
  if (unaccepted !== undefined) {
    throw new Refusal(
      'CONTRACT_CHANGED',
      `An agent's work is still in the workspace, and would be accepted unseen. Add "accept: { by: human }" to ${unaccepted}.`,
    );
  }
  const carried = Object.entries(previous.inputs).filter(([name]) => Object.hasOwn(workflow.inputs, name));
  const started = runStarted(context, compiled, { ...Object.fromEntries(carried), ...command.inputs }, order);
  Object.assign(started.source!, { reuse: command.reuse, repeat: command.repeat });
  const sections: Review['sections'] = [];
  const events: Event[] = [started];
  const revised =
    workflow.contractDigest !== order.contract.digest ||
    compiled.plan.confined !== previous.source.plan.confined;
  if (revised)
    sections.push(
      ...contractSections(workflow, compiled.origin, compiled.plan.confined && !context.tree.unconfined),
    );
  // A limit that the file leaves as it was keeps what a human has made of it since.
  const limits: Limits = Object.fromEntries(
    Object.entries(workflow.limits).filter(
      ([name, amount]) => amount !== previous.workflow.limits[name as keyof Limits],
    ),
  );
  if (Object.keys(limits).length > 0) {
    sections.push({ heading: 'Changed limits', text: describeChange(order.scope, limits, context.now) });
    events.push({ type: 'limit.changed', owner: '', kind: 'workOrder', limits, by: context.actor.name });
  }
  const roots = order.runs.map(({ root }) => root);
  const effects = repeatsIn(context.tree, roots, previous.root);
  const arriving = [...namedSteps(workflow)].flatMap(([path, step]) =>
    hasStep(previous.workflow, path) ? [] : step,
  );
  const renamed = perhapsRenamed(context.tree, effects, workflow, arriving);
  const runAgain = command.reuse ? [] : effects.filter((path) => hasStep(workflow, path));
  const repeats = [...new Set([...runAgain, ...renamed])].toSorted();
  if (renamed.length > 0 || roots.some(({ touchedOutside }) => touchedOutside)) {
    const kept = command.reuse
      ? 'Finished steps are kept where nothing has changed; the others run again.'
      : 'All steps run again.';
    sections.push({
      heading: 'Outside effects',
      text: `${previous.id} ended because ${previous.end.error?.message}\n${kept}`,
    });
  }
  if (stepsIn(previous.workflow.body).some(hasOwnLimits)) {
    const text =
      "Steps and children with limits of their own start afresh. The work order's limits go on counting.";
    sections.push({ heading: 'Limits of steps', text });
  }
  const message = `Started run ${started.runId}.`;
  if (sections.length === 0) return { events, message };
  sections.push(...inputSections(started.inputs));
  const subject = `${started.runId} ${compiled.planDigest} ${JSON.stringify(started.inputs)}`;
  return { events, message, review: { title: `Run ${order.id} again?`, subject, sections, repeats } };
}

/** A file without a writing agent is compiled with no acceptance by a human, though it never asked for that. */
function lostAcceptance(before: WorkflowPlan, after: WorkflowPlan): string | undefined {
  for (const [path, { kind }] of namedSteps(before)) {
    if (kind !== 'accept') continue;
    const owner = path.replace(/\.?@accept$/, '');
    const step = stepAt(after, owner);
    const heir = step?.kind === 'workflow' ? step.child : after;
    const decidesAcceptance = outlineOf(heir)
      .steps.values()
      .some((at) => at.kind === 'accept' || isWritingAgent(at));
    if (!decidesAcceptance) return heir === after ? 'the file' : `the file of ${owner}`;
  }
  return undefined;
}

function hasOwnLimits(step: Step): boolean {
  if (step.kind === 'agent' && step.maxCost) return true;
  const limits = step.kind === 'workflow' ? { ...step.child.limits, ...step.child.runLimits } : undefined;
  return Object.keys({ ...limits, ...step.limits }).length > 0;
}

export function invalidate(
  context: CommandContext,
  command: OnOrder & { reason: string; accepted: boolean },
): Ruling {
  const { workOrderId, reason } = command;
  if (!command.accepted)
    throw new Refusal('WRONG_STATE', `${workOrderId} has no standing acceptance to withdraw.`);
  return {
    events: [{ type: 'acceptance.invalidated', workOrderId, by: context.actor.name, reason }],
    message: `The acceptance of ${workOrderId} is invalidated. It stays closed; corrective work is a new work order.`,
    review: {
      title: `Invalidate the acceptance of ${workOrderId}?`,
      subject: workOrderId,
      sections: [{ heading: 'Reason', text: reason }],
    },
  };
}

function describeSchedule({ timing, overlap, catchUp }: Schedule): string {
  const when =
    'cron' in timing
      ? `"${timing.cron}" in ${timing.timeZone}`
      : 'everyMs' in timing
        ? `every ${formatDuration(timing.everyMs)}`
        : `once, at ${new Date(timing.at).toISOString()}`;
  return `${when}; overlap: ${overlap}; catch-up: ${catchUp}`;
}
