// A scripted stand-in for Anthropic's Messages API, on loopback.

import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type IncomingHttpHeaders, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';

interface Block {
  type: string;
  text?: string;
  content?: string | Block[];
}

interface RequestBody {
  model: string;
  system?: string | Block[];
  messages: { role: string; content: string | Block[] }[];
  tools?: { name: string }[];
}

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
  body: RequestBody;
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
  | { tool: string; input: Record<string, unknown>; tokens?: TokenCounts; cut?: boolean }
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
export const DEFAULT_TOKENS: TokenCounts = { input: 1000, output: 100 };

export async function startModelServer(script: ModelScript): Promise<ModelServer> {
  const requests: ModelRequest[] = [];

  async function handle(incoming: IncomingMessage, response: ServerResponse): Promise<void> {
    if (incoming.method !== 'POST' || incoming.url?.split('?')[0] !== '/v1/messages') {
      response.writeHead(404).end();
      return;
    }
    const request = describe((await json(incoming)) as RequestBody, incoming.headers, requests.length);
    requests.push(request);
    respond(response, request.model, await script(request));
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

function blocksOf(content: string | Block[] = []): Block[] {
  return typeof content === 'string' ? [{ type: 'text', text: content }] : content;
}

function textOf(blocks: Block[]): string {
  return blocks.flatMap((block) => block.text ?? []).join('\n');
}

function describe(body: RequestBody, headers: IncomingHttpHeaders, index: number): ModelRequest {
  const blocks = body.messages
    .filter(({ role }) => role === 'user')
    .flatMap(({ content }) => blocksOf(content));
  return {
    index,
    model: body.model,
    userText: textOf(blocks),
    toolResults: blocks
      .filter(({ type }) => type === 'tool_result')
      .map(({ content }) => textOf(blocksOf(content))),
    tools: body.tools?.map(({ name }) => name) ?? [],
    headers,
    body,
  };
}

function respond(response: ServerResponse, model: string, reply: ModelReply): void {
  if ('status' in reply) {
    response.writeHead(reply.status, { 'content-type': 'application/json', ...reply.headers });
    response.end(
      JSON.stringify({ type: 'error', error: { type: reply.errorType, message: reply.errorType } }),
    );
    return;
  }
  const send = (type: string, data: object = {}): boolean =>
    response.write(`event: ${type}\ndata: ${JSON.stringify({ type, ...data })}\n\n`);
  const tokens = ('tokens' in reply && reply.tokens) || DEFAULT_TOKENS;
  const usage = {
    input_tokens: tokens.input,
    output_tokens: 1,
    cache_read_input_tokens: tokens.cacheRead ?? 0,
    cache_creation_input_tokens: tokens.cacheWrite ?? 0,
  };
  response.writeHead(200, { 'content-type': 'text/event-stream' });
  send('message_start', {
    message: { id: `msg_${randomUUID()}`, type: 'message', role: 'assistant', model, content: [], usage },
  });
  if ('broken' in reply) {
    if (reply.broken === 'cut') response.socket?.end();
    return;
  }
  const [block, delta] =
    'tool' in reply
      ? [
          { type: 'tool_use', id: `toolu_${randomUUID()}`, name: reply.tool, input: {} },
          { type: 'input_json_delta', partial_json: JSON.stringify(reply.input) },
        ]
      : [
          { type: 'text', text: '' },
          { type: 'text_delta', text: reply.text },
        ];
  send('content_block_start', { index: 0, content_block: block });
  send('content_block_delta', { index: 0, delta });
  send('content_block_stop', { index: 0 });
  if ('cut' in reply && reply.cut) {
    setTimeout(() => response.socket?.end(), 300);
    return;
  }
  send('message_delta', {
    delta: { stop_reason: 'tool' in reply ? 'tool_use' : 'end_turn' },
    usage: { output_tokens: tokens.output },
  });
  send('message_stop');
  response.end();
}
