import type { WorkOrderView } from '../../../src/protocol/views.ts';
import { formatMoney, span } from '../../../src/workflow/units.ts';
import type { Decimal, Json, Limits } from '../../../src/workflow/vocabulary.ts';

const MICROS_PER_CENT = 10_000n;

/** To the cent, for a glance. `formatMoney` is exact. */
export function money(micros: Decimal | bigint): string {
  const amount = BigInt(micros);
  if (amount > 0n && amount < MICROS_PER_CENT) return '<$0.01';
  return formatMoney(((amount + MICROS_PER_CENT / 2n) / MICROS_PER_CENT) * MICROS_PER_CENT);
}

export function count(amount: number, noun: string): string {
  return `${amount.toLocaleString()} ${noun}${amount === 1 ? '' : 's'}`;
}

export function amountOf(name: keyof Limits, amount: Decimal | bigint): string {
  if (name === 'cost' || name === 'reserve') return money(amount);
  return name === 'active' || name === 'elapsed' ? span(Number(amount)) : BigInt(amount).toLocaleString();
}

export function dateTime(at: number): string {
  return new Date(at).toLocaleString(undefined, { dateStyle: 'medium', timeStyle: 'medium' });
}

/** Text as it is, and any other value as JSON. */
export function textOf(value: Json | undefined): string {
  return typeof value === 'string' ? value : JSON.stringify(value ?? null, null, 2);
}

/** `UNKNOWN_EFFECT` becomes `Unknown effect`. */
export function sentenceCase(word: string): string {
  return word.charAt(0).toUpperCase() + word.slice(1).toLowerCase().replaceAll('_', ' ');
}

/** A hold's cause is worded to follow a colon. One that begins with a name or an expression stays as it is. */
export function asSentence(cause: string): string {
  return cause.replace(/^(its?|the|an?) /, sentenceCase);
}

export function workPath(workOrderId: string): string {
  return `/work/${encodeURIComponent(workOrderId)}`;
}

export function spendOf({ usage: { cost }, imported }: WorkOrderView): string {
  if (imported) return `${imported.spent} of ${imported.budget} units`;
  return cost.limit === undefined ? money(cost.spent) : `${money(cost.spent)} of ${money(cost.limit)}`;
}

/** The gate of a contract or a proposal has a path too, but no step to show. */
export function isInPlan(step: string | null | undefined): step is string {
  return Boolean(step) && !/^@(change|contract)\b/.test(step!);
}
