// The parts of Claude Code's `stream-json` output that Praxis reads.

export interface ModelUsage {
  inputTokens: number;
  outputTokens: number;
  cacheReadInputTokens: number;
  cacheCreationInputTokens: number;
  costUSD: number;
  /** `unknown` when the program has made the price up. */
  costBasis?: string;
}

export type UsageByModel = Record<string, ModelUsage>;

export interface ContentBlock {
  type: string;
  text?: string;
  name?: string;
  input?: Record<string, unknown>;
  tool_use_id?: string;
  is_error?: boolean;
}

export interface ApiEvent {
  type: string;
  message?: { model: string; usage?: object };
  delta?: { stop_reason?: string | null };
  usage?: object;
}

export interface HookInput {
  tool_name?: string;
  tool_use_id?: string;
  /** Present within a sub-agent. */
  agent_id?: string;
}

export interface ResultEvent {
  type: 'result';
  is_error: boolean;
  terminal_reason?: string;
  result?: string;
  errors?: string[];
  structured_output?: unknown;
  api_error_status?: number | null;
  model_usage_since_last_result?: UsageByModel;
  modelUsage?: UsageByModel;
}

export type ClaudeEvent =
  | ResultEvent
  | { type: 'system'; subtype: string; session_id: string; status?: string; error?: string }
  | { type: 'stream_event'; event: ApiEvent; parent_tool_use_id?: string | null }
  | { type: 'assistant' | 'user'; message: { content: string | ContentBlock[] }; error?: string }
  | { type: 'rate_limit_event'; rate_limit_info: { status: string; resetsAt?: number } }
  | { type: 'control_request'; request_id: string; request: { subtype: string; input?: HookInput } }
  | { type: 'control_cancel_request'; request_id: string }
  | {
      type: 'control_response';
      response: { request_id: string; subtype: string; error?: string; response?: unknown };
    };

/** The tool through which the program takes an answer that has a schema. Calling it well ends the turn. */
export const ANSWER_TOOL = 'StructuredOutput';
