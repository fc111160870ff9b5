// Claude Code's command line for one step.

import type { Json, Task } from '../../../protocol/executor.ts';
import type { JobOf } from '../../../protocol/worker-messages.ts';
import { formatMoney } from '../../../protocol/worker-money.ts';

const STREAMS = ['--input-format=stream-json', '--output-format=stream-json'];
const PROTOCOL = ['--print', '--verbose', '--include-partial-messages', ...STREAMS];
/** No hooks, MCP servers, commands or permissions from the repository or the user. */
const NOTHING_AMBIENT = ['--setting-sources', '', '--strict-mcp-config', '--disable-slash-commands'];

const READING = ['Read', 'Glob', 'Grep'];
const WRITING = ['Edit', 'Write', 'NotebookEdit'];
const WEB = ['WebFetch', 'WebSearch'];

export function claudeArguments(task: Task, job: JobOf<'agent'>): string[] {
  const args = [...PROTOCOL, ...NOTHING_AMBIENT, ...toolArguments(task, job.tools)];
  // Without the project's settings, its CLAUDE.md is read only from an added folder.
  if (task.permissions.access !== 'none') args.push('--add-dir=.');
  if (job.model !== undefined) args.push(`--model=${job.model}`);
  if (task.schema !== undefined) args.push(`--json-schema=${JSON.stringify(answerSchema(task.schema))}`);
  if (task.ceiling !== undefined && BigInt(task.ceiling) > 0n) {
    args.push(`--max-budget-usd=${formatMoney(task.ceiling).slice(1)}`);
  }
  return args;
}

function toolArguments({ permissions, place }: Task, chosen: string[] | undefined): string[] {
  const { access, network } = permissions;
  const nameOf = (rule: string): string => rule.replace(/\(.*/s, '');
  const defaults = [
    ...(access === 'none' ? [] : [...READING, ...WRITING, 'Bash']),
    ...(network === false ? [] : WEB),
  ];
  const rules = (chosen ?? defaults).filter((rule) => access === 'write' || !WRITING.includes(nameOf(rule)));
  // With no sandbox to stop a reader's writes, its shell gets only the commands that the program knows to be safe.
  const approved = access === 'write' || place.confined ? rules : rules.filter((rule) => rule !== 'Bash');
  return [
    '--permission-mode=dontAsk',
    `--tools=${[...new Set(rules.map(nameOf))].join(',')}`,
    ...approved.map((rule) => `--allowedTools=${rule}`),
  ];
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
