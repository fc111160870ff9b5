// The outside formats `aiws-dynamic/1` and `aiws-change/1`: their shape, normal form and digests.

import { hash } from 'node:crypto';
import canonicalize from 'canonicalize';
import { z } from 'zod';
import { append } from '../lists.ts';

export type PreflightCode =
  | 'INVALID_SHAPE'
  | 'DUPLICATE_TASK'
  | 'DUPLICATE_EDGE'
  | 'SELF_EDGE'
  | 'MISSING_DEPENDENCY'
  | 'CYCLE'
  | 'STALE_BASE'
  | 'IDENTITY_CHANGED'
  | 'REVISION_GAP'
  | 'PROTECTED_CHANGE'
  | 'INVALID_SUCCESSOR'
  | 'NO_CHANGE';

export class PreflightError extends Error {
  override name = 'PreflightError';
  readonly code: PreflightCode;

  constructor(code: PreflightCode, message: string) {
    super(message);
    this.code = code;
  }
}

export const MAX_ID_LENGTH = 256;
/** A proposal, its candidate, the tasks, a task and its `dependsOn`. */
const MAX_DEPTH = 5;

/** Lengths are in UTF-16 code units. A lone surrogate has no UTF-8 form, and so no digest. */
const text = (most: number): z.ZodString =>
  z
    .string()
    .refine(
      (value) => value.length > 0 && value.length <= most && value.isWellFormed(),
      `Expected 1 to ${most} characters`,
    );
const id = text(MAX_ID_LENGTH);
const digest = z.string().regex(/^[0-9a-f]{64}$/, 'Expected 64 lowercase hex digits');

const task = z.strictObject({ taskId: id, materialDigest: digest, agentId: id, dependsOn: z.array(id) });

const definition = z
  .strictObject({
    format: z.literal('aiws-dynamic/1'),
    workOrderId: id,
    runId: id,
    revision: z.int().min(1),
    parentDigest: digest.nullable(),
    authorityDigest: digest,
    limitsDigest: digest,
    acceptanceDigest: digest,
    tasks: z.array(task).min(1),
  })
  .refine(
    ({ revision, parentDigest }) => (revision === 1) === (parentDigest === null),
    'parentDigest is null at revision 1, and only there',
  );

const proposal = z.strictObject({
  format: z.literal('aiws-change/1'),
  proposalId: id,
  baseDigest: digest,
  proposedBy: z.strictObject({ principalId: id, kind: z.enum(['HUMAN', 'AGENT']) }),
  reason: text(4096),
  candidate: definition,
  successor: z.strictObject({ agentId: id, capabilityDigest: digest }).optional(),
});

export type WorkflowTask = z.infer<typeof task>;
export type WorkflowDefinition = z.infer<typeof definition>;
export type WorkflowChangeProposal = z.infer<typeof proposal>;

/** Refuses what could read differently the second time, or hide from the schema. */
function requirePlainData(value: unknown, depth: number): void {
  if (typeof value !== 'object' || value === null) return;
  const isList = Array.isArray(value);
  const keys = Reflect.ownKeys(value).filter((key) => !isList || key !== 'length');
  const prototype: unknown = Object.getPrototypeOf(value);
  const hasPlainKeys = isList
    ? keys.length === value.length && keys.every((key, at) => key === String(at))
    : prototype === Object.prototype || prototype === null;
  if (!hasPlainKeys || depth === MAX_DEPTH)
    throw new PreflightError(
      'INVALID_SHAPE',
      'Expected plain JSON data, with no sparse array or class instance.',
    );
  for (const key of keys) {
    const member = Object.getOwnPropertyDescriptor(value, key)!;
    if (typeof key === 'symbol' || key === '__proto__' || !member.enumerable || member.value === undefined) {
      throw new PreflightError(
        'INVALID_SHAPE',
        `${String(key)} is a getter, a symbol, hidden or undefined. Pass plain JSON data.`,
      );
    }
    requirePlainData(member.value, depth + 1);
  }
}

function parse<Value>(schema: z.ZodType<Value>, input: unknown): Value {
  requirePlainData(input, 0);
  const parsed = schema.safeParse(input);
  if (parsed.success) return parsed.data;
  const { path, message } = parsed.error.issues[0]!;
  throw new PreflightError('INVALID_SHAPE', `${path.join('.') || 'The value'}: ${message}.`);
}

/** Who depends on each task, over all of the given lists. */
export function dependentsOf(...lists: WorkflowTask[][]): Map<string, string[]> {
  const dependents = new Map<string, string[]>();
  for (const { taskId, dependsOn } of lists.flat()) {
    for (const need of dependsOn) append(dependents, need, taskId);
  }
  return dependents;
}

function requireGraph(tasks: WorkflowTask[]): void {
  const unmet = new Map<string, number>();
  for (const { taskId, dependsOn } of tasks) {
    if (unmet.has(taskId)) throw new PreflightError('DUPLICATE_TASK', `There are two tasks ${taskId}.`);
    unmet.set(taskId, dependsOn.length);
  }
  for (const { taskId, dependsOn } of tasks) {
    for (const [at, need] of dependsOn.entries()) {
      if (need === taskId) throw new PreflightError('SELF_EDGE', `${taskId} depends on itself.`);
      if (need === dependsOn[at - 1])
        throw new PreflightError('DUPLICATE_EDGE', `${taskId} names ${need} twice.`);
      if (!unmet.has(need))
        throw new PreflightError('MISSING_DEPENDENCY', `${taskId} depends on ${need}, which is no task.`);
    }
  }
  const dependents = dependentsOf(tasks);
  const ordered = tasks.filter(({ dependsOn }) => dependsOn.length === 0).map(({ taskId }) => taskId);
  for (const done of ordered) {
    for (const next of dependents.get(done) ?? [])
      if (unmet.set(next, unmet.get(next)! - 1).get(next) === 0) ordered.push(next);
  }
  const stuck = tasks.find(({ taskId }) => unmet.get(taskId)! > 0);
  if (stuck) throw new PreflightError('CYCLE', `${stuck.taskId} is in a cycle, or behind one.`);
}

/** Orders by UTF-16 code units, as canonical JSON orders keys. */
function inOrder(parsed: WorkflowDefinition): WorkflowDefinition {
  for (const { dependsOn } of parsed.tasks) dependsOn.sort();
  parsed.tasks.sort((a, b) => (a.taskId < b.taskId ? -1 : 1));
  requireGraph(parsed.tasks);
  return parsed;
}

/** A checked copy, with its tasks and their dependencies in order. */
export function normalizeWorkflowDefinition(input: unknown): WorkflowDefinition {
  return inOrder(parse(definition, input));
}

export function normalizeProposal(input: unknown): WorkflowChangeProposal {
  const parsed = parse(proposal, input);
  inOrder(parsed.candidate);
  return parsed;
}

export function digestOfNormal(value: WorkflowDefinition | WorkflowChangeProposal): string {
  const domain =
    value.format === 'aiws-dynamic/1' ? 'AIWS_DYNAMIC_DEFINITION_V1' : 'AIWS_DYNAMIC_PROPOSAL_V1';
  return hash('sha256', `${domain}\n${canonicalize(value)!}`);
}

/** The order of tasks and of dependencies does not change it. */
export function workflowDefinitionDigest(input: unknown): string {
  return digestOfNormal(normalizeWorkflowDefinition(input));
}
