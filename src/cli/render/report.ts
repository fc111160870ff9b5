// The basic handoff: where a work order stands, from its status alone, with no model call.

import type { Explanation, Status, StepView, WorkOrderView } from '../../protocol/views.ts';
import { isEnginePath, isWithin } from '../../workflow/step-path.ts';
import { byteSize, formatMoney, span } from '../../workflow/units.ts';
import { DIMENSIONS, type Artifact } from '../../workflow/vocabulary.ts';
import { oneLine } from '../text/escape.ts';
import { limitAmount, localTime, valueText } from '../text/format.ts';
import { addressed } from '../text/hints.ts';
import { clip, lines, paragraphs } from '../text/layout.ts';
import { code, codeBlock, literal, markdownTable } from '../text/markdown.ts';
import { missionMarkdown } from './mission.ts';
import { stepTree, type StepNode } from './outline.ts';
import { isTask, tally } from './steps.ts';
import { acceptanceText, revisionText, stateOf, usedAmount } from './work-order.ts';

export interface Report extends WorkOrderView {
  outcome: string;
  /** Why it stands where it does, with the commands that move it. */
  reasons: Explanation['reasons'];
  /** The top-level steps. */
  steps: StepView[];
  /** The members of every `each`. One without a summary of its own has the last result inside it. */
  fanOuts: { path: string; members: StepView[] }[];
  failures: StepView[];
  summaries: { step: string; summary: string }[];
  artifacts: (Artifact & { step: string })[];
}

const LONGEST_CELL = 200;

export function buildReport({ steps, ...order }: Status, { reasons }: Explanation): Report {
  const tree = stepTree(steps);
  const nodes = tree.flatMap(withDescendants);
  const fanOuts = nodes.filter(({ step }) => step.kind === 'each');
  return {
    ...order,
    outcome: stateOf(order),
    reasons,
    steps: tree.map(({ step }) => step),
    fanOuts: fanOuts.map(({ step, children }) => ({ path: step.path, members: children.map(summarised) })),
    failures: nodes.filter(isFirstCause).map(({ step }) => step),
    summaries: steps.flatMap(({ path, summary }) => (summary ? [{ step: path, summary }] : [])),
    artifacts: steps.flatMap(({ path, artifacts = [] }) =>
      artifacts.map((file) => ({ step: path, ...file })),
    ),
  };
}

function withDescendants(node: StepNode): StepNode[] {
  return [node, ...node.children.flatMap(withDescendants)];
}

/** A branch that failed only because a step in it did adds nothing. */
function isFirstCause({ step, children }: StepNode): boolean {
  const broken = ({ status, error }: StepView): boolean =>
    status === 'failed' || (status === 'held' && !!error);
  return broken(step) && !children.some((child) => broken(child.step));
}

function summarised(member: StepNode): StepView {
  const inside = withDescendants(member).map(({ step }) => step);
  const results = inside.filter(
    (step) => isTask(step) && step.status === 'succeeded' && valueText(step.output),
  );
  const telling = results.findLast((step) => step.kind === 'agent') ?? results.at(-1);
  const trouble =
    member.step.status === 'succeeded' ? undefined : inside.findLast((step) => step.error)?.error;
  const summary = inside.findLast((step) => step.summary)?.summary ?? valueText(telling?.output);
  return { ...member.step, error: member.step.error ?? trouble, summary: summary || undefined };
}

export function renderReport(report: Report): string {
  if (report.imported)
    return paragraphs(`# ${literal(oneLine(report.name))}: imported`, missionMarkdown(report.imported));
  const section = (heading: string, ...parts: string[]): string | false =>
    parts.some(Boolean) && paragraphs(`## ${heading}`, ...parts);
  const summaries = report.summaries.map(({ step, summary }) =>
    paragraphs(`### ${code(step)}`, codeBlock(summary)),
  );
  return paragraphs(
    `# ${literal(report.name)}: ${report.outcome}`,
    overview(report),
    section('Needs a decision', ...decisions(report)),
    section('Where it stands', ...standing(report)),
    ...report.fanOuts.map(({ path, members }) =>
      section(`Members of ${code(path)}`, memberTable(members, report)),
    ),
    section('Steps', stepTable(report.steps)),
    section('Failures', lines(...report.failures.map(failureItem))),
    section('Output', valueText(report.output) === '' ? '' : codeBlock(valueText(report.output, 2))),
    section('Summaries', ...summaries),
    section('Artifacts', artifactTable(report.artifacts)),
    section('Usage', usageTable(report)),
  );
}

function overview(report: Report): string {
  const { spent, limit } = report.usage.cost;
  const closed = report.closedAt === undefined ? '' : `, closed ${localTime(report.closedAt)}`;
  const revision = revisionText(report.run);
  const facts = [
    `Work order ${code(report.workOrderId)}, started ${localTime(report.createdAt)}${closed}`,
    literal(`Cost: ${formatMoney(spent)}${limit === undefined ? '' : ` of ${formatMoney(limit)}`}`),
    ...report.fanOuts.map(({ path, members }) => `${code(path)}: ${tally(members) || 'no members'}`),
    revision && literal(`Revision: ${revision}`),
    report.workspace?.branch && `Branch: ${code(report.workspace.branch)}`,
    report.acceptance && literal(`Accepted ${acceptanceText(report.acceptance)}`),
    report.run.error && literal(`Error: ${report.run.error.message}`),
  ];
  return lines(...facts.map((fact) => fact && `- ${fact}`));
}

function decisions({ gates, holds }: Report): string[] {
  const decision = (title: string, text: string, commands: string[]): string =>
    paragraphs(`### ${title}`, literal(text), commandBlock(commands));
  return [
    ...gates.map(({ step, kind, text, commands }) =>
      decision(`${code(step)} needs ${kind === 'ask' ? 'an answer' : 'approval'}`, text, commands),
    ),
    ...holds.map(({ step, reason, message, commands }) =>
      decision(
        `${step === null ? 'The work order' : code(step)} is held: ${code(reason)}`,
        message,
        commands,
      ),
    ),
  ];
}

/** Gates and holds have a section of their own, and a closed work order is explained by its outcome. */
function standing({ state, gates, holds, reasons }: Report): string[] {
  if (state === 'CLOSED') return [];
  const shown = new Set([...gates, ...holds].flatMap(({ commands }) => commands));
  return reasons
    .filter(({ commands }) => !commands.some((command) => shown.has(command)))
    .map(({ text, commands }) => paragraphs(literal(text), commandBlock(commands)));
}

function commandBlock(commands: string[]): string {
  return commands.length > 0 ? codeBlock(addressed(commands.join('\n')), 'sh') : '';
}

function cell(text: string): string {
  return literal(clip(oneLine(text.slice(0, 10 * LONGEST_CELL)), LONGEST_CELL));
}

function memberTable(members: StepView[], { gates, holds }: Report): string {
  if (members.length === 0) return '';
  const waits = [
    ...gates.map(({ step, text }) => ({ step, text: `Waits for you: ${text}` })),
    ...holds.map(({ step, reason, message }) => ({ step, text: `${reason}: ${message}` })),
  ];
  const waitIn = ({ path }: StepView): string | undefined =>
    waits.find(({ step }) => step !== null && isWithin(step, path))?.text;
  const rows = members.map((member) => [
    code(member.path),
    cell(valueText(member.item)),
    member.status,
    literal(formatMoney(member.cost)),
    member.branch ? code(member.branch) : '',
    cell(waitIn(member) ?? member.error?.message ?? member.summary ?? ''),
  ]);
  return markdownTable(['Member', 'Item', 'Status', 'Cost', 'Branch', 'Summary'], rows);
}

function stepTable(steps: StepView[]): string {
  const rows = steps
    .filter((step) => !isEnginePath(step.path) || step.kind === 'verify' || step.status === 'held')
    .map((step) => [
      code(step.path),
      step.status,
      step.startedAt !== undefined && step.endedAt !== undefined ? span(step.endedAt - step.startedAt) : '',
      step.cost === '0' ? '' : literal(formatMoney(step.cost)),
      step.branch ? code(step.branch) : '',
      cell(isTask(step) ? valueText(step.output) : ''),
    ]);
  return rows.length > 0 ? markdownTable(['Step', 'Status', 'Time', 'Cost', 'Branch', 'Output'], rows) : '';
}

function failureItem({ path, error }: StepView): string {
  return `- ${code(path)}${error ? ` (${error.kind}): ${literal(error.message)}` : ''}`;
}

function artifactTable(artifacts: Report['artifacts']): string {
  const rows = artifacts.map(({ step, name, size, digest }) => [
    code(step),
    literal(name),
    byteSize(size),
    code(digest),
  ]);
  return rows.length > 0 ? markdownTable(['Step', 'File', 'Size', 'SHA-256'], rows) : '';
}

function usageTable({ usage }: Report): string {
  const rows = DIMENSIONS.map((dimension) => {
    const { spent, reserved, limit } = usage[dimension];
    const reserve = dimension === 'cost' ? usage.cost.reserve : undefined;
    const kept = reserve && reserve !== '0' ? `, of which ${formatMoney(reserve)} is the reserve` : '';
    return [
      dimension,
      usedAmount(dimension, spent),
      reserved === '0' ? '' : usedAmount(dimension, reserved),
      limit === undefined ? '' : limitAmount(dimension, limit) + kept,
    ].map(literal);
  });
  return markdownTable(['Measure', 'Used', 'Reserved', 'Limit'], rows);
}
