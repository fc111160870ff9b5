// What an assistant is told: little enough for its context, and always what a human must do next.

import type { Status, StepView, WorkOrderView } from '../../protocol/views.ts';
import type { Json } from '../../workflow/vocabulary.ts';
import { stateOf } from '../render/work-order.ts';
import { valueText } from '../text/format.ts';
import { addressed } from '../text/hints.ts';

export const MAX_RESULT_LENGTH = 50_000;
const MAX_NEEDS = 10;
const BRIEF = 300;
const AMPLE = 4000;

/** The tools cut their own results where a cut can be explained. This holds whatever they have missed. */
export function bounded(result: object): string {
  const text = JSON.stringify(result);
  if (text.length <= MAX_RESULT_LENGTH) return text;
  // Quoting can double the length.
  const beginning = text.slice(0, MAX_RESULT_LENGTH / 2 - BRIEF);
  return JSON.stringify({
    cut: 'The result is too long. Ask for less: one step, or a later page.',
    beginning,
  });
}

export function cut(text: string, length = BRIEF): string {
  return text.length <= length ? text : `${text.slice(0, length)}… (${text.length - length} more characters)`;
}

function shortValue(value: Json, length: number): Json | undefined {
  const text = valueText(value);
  return text.length <= length ? (value ?? undefined) : cut(text, length);
}

export function summary(order: WorkOrderView): object {
  const { workOrderId, name, startedBy, settled, usage } = order;
  return { workOrderId, name: cut(name), state: stateOf(order), startedBy, settled, cost: usage.cost };
}

function humanMust({ gates, holds }: WorkOrderView): object | undefined {
  const needs = [
    ...gates.map(({ step, kind, text, commands }) => ({ step, gate: kind, text, commands })),
    ...holds.map(({ step, reason, message, commands }) => ({ step, hold: reason, text: message, commands })),
  ];
  if (needs.length === 0) return undefined;
  return {
    note: addressed(
      'Only a human can decide this. Ask the user to run one of the commands in a terminal, or to open the console: praxis ui',
    ),
    decisions: needs
      .slice(0, MAX_NEEDS)
      .map((need) => ({ ...need, text: cut(need.text), commands: need.commands.map(addressed) })),
    more: needs.length > MAX_NEEDS ? needs.length - MAX_NEEDS : undefined,
  };
}

export function standing(order: WorkOrderView): object {
  return {
    ...summary(order),
    humanMust: humanMust(order),
    error: order.run.error && cut(order.run.error.message),
    branch: order.workspace?.branch,
    output: shortValue(order.output, AMPLE),
  };
}

function stepLine({ path, status, output, stored, error, activity }: StepView): object {
  return {
    path,
    status,
    output: stored ? `(${stored.size} bytes, not shown)` : shortValue(output, BRIEF),
    error: error && cut(error.message),
    activity: activity && cut(activity),
  };
}

export function withSteps(status: Status): object {
  return { ...standing(status), steps: status.steps.map(stepLine), nextCursor: status.nextCursor };
}
