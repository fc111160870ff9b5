// Compares what the engine says with what the ledger and the clients know. It uses none of the engine's rules.

import type { Command, HistoryEntry, Status } from '../../../src/index.ts';
import type { Acknowledgement } from './caller.ts';
import type { Job } from './customer.ts';
import { APPROVED, LIMIT, type Line } from './ledger.ts';
import { PRICE } from './workloads.ts';

/** All that is known about one job. */
export interface Case {
  job: Job;
  status: Status;
  history: HistoryEntry[];
  lines: Line[];
  acknowledged: Acknowledgement[];
}

/** The event that each acknowledged command leaves in the history, once. */
const TRACES: Partial<Record<Command['type'], string>> = {
  signal: 'signal.received',
  pause: 'step.paused',
  resume: 'step.resumed',
  approve: 'gate.decided',
  limit: 'limit.changed',
  reconcile: 'attempt.reconciled',
};

export function judge(evidence: Case): string[] {
  const { name, workOrderId } = evidence.job;
  return [closure, effects, gates, spending, commands]
    .flatMap((rule) => [...rule(evidence)])
    .map((problem) => `${name} (${workOrderId}): ${problem}`);
}

function* closure({ status, acknowledged }: Case): Generator<string> {
  const canceled = acknowledged.some(({ request }) => request.command.type === 'cancel');
  const expected = canceled ? 'CANCELED' : 'COMPLETED';
  if (status.disposition !== expected)
    yield `it is ${status.disposition ?? status.run.state}, not ${expected}`;
}

function* effects({ job, status, lines }: Case): Generator<string> {
  const byKey = Map.groupBy(lines, ({ key }) => key);
  for (const { key, idempotent } of job.workload.effects) {
    const made = byKey.get(key) ?? [];
    if (made.length === 0 && status.disposition === 'COMPLETED') yield `${key} never happened`;
    if (made.length > 1 && !idempotent) yield `the external effect ${key} happened ${made.length} times`;
    if (new Set(made.map(({ value }) => value)).size > 1) yield `${key} had more than one operation id`;
  }
  const known = [APPROVED, LIMIT, ...job.workload.effects.map(({ key }) => key)];
  for (const key of byKey.keys()) if (!known.includes(key)) yield `${key} should not have happened`;
}

function* gates({ job, lines }: Case): Generator<string> {
  for (const { key } of lines) {
    if (key === APPROVED) return;
    if (job.workload.effects.some((effect) => effect.key === key && effect.gated))
      yield `${key} happened before any approval`;
  }
}

function* spending({ job, status, lines }: Case): Generator<string> {
  let { limit } = job.workload;
  if (limit === undefined) return;
  let bill = 0;
  for (const { key, value } of lines) {
    if (key === LIMIT) limit = Math.max(limit, Number(value));
    if (!job.workload.effects.some((effect) => effect.key === key && effect.paid)) continue;
    bill += PRICE;
    if (bill > limit) yield `${key} took the bill to ${bill}, over the limit of ${limit}`;
  }
  const { spent, reserved, limit: recorded } = status.usage.cost;
  if (Number(spent) < bill) yield `${spent} is recorded as spent, but the bill is ${bill}`;
  if (Number(spent) > Number(recorded)) yield `${spent} is spent, over the limit of ${recorded}`;
  if (status.state === 'CLOSED' && reserved !== '0') yield `${reserved} is still reserved`;
}

function* commands({ history, acknowledged }: Case): Generator<string> {
  for (const [type, trace] of Object.entries(TRACES)) {
    const sent = acknowledged.filter(({ request }) => request.command.type === type).length;
    const found = history.filter((entry) => entry.type === trace).length;
    if (found !== sent) yield `"${type}" was acknowledged ${sent} times, and is recorded ${found} times`;
  }
}
