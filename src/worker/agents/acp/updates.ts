// Reads an ACP agent's account of its turn.

import type { SessionUpdate, ToolCallUpdate } from '@agentclientprotocol/sdk';
import { SERVER_NAME, TOOL_NAMES } from '../../step-tools/launch.ts';
import type { Turn } from '../turn.ts';
import type { OwnFigures } from './own-figures.ts';

/** The protocol does not name a tool. OpenCode has the name for a title, and Gemini CLI starts the id with it. */
const OWN_NAME = new RegExp(`^(mcp_+)?${SERVER_NAME}_+(${TOOL_NAMES.join('|')})($|[_-])`);

export class UpdateReader {
  readonly #turn: Turn;
  readonly #figures: OwnFigures | undefined;
  readonly #titles = new Map<string, string>();
  #messageId: string | undefined;

  constructor(turn: Turn, figures: OwnFigures | undefined) {
    this.#turn = turn;
    this.#figures = figures;
  }

  read(update: SessionUpdate): void {
    switch (update.sessionUpdate) {
      case 'agent_message_chunk': {
        const messageId = update.messageId ?? undefined;
        // Gemini CLI marks the text with which it starts a broken reply again.
        if (messageId !== this.#messageId || update._meta?.reset === true) this.#turn.endMessage();
        this.#messageId = messageId;
        if (update.content.type === 'text') this.#turn.say(update.content.text);
        return;
      }
      case 'tool_call':
      case 'tool_call_update':
        return this.#readTool(update);
      case 'usage_update':
        if (update.cost) this.#figures?.record(update.cost);
        return;
      default:
        return;
    }
  }

  #readTool({ toolCallId: id, title, kind, status }: ToolCallUpdate): void {
    const isOver = status === 'completed' || status === 'failed';
    if (!this.#titles.has(id)) {
      this.#titles.set(id, '');
      this.#turn.beginTool(
        id,
        (kind ?? 'other') === 'other' && [id, title ?? ''].some((name) => OWN_NAME.test(name)),
      );
    }
    // A tool that is still pending may be known by its bare name only.
    if (title && status !== 'pending' && this.#titles.get(id) !== title) {
      this.#titles.set(id, title);
      this.#turn.note(`${kind ?? 'tool'}: ${title}`);
    }
    if (!isOver) return;
    this.#turn.endTool(id);
    this.#figures?.outdate();
  }
}
