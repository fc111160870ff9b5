import { z } from 'zod';
import { commandResult, definition, origin } from './commands.ts';
import { auditEntry, principal, tokenView, userView, verificationMethod } from './identity.ts';
import { insightQueries, insightResults } from './insights.ts';
import { finding, probe, probeRequest } from './probe.ts';
import { gcProgress, reclaimed, retention } from './retention.ts';
import { id, jsonMap, page, stepPath } from './values.ts';
import {
  diffView,
  explanation,
  historyEntry,
  logView,
  material,
  runState,
  status,
  workOrderView,
} from './views.ts';

const folder = z.string().min(1).max(4096);

export const query = z.discriminatedUnion('type', [
  z.strictObject({ type: z.literal('status'), workOrderId: id, ...page }),
  /** The status, once it is settled. */
  z.strictObject({ type: z.literal('wait'), workOrderId: id, ...page }),
  z.strictObject({ type: z.literal('why'), workOrderId: id, step: stepPath.optional() }),
  /** Newest first. `open` and `schedules` leave out what is closed; `inbox` keeps roots with a gate or a hold. */
  z.strictObject({
    type: z.literal('list'),
    filter: z.enum(['all', 'open', 'inbox', 'schedules']),
    /** A part of the id, the name, the folder or the starter's name, in either case. */
    search: z.string().max(256).optional(),
    state: runState.optional(),
    ...page,
  }),
  /** The current run's inputs, and their schemas. */
  z.strictObject({ type: z.literal('inputs'), workOrderId: id }),
  z.strictObject({ type: z.literal('history'), workOrderId: id, ...page }),
  /** The attempts that printed something, oldest first. A branch's path covers what is in it. */
  z.strictObject({ type: z.literal('logs'), workOrderId: id, step: stepPath.optional() }),
  /** With `step`, the workspace that this step used. */
  z.strictObject({ type: z.literal('diff'), workOrderId: id, step: stepPath.optional() }),
  /** What a human saw for a recorded decision. Without `workOrderId`, one of the audit log. */
  z.strictObject({ type: z.literal('material'), workOrderId: id.optional(), materialDigest: id }),
  ...insightQueries,
  /** The recorded result of one of the caller's own commands. */
  z.strictObject({ type: z.literal('receipt'), requestId: id }),
  z.strictObject({ type: z.literal('whoami') }),
  /** All of them for an owner and the home's operator; otherwise the caller's own. */
  z.strictObject({ type: z.literal('users'), ...page }),
  z.strictObject({ type: z.literal('tokens'), ...page }),
  /** Newest first. */
  z.strictObject({ type: z.literal('audit'), ...page }),
  /** What `gc` would do. */
  z.strictObject({ type: z.literal('gcPreview'), ...retention }),
  z.strictObject({ type: z.literal('gcProgress') }),
  probeRequest.extend({ type: z.literal('probe') }),
  /** The names that `prepare` knows in a folder of the coordinator's machine. */
  z.strictObject({ type: z.literal('workflows'), cwd: folder }),
  /** Reads, pins and checks a workflow on the coordinator's machine. Give `file` or `document`. */
  z.strictObject({
    type: z.literal('prepare'),
    cwd: folder,
    /** A path, or a name. */
    file: folder.optional(),
    document: jsonMap.optional(),
    /** A shipped workflow is filled in from these. */
    inputs: jsonMap.optional(),
  }),
]);
export type Query = z.infer<typeof query>;
export type QueryOf<Type extends Query['type']> = Extract<Query, { type: Type }>;

const nextCursor = z.string().optional();

export const queryResults = {
  status,
  wait: status,
  why: explanation,
  /** A page may be short, even empty, and still have a next one. */
  list: z.strictObject({ workOrders: z.array(workOrderView), nextCursor }),
  inputs: z.strictObject({ values: jsonMap, schemas: jsonMap }),
  history: z.strictObject({ entries: z.array(historyEntry), nextCursor }),
  logs: z.strictObject({ logs: z.array(logView) }),
  diff: diffView,
  /** A diff's text is given as its SHA-256, since files may hold secrets. Its tree and commit name it in git. */
  material,
  ...insightResults,
  /** Without `result`, no such command has been applied. */
  receipt: z.strictObject({ result: commandResult.optional() }),
  whoami: z.strictObject({
    principal,
    /** False until there is an owner. */
    enrolled: z.boolean(),
    /** The user whom a proof without a name stands for. */
    user: z.string().optional(),
    /** How that user, or else anyone, can be verified at this address. */
    methods: z.array(verificationMethod),
  }),
  users: z.strictObject({ users: z.array(userView), nextCursor }),
  tokens: z.strictObject({ tokens: z.array(tokenView), nextCursor }),
  audit: z.strictObject({ entries: z.array(auditEntry), nextCursor }),
  gcPreview: reclaimed,
  /** Empty unless a `gc` or its preview is under way. */
  gcProgress: z.strictObject({ progress: gcProgress.optional() }),
  probe: probe.extend({
    owner: z.string().optional(),
    /** Who let runs go without a sandbox where there is none. */
    unconfinedBy: z.string().optional(),
    secrets: z.record(z.string(), finding),
  }),
  workflows: z.strictObject({
    workflows: z.array(z.strictObject({ name: z.string(), shipped: z.boolean() })),
  }),
  prepare: z.strictObject({
    definition,
    origin,
    name: z.string(),
    description: z.string().optional(),
    /** A JSON Schema for each input. */
    inputs: jsonMap,
    /** The variables that it borrows, to send as a command's `credentials`. */
    credentials: z.array(z.string()),
  }),
} satisfies Record<Query['type'], z.ZodType>;
export type QueryResults = { [Type in Query['type']]: z.infer<(typeof queryResults)[Type]> };
