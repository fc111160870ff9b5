// The little that the relay must know of each provider's API.

import type { Provider } from '../../../protocol/executor.ts';

export interface StreamError {
  type?: string;
  code?: string | number;
  message?: string;
}

/** What one event of a streamed reply, or a whole reply, says of its call. */
interface Reading {
  model?: string;
  usage?: Record<string, unknown>;
  /** The model has finished. */
  isLast: boolean;
  /** The provider has given up in mid-stream. */
  error?: StreamError | null;
  /** The tools that the model calls. */
  tools: string[];
}

interface Payload {
  type?: string;
  model?: string;
  modelVersion?: string;
  usage?: Reading['usage'];
  usageMetadata?: Reading['usage'];
  candidates?: { finishReason?: string; content?: { parts?: { functionCall?: { name: string } }[] } }[];
  content_block?: { type: string; name?: string };
  item?: { type: string; name?: string };
  error?: StreamError | null;
  message?: Payload;
  response?: Payload;
}

export interface Dialect {
  keyHeader(key: string): Record<string, string>;
  /** The paths of model calls. */
  calls: RegExp;
  /** The paths of requests that cost nothing. The user's key is put on no others. */
  free: RegExp;
  read(payload: Payload): Reading;
}

const LAST_EVENTS: unknown[] = ['message_stop', 'response.completed', 'response.incomplete'];

/** A reply that is not streamed is its own last event. */
function readEvent(payload: Payload, reply: Payload): Reading {
  const isWholeReply = (payload.type ?? 'message') === 'message' && payload.usage !== undefined;
  const { type = '', name = type } = payload.content_block ?? payload.item ?? {};
  return {
    tools: /^tool_use$|_call$/.test(type) ? [name] : [],
    model: reply.model,
    usage: reply.usage,
    isLast: isWholeReply || LAST_EVENTS.includes(payload.type),
    error: payload.error ?? reply.error,
  };
}

export const DIALECTS: Record<Provider, Dialect> = {
  anthropic: {
    keyHeader: (key) => ({ 'x-api-key': key }),
    calls: /^\/v1\/messages$/,
    free: /^\/v1\/(models|messages\/count_tokens)$/,
    read: (payload) => readEvent(payload, payload.message ?? payload),
  },
  openai: {
    keyHeader: (key) => ({ authorization: `Bearer ${key}` }),
    calls: /^\/responses(\/compact)?$/,
    free: /^\/models$/,
    read: (payload) => readEvent(payload, payload.response ?? payload),
  },
  google: {
    keyHeader: (key) => ({ 'x-goog-api-key': key }),
    calls: /^\/v1\w*(\/models\/[\w.-]+)?:(streamG|g)enerateContent$/,
    free: /^\/v1\w*\/models(\/[\w.-]+(:countTokens)?)?$/,
    read(payload) {
      // A subscription's API wraps the same reply.
      const { modelVersion, usageMetadata, candidates } = payload.response ?? payload;
      const isLast = candidates?.some(({ finishReason }) => finishReason) ?? false;
      const parts = candidates?.flatMap(({ content }) => content?.parts ?? []) ?? [];
      const tools = parts.flatMap(({ functionCall }) => functionCall?.name ?? []);
      return { tools, model: modelVersion, usage: usageMetadata, isLast, error: payload.error };
    },
  },
};
