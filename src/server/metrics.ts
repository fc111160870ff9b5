// One reading of the engine as Prometheus metrics. No label takes an id or a name, so the series are fixed.

import { Counter, Gauge, Registry } from 'prom-client';
import type { Totals } from '../engine/observers/census.ts';
import type { Reading } from '../engine/observers/observers.ts';

/** A figure, or figures by the values of one label. */
type Metric = [
  name: string,
  help: string,
  figures: number | [label: string, Record<string, number>],
  per?: number,
];

const MS = 1000;
const MICRO = 1e6;

function ofTotals({ workOrders, atGate, oldestGateMs, holds, oldestHoldMs, highestShare }: Totals): Metric[] {
  return [
    [
      'praxis_open_work_orders',
      'Root work orders that are not closed, by the state of their run.',
      ['state', workOrders],
    ],
    ['praxis_work_orders_at_gate', 'Root work orders with a gate that waits for a human.', atGate],
    ['praxis_oldest_gate_age_seconds', 'How long the oldest open gate has waited.', oldestGateMs, MS],
    ['praxis_holds', 'Holds that wait for a human.', ['reason', holds]],
    ['praxis_oldest_hold_age_seconds', 'How long the oldest hold has waited.', ['reason', oldestHoldMs], MS],
    [
      'praxis_highest_budget_spent_ratio',
      'The highest spent share of a limit, among root work orders under way.',
      ['limit', highestShare],
    ],
  ];
}

function ofEngine({ tally, spans, takesCommits, slots, freeSlots }: Reading): Metric[] {
  return [
    ['praxis_store_up', '1 while the store takes commits, and else 0.', Number(takesCommits)],
    ['praxis_slots', 'Worker slots.', ['kind', slots]],
    ['praxis_free_slots', 'Worker slots with no attempt.', ['kind', freeSlots]],
    ['praxis_attempts_total', 'Attempts that ended.', ['end', tally.attempts]],
    ['praxis_runs_total', 'Runs that ended, those of children included.', ['state', tally.runs]],
    ['praxis_holds_raised_total', 'Holds that were raised.', ['reason', tally.holds]],
    ['praxis_cost_dollars_total', 'Charged to settled attempts.', tally.microDollars, MICRO],
    ['praxis_tokens_total', 'Model tokens charged to settled attempts.', tally.tokens],
    ['praxis_commits_total', 'Commits to the store.', tally.commits],
    ['praxis_commit_seconds_total', 'Time that commits took, with their retries.', tally.commitMs, MS],
    ['praxis_spans_total', 'Spans that were sent to the collector, or dropped.', ['fate', spans]],
  ];
}

function ofProcess(): Metric[] {
  const { user, system } = process.cpuUsage();
  return [
    ['process_cpu_seconds_total', "The coordinator's processor time.", user + system, MICRO],
    ['process_resident_memory_bytes', "The coordinator's resident memory.", process.memoryUsage.rss()],
    ['process_start_time_seconds', 'When the coordinator started.', Math.round(performance.timeOrigin), MS],
  ];
}

export function registryOf(reading: Reading): Registry {
  const registry = new Registry();
  const metrics = [...(reading.totals ? ofTotals(reading.totals) : []), ...ofEngine(reading), ...ofProcess()];
  for (const [name, help, figures, per = 1] of metrics) {
    const [label, values] = typeof figures === 'number' ? [undefined, { '': figures }] : figures;
    const settings = { name, help, labelNames: label ? [label] : [], registers: [registry] };
    const metric = name.endsWith('_total') ? new Counter(settings) : new Gauge(settings);
    for (const [value, figure] of Object.entries(values))
      metric.inc(label ? { [label]: value } : {}, figure / per);
  }
  return registry;
}
