// Closer looks at one work order, for a console. Each needs the same leave as its status.

import { z } from 'zod';
import { LIMIT_NAMES, STEP_STATUSES } from '../workflow/vocabulary.ts';
import { decimal, id, page, stepPath, time } from './values.ts';
import { historyEntry, meter, planStep, runState, stepError, stepView } from './views.ts';

const stepStatus = z.enum(STEP_STATUSES);

export const insightQueries = [
  /** The steps of the current run as they are written, whether or not they have been reached. */
  z.strictObject({ type: z.literal('plan'), workOrderId: id }),
  /** The steps, passes or members directly inside `step`, or else the top level, in order. */
  z.strictObject({
    type: z.literal('steps'),
    workOrderId: id,
    step: stepPath.optional(),
    status: stepStatus.optional(),
    /** Leaves out so many at the start, to reach any part of a long list at once. */
    skip: z.int().nonnegative().optional(),
    ...page,
  }),
  z.strictObject({ type: z.literal('step'), workOrderId: id, step: stepPath }),
  /** Of every run, newest first. A branch's path covers what is in it. */
  z.strictObject({ type: z.literal('attempts'), workOrderId: id, step: stepPath.optional(), ...page }),
  /** All that has a limit: the work order, and its current run with the steps and children in it. */
  z.strictObject({ type: z.literal('ledgers'), workOrderId: id, ...page }),
  z.strictObject({ type: z.literal('spend'), workOrderId: id }),
  /** Newest first. */
  z.strictObject({ type: z.literal('runs'), workOrderId: id, ...page }),
  /** The history of runs, gates, holds, limits, changes and decisions alone, newest first. */
  z.strictObject({ type: z.literal('milestones'), workOrderId: id, ...page }),
] as const;
export type InsightQuery = z.infer<(typeof insightQueries)[number]>;

/** The passes of a loop, the members of `each`, or the ticks of a schedule. */
export const members = z.strictObject({
  /** How many have begun. Any beyond these are stale. */
  opened: z.int(),
  /** How many there are to be; of a loop, at most. It is known while the step is open. */
  expected: z.int().optional(),
  tally: z.array(z.strictObject({ status: stepStatus, count: z.int() })),
});
export type Members = z.infer<typeof members>;

/** A step without its results. */
export const stepLine = stepView
  .pick({
    path: true,
    kind: true,
    status: true,
    attempts: true,
    cost: true,
    startedAt: true,
    endedAt: true,
    activity: true,
    childWorkOrderId: true,
  })
  .extend({
    /** The start of a member's item, as text. */
    label: z.string().optional(),
    members: members.optional(),
  });
export type StepLine = z.infer<typeof stepLine>;

export const attemptView = z.strictObject({
  attemptId: id,
  step: z.string(),
  /** Those of the child, for a step in one. */
  runId: id,
  segmentId: id,
  operationId: id,
  /** It ran the step's `check`. */
  check: z.boolean(),
  startedAt: time,
  endedAt: time.optional(),
  result: z.enum(['running', 'succeeded', 'failed', 'interrupted', 'stopped', 'unstarted']),
  /** Set when it left its effect in doubt. */
  effect: z.enum(['unknown', 'applied', 'not-applied']).optional(),
  exitCode: z.int().optional(),
  /** Why it did not succeed. */
  message: z.string().optional(),
  /** Its charge; while it runs, what has been metered. */
  cost: decimal,
  tokens: decimal,
  /** How many bytes it has printed. */
  logSize: z.int(),
});
export type AttemptView = z.infer<typeof attemptView>;

export const ledgerView = z.strictObject({
  /** `operation` is an agent's `maxCost`. */
  scope: z.enum(['workOrder', 'run', 'step', 'operation']),
  /** Whose it is, as the command `limit` takes them. */
  workOrderId: id,
  step: z.string().optional(),
  /** The step that it belongs to, as the work order that was asked sees it. */
  path: z.string().optional(),
  /** What it covers has ended. */
  ended: z.boolean(),
  meters: z.array(meter.extend({ dimension: z.enum(LIMIT_NAMES), limit: decimal })),
});
export type LedgerView = z.infer<typeof ledgerView>;

/** The work order's totals of cost at one moment. */
export const spendPoint = z.strictObject({ at: time, spent: decimal, reserved: decimal });
export type SpendPoint = z.infer<typeof spendPoint>;

export const runView = z.strictObject({
  runId: id,
  state: runState,
  error: stepError.optional(),
  /** Of its plan. */
  revision: z.int(),
  startedAt: time,
  endedAt: time.optional(),
  cost: decimal,
  attempts: decimal,
  /** One for each coordinator that has worked on it, oldest first. */
  segments: z.array(z.strictObject({ segmentId: id, startedAt: time })),
});
export type RunView = z.infer<typeof runView>;

const nextCursor = z.string().optional();

export const insightResults = {
  plan: z.strictObject({ steps: z.array(planStep) }),
  /** A branch that has not been reached has none. */
  steps: z.strictObject({ steps: z.array(stepLine), total: z.int(), nextCursor }),
  /** Without `step`, it has not been reached. A branch of more than 200 steps gives no output. */
  step: z.strictObject({ step: stepView.optional(), paused: z.boolean(), members: members.optional() }),
  attempts: z.strictObject({ attempts: z.array(attemptView), total: z.int(), nextCursor }),
  ledgers: z.strictObject({ ledgers: z.array(ledgerView), total: z.int(), nextCursor }),
  /** At most 250, oldest first. The last is the present. */
  spend: z.strictObject({ points: z.array(spendPoint) }),
  runs: z.strictObject({ runs: z.array(runView), nextCursor }),
  milestones: z.strictObject({ entries: z.array(historyEntry), nextCursor }),
} satisfies Record<InsightQuery['type'], z.ZodType>;
export type InsightResults = { [Type in InsightQuery['type']]: z.infer<(typeof insightResults)[Type]> };
