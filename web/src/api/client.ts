import type { Command, CommandResult } from '../../../src/protocol/commands.ts';
import type { Proof } from '../../../src/protocol/identity.ts';
import type { Query, QueryResults } from '../../../src/protocol/queries.ts';
import type { Challenge } from '../../../src/protocol/views.ts';
import { isPassing, json, open, sleep } from './http.ts';

const RESEND_DELAYS_MS = [250, 500, 1000, 2000, 4000, 4000, 4000];

export function query<Asked extends Query>(
  asked: Asked,
  signal?: AbortSignal,
): Promise<QueryResults[Asked['type']]> {
  return json('/queries', asked, signal);
}

export interface SendOptions {
  proof?: Proof;
  credentials?: Record<string, string>;
}

/** A command whose answer is lost is sent again under the same `requestId`, so it is applied once. */
export async function send(command: Command, options: SendOptions = {}): Promise<CommandResult> {
  const request = { requestId: crypto.randomUUID(), command, ...options };
  for (const delay of RESEND_DELAYS_MS) {
    try {
      return await json<CommandResult>('/commands', request);
    } catch (error) {
      if (!isPassing(error)) throw error;
      await sleep(delay);
    }
  }
  return json('/commands', request);
}

export function challenge(command: Command, signal?: AbortSignal): Promise<Challenge> {
  return json('/approval-challenges', { command }, signal);
}

export function log(attemptId: string, offset = 0, signal?: AbortSignal): Promise<Response> {
  return open(`/logs/${encodeURIComponent(attemptId)}?offset=${offset}`, undefined, signal);
}

/** Saves it as bytes, whatever it holds, so that it cannot open as a page of this origin. */
export async function download(response: Response, name: string): Promise<void> {
  const href = URL.createObjectURL(new Blob([await response.blob()], { type: 'application/octet-stream' }));
  Object.assign(document.createElement('a'), { href, download: name }).click();
  URL.revokeObjectURL(href);
}
