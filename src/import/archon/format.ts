// The shape of Archon's files, as far as the import reads them. Other keys pass, and are reported.

import { z } from 'zod';
import type { Json } from '../../workflow/vocabulary.ts';

const text = z.string().refine((value) => !value.includes('\0'), 'It holds a NUL character');
const filled = text.refine((value) => value.trim() !== '', 'It is empty');
const names = z.array(filled);
const positive = z.number().positive();
const json = z.unknown() as z.ZodType<Json>;
const map = z.record(z.string(), json);

/** Every key is optional. */
function open<Shape extends z.ZodRawShape>(shape: Shape) {
  return z.looseObject(shape).partial();
}

const sandbox = open({
  enabled: z.boolean(),
  network: open({ allowedDomains: names }),
  filesystem: open({ allowWrite: names, denyWrite: names, denyRead: names }),
});

const loopControl = open({
  until: filled,
  until_bash: filled,
  fresh_context: z.boolean(),
  interactive: z.boolean(),
  gate_message: text,
  signal_completes: z.boolean(),
}).extend({ max_iterations: z.int().positive() });

const subagent = open({ model: filled, tools: names, disallowedTools: names }).extend({
  description: filled,
  prompt: filled,
});

const node = open({
  description: text,
  depends_on: names,
  when: filled,
  trigger_rule: z.enum(['all_success', 'one_success', 'none_failed_min_one_success', 'all_done']),
  command: filled,
  prompt: filled,
  bash: filled,
  script: filled,
  cancel: filled,
  include: filled,
  workflow: filled,
  loop: loopControl.extend({
    prompt: filled.optional(),
    command: filled.optional(),
    until_field: filled.optional(),
  }),
  loop_group: loopControl.extend({ nodes: z.array(z.unknown()).min(1) }),
  approval: open({
    capture_response: z.boolean(),
    decisions: z.array(z.object({ id: filled, label: text.optional() })).min(1),
    on_reject: open({ max_attempts: z.int().positive() }).extend({ prompt: filled }),
  }).extend({ message: filled }),
  wait: open({
    duration_ms: positive,
    until: filled,
    event: filled,
    deadline_ms: positive,
    attention: filled,
  }),
  with: map,
  input: text,
  isolation: z.enum(['inherit', 'worktree']),
  fan_out: open({
    as: filled,
    max_parallel: z.int().positive(),
    join: z.enum(['all_done', 'all_success']),
  }).extend({
    items: filled,
  }),
  runtime: z.enum(['bun', 'uv']),
  deps: names,
  timeout: positive,
  idle_timeout: positive,
  retry: open({ delay_ms: positive, on_error: z.enum(['transient', 'all']) }).extend({
    max_attempts: z.int().positive(),
  }),
  provider: filled,
  model: filled,
  context: z.union([z.enum(['fresh', 'shared']), z.object({ resume: filled })]),
  output_format: map,
  allowed_tools: names,
  denied_tools: names,
  hooks: z.record(z.string(), z.array(z.object({ matcher: text.optional(), response: map }))),
  mcp: filled,
  skills: z.array(filled.regex(/^(?!\.)[^/\\]+$/, 'It must be the name of a skill, and no path')),
  agents: z.record(z.string(), subagent),
  systemPrompt: json,
  maxBudgetUsd: positive,
  sandbox,
  mutates_checkout: z.boolean(),
}).extend({ id: filled });

const header = open({
  description: text,
  provider: filled,
  model: filled,
  sandbox,
  worktree: open({ enabled: z.boolean() }),
  container: open({ enabled: z.boolean() }),
  evidence_policy: open({ required: z.boolean() }),
  inputs: z.record(z.string(), open({ required: z.boolean(), default: json, description: text }).nullable()),
  returns: filled,
}).extend({ name: filled, nodes: z.array(z.unknown()).min(1) });

const preset = open({ provider: filled, model: filled });

const config = open({
  assistant: filled,
  defaultAssistant: filled,
  assistants: z.record(z.string(), open({ model: filled })),
  tiers: z.record(z.string(), preset),
  aliases: z.record(z.string(), preset),
  worktree: open({ baseBranch: filled }),
  docs: open({ path: filled }),
  commands: open({ folder: filled }),
});

const server = open({
  type: filled,
  command: filled,
  args: z.array(text),
  env: z.record(z.string(), text),
  url: filled,
  headers: z.record(z.string(), text),
});

export const SCHEMAS = { node, header, config, servers: z.record(z.string(), server) };

export type ArchonNode = z.output<typeof node>;
export type ArchonWorkflow = z.output<typeof header>;
export type ArchonConfig = z.output<typeof config>;
export type LoopControl = z.output<typeof loopControl>;

export const KINDS = [
  'command',
  'prompt',
  'bash',
  'script',
  'loop',
  'loop_group',
  'approval',
  'cancel',
  'wait',
  'include',
  'workflow',
] as const;
export type Kind = (typeof KINDS)[number];

const TYPE_NAMES: Record<string, string> = {
  string: 'text',
  number: 'a number, without quotes or a unit',
  int: 'a whole number',
  boolean: '`true` or `false`',
  array: 'a list',
  object: 'a map',
  record: 'a map',
};

export function describeIssue({ issues }: z.ZodError, given: unknown): { field: string; why: string } {
  const issue = issues[0]!;
  const field = issue.path.join('.');
  if (issue.code !== 'invalid_type') return { field, why: `${issue.message}.` };
  const value = issue.path.reduce((at, key) => (Object(at) as Record<PropertyKey, unknown>)[key], given);
  const state = value === undefined ? 'is missing, and ' : value === null ? 'is empty, and ' : '';
  return { field, why: `It ${state}must be ${TYPE_NAMES[issue.expected] ?? issue.expected}.` };
}
