// Speaks to the engine under the attempt's token.

import { once } from 'node:events';
import { request, type IncomingMessage } from 'node:http';
import { json } from 'node:stream/consumers';
import {
  STEP_SOCKET_VARIABLE,
  STEP_TOKEN_VARIABLE,
  type StepRequest,
  type StepResults,
} from '../../protocol/step-api.ts';

export function variable(name: string): string {
  const value = process.env[name];
  if (!value) throw new Error(`${name} is not set. This server runs only inside a Praxis step.`);
  return value;
}

/** Rejects with the engine's message when that refuses. */
export async function askEngine<Request extends StepRequest>(
  body: Request,
): Promise<StepResults[Request['type']]> {
  const sent = request({
    socketPath: variable(STEP_SOCKET_VARIABLE),
    method: 'POST',
    path: '/engine/v1/step',
    headers: { authorization: `Bearer ${variable(STEP_TOKEN_VARIABLE)}`, 'content-type': 'application/json' },
  }).end(JSON.stringify(body));
  const [response] = (await once(sent, 'response')) as [IncomingMessage];
  const reply = await json(response);
  if (response.statusCode === 200) return reply as StepResults[Request['type']];
  throw new Error(
    (reply as { error?: { message?: string } }).error?.message ?? 'Praxis refused the request.',
  );
}
