// A node's MCP servers and sub-agents, as an agent of the workflow's own.

import { resolve } from 'node:path';
import { readText } from '../../pin/files.ts';
import { isMap } from '../../workflow/json.ts';
import { quote } from '../../workflow/problems.ts';
import type { Conversion, Draft } from './conversion.ts';
import { SCHEMAS } from './format.ts';
import type { Node } from './graph.ts';
import { validName, variableName } from './names.ts';
import { Reader } from './references.ts';
import { nameOf, spelt } from './tools.ts';

const VARIABLE = /\$\{?([A-Z_][A-Z\d_]*)\}?/g;

export function subagentsOf(conversion: Conversion, node: Node, usable: string[]): Draft | undefined {
  const subagents: Draft = {};
  for (const [name, { description, prompt, model, tools, disallowedTools }] of Object.entries(
    node.written.agents ?? {},
  )) {
    const field = (key: string): string => `agents.${name}.${key}`;
    node.fields.carried(...['description', 'prompt', 'model', 'tools'].map(field));
    const denied = disallowedTools?.map(spelt);
    node.fields.changed(field('disallowedTools'), 'It lists the tools that are left.');
    const left = (tools?.map(spelt) ?? (denied && usable))?.filter((tool) => !denied?.includes(nameOf(tool)));
    if (
      denied &&
      (denied.some((rule) => rule !== nameOf(rule) || rule.startsWith('mcp__')) || left!.length === 0)
    )
      node.fields.block(
        field('disallowedTools'),
        'This cannot be enforced: a sub-agent has a list of whole tools.',
      );
    const reader = new Reader(conversion, node, field('prompt'));
    if (reader.parts(prompt).some((part) => typeof part !== 'string'))
      reader.note(
        "Variables in a sub-agent's instructions are not filled in. Pass their values when delegating.",
      );
    if (prompt.includes('${{'))
      reader.note('`${{` is written as `$ {{`, since these instructions cannot hold it.');
    subagents[validName(name)] = {
      description,
      model,
      tools: left,
      prompt: prompt.replaceAll('${{', '$ {{'),
    };
  }
  return Object.keys(subagents).length > 0 ? subagents : undefined;
}

/** No value of `env` or `headers` is copied, since any may be a token. `secrets` are the variables that give them. */
export function serversOf(
  { library }: Conversion,
  { written, fields }: Node,
): { mcp: Draft; secrets: string[] } | undefined {
  if (written.mcp === undefined) return undefined;
  const reading = readText(resolve(library.root, written.mcp));
  if ('fault' in reading)
    return fields.refused(
      'mcp',
      `${quote(written.mcp)} cannot be read, so the step has no server. Import again once it is there.`,
    );
  const { data: servers } = SCHEMAS.servers.safeParse(serverMap(reading.text));
  if (!servers) return fields.block('mcp', `${quote(written.mcp)} is not a JSON map of servers.`);

  const secrets = new Set<string>();
  const lent = (values: Record<string, string> | undefined, prefix: string): Draft | undefined =>
    values &&
    Object.fromEntries(
      Object.entries(values).map(([key, value]) => {
        const named = value.search(VARIABLE) < 0 ? `$${variableName(prefix + key)}` : value;
        return [key, named.replace(VARIABLE, (_, name: string) => (secrets.add(name), `\${${name}}`))];
      }),
    );
  const mcp: Draft = {};
  for (const [name, { type, command, args = [], env, url, headers }] of Object.entries(servers)) {
    if (type === 'sse') fields.block('mcp', `${quote(name)} speaks SSE. Praxis takes a command or HTTP.`);
    mcp[validName(name)] = command
      ? { command: [command, ...args], env: lent(env, '') }
      : { url, headers: lent(headers, `${name}_`) };
  }
  const needed = secrets.size > 0 ? ` Set these when you run it: ${[...secrets].join(', ')}.` : '';
  fields.changed('mcp', `Its servers are written into the workflow.${needed}`);
  return { mcp, secrets: [...secrets] };
}

function serverMap(text: string): unknown {
  try {
    const file: unknown = JSON.parse(text);
    return isMap(file) ? (file.mcpServers ?? file) : undefined;
  } catch {
    return undefined;
  }
}
