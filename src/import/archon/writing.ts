// Lays a workflow out as a person would write it.

import { Document, Pair, Scalar, YAMLMap, YAMLSeq, type Node } from 'yaml';
import { isMap } from '../../workflow/json.ts';
import type { Draft } from './conversion.ts';
import { ALL_TOOLS } from './tools.ts';

const MAX_FLOW_CHARACTERS = 110;
const AGENT = { idleTimeout: '30m', timeout: '12h' };

/** Archon's defaults. A step takes one of these by `<<`. */
const PRESETS: Record<string, { comment: string; keys: Draft }> = {
  claude: {
    comment: 'The tools and patience that Claude Code has under Archon.',
    keys: { ...AGENT, tools: ALL_TOOLS },
  },
  agent: { comment: 'Archon bounds only the silence of an agent.', keys: AGENT },
  command: {
    comment: 'As in Archon, a failing line does not end a script.',
    keys: { shell: 'bash --norc', timeout: '2m', network: true },
  },
};

/** In a step, `#` is a comment and `<<` names a preset. */
export function writeWorkflow({ steps, output, ...header }: Draft, heading: string): string {
  const document = new Document();
  const presets = new Map<string, YAMLMap>();

  const nodeOf = (value: unknown): Node => {
    if (typeof value !== 'object' || value === null) return new Scalar(value);
    const entries = Object.entries(value).filter(([, member]) => member !== undefined);
    const node = Array.isArray(value)
      ? Object.assign(new YAMLSeq(), { items: value.map(nodeOf) })
      : Object.assign(new YAMLMap(), { items: entries.map(([key, member]) => pairOf(key, nodeOf(member))) });
    const written = JSON.stringify(value);
    const isFlat = entries.every(([, member]) => !isMap(member));
    node.flow = isFlat && written.length <= MAX_FLOW_CHARACTERS && !/\$\{\{|\\/.test(written);
    return node;
  };

  const presetOf = (name: string): YAMLMap => {
    if (!presets.has(name))
      presets.set(name, Object.assign(nodeOf(PRESETS[name]!.keys) as YAMLMap, { flow: false }));
    return presets.get(name)!;
  };

  const stepsOf = (drafts: Draft): YAMLMap => {
    const map = new YAMLMap();
    for (const [id, draft] of Object.entries(drafts)) {
      const { '#': comment, '<<': preset, ...keys } = draft as Draft;
      const step = new YAMLMap();
      if (preset)
        step.add(new Pair(merge(), document.createAlias(presetOf(preset as string), preset as string)));
      for (const [key, value] of Object.entries(keys)) {
        const given = key === 'needs' && Array.isArray(value) && value.length < 2 ? value[0] : value;
        if (given !== undefined)
          step.add(pairOf(key, key === 'steps' ? stepsOf(given as Draft) : nodeOf(given)));
      }
      map.items.push(
        pairOf(id, step, { spaceBefore: map.items.length > 0, commentBefore: commentOf(comment) }),
      );
    }
    return map;
  };

  const body = stepsOf(steps as Draft);
  const top = Object.assign(nodeOf(header) as YAMLMap, { flow: false });
  for (const [name, keys] of presets)
    top.add(
      pairOf(`x-${name}`, keys, { spaceBefore: true, commentBefore: commentOf(PRESETS[name]!.comment) }),
    );
  top.add(pairOf('steps', body, { spaceBefore: true }));
  top.add(pairOf('output', nodeOf(output), { spaceBefore: true }));
  document.contents = top;
  document.commentBefore = commentOf(heading)!;
  return document.toString({ lineWidth: 0, flowCollectionPadding: false, blockQuote: 'literal' });
}

function merge(): Scalar {
  return Object.assign(new Scalar('<<'), { type: Scalar.PLAIN });
}

function pairOf(
  key: string,
  value: Node,
  layout: Partial<Pick<Scalar, 'spaceBefore' | 'commentBefore'>> = {},
): Pair {
  return new Pair(Object.assign(new Scalar(key), layout), value);
}

function commentOf(text: unknown): string | undefined {
  return typeof text === 'string'
    ? text
        .trim()
        .replace(/(?!\n)\p{Cc}/gu, ' ')
        .replace(/^/gm, ' ')
    : undefined;
}
