import { quote } from 'shlex';
import type { Status, StepView } from '../../protocol/views.ts';
import { isEnginePath } from '../../workflow/step-path.ts';
import { byteSize, formatMoney, span } from '../../workflow/units.ts';
import type { StepStatus } from '../../workflow/vocabulary.ts';
import { oneLine, readable } from '../text/escape.ts';
import { count, valueText } from '../text/format.ts';
import { addressed } from '../text/hints.ts';
import { clip, columns } from '../text/layout.ts';
import { cyan, dim, green, red, yellow, type Paint } from '../text/style.ts';
import { outline, type Row, type StepNode } from './outline.ts';

export interface Canvas {
  now: number;
  width: number;
  height: number;
  /** Stands for the mark of a running step, in a view that is redrawn. */
  spinner?: string;
}

const MARKS: Record<StepStatus, [string, Paint]> = {
  pending: ['○', dim],
  running: ['●', cyan],
  waiting: ['◆', yellow],
  held: ['■', red],
  succeeded: ['✓', green],
  failed: ['✗', red],
  skipped: ['–', dim],
  stale: ['~', dim],
  canceled: ['×', dim],
};
const LONGEST_DETAIL = 100;
const EXCERPT_LINES = 40;
const TASK_KINDS = new Set(['run', 'call', 'agent', 'ask', 'wait']);

export function renderSteps(status: Status, canvas: Canvas): string {
  const notes = new Map<string | null, string>([
    ...status.gates.map((gate) => [gate.step, gate.text] as const),
    ...status.holds.map((hold) => [hold.step, hold.reason] as const),
  ]);
  const cells = outline(status.steps, canvas.height).map((row) => cellsOf(row, notes, canvas));
  return columns(cells, [2, 3])
    .map((line) => clip(line, canvas.width))
    .join('\n');
}

export function markOf(status: StepStatus): string {
  const [mark, paint] = MARKS[status];
  return paint(mark);
}

/** A step with an output of its own, as against one that gathers the results of others. */
export function isTask(step: StepView): boolean {
  return TASK_KINDS.has(step.kind) && !isEnginePath(step.path);
}

/** Such as "17 succeeded, 3 held". */
export function tally(steps: readonly StepView[]): string {
  const groups = Map.groupBy(steps, (step) => step.status);
  return [...groups].map(([status, members]) => `${members.length} ${status}`).join(', ');
}

/** The end of what a step said, and how to see the rest. */
export function excerpt(text: string, workOrderId: string, path: string): string {
  const all = readable(text).trimEnd().split('\n');
  const left = all.length - EXCERPT_LINES;
  if (left <= 0) return all.join('\n');
  const rest = `… ${count(left, 'earlier line')}: ${addressed(`praxis logs ${workOrderId}`)} ${quote(oneLine(path))}`;
  return [dim(rest), ...all.slice(left)].join('\n');
}

function cellsOf(row: Row, notes: Map<string | null, string>, canvas: Canvas): string[] {
  const margin = '  '.repeat(row.depth);
  if ('hidden' in row)
    return [dim(`${margin}… ${row.hidden.length} more`), '', '', '', dim(tally(row.hidden))];
  const { step } = row.node;
  const [mark, paint] = MARKS[step.status];
  const name = isEnginePath(step.path) ? dim(oneLine(step.path)) : oneLine(step.path);
  const detail = notes.get(step.path) ?? detailOf(row.node, row.folded);
  const tries =
    step.attempts > 1 && row.node.children.length === 0 ? `(${count(step.attempts, 'attempt')}) ` : '';
  return [
    `${margin}${paint(step.status === 'running' ? (canvas.spinner ?? mark) : mark)} ${name}`,
    // The mark says it for the two commonest cases.
    step.status === 'succeeded' || step.status === 'pending' ? '' : paint(step.status),
    step.startedAt === undefined ? '' : dim(span((step.endedAt ?? canvas.now) - step.startedAt)),
    step.cost === '0' ? '' : formatMoney(step.cost),
    dim(clip(oneLine(tries + detail.slice(0, 1000)), LONGEST_DETAIL)),
  ];
}

function detailOf({ step, children }: StepNode, folded: boolean): string {
  if (step.error) return step.error.message;
  if (step.activity) return step.activity;
  if (step.item !== undefined) return valueText(step.item);
  if (folded || step.kind === 'each') return tally(children.map((child) => child.step));
  if (step.stored) return `${byteSize(step.stored.size)} of output`;
  return isTask(step) ? valueText(step.output) : '';
}
