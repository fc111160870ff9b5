// Reads the output of `codex exec --json`.

import { SERVER_NAME } from '../../step-tools/launch.ts';
import { parseLine } from '../adapter.ts';
import type { Turn } from '../turn.ts';

type Item = { id: string } & (
  | { type: 'agent_message'; text: string }
  | { type: 'command_execution'; command: string }
  | { type: 'file_change'; changes: { path: string }[] }
  | { type: 'mcp_tool_call'; server: string; tool: string }
  | { type: 'web_search'; query: string }
  | { type: 'error'; message: string }
);

type CodexEvent =
  | { type: 'thread.started'; thread_id: string }
  | { type: 'item.started' | 'item.completed'; item: Item }
  | { type: 'turn.completed' }
  | { type: 'turn.failed'; error: { message: string } }
  /** Also announces a retry, so it ends nothing. */
  | { type: 'error'; message: string };

export function readCodexLine(line: string, turn: Turn, sessionOf: (threadId: string) => string): void {
  const event = parseLine(line) as CodexEvent;
  switch (event.type) {
    case 'thread.started':
      return turn.name(sessionOf(event.thread_id));
    case 'item.started':
      return beginTool(event.item, turn);
    case 'item.completed':
      return completeItem(event.item, turn);
    case 'error':
      return turn.note(event.message);
    case 'turn.completed':
      return turn.end('completed');
    case 'turn.failed':
      return turn.end({ kind: 'agent', message: event.error.message });
  }
}

function completeItem(item: Item, turn: Turn): void {
  if (item.type === 'agent_message') {
    turn.endMessage();
    turn.say(item.text);
  } else if (item.type === 'error') {
    turn.note(item.message);
  } else {
    // A quick tool is reported only when it is over.
    beginTool(item, turn);
    turn.endTool(item.id);
  }
}

function beginTool(item: Item, turn: Turn): void {
  const title = toolTitle(item);
  if (title === undefined || turn.isRunning(item.id)) return;
  turn.note(title);
  turn.beginTool(item.id, item.type === 'mcp_tool_call' && item.server === SERVER_NAME);
}

function toolTitle(item: Item): string | undefined {
  switch (item.type) {
    case 'command_execution':
      return `Shell: ${item.command}`;
    case 'file_change':
      return `Edit: ${item.changes.map(({ path }) => path).join(', ')}`;
    case 'mcp_tool_call':
      return `${item.server}: ${item.tool}`;
    case 'web_search':
      return `Search: ${item.query}`;
    default:
      return undefined;
  }
}
