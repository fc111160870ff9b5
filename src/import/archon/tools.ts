// A node's tool lists and hooks, as the one list of tools that a step has. A ban that cannot be kept refuses the workflow.

import { compilePattern } from '../../workflow/cel/patterns.ts';
import { isMap, own } from '../../workflow/json.ts';
import { quote } from '../../workflow/problems.ts';
import type { Json } from '../../workflow/vocabulary.ts';
import type { Node } from './graph.ts';
import type { Choice } from './providers.ts';

export const EDITING = ['Edit', 'Write', 'NotebookEdit'];
export const WEB = ['WebFetch', 'WebSearch'];
/** What Claude Code has under Archon, less what needs a terminal. */
export const ALL_TOOLS = ['Read', 'Glob', 'Grep', ...EDITING, 'Bash', ...WEB, 'Agent', 'TodoWrite'];

/** Earlier names, and those of Archon's other providers. */
const SPELLINGS: Record<string, string> = {
  ...Object.fromEntries(ALL_TOOLS.map((tool) => [tool.toLowerCase(), tool])),
  task: 'Agent',
  multiedit: 'Edit',
  find: 'Glob',
  ls: 'Glob',
};

const IN_OPENCODE: Record<string, string> = {
  ...Object.fromEntries(['Read', 'Glob', 'Grep', 'Bash', ...WEB].map((tool) => [tool, tool.toLowerCase()])),
  ...Object.fromEntries(EDITING.map((tool) => [tool, 'edit'])),
};

const ADVICE = new Set([
  'hookEventName',
  'additionalContext',
  'systemMessage',
  'permissionDecisionReason',
  'suppressOutput',
]);
const MOMENTS: Record<string, string> = {
  PreToolUse: 'Before you use',
  PostToolUse: 'After you use',
  PostToolUseFailure: 'After a failure of',
};

export interface Toolset {
  /** By Claude Code's names. */
  usable: string[];
  /** The step's `tools`, where it differs from the usual. */
  tools?: string[];
  /** What the hooks would have told the agent. */
  advice: string[];
}

export const nameOf = (rule: string): string => rule.replace(/\(.*/s, '');

export function spelt(rule: string): string {
  const name = nameOf(rule);
  return (own(SPELLINGS, name.toLowerCase()) ?? name) + rule.slice(name.length);
}

export function chooseTools(node: Node, { program }: Choice): Toolset {
  const { allowed_tools: allowed, denied_tools: denied = [] } = node.written;
  const granted = [...new Set(allowed?.map(spelt) ?? ALL_TOOLS)].filter((rule) => !rule.startsWith('mcp__'));
  node.fields.carried('allowed_tools');
  node.fields.changed('denied_tools', 'The step lists the tools that are left.');
  const { banned, advice, banningFields } = readHooks(node, granted);
  for (const rule of denied.map(spelt)) {
    const name = nameOf(rule);
    const isWithin =
      name === rule
        ? name.startsWith('mcp__') && node.written.mcp
        : granted.some((each) => nameOf(each) === name);
    if (isWithin)
      node.fields.block(
        'denied_tools',
        `${quote(rule)} cannot be enforced: a step has a whole tool or server, or lacks it.`,
      );
    banned.add(name);
  }
  const usable = granted.filter((rule) => !banned.has(nameOf(rule)));
  const restricting = [
    ...(allowed ? ['allowed_tools'] : []),
    ...(denied.length > 0 ? ['denied_tools'] : []),
    ...banningFields,
  ];
  if (restricting.length === 0) return { usable, advice };
  if (program === 'codex')
    for (const field of restricting) node.fields.block(field, 'Codex cannot be held to a list of tools.');
  if (program !== 'opencode') return { usable, tools: usable, advice };

  if (usable.some((rule) => rule !== nameOf(rule)))
    node.fields.block('allowed_tools', 'OpenCode cannot be held to a pattern.');
  node.fields.changed(
    'allowed_tools',
    "They have OpenCode's names, in which `edit` covers all that writes a file.",
  );
  const lost = [...banned].map((name) => own(IN_OPENCODE, name));
  const tools = usable.flatMap((name) => own(IN_OPENCODE, name) ?? []).filter((name) => !lost.includes(name));
  return { usable, tools: [...new Set(tools)], advice };
}

function readHooks(
  node: Node,
  granted: string[],
): { banned: Set<string>; advice: string[]; banningFields: string[] } {
  const found = { banned: new Set<string>(), advice: [] as string[], banningFields: [] as string[] };
  node.fields.carried('hooks');
  for (const [event, hooks] of Object.entries(node.written.hooks ?? {})) {
    const field = `hooks.${event}`;
    node.fields.carried(field);
    for (const { matcher, response } of hooks) {
      const { hookSpecificOutput: specific, ...general } = response;
      const reply: Record<string, Json> = { ...general, ...(isMap(specific) && specific) };
      const { permissionDecision: decision = 'allow', ...rest } = reply;
      const powers = Object.keys(rest).filter(
        (key) => !ADVICE.has(key) && !(key === 'continue' && rest[key] === true),
      );
      if (powers.length > 0 || (decision !== 'allow' && event !== 'PreToolUse')) {
        node.fields.block(
          field,
          `A hook's ${quote(powers[0] ?? 'permissionDecision')} cannot be enforced here.`,
        );
      } else if (decision !== 'allow') {
        const tools = matchedTools(node, field, matcher, granted);
        for (const tool of tools) found.banned.add(tool);
        found.banningFields.push(field);
        node.fields.changed(
          field,
          `The step lacks the tools that it denies: ${tools.join(', ') || 'none is left'}.`,
        );
      }
      const moment = own(MOMENTS, event);
      for (const words of [reply.additionalContext, reply.systemMessage, reply.permissionDecisionReason]) {
        if (typeof words !== 'string') continue;
        const tool = matcher?.replaceAll('|', ' or ') || 'a tool';
        found.advice.push(
          moment && decision === 'allow' ? `${moment} ${tool}: ${words.trim()}` : words.trim(),
        );
        node.fields.changed(field, 'Its message is given once, at the end of the prompt.');
      }
    }
  }
  return found;
}

function matchedTools(
  { fields, written }: Node,
  field: string,
  matcher: string | undefined,
  granted: string[],
): string[] {
  const names = granted.map(nameOf);
  try {
    const pattern = compilePattern(`(?i)${matcher === '*' ? '' : (matcher ?? '')}`);
    // The names of a server's tools are not known until it runs, so only a list of other tools is safe.
    const namesOnlyKnown = matcher?.split('|').every((name) => own(SPELLINGS, name.toLowerCase()));
    if (written.mcp && !namesOnlyKnown)
      fields.block(field, 'A ban on the tools of an MCP server cannot be enforced.');
    const respelt = Object.keys(SPELLINGS).filter((name) => matcher?.toLowerCase().split('|').includes(name));
    const isList = /^[\w|]+$/.test(matcher ?? '');
    return names.filter(
      (name) =>
        respelt.some((other) => SPELLINGS[other] === name) ||
        (pattern.test(name) && !(isList && name === 'TodoWrite')),
    );
  } catch {
    fields.block(
      field,
      `The matcher ${quote(matcher!)} is not an RE2 pattern, so its ban cannot be enforced.`,
    );
    return [];
  }
}
