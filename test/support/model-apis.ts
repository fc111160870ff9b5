// How each provider's API words a request and streams a reply.

import { randomUUID } from 'node:crypto';
import type { ModelRequest, TokenCounts } from './model-server.ts';

type Content = { text: string } | { tool: string; namespace?: string; input: Record<string, unknown> };
type Event = Record<string, unknown>;

export interface ModelApi {
  paths: RegExp;
  describe(body: object, path: string): Pick<ModelRequest, 'model' | 'userText' | 'toolResults' | 'tools'>;
  events(
    model: string,
    content: Content,
    tokens: TokenCounts,
  ): Record<'opening' | 'content' | 'closing', Event[]>;
}

interface Block {
  type?: string;
  role?: string;
  text?: string;
  content?: string | Block[];
  output?: string | Block[];
}

interface Named {
  name?: string;
  type?: string;
}

function blocksOf(content: string | Block[] = []): Block[] {
  return typeof content === 'string' ? [{ type: 'text', text: content }] : content;
}

function textOf(blocks: Block[]): string {
  return blocks.flatMap((block) => block.text ?? []).join('\n');
}

function userBlocks(messages: Block[]): Block[] {
  return messages.filter(({ role }) => role === 'user').flatMap(({ content }) => blocksOf(content));
}

function namesOf(tools: Named[] = []): string[] {
  return tools.flatMap(({ name, type }) => name ?? type ?? []);
}

const anthropic: ModelApi = {
  paths: /^\/v1\/messages$/,
  describe(body) {
    const { model, messages, tools } = body as { model: string; messages: Block[]; tools?: Named[] };
    const blocks = userBlocks(messages);
    const results = blocks.filter(({ type }) => type === 'tool_result');
    const toolResults = results.map(({ content }) => textOf(blocksOf(content)));
    return { model, userText: textOf(blocks), toolResults, tools: namesOf(tools) };
  },
  events(model, content, { input, output, cacheRead = 0, cacheWrite = 0 }) {
    const usage = {
      input_tokens: input,
      output_tokens: 1,
      cache_read_input_tokens: cacheRead,
      cache_creation_input_tokens: cacheWrite,
    };
    const message = {
      id: `msg_${randomUUID()}`,
      type: 'message',
      role: 'assistant',
      model,
      content: [],
      usage,
    };
    const [block, delta] =
      'tool' in content
        ? [
            { type: 'tool_use', id: `toolu_${randomUUID()}`, name: content.tool, input: {} },
            { type: 'input_json_delta', partial_json: JSON.stringify(content.input) },
          ]
        : [
            { type: 'text', text: '' },
            { type: 'text_delta', text: content.text },
          ];
    const reason = 'tool' in content ? 'tool_use' : 'end_turn';
    return {
      opening: [{ type: 'message_start', message }],
      content: [
        { type: 'content_block_start', index: 0, content_block: block },
        { type: 'content_block_delta', index: 0, delta },
        { type: 'content_block_stop', index: 0 },
      ],
      closing: [
        { type: 'message_delta', delta: { stop_reason: reason }, usage: { output_tokens: output } },
        { type: 'message_stop' },
      ],
    };
  },
};

const openai: ModelApi = {
  paths: /^(\/v1)?\/responses$/,
  describe(body) {
    const { model, input, tools } = body as { model: string; input: Block[]; tools?: Named[] };
    const results = input.filter(({ type }) => type?.endsWith('_call_output'));
    const toolResults = results.map(({ output }) => textOf(blocksOf(output)));
    return { model, userText: textOf(userBlocks(input)), toolResults, tools: namesOf(tools) };
  },
  events(model, content, { input, output, cacheRead = 0 }) {
    const id = randomUUID();
    const item =
      'tool' in content
        ? {
            type: 'function_call',
            id: `fc_${id}`,
            call_id: `call_${id}`,
            name: content.tool,
            namespace: content.namespace,
            arguments: JSON.stringify(content.input),
            status: 'completed',
          }
        : {
            type: 'message',
            role: 'assistant',
            id: `msg_${id}`,
            content: [{ type: 'output_text', text: content.text }],
          };
    const usage = {
      input_tokens: input + cacheRead,
      input_tokens_details: { cached_tokens: cacheRead },
      output_tokens: output,
      total_tokens: input + cacheRead + output,
    };
    const response = { id: `resp_${id}`, model, created_at: 0 };
    const deltas =
      'text' in content
        ? [{ type: 'response.output_text.delta', item_id: item.id, delta: content.text }]
        : [];
    return {
      opening: [{ type: 'response.created', response }],
      content: [
        { type: 'response.output_item.added', output_index: 0, item },
        ...deltas,
        { type: 'response.output_item.done', output_index: 0, item },
      ],
      closing: [{ type: 'response.completed', response: { ...response, usage } }],
    };
  },
};

interface GoogleBody {
  contents: { role: string; parts: { text?: string; functionResponse?: { response: object } }[] }[];
  tools?: { functionDeclarations?: Named[] }[];
}

const google: ModelApi = {
  paths: /^\/v1beta\/models\/.*:(streamG|g)enerateContent$/,
  describe(body, path) {
    const { contents, tools = [] } = body as GoogleBody;
    const parts = contents.filter(({ role }) => role === 'user').flatMap((content) => content.parts);
    const results = parts.flatMap(({ functionResponse }) => functionResponse?.response ?? []);
    return {
      model: /models\/(.*):/.exec(path)?.[1] ?? '',
      userText: textOf(parts),
      toolResults: results.map((response) => Object.values(response).join('\n')),
      tools: tools.flatMap(({ functionDeclarations }) => namesOf(functionDeclarations)),
    };
  },
  events(modelVersion, content, { input, output, cacheRead = 0 }) {
    const part =
      'tool' in content
        ? { functionCall: { name: content.tool, args: content.input } }
        : { text: content.text };
    const usageMetadata = {
      promptTokenCount: input + cacheRead,
      cachedContentTokenCount: cacheRead,
      candidatesTokenCount: output,
      totalTokenCount: input + cacheRead + output,
    };
    const candidate = (said: object): object => ({ content: { role: 'model', parts: [said] } });
    return {
      opening: [{ modelVersion, candidates: [candidate({ text: '' })] }],
      content: [],
      closing: [{ modelVersion, candidates: [{ ...candidate(part), finishReason: 'STOP' }], usageMetadata }],
    };
  },
};

export const MODEL_APIS = [anthropic, openai, google];
