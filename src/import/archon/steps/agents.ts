// `prompt` and `command` nodes, and the agent of a loop or a rework.

import { readText } from '../../../pin/files.ts';
import { formatDuration } from '../../../workflow/units.ts';
import { serversOf, subagentsOf } from '../additions.ts';
import { embedded, escaped, resultOf } from '../cel.ts';
import type { Inheritance } from '../conversations.ts';
import type { Conversion, Draft } from '../conversion.ts';
import { missing, type Node } from '../graph.ts';
import { validName } from '../names.ts';
import { listed, type Ordering } from '../ordering.ts';
import { schemaOf } from '../outputs.ts';
import { chooseAgent, type Choice } from '../providers.ts';
import { Reader, stateFolder, workId } from '../references.ts';
import { chooseTools, EDITING, nameOf, WEB, type Toolset } from '../tools.ts';
import { noteExpectations } from './commands.ts';

const MAX_INLINE_PROMPT = 160;
const DEFAULT_RETRIES = 2;
const UNMETERED_COST = '$1';

const UNTUNED = 'Praxis does not set this, so the program has its own default.';
const UNKEPT = 'A conversation lasts for one run.';
const LEFT_OUT: Record<string, string> = {
  effort: UNTUNED,
  thinking: UNTUNED,
  modelReasoningEffort: UNTUNED,
  webSearchMode: UNTUNED,
  betas: UNTUNED,
  fallbackModel: 'A step waits out a quota error, and `praxis replace` gives it to another model.',
  settingSources: "The repository's instructions apply. Its hooks and servers need `trust: repository`.",
  persist_session: UNKEPT,
  persist_sessions: UNKEPT,
};

export interface Request {
  reader: Reader;
  prompt?: string;
  command?: string;
  /** Added to the prompt as it is. */
  preface?: string;
}

export function convertAgent(
  conversion: Conversion,
  node: Node,
  ordering: Ordering,
  inherited?: Inheritance,
): Draft {
  const { kind, written, fields } = node;
  fields.carried(kind);
  const reader = new Reader(conversion, node, kind).bind();
  const { preface, from } = inherited ? inherit(conversion, node, ordering, inherited) : {};
  return agentStep(
    conversion,
    node,
    { reader, prompt: written.prompt, command: written.command, preface },
    from,
  );
}

function hasAdditions({ written }: Node): boolean {
  return written.mcp !== undefined || written.agents !== undefined;
}

function inherit(
  conversion: Conversion,
  node: Node,
  ordering: Ordering,
  { from, isLastPass }: Inheritance,
): { preface?: string; from?: string } {
  const differs = (how: string): void => node.fields.differs('context', how);
  if (chooseAgent(conversion, from).agent !== chooseAgent(conversion, node).agent) return {};
  if (!isLastPass) node.reads.add(from);
  if (from !== node && (hasAdditions(from) || hasAdditions(node))) {
    differs(
      `It starts afresh with the last answer of ${listed([from])}, since the two have different servers or sub-agents.`,
    );
    const result = isLastPass ? resultOf(from).replace('steps', 'previous') : resultOf(from);
    return { preface: `The step before this one ended with:\n\n${embedded(`${result}.output`)}` };
  }
  if (!isLastPass && ordering.survivorsOf(from).has(node))
    differs(
      `It starts afresh if ${listed([from])} is skipped, where Archon would go back to an earlier conversation.`,
    );
  const path = from.kind === 'loop' ? `${from.id}.${workId(conversion)}` : from.id;
  return { from: isLastPass ? `previous.${path}` : path };
}

export function agentStep(conversion: Conversion, node: Node, request: Request, continues?: string): Draft {
  const { written, fields, scope } = node;
  for (const [key, why] of Object.entries(LEFT_OUT))
    for (const at of [fields, scope.header]) at.refused(key, why);
  fields.carried('idle_timeout', ...(written.approval ? [] : ['output_format']));
  const choice = chooseAgent(conversion, node);
  const toolset = chooseTools(node, choice);
  const additions = additionsOf(conversion, node, choice, toolset);
  const prompt = promptOf(conversion, node, request, [...skillsOf(node), ...toolset.advice]);
  const permissions = permissionsOf(conversion, node, toolset, additions.secrets, request.reader);
  const isExternal = [permissions.secrets, permissions.network, permissions.write].some(Boolean);
  return {
    '<<': choice.program === 'claude' ? 'claude' : 'agent',
    agent: additions.agent,
    model: choice.model,
    continue: continues,
    tools: toolset.tools,
    ...permissions,
    idleTimeout: written.idle_timeout && formatDuration(Math.ceil(written.idle_timeout)),
    retries: retriesOf(node, isExternal),
    maxCost: costOf(node, choice),
    ...prompt,
    schema: written.approval ? undefined : schemaOf(node),
  };
}

function additionsOf(
  conversion: Conversion,
  node: Node,
  choice: Choice,
  { usable }: Toolset,
): { agent: string; secrets?: string[] } {
  if (choice.program !== 'claude') {
    for (const key of ['mcp', 'agents'])
      if (node.written[key] !== undefined) node.fields.block(key, 'Only Claude Code takes these in Praxis.');
    return choice;
  }
  const servers = serversOf(conversion, node);
  const subagents = subagentsOf(conversion, node, usable);
  if (!servers && !subagents) return choice;
  const agent = validName(`claude-for-${node.id}`);
  conversion.agents.set(agent, { claude: { mcp: servers?.mcp, subagents } });
  return { agent, secrets: servers?.secrets };
}

/** An agent with a shell may push and open pull requests, as it does in Archon, and so has outside effects. */
function permissionsOf(
  conversion: Conversion,
  node: Node,
  { usable }: Toolset,
  serverSecrets: string[] | undefined,
  reader: Reader,
): Draft {
  const { written, fields } = node;
  const has = (names: string[]): boolean => usable.some((rule) => names.includes(nameOf(rule)));
  const secrets = [...(has(['Bash']) ? ['git', 'gh'] : []), ...(serverSecrets ?? [])];
  const writes = has(['Bash', ...EDITING]);
  if (written.mutates_checkout === false)
    fields.changed(
      'mutates_checkout',
      'The workspace is read-only to it, and only its shell can write artifacts.',
    );
  else fields.carried('mutates_checkout');
  const { hosts, paths } = confinementOf(node);
  const write = [...(reader.usesState && writes ? [stateFolder(conversion)] : []), ...paths];
  const needsNetwork = secrets.length === 0 && (has(WEB) || serverSecrets !== undefined);
  return {
    access: writes && written.mutates_checkout !== false ? undefined : 'read',
    secrets: secrets.length > 0 ? secrets : undefined,
    network: hosts ?? (needsNetwork || undefined),
    read: written.skills?.length ? written.skills.map((name) => `~/.claude/skills/${name}`) : undefined,
    write: write.length > 0 ? write : undefined,
  };
}

function confinementOf(node: Node): { hosts?: string[]; paths: string[] } {
  const fields = node.written.sandbox ? node.fields : node.scope.header;
  const { network, filesystem } = node.written.sandbox ?? node.scope.workflow.sandbox ?? {};
  fields.changed('sandbox.enabled', 'Every step is confined.');
  fields.carried('sandbox.network.allowedDomains', 'sandbox.filesystem.allowWrite');
  for (const key of ['denyRead', 'denyWrite'] as const)
    if (filesystem?.[key]?.length)
      fields.block(`sandbox.filesystem.${key}`, 'Paths cannot be closed to one step.');
  if (network?.deniedDomains !== undefined)
    fields.block('sandbox.network.deniedDomains', 'A step lists the hosts that it may reach, and no others.');
  return { hosts: network?.allowedDomains, paths: filesystem?.allowWrite ?? [] };
}

function retriesOf({ written: { retry }, fields }: Node, isExternal: boolean): number | undefined {
  fields.changed('retry.delay_ms', 'The wait starts at 1 s, and doubles.');
  fields.changed('retry.on_error', 'A quota error is waited out. All other errors are treated alike.');
  if (!isExternal) {
    fields.carried('retry.max_attempts');
    return retry?.max_attempts ?? DEFAULT_RETRIES;
  }
  return fields.changed('retry.max_attempts', 'It has outside effects, so it is repeated only on your word.');
}

function costOf({ written: { maxBudgetUsd }, fields }: Node, { isMetered }: Choice): string | undefined {
  fields.carried('maxBudgetUsd');
  if (maxBudgetUsd !== undefined) return `$${Number(maxBudgetUsd.toFixed(6))}`;
  if (isMetered) return undefined;
  fields.differs('maxBudgetUsd', `Its provider's calls cannot be counted, so it reserves ${UNMETERED_COST}.`);
  return UNMETERED_COST;
}

function skillsOf({ written: { skills = [] }, fields }: Node): string[] {
  fields.changed(
    'skills',
    "The prompt tells the agent to read each skill's file. The skills are not copied.",
  );
  return skills.map(
    (name) =>
      `Follow the skill ${name}: read .claude/skills/${name}/SKILL.md, or else ~/.claude/skills/${name}/SKILL.md.`,
  );
}

function promptOf(conversion: Conversion, node: Node, request: Request, rules: string[]): Draft {
  const { reader, command } = request;
  const found = command === undefined ? undefined : conversion.library.command(command, node.scope.file);
  const reading = found ? readText(found.path) : { text: request.prompt ?? '' };
  if (command !== undefined && !found) reader.block(missing(command));
  if ('fault' in reading) return { prompt: reader.block(`The command's file ${reading.fault}`).cel };
  noteExpectations(conversion, reader, reading.text);

  const { systemPrompt } = node.written;
  const system = typeof systemPrompt === 'string' ? reader.template(systemPrompt) : undefined;
  if (system) node.fields.changed('systemPrompt', 'It stands at the start of the prompt.');
  const ending =
    rules.length > 0 && `Rules for this step:\n${rules.map((rule) => `- ${escaped(rule)}`).join('\n')}`;
  const sections = [system, request.preface, reader.template(reading.text), ending].filter(
    (each) => each,
  ) as string[];
  const text =
    sections.length > 1 ? `${sections.map((each) => each.trimEnd()).join('\n\n')}\n` : (sections[0] ?? '');
  if (!found && text.length <= MAX_INLINE_PROMPT) return { prompt: text };

  const isPlain = !reader.isParticular && sections.length === 1;
  const isShared = found && !found.isPrivate && isPlain && validName(command!) === command;
  const path = isShared ? `prompts/${command}.md` : `prompts/${conversion.stem}/${node.id}.md`;
  conversion.files.set(path, text);
  return { promptFile: conversion.toRoot + path };
}
