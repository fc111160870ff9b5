import type { Explanation, Status, WorkOrderView } from '../../protocol/views.ts';
import { formatDuration, formatMoney, span } from '../../workflow/units.ts';
import { DIMENSIONS, type Dimension } from '../../workflow/vocabulary.ts';
import { oneLine, readable } from '../text/escape.ts';
import { limitAmount, localTime, valueText } from '../text/format.ts';
import { addressed } from '../text/hints.ts';
import { clip, columns, indent, lines, paragraphs, phrases } from '../text/layout.ts';
import { bold, cyan, dim, green, red, yellow } from '../text/style.ts';
import { renderMission } from './mission.ts';
import { excerpt, isTask, renderSteps, type Canvas } from './steps.ts';

export function stateOf(order: WorkOrderView): string {
  if (order.acceptance?.state === 'INVALIDATED') return 'invalidated';
  if (order.disposition) return order.disposition.toLowerCase();
  if (order.run.state !== 'WAITING') return order.run.state.toLowerCase();
  if (order.holds.length > 0) return 'held';
  if (order.gates.length > 0) return 'needs a decision';
  return order.schedule?.nextAt ? 'scheduled' : 'waiting';
}

function paintedState(order: WorkOrderView): string {
  const state = stateOf(order);
  if (state === 'completed') return green(state);
  if (state === 'running') return cyan(state);
  return ['failed', 'held', 'canceled', 'invalidated'].includes(state) ? red(state) : yellow(state);
}

/** Nothing for the home's operator, who is the only starter that most homes know. */
function starterOf({ startedBy }: WorkOrderView): string {
  return startedBy === 'operator' ? '' : startedBy;
}

export function headline(order: WorkOrderView): string {
  return `${bold(oneLine(order.name))}  ${dim(oneLine(order.workOrderId))}  ${paintedState(order)}`;
}

export function usedAmount(dimension: Dimension, amount: string): string {
  return dimension === 'active' || dimension === 'elapsed'
    ? span(Number(amount))
    : limitAmount(dimension, amount);
}

/** Every figure that has a limit, and the cost and the time where they say anything. */
export function usageLine({ usage, imported }: WorkOrderView): string {
  if (imported) return '';
  const figures = DIMENSIONS.map((dimension) => {
    const { spent, reserved, limit } = usage[dimension];
    const telling = dimension === 'elapsed' || (['cost', 'tokens'].includes(dimension) && spent !== '0');
    if (limit === undefined && !telling) return undefined;
    const ofLimit = limit === undefined ? '' : ` of ${limitAmount(dimension, limit)}`;
    const held = dimension === 'cost' && reserved !== '0' ? ` (${formatMoney(reserved)} reserved)` : '';
    return `${dimension} ${usedAmount(dimension, spent)}${ofLimit}${held}`;
  });
  return phrases(...figures);
}

/** The picture that `run` redraws, and that `status` starts with. */
export function renderProgress(status: Status, canvas: Canvas): string {
  const steps = renderSteps(status, { ...canvas, width: canvas.width - 2, height: canvas.height - 2 });
  return lines(
    clip(headline(status), canvas.width),
    steps && indent(steps),
    !status.imported && dim(clip(usageLine(status), canvas.width)),
  );
}

export function renderStatus(status: Status, canvas: Canvas): string {
  if (status.imported) return paragraphs(headline(status), renderMission(status.imported));
  return paragraphs(renderProgress(status, canvas), renderFacts(status), renderNeeds(status));
}

/** What a completed work order leaves behind. */
export function renderResult({ disposition, output, workspace }: Status): string {
  if (disposition !== 'COMPLETED') return '';
  const branch = workspace?.branch && `The work is on the branch ${bold(oneLine(workspace.branch))}.`;
  return paragraphs(readable(valueText(output, 2)), branch);
}

/** The tree has one line for a step. This gives the last step's output in full, where that line was too little. */
export function renderLastOutput({ workOrderId, disposition, output, steps }: Status, width: number): string {
  const last = steps.findLast((step) => isTask(step) && step.status === 'succeeded');
  if (disposition !== 'COMPLETED' || output !== null || !last) return '';
  const text = valueText(last.output, 2);
  return text.includes('\n') || text.length > width / 2 ? excerpt(text, workOrderId, last.path) : '';
}

function renderFacts(order: Status): string {
  const { acceptance, cancellation, schedule, workspace } = order;
  const facts = {
    Starter: starterOf(order),
    Error: order.run.error?.message,
    Output: valueText(order.output),
    Revision: revisionText(order.run),
    Branch: workspace?.branch,
    Schedule: schedule && phrases(timingText(schedule.timing), nextTick(schedule)),
    Accepted: acceptance && acceptanceText(acceptance),
    Canceling:
      cancellation && `asked by ${cancellation.requestedBy}; ${cancellation.owner} must see it through`,
    Parent: order.parentWorkOrderId,
    Archived: order.archivedAt && `${localTime(order.archivedAt)}; its logs and files are gone`,
  };
  const rows = Object.entries(facts).flatMap(([name, text]) =>
    text ? [[dim(name), clip(oneLine(text), 300)]] : [],
  );
  return columns(rows).join('\n');
}

/** Nothing for a run that has never been changed. */
export function revisionText({ revision, pendingChange }: WorkOrderView['run']): string | undefined {
  if (pendingChange === undefined) return revision !== null && revision > 1 ? String(revision) : undefined;
  return `${revision}; ${pendingChange} is approved, and waits for the steps that it replaces to settle`;
}

export function acceptanceText({
  state,
  by,
  commit,
  reason,
}: NonNullable<WorkOrderView['acceptance']>): string {
  const accepted = `by ${by}${commit ? ` at commit ${commit.slice(0, 12)}` : ''}`;
  return state === 'ACCEPTED' ? accepted : `${accepted}, then invalidated${reason ? `: ${reason}` : ''}`;
}

/** The gates and holds, each with the commands that move it. */
export function renderNeeds({ gates, holds }: WorkOrderView): string {
  const need = (title: string, text: string, commands: string[]): string =>
    lines(title, indent(lines(readable(text).trim(), commandLines(commands))));
  return paragraphs(
    ...gates.map((gate) => {
      const wanted = gate.kind === 'ask' ? 'an answer' : 'approval';
      return need(`${yellow('◆')} ${bold(oneLine(gate.step))} needs ${wanted}`, gate.text, gate.commands);
    }),
    ...holds.map((hold) => {
      const title = `${red('■')} ${bold(oneLine(hold.step ?? 'The work order'))} is held: ${hold.reason}`;
      const verdict = hold.evidence && `Its check says: ${hold.evidence.verdict}`;
      return need(title, lines(hold.message, verdict), hold.commands);
    }),
  );
}

export function renderExplanation({ reasons }: Explanation): string {
  return paragraphs(
    ...reasons.map(({ text, commands }) => lines(readable(text).trim(), commandLines(commands))),
  );
}

export function commandLines(commands: string[]): string {
  return commands.map((command) => `  ${cyan(addressed(oneLine(command)))}`).join('\n');
}

export function renderList(orders: WorkOrderView[], now: number): string {
  const rows = orders.map((order) => [
    oneLine(order.workOrderId),
    clip(oneLine(order.name), 40),
    paintedState(order),
    order.imported ? `${order.imported.spent} units` : formatMoney(order.usage.cost.spent),
    `${span(now - order.createdAt)} ago`,
    oneLine(starterOf(order)),
    clip(oneLine([...order.gates, ...order.holds].flatMap(({ step }) => step ?? []).join(', ')), 60),
  ]);
  const headings = ['ID', 'NAME', 'STATE', 'COST', 'STARTED', 'BY', 'WAITS AT'].map((heading, column) =>
    rows.some((row) => row[column]) ? heading : '',
  );
  return columns([headings.map(dim), ...rows], [3]).join('\n');
}

type ScheduleView = NonNullable<WorkOrderView['schedule']>;

export function renderSchedules(orders: WorkOrderView[]): string {
  const rows = orders.flatMap(({ schedule, ...order }) => {
    if (!schedule) return [];
    const { spent, limit } = order.usage.cost;
    const cost = formatMoney(spent) + (limit === undefined ? '' : ` of ${formatMoney(limit)}`);
    const next = schedule.nextAt === null ? 'none' : localTime(schedule.nextAt);
    const when = oneLine(timingText(schedule.timing));
    const state = paintedState({ ...order, schedule });
    return [[order.workOrderId, oneLine(order.name), state, when, next, String(schedule.ticks), cost]];
  });
  return columns([['ID', 'NAME', 'STATE', 'WHEN', 'NEXT', 'TICKS', 'COST'].map(dim), ...rows]).join('\n');
}

function timingText(timing: ScheduleView['timing']): string {
  if ('cron' in timing) return `${timing.cron} (${timing.timeZone})`;
  return 'at' in timing ? `once, at ${localTime(timing.at)}` : `every ${formatDuration(timing.everyMs)}`;
}

function nextTick({ nextAt }: ScheduleView): string {
  return nextAt === null ? 'no more ticks' : `next at ${localTime(nextAt)}`;
}
