// A scripted stand-in for the APIs of Anthropic, OpenAI and Google, on loopback.

import { once } from 'node:events';
import { createServer, type IncomingHttpHeaders, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';
import { MODEL_APIS, type ModelApi } from './model-apis.ts';

export interface ModelRequest {
  /** How many requests came before this one. */
  index: number;
  model: string;
  /** The text of all the user's messages, prompts included. */
  userText: string;
  /** The results of the tool calls so far in this conversation, oldest first. */
  toolResults: string[];
  /** The names of the tools on offer. */
  tools: string[];
  headers: IncomingHttpHeaders;
  body: object;
}

export interface TokenCounts {
  input: number;
  output: number;
  cacheRead?: number;
  cacheWrite?: number;
}

export type ModelReply =
  | { text: string; tokens?: TokenCounts }
  /** With `cut`, the connection drops after the tool call and before the reply's end. */
  | { tool: string; namespace?: string; input: Record<string, unknown>; tokens?: TokenCounts; cut?: boolean }
  | { status: number; errorType: string; headers?: Record<string, string> }
  /** Opens the reply, then drops the connection or says no more. */
  | { broken: 'cut' | 'stall' };

export type ModelScript = (request: ModelRequest) => ModelReply | Promise<ModelReply>;

export interface ModelServer {
  url: string;
  requests: ModelRequest[];
  close(): Promise<void>;
}

/** What a reply uses unless it says otherwise: 4,500 micro-dollars on `claude-sonnet-4-5`. */
const DEFAULT_TOKENS: TokenCounts = { input: 1000, output: 100 };

export async function startModelServer(script: ModelScript): Promise<ModelServer> {
  const requests: ModelRequest[] = [];

  async function handle(incoming: IncomingMessage, response: ServerResponse): Promise<void> {
    const path = incoming.url?.split('?')[0] ?? '';
    const api = MODEL_APIS.find(({ paths }) => paths.test(path));
    if (incoming.method !== 'POST' || !api) {
      response.writeHead(404).end();
      return;
    }
    const body = (await json(incoming)) as object;
    const request = { ...api.describe(body, path), index: requests.length, headers: incoming.headers, body };
    requests.push(request);
    respond(response, api, request, await script(request), !path.endsWith(':generateContent'));
  }

  const server = createServer((incoming, response) => {
    handle(incoming, response).catch((error: unknown) => response.writeHead(400).end(String(error)));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    requests,
    async close() {
      server.closeAllConnections();
      await once(server.close(), 'close');
    },
  };
}

function respond(
  response: ServerResponse,
  api: ModelApi,
  { model }: ModelRequest,
  reply: ModelReply,
  isStream: boolean,
): void {
  if ('status' in reply) {
    const error = { type: reply.errorType, code: reply.status, message: reply.errorType };
    response.writeHead(reply.status, { 'content-type': 'application/json', ...reply.headers });
    response.end(JSON.stringify({ type: 'error', error }));
    return;
  }
  const tokens = ('tokens' in reply && reply.tokens) || DEFAULT_TOKENS;
  const { opening, content, closing } = api.events(model, 'broken' in reply ? { text: '' } : reply, tokens);
  if (!isStream) {
    response.writeHead(200, { 'content-type': 'application/json' }).end(JSON.stringify(closing[0]));
    return;
  }
  const send = (events: Record<string, unknown>[]): void => {
    for (const event of events) {
      const name = typeof event.type === 'string' ? `event: ${event.type}\n` : '';
      response.write(`${name}data: ${JSON.stringify(event)}\n\n`);
    }
  };
  response.writeHead(200, { 'content-type': 'text/event-stream' });
  send(opening);
  if ('broken' in reply) {
    if (reply.broken === 'cut') response.socket?.end();
    return;
  }
  send(content);
  if ('cut' in reply && reply.cut) {
    setTimeout(() => response.socket?.end(), 300);
    return;
  }
  send(closing);
  response.end();
}
