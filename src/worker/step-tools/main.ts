// The MCP server that an agent's program starts, on stdio. It takes the workspace as its argument.

import { Server, type Tool as ListedTool } from '@modelcontextprotocol/server';
import { serveStdio } from '@modelcontextprotocol/server/stdio';
import { z } from 'zod';
import { messageOf } from '../failure.ts';
import { askEngine } from './engine-client.ts';
import { TOOLS, type Tool } from './tools.ts';

const tools = new Map<string, Tool>(Object.entries(TOOLS));
const workspace = process.argv[2] ?? process.cwd();

async function call(name: string, input: unknown): Promise<string> {
  // The engine refuses it, and keeps the try on record.
  return tools.get(name)?.run(input, workspace) ?? askEngine({ type: 'unknownTool', name });
}

// The library's higher-level server answers calls of unknown tools itself, unseen.
serveStdio(() => {
  const server = new Server({ name: 'praxis', version: '1' }, { capabilities: { tools: {} } });
  server.setRequestHandler('tools/list', () => ({
    tools: [...tools].map(([name, { description, input }]) => ({
      name,
      description,
      inputSchema: z.toJSONSchema(input, { io: 'input' }) as ListedTool['inputSchema'],
    })),
  }));
  server.setRequestHandler('tools/call', async ({ params }) => {
    try {
      return { content: [{ type: 'text', text: await call(params.name, params.arguments ?? {}) }] };
    } catch (error) {
      const text = error instanceof z.ZodError ? z.prettifyError(error) : messageOf(error);
      return { content: [{ type: 'text', text }], isError: true };
    }
  });
  return server;
});

// A question that is waiting for the stop must not keep the process.
process.stdin.once('end', () => process.exit(0));
