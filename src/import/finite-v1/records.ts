// The shapes of finite-v1's records. Of a command, only what the accounts and the history read is held to one.

import { z } from 'zod';
import { PraxisError } from '../../protocol/errors.ts';
import { damaged, valueProblem } from './json.ts';

const LATEST_DATE_MS = 8.64e15;

const text = z.string().min(1).max(256);
const texts = z.array(text).max(1000);
const quantity = z.string().regex(/^(0|[1-9]\d{0,99})$/, 'expected a whole number as a decimal string');

const contract = z.strictObject({
  id: text,
  missionId: text,
  aiwsEdition: z.literal('0.4'),
  profile: z.literal('finite-v1'),
  budget: quantity,
  deadline: quantity,
  criteria: texts.min(1),
  actions: texts,
  resources: texts,
  requiresApproval: z.boolean(),
  maxAttempts: quantity,
  maxAuthorizationAgeMs: quantity,
  features: texts,
});
export type Contract = z.infer<typeof contract>;

const named = <const Type extends string, Shape extends z.ZodRawShape>(type: Type, shape: Shape) =>
  z.object({ type: z.literal(type), ...shape });
const [runId, attemptId, operationId, waitId, triggerId] = [text, text, text, text, text];
const record = z.object({ id: text });

const command = z.discriminatedUnion('type', [
  named('startRun', { runId }),
  named('continueRun', { runId, segmentId: text }),
  named('activatePlan', { runId, planId: text }),
  named('missionState', { state: z.enum(['OPEN', 'SUSPENDED', 'CLOSED']) }),
  named('grant', { grant: record.extend({ subject: text }) }),
  named('revokeGrant', { grantId: text }),
  named('approve', { approval: record.extend({ approver: text }) }),
  named('withdrawApproval', { approvalId: text }),
  named('admit', { runId, operationId, attemptId, amount: quantity }),
  named('dispatch', { attemptId }),
  named('settle', {
    attemptId,
    effect: z.enum(['CONFIRMED_APPLIED', 'CONFIRMED_NOT_APPLIED', 'UNKNOWN']),
    actualCost: quantity,
  }),
  named('retry', { operationId, attemptId, amount: quantity }),
  named('wait', { runId, waitId, kind: text }),
  named('resume', { waitId }),
  named('join', { runId }),
  named('transition', { runId, to: text }),
  named('verify', { runId, assessor: text }),
  named('accept', { runId, authority: text, decision: text }),
  named('invalidate', { runId, reason: z.string() }),
  named('registerTrigger', { trigger: record }),
  named('fireTrigger', { triggerId }),
  named('tickTrigger', { triggerId }),
  named('registerGraph', { graph: record }),
  named('attachGraph', { runId, graphId: text }),
  named('completeNode', { runId, nodeId: text }),
]);
export type Command = z.infer<typeof command>;

const at = quantity.refine((ms) => Number(ms) <= LATEST_DATE_MS, 'expected a time');

const event = z.strictObject({
  sequence: quantity,
  at,
  command,
  observation: z.object({
    id: z.string(),
    type: z.string(),
    recordedAt: z.string(),
    refs: z.object({ missionId: z.string(), runId: text.nullable() }),
  }),
});
export type Event = z.infer<typeof event>;

const rejection = z.object({
  at,
  command: named('commandRejected', { code: z.string(), rejectedType: z.string().nullish() }),
});

function shaped<Value>(schema: z.ZodType<Value>, value: unknown, where: string): Value {
  const problem = valueProblem(value);
  if (problem) throw damaged(where, problem);
  const { data, error } = schema.safeParse(value);
  if (!error) return data;
  const { path, message } = error.issues[0]!;
  throw damaged(
    where,
    `is not as finite-v1 has it (${[...path, ` ${message}`].join('.').replace('. ', ': ').trim().slice(0, 300)})`,
  );
}

export function contractOf(value: unknown): Contract {
  const { profile, aiwsEdition, missionId, workOrderId } = Object(value) as Record<string, unknown>;
  const refuse = (message: string): never => {
    throw new PraxisError('INVALID_INPUT', `${message} Nothing was imported.`);
  };
  const shown = (field: unknown): string => String(JSON.stringify(field)).slice(0, 260);
  if (workOrderId !== undefined && workOrderId !== missionId)
    refuse(
      `The contract has the missionId ${shown(missionId)} and the workOrderId ${shown(workOrderId)}, which must be the same.`,
    );
  if (typeof profile === 'string' && profile !== 'finite-v1')
    refuse(`The contract has the profile ${shown(profile)}, and only finite-v1 can be imported.`);
  if (typeof aiwsEdition === 'string' && aiwsEdition !== '0.4')
    refuse(`The contract is of edition ${shown(aiwsEdition)}, and only 0.4 can be imported.`);
  const found = shaped(contract, value, 'The contract');
  if (found.missionId.includes('\0'))
    refuse('The missionId has a NUL character, so no command could name it.');
  return found;
}

export const eventOf = (value: unknown, where: string): Event => shaped(event, value, where);
export const rejectionOf = (value: unknown, where: string): z.infer<typeof rejection> =>
  shaped(rejection, value, where);
