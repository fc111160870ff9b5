import { z } from 'zod';
import { ERROR_KINDS, HOLD_REASONS, RUN_STATES, STEP_STATUSES } from '../workflow/vocabulary.ts';
import { schedule } from './commands.ts';
import { ERRORS, type ErrorCode } from './errors.ts';
import { imported } from './missions.ts';
import { decimal, id, json, time } from './values.ts';

export const stepError = z.strictObject({ kind: z.enum(ERROR_KINDS), message: z.string() });
const storedFile = { digest: z.string(), size: z.int() };
export const artifact = z.strictObject({ name: z.string(), ...storedFile });
export const handoff = z.strictObject({ step: z.string(), handoffId: id, revision: z.int() });

export const stepView = z.strictObject({
  path: z.string(),
  /** `run`, `call`, `agent`, `approve`, `ask`, `wait`, `branch`, `loop`, `each`, `workflow`, or one of the engine's. */
  kind: z.string(),
  status: z.enum(STEP_STATUSES),
  attempts: z.int(),
  /** Null until it ends, and when the output is `stored`. */
  output: json,
  stored: z.strictObject({ ...storedFile, format: z.enum(['text', 'json']) }).optional(),
  exitCode: z.int().optional(),
  error: stepError.optional(),
  /** With all that is inside the step. */
  cost: decimal,
  startedAt: time.optional(),
  endedAt: time.optional(),
  /** What a running step is doing, or what a waiting one waits for. */
  activity: z.string().optional(),
  operationId: id.optional(),
  artifacts: z.array(artifact).optional(),
  summary: z.string().optional(),
  handoff: handoff.omit({ step: true }).optional(),
  consumed: z.array(handoff).optional(),
  /** The branch of a step with its own workspace. */
  branch: z.string().optional(),
  /** A member's element of the `each` list. */
  item: json.optional(),
  childWorkOrderId: id.optional(),
  /** The run whose result was reused. */
  reusedFrom: id.optional(),
  /** The revision of the plan that it ended under. */
  planRevision: z.int().optional(),
});
export type StepView = z.infer<typeof stepView>;

export const gateView = z.strictObject({
  step: z.string(),
  /** `ask` takes `answer`; the others take `approve` or `reject`. */
  kind: z.enum(['approve', 'accept', 'ask', 'change', 'contract']),
  text: z.string(),
  waitId: id,
  since: time,
  /** Command lines that decide it. */
  commands: z.array(z.string()),
});
export type GateView = z.infer<typeof gateView>;

export const holdView = z.strictObject({
  holdId: id,
  reason: z.enum(HOLD_REASONS),
  /** For `LIMIT`, the first step that was refused. Null when the whole work order is held. */
  step: z.string().nullable(),
  message: z.string(),
  since: time,
  limit: z
    .strictObject({
      scope: z.enum(['workOrder', 'run', 'step']),
      /** Whose limit it is, as `praxis limit` takes them. */
      workOrderId: id,
      step: z.string().optional(),
      dimension: z.string(),
      revision: z.int(),
    })
    .optional(),
  /** What the step's `check` found. */
  evidence: z
    .strictObject({ verdict: z.enum(['applied', 'not-applied', 'unknown']), log: z.string() })
    .optional(),
  /** Command lines that resolve it. */
  commands: z.array(z.string()),
});
export type HoldView = z.infer<typeof holdView>;

export const meter = z.strictObject({ spent: decimal, reserved: decimal, limit: decimal.optional() });

/** An imported mission has `unavailable` for what its source does not say. */
const figure = z.string().regex(/^(0|[1-9]\d{0,39}|unavailable)$/);
const usage = meter.extend({ spent: figure, reserved: figure });

export const runState = z.enum([...RUN_STATES, 'IMPORTED']);

export const workOrderView = z.strictObject({
  workOrderId: id,
  parentWorkOrderId: id.optional(),
  name: z.string(),
  /** Who started its root: a user's name, `operator`, or `service:NAME` or `agent:NAME` for a token. */
  startedBy: z.string(),
  state: z.enum(['OPEN', 'SUSPENDED', 'CLOSED']),
  disposition: z.enum(['COMPLETED', 'CANCELED']).nullable(),
  contract: z.strictObject({ contractId: id, revision: z.int().nullable(), digest: z.string() }),
  run: z.strictObject({
    runId: id,
    state: runState,
    segmentId: id,
    predecessorRunId: id.optional(),
    planDigest: z.string(),
    revision: z.int().nullable(),
    /** A change that is approved, and waits for the steps that it replaces to settle. */
    pendingChange: z.string().optional(),
    error: stepError.optional(),
  }),
  /** Nothing more will happen without a human or a signal. */
  settled: z.boolean(),
  gates: z.array(gateView),
  holds: z.array(holdView),
  usage: z.strictObject({
    cost: usage.extend({ reserve: decimal.optional() }),
    tokens: usage,
    attempts: usage,
    active: usage,
    elapsed: usage,
  }),
  output: json,
  /** The folder that it was started in. */
  source: z.string(),
  workspace: z
    .strictObject({ path: z.string(), branch: z.string().optional(), base: z.string().optional() })
    .optional(),
  confined: z.boolean(),
  /** The variables that it borrows; send them again with `resume` or a decision. */
  credentials: z.array(z.string()),
  acceptance: z
    .strictObject({
      state: z.enum(['ACCEPTED', 'INVALIDATED']),
      by: z.string(),
      commit: z.string().optional(),
      reason: z.string().optional(),
    })
    .optional(),
  /** A pending cancellation, and who must see it through. */
  cancellation: z.strictObject({ requestedBy: z.string(), owner: z.string() }).optional(),
  schedule: schedule.extend({ nextAt: time.nullable(), ticks: z.int() }).optional(),
  /** Set for a finite-v1 mission, which is read-only. Its revisions are null. */
  imported: imported.optional(),
  createdAt: time,
  closedAt: time.optional(),
});
export type WorkOrderView = z.infer<typeof workOrderView>;

export const status = workOrderView.extend({
  /** For a command's `expectedRevision`. It moves with all that happens in the tree, and is absent once closed. */
  revision: decimal.optional(),
  /** When `gc` archived it. Its logs, files and workspaces are then gone. */
  archivedAt: time.optional(),
  /** In tree order. */
  steps: z.array(stepView),
  /** Pass it as `cursor` for the next page of steps. */
  nextCursor: z.string().optional(),
});
export type Status = z.infer<typeof status>;

export const explanation = z.strictObject({
  reasons: z.array(z.strictObject({ text: z.string(), commands: z.array(z.string()) })),
});
export type Explanation = z.infer<typeof explanation>;

export const historyEntry = z.strictObject({
  /** Pass it as `cursor` to go on after this entry. */
  cursor: z.string(),
  at: time,
  type: z.string(),
  step: z.string().optional(),
  /** What happened, in a line. */
  text: z.string(),
  /** The journal's record. */
  event: z.record(z.string(), z.unknown()),
});
export type HistoryEntry = z.infer<typeof historyEntry>;

export const errorCode = z.enum(Object.keys(ERRORS) as ErrorCode[]);
export const errorBody = z.strictObject({ error: z.strictObject({ code: errorCode, message: z.string() }) });

export const activity = z.strictObject({ step: z.string(), text: z.string() });

/** One message of the event stream. Only entries are journaled, and so only they are sent again. */
export const streamMessage = z.union([
  z.strictObject({ entry: historyEntry }),
  z.strictObject({ activity }),
  /** On the stream of all work orders. */
  z.strictObject({ changed: z.strictObject({ workOrderId: id }) }),
  /** The last message of a stream that the server ends. */
  errorBody,
]);
export type StreamMessage = { entry: HistoryEntry } | { activity: z.infer<typeof activity> };
export type ChangeNotice = { changed: { workOrderId: string } };

export const capabilities = z.strictObject({
  protocol: z.string(),
  schemaVersion: z.string(),
  features: z.array(z.string()),
});
export type Capabilities = z.infer<typeof capabilities>;

export const diffView = z.strictObject({
  tree: z.string(),
  commit: z.string(),
  diff: z.string(),
  /** From HEAD to the files, where the two differ. */
  uncommitted: z.string().optional(),
  truncated: z.boolean(),
  branch: z.string().optional(),
});
export type DiffView = z.infer<typeof diffView>;

export const logView = z.strictObject({
  attemptId: id,
  step: z.string(),
  startedAt: time,
  size: z.int(),
});
export type LogView = z.infer<typeof logView>;

export const section = z.strictObject({
  heading: z.string(),
  text: z.string(),
  /** Either must be shown exactly as it is, and never as Markdown. */
  format: z.enum(['diff', 'code']).optional(),
});

/** A step as it is written. Its path has no indices, and what is inside it has paths that begin with its own. */
export const planStep = z.strictObject({ path: z.string(), kind: z.string(), needs: z.array(z.string()) });
export type PlanStep = z.infer<typeof planStep>;

/** Both plans of a change. A step of both that is in neither list is kept. */
export const changeGraph = z.strictObject({
  before: z.array(planStep),
  after: z.array(planStep),
  /** Edited or rewired. */
  modified: z.array(z.string()),
  /** Their results, where they have any, go stale. */
  affected: z.array(z.string()),
});

/** All that a human is shown for one decision. A decision stands only while this is unchanged. */
export const material = z.strictObject({
  title: z.string(),
  /** Names the exact gate, hold or revision. */
  subject: z.string(),
  step: z.string().optional(),
  sections: z.array(section),
  /** To be shown too. They are no part of the digest, since they move while other steps go on. */
  notes: z.array(section).optional(),
  diffs: z.array(diffView),
  /** Finished external steps that would run again; on a gate, if it is rejected. They need `repeat`. */
  repeats: z.array(z.string()),
  /** Of a change, it is the approval that repeats them. */
  repeatsIfApproved: z.literal(true).optional(),
  /** Of a change, unless a plan has more than 2,000 steps. */
  graph: changeGraph.optional(),
  /** For `answer`. */
  schema: json.optional(),
});
export type Material = z.infer<typeof material>;

export const challenge = z.strictObject({
  challengeId: id,
  material,
  materialDigest: z.string(),
  expiresAt: time,
  /** False until there is an owner. */
  enrolled: z.boolean(),
});
export type Challenge = z.infer<typeof challenge>;
