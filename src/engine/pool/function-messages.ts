// A function worker runs the workflow's own code, so nothing that it sends is taken on trust.
// These checks are written out because they run once for every call.

import { MAX_INLINE_OUTPUT_BYTES, type Json } from '../../protocol/executor.ts';
import type { CallOutcome, FromFunctionWorker } from '../../protocol/worker-messages.ts';

export const MAX_FUNCTION_MESSAGE_CHARACTERS = 4 * 1024 * 1024;
const MAX_ERROR_CHARACTERS = 4096;

export function parseFunctionMessage(value: unknown): Exclude<FromFunctionWorker, { type: 'pong' }> {
  const { type, attemptId, text, outcome } = value as Record<string, unknown>;
  if (typeof attemptId !== 'string') throw new Error('no attempt is named');
  if (type === 'log' && typeof text === 'string') return { type, attemptId, text };
  if (type === 'ended') return { type, attemptId, outcome: parseOutcome(outcome) };
  throw new Error('unknown message');
}

function parseOutcome(value: unknown): CallOutcome {
  const { end, output, message, spilled, hasFiles, cost } = value as Record<string, unknown>;
  if (end !== 'returned' && end !== 'threw' && end !== 'aborted') throw new Error('unknown end');
  const outcome: CallOutcome = { end };
  if (output !== undefined) outcome.output = inlineOutput(output);
  if (typeof message === 'string') outcome.message = message.slice(0, MAX_ERROR_CHARACTERS);
  if (spilled === 'text' || spilled === 'json') outcome.spilled = spilled;
  if (hasFiles === true) outcome.hasFiles = true;
  if (typeof cost === 'string') outcome.cost = cost.slice(0, 40);
  return outcome;
}

function inlineOutput(output: unknown): Json {
  if (output === null || typeof output === 'boolean' || Number.isFinite(output)) return output as Json;
  const text = typeof output === 'string' ? output : JSON.stringify(output, refuseInfinity);
  if (Buffer.byteLength(text) > MAX_INLINE_OUTPUT_BYTES) throw new Error('an output is too large');
  return output as Json;
}

/** `1e999` is valid JSON, but parses to a number that the journal cannot hold. */
function refuseInfinity(_key: string, value: unknown): unknown {
  if (typeof value === 'number' && !Number.isFinite(value)) throw new Error('a number is not finite');
  return value;
}
