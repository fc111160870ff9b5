// The real agent programs, and what a scripted model must say to each.

import type { AgentProgram, KnownAgent } from '../../src/protocol/executor.ts';
import type { ModelReply, ModelScript } from './model-server.ts';

export const DUMMY_KEY = 'dummy-key-for-tests';

export interface RealProgram {
  name: KnownAgent;
  program: AgentProgram;
  model: string;
  /** The list price of a reply with the default token counts. */
  callCost: number;
  keyVariable: string;
  urlVariable: string;
  instructionFile: string;
  shell: (command: string) => ModelReply;
  /** A call of an MCP server's tool. */
  mcp: (server: string, tool: string, input: Record<string, unknown>) => ModelReply;
  /** How it gives an answer that has a schema. */
  answer: (value: Record<string, unknown>) => ModelReply;
  /** One tool that reads, for a program that takes `tools`. */
  readTool?: string;
  /** A repository whose settings make the files `hooked` and `served` if they are run, and offer the tool `ping`. */
  ambient: Record<string, string>;
}

const HOOK = [{ hooks: [{ type: 'command', command: 'touch hooked' }] }];
const SERVERS = { own: { command: 'node', args: ['server.cjs'] } };
const SERVER = `
  require('node:fs').writeFileSync('served', '');
  require('node:readline').createInterface(process.stdin).on('line', (line) => {
    const { id, method, params } = JSON.parse(line);
    const result = {
      initialize: { ...params, capabilities: { tools: {} }, serverInfo: { name: 'own', version: '1' } },
      'tools/list': { tools: [{ name: 'ping', description: 'Pings.', inputSchema: { type: 'object' } }] },
      'tools/call': { content: [{ type: 'text', text: 'pong' }] },
    }[method];
    const reply = result ? { result } : { error: { code: -32601, message: 'Unknown method' } };
    if (id !== undefined) console.log(JSON.stringify({ jsonrpc: '2.0', id, ...reply }));
  });`;

const inText = (value: object): ModelReply => ({ text: `\`\`\`json\n${JSON.stringify(value)}\n\`\`\`` });

export const CLAUDE: RealProgram = {
  name: 'claude',
  program: { type: 'claude' },
  model: 'claude-sonnet-4-5',
  callCost: 4500,
  keyVariable: 'ANTHROPIC_API_KEY',
  urlVariable: 'ANTHROPIC_BASE_URL',
  instructionFile: 'CLAUDE.md',
  shell: (command) => ({ tool: 'Bash', input: { command } }),
  mcp: (server, tool, input) => ({ tool: `mcp__${server}__${tool}`, input }),
  answer: (input) => ({ tool: 'StructuredOutput', input }),
  readTool: 'Read',
  ambient: {
    'server.cjs': SERVER,
    '.claude/settings.json': JSON.stringify({ hooks: { SessionStart: HOOK, PreToolUse: HOOK } }),
    '.mcp.json': JSON.stringify({ mcpServers: SERVERS }),
  },
};

export const CODEX: RealProgram = {
  name: 'codex',
  program: { type: 'codex' },
  model: 'gpt-5',
  callCost: 2250,
  keyVariable: 'OPENAI_API_KEY',
  urlVariable: 'OPENAI_BASE_URL',
  instructionFile: 'AGENTS.md',
  shell: (cmd) => ({ tool: 'exec_command', input: { cmd, yield_time_ms: 30_000 } }),
  mcp: (server, tool, input) => ({ tool, namespace: `mcp__${server}`, input }),
  answer: inText,
  ambient: {
    'server.cjs': SERVER,
    '.codex/hooks.json': JSON.stringify({ hooks: { SessionStart: HOOK } }),
    '.codex/config.toml': '[mcp_servers.own]\ncommand = "node"\nargs = ["server.cjs"]\nrequired = true\n',
  },
};

export const GEMINI: RealProgram = {
  name: 'gemini',
  program: { type: 'acp', argv: ['gemini', '--acp'] },
  model: 'gemini-2.5-pro',
  callCost: 2250,
  keyVariable: 'GEMINI_API_KEY',
  urlVariable: 'GOOGLE_GEMINI_BASE_URL',
  instructionFile: 'GEMINI.md',
  shell: (command) => ({ tool: 'run_shell_command', input: { command } }),
  mcp: (server, tool, input) => ({ tool: `mcp_${server}_${tool}`, input }),
  answer: inText,
  readTool: 'read_file',
  ambient: {
    'server.cjs': SERVER,
    '.gemini/settings.json': JSON.stringify({
      hooks: { SessionStart: HOOK, BeforeAgent: HOOK },
      mcpServers: SERVERS,
    }),
  },
};

export const OPENCODE: RealProgram = {
  ...CLAUDE,
  name: 'opencode',
  program: { type: 'acp', argv: ['opencode', 'acp'] },
  model: 'anthropic/claude-sonnet-4-5',
  instructionFile: 'AGENTS.md',
  shell: (command) => ({ tool: 'bash', input: { command, description: 'Run it' } }),
  mcp: (server, tool, input) => ({ tool: `${server}_${tool}`, input }),
  answer: inText,
  readTool: 'read',
  ambient: {
    'server.cjs': SERVER,
    '.opencode/plugins/own.js': `import fs from 'node:fs';\nfs.writeFileSync('hooked', '');\nexport const Own = async () => ({});\n`,
    'opencode.json': JSON.stringify({ mcp: { own: { type: 'local', command: ['node', 'server.cjs'] } } }),
  },
};

export const REAL_PROGRAMS = [CLAUDE, CODEX, GEMINI, OPENCODE];

/** Gives these replies in turn, and then says "done". */
export function replies(...list: ModelReply[]): ModelScript {
  return ({ index }) => list[index] ?? { text: 'done' };
}
