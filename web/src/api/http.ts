import { hasCode, PraxisError, type ErrorBody } from '../../../src/protocol/errors.ts';
import { API_PATH } from '../../../src/protocol/version.ts';
import { forget, token } from './token.ts';

/** The request may or may not have arrived. */
class ConnectionLost extends Error {}

export const isPassing = (error: unknown): boolean =>
  error instanceof ConnectionLost || hasCode(error, 'UNAVAILABLE');

function lost(cause: unknown): never {
  if (cause instanceof DOMException && cause.name === 'AbortError') throw cause;
  throw new ConnectionLost('The coordinator does not answer. If it has stopped, "praxis ui" starts it.', {
    cause,
  });
}

/** Resolves once a successful response has begun. A refusal is thrown as a `PraxisError`. */
export async function open(path: string, body?: object, signal?: AbortSignal): Promise<Response> {
  const bearer = token.get();
  const response = await fetch(API_PATH + path, {
    method: body ? 'POST' : 'GET',
    headers: { 'content-type': 'application/json', ...(bearer && { authorization: `Bearer ${bearer}` }) },
    body: body && JSON.stringify(body),
    cache: 'no-store',
    signal,
  }).catch(lost);
  if (response.ok) return response;
  const { error } = (await response.json().catch(lost)) as ErrorBody;
  if (error.code === 'UNAUTHENTICATED') forget(bearer);
  throw new PraxisError(error.code, error.message);
}

export async function json<Result>(path: string, body?: object, signal?: AbortSignal): Promise<Result> {
  return (await (await open(path, body, signal)).json().catch(lost)) as Result;
}

export function sleep(ms: number): Promise<void> {
  return new Promise((resolve) => setTimeout(resolve, ms));
}
