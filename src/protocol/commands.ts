import { z } from 'zod';
import { accessCommands, proof } from './identity.ts';
import { reclaimed, retention } from './retention.ts';
import { decimal, id, json, jsonMap as inputs, stepPath, variables } from './values.ts';

const note = z.string().max(16_384);

export const limits = z.strictObject({
  cost: decimal.optional(),
  tokens: decimal.optional(),
  attempts: decimal.optional(),
  active: decimal.optional(),
  elapsed: decimal.optional(),
  reserve: decimal.optional(),
});

export const definition = z.strictObject({
  entry: z.string(),
  // The compiler checks these documents, with better messages than a schema could give here.
  workflows: z.record(z.string(), z.unknown()),
  files: variables,
});

export const origin = z.strictObject({
  cwd: z.string().min(1),
  /** The folder of the workflow file. */
  folder: z.string().min(1),
  /** `PATH`, the home and the locale of its steps. Without it, and for an agent's token, the coordinator's. */
  env: variables.optional(),
});

export const schedule = z.strictObject({
  timing: z.union([
    z.strictObject({ cron: z.string().max(256), timeZone: z.string().max(64) }),
    z.strictObject({ everyMs: z.int().min(1000) }),
    z.strictObject({ at: z.int().nonnegative() }),
  ]),
  overlap: z.enum(['skip', 'queue', 'allow']),
  catchUp: z.enum(['once', 'skip', 'all']),
});

const reason = z.string().max(4096).optional();
const onOrder = { workOrderId: id };
const onOrderOrStep = { workOrderId: id, step: stepPath.optional() };
/** The finished external steps that the human agrees to run again. A branch's name covers what is in it. */
const repeat = z.array(stepPath).max(10_000).optional();

export const command = z.discriminatedUnion('type', [
  z.strictObject({
    type: z.literal('start'),
    definition,
    origin,
    inputs,
    unconfined: z.boolean().optional(),
  }),
  z.strictObject({
    type: z.literal('schedule'),
    definition,
    origin,
    inputs,
    unconfined: z.boolean().optional(),
    schedule,
    /** For all ticks together. */
    limits,
  }),
  z.strictObject({
    type: z.literal('rerun'),
    ...onOrder,
    replacement: z.strictObject({ definition, origin }).optional(),
    inputs: inputs.optional(),
    reuse: z.boolean().optional(),
    repeat,
  }),
  z.strictObject({ type: z.literal('pause'), ...onOrderOrStep }),
  z.strictObject({ type: z.literal('resume'), ...onOrderOrStep, unconfined: z.boolean().optional() }),
  z.strictObject({ type: z.literal('cancel'), ...onOrderOrStep }),
  /** Ends a schedule's ticking. Ticks under way go on. */
  z.strictObject({ type: z.literal('unschedule'), ...onOrder }),
  z.strictObject({
    type: z.literal('retry'),
    ...onOrder,
    step: stepPath,
    /** How many passes an exhausted loop gains; one by default. */
    passes: z.int().min(1).max(1_000_000).optional(),
    /** Lets a step held at the cost limit spend the protected reserve. */
    fromReserve: z.boolean().optional(),
    repeat,
  }),
  z.strictObject({ type: z.literal('signal'), ...onOrder, name: id, data: json.optional() }),
  z.strictObject({ type: z.literal('approve'), ...onOrderOrStep, note: note.optional(), repeat }),
  z.strictObject({ type: z.literal('reject'), ...onOrderOrStep, reason: note.min(1), repeat }),
  z.strictObject({ type: z.literal('answer'), ...onOrder, step: stepPath, value: json }),
  z.strictObject({ type: z.literal('limit'), ...onOrderOrStep, perRun: z.boolean().optional(), limits }),
  z.strictObject({
    type: z.literal('reconcile'),
    ...onOrder,
    /** With none, and not applied, it releases a restored work order. */
    steps: z.array(stepPath).max(10_000),
    applied: z.boolean(),
    note: note.min(1),
    /** For an applied step whose `check` gave no output. */
    output: json.optional(),
    /** What a restored work order has cost since its backup. */
    spent: decimal.optional(),
  }),
  /** Proposes and approves at once. */
  z.strictObject({
    type: z.literal('change'),
    ...onOrder,
    definition,
    folder: origin.shape.folder,
    reason,
    repeat,
  }),
  /** Leaves it in the inbox as a gate, `@change.N`. */
  z.strictObject({ type: z.literal('propose'), ...onOrder, definition, folder: origin.shape.folder, reason }),
  /** Without `step`, for every agent step that has not finished. */
  z.strictObject({ type: z.literal('replace'), ...onOrderOrStep, agent: id, model: id.optional(), reason }),
  z.strictObject({ type: z.literal('invalidate'), ...onOrder, reason: note.min(1) }),
  ...accessCommands,
  /** Whether this installation's runs go without a sandbox when none is available. */
  z.strictObject({ type: z.literal('waive'), unconfined: z.boolean() }),
  /** Archives closed work and reclaims its files. It answers when it is done, and stops if the caller leaves. */
  z.strictObject({ type: z.literal('gc'), ...retention }),
  z.strictObject({
    type: z.literal('import'),
    profile: z.literal('finite-v1'),
    /** A mission's SQLite journal or audit export, in base64. */
    content: z.string(),
    /** Two names for one id. Each that is given must be the file's. */
    missionId: id.optional(),
    workOrderId: id.optional(),
  }),
  /** Ends the coordinator. Without `force`, steps with `stop: finish` are waited for. */
  z.strictObject({ type: z.literal('stop'), force: z.boolean().optional() }),
]);
export type Command = z.infer<typeof command>;
export type CommandOf<Type extends Command['type']> = Extract<Command, { type: Type }>;

export const commandRequest = z.strictObject({
  requestId: id,
  command,
  proof: proof.optional(),
  /** Refuses the command unless the work order's status still has this `revision`. */
  expectedRevision: decimal.optional(),
  /** As for `/capabilities`: the command is refused unless the server speaks these. */
  protocol: id.optional(),
  schemaVersion: id.optional(),
  requires: z.array(id).max(100).optional(),
  /** Borrowed variables. They stay in the coordinator's memory and are no part of the receipt. */
  credentials: variables.optional(),
});
export type CommandRequest = z.infer<typeof commandRequest>;

export const commandResult = z.strictObject({
  workOrderId: id.optional(),
  /** What was done, in a sentence. */
  message: z.string(),
  /** Stands in for the passphrase for five minutes. It is never stored. */
  session: id.optional(),
  tokenId: id.optional(),
  /** A new token, invitation or recovery code. It is never stored, so a resend gives it for five minutes only. */
  secret: id.optional(),
  reclaimed: reclaimed.optional(),
});
export type CommandResult = z.infer<typeof commandResult>;

export const challengeRequest = z.strictObject({ command });
