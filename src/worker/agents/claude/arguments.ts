// Claude Code's command line for one step.

import type { AgentProgram, Json, Task } from '../../../protocol/executor.ts';
import { formatMoney } from '../../../protocol/worker-money.ts';
import { SERVER_NAME, toolServer } from '../../step-tools/launch.ts';
import type { AgentRequest } from '../adapter.ts';
import { chooseTools, mayRunAnyCommand, toolNameOf, type Toolbox } from '../tool-choice.ts';

const STREAMS = ['--input-format=stream-json', '--output-format=stream-json'];
const PROTOCOL = ['--print', '--verbose', '--include-partial-messages', ...STREAMS];
/** No hooks, MCP servers, commands or permissions from the repository or the user. */
const NOTHING_AMBIENT = ['--setting-sources', '', '--strict-mcp-config', '--disable-slash-commands'];
const FROM_REPOSITORY = ['--setting-sources=project', '--settings={"enableAllProjectMcpServers":true}'];

export const OWN_TOOL_PREFIX = `mcp__${SERVER_NAME}__`;

const TOOLBOX: Toolbox = {
  reading: ['Read', 'Glob', 'Grep'],
  writing: ['Edit', 'Write', 'NotebookEdit'],
  shell: 'Bash',
  web: ['WebFetch', 'WebSearch'],
};

const DELEGATING = ['Agent'];

type Claude = Extract<AgentProgram, { type: 'claude' }>;

export function claudeArguments(request: AgentRequest): string[] {
  const { job } = request;
  const { task } = request.attempt;
  const { subagents } = job.program as Claude;
  const args = [
    ...PROTOCOL,
    ...(job.trust ? FROM_REPOSITORY : NOTHING_AMBIENT),
    ...toolArguments(task, job.tools, subagents ? DELEGATING : []),
    ...serverArguments(request),
  ];
  // Without the project's settings, its CLAUDE.md is read only from an added folder.
  if (task.permissions.access !== 'none') args.push('--add-dir=.');
  if (subagents) args.push(`--agents=${JSON.stringify(subagents)}`);
  if (job.model !== undefined) args.push(`--model=${job.model}`);
  if (task.schema !== undefined) args.push(`--json-schema=${JSON.stringify(answerSchema(task.schema))}`);
  if (task.ceiling !== undefined && BigInt(task.ceiling) > 0n) {
    args.push(`--max-budget-usd=${formatMoney(task.ceiling).slice(1)}`);
  }
  return args;
}

function toolArguments(task: Task, chosen: string[] | undefined, added: string[]): string[] {
  const rules = [...chooseTools(task, chosen, TOOLBOX), ...(chosen ? [] : added)];
  // A shell that is not approved still runs the commands that the program knows to be safe.
  const approved = mayRunAnyCommand(task) ? rules : rules.filter((rule) => rule !== TOOLBOX.shell);
  return [
    '--permission-mode=dontAsk',
    `--tools=${[...new Set(rules.map(toolNameOf))].join(',')}`,
    ...approved.map((rule) => `--allowedTools=${rule}`),
  ];
}

/** The server inherits the token, which arguments would make public. */
function serverArguments(request: AgentRequest): string[] {
  const server = toolServer(request);
  const declared = Object.entries((request.job.program as Claude).mcp ?? {});
  const mcpServers: Record<string, object> = Object.fromEntries(
    declared.map(([name, { command, ...rest }]) => [
      name,
      command ? { command: command[0], args: command.slice(1), ...rest } : { type: 'http', ...rest },
    ]),
  );
  if (server) mcpServers[SERVER_NAME] = { command: server.command, args: server.args };
  const allowed = Object.keys(mcpServers).map((name) => `--allowedTools=mcp__${name}__*`);
  return allowed.length > 0 ? [`--mcp-config=${JSON.stringify({ mcpServers })}`, ...allowed] : [];
}

/** The answer is a tool's input, which has to be an object. */
export function needsWrapping(schema: Json): boolean {
  return (schema as { type?: Json } | null)?.type !== 'object';
}

function answerSchema(schema: Json): Json {
  if (!needsWrapping(schema)) return schema;
  const { $defs, definitions } = schema as Record<string, Json | undefined>;
  const shared = { ...($defs !== undefined && { $defs }), ...(definitions !== undefined && { definitions }) };
  return { type: 'object', properties: { answer: schema }, required: ['answer'], ...shared };
}
