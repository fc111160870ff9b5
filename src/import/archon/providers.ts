// Which agent and model a node runs on.

import { METERED_PROVIDERS } from '../../workflow/agent-programs.ts';
import { own } from '../../workflow/json.ts';
import { quote } from '../../workflow/problems.ts';
import type { Conversion } from './conversion.ts';
import type { ArchonConfig } from './format.ts';
import type { Node } from './graph.ts';
import type { Fields } from './ledger.ts';

export interface Choice {
  program: 'claude' | 'codex' | 'opencode';
  /** Its name in the workflow. */
  agent: string;
  model?: string;
  isMetered: boolean;
}

interface Level {
  written: { provider?: string; model?: string };
  fields: Fields;
}

const TIER_NAMES = ['small', 'medium', 'large'];
const ANTHROPIC = ['anthropic/claude-haiku-4-5', 'anthropic/claude-sonnet-4-6', 'anthropic/claude-opus-4-7'];

/** Archon's own, in the order of `TIER_NAMES`. */
const TIERS: Record<string, string[]> = {
  claude: ['haiku', 'sonnet', 'opus'],
  codex: ['gpt-5.5', 'gpt-5.5', 'gpt-5.5'],
  copilot: ['gpt-5-mini', 'gpt-5', 'claude-sonnet-4.5'],
  opencode: ANTHROPIC,
  pi: ANTHROPIC,
};

/** The host and key of the unmetered providers, as OpenCode's catalogue has them. */
const SERVICES: Record<string, { hosts: string[]; secrets: string[] }> = {
  deepseek: { hosts: ['api.deepseek.com'], secrets: ['DEEPSEEK_API_KEY'] },
  'github-copilot': { hosts: ['api.githubcopilot.com'], secrets: ['GITHUB_TOKEN'] },
  minimax: { hosts: ['api.minimax.io'], secrets: ['MINIMAX_API_KEY'] },
  opencode: { hosts: ['opencode.ai'], secrets: ['OPENCODE_API_KEY'] },
  openrouter: { hosts: ['openrouter.ai'], secrets: ['OPENROUTER_API_KEY'] },
};

/** The workflow, the loops around the node in the same file, and the node. */
function levelsOf(node: Node): Level[] {
  const levels: Level[] = [];
  for (let at: Node | undefined = node; at?.scope.header === node.scope.header; at = at.graph.owner)
    levels.unshift(at);
  return [{ written: node.scope.workflow, fields: node.scope.header }, ...levels];
}

function resolve(node: Node, config: ArchonConfig): { provider: string; model?: string } {
  const fallback = config.assistant ?? config.defaultAssistant ?? 'claude';
  const modelOf = (provider: string): string | undefined => own(config.assistants ?? {}, provider)?.model;
  let provider = fallback;
  let model = modelOf(provider);
  for (const { written, fields } of levelsOf(node)) {
    fields.carried('provider', 'model');
    if (written.provider && written.provider !== provider) model = modelOf((provider = written.provider));
    if (written.model === undefined) continue;
    const tier = TIER_NAMES.indexOf(written.model);
    if (tier < 0 && !written.model.startsWith('@')) {
      model = written.model;
      continue;
    }
    const preset = own((tier < 0 ? config.aliases : config.tiers) ?? {}, written.model) ?? {
      provider: fallback,
      model: own(TIERS, fallback)?.[tier],
    };
    provider = preset.provider ?? fallback;
    model = preset.model;
    if (model === undefined) fields.block('model', `${quote(written.model)} is not in Archon's config.yaml.`);
    else
      fields.changed('model', `${quote(written.model)} is written out as ${quote(model)}, of ${provider}.`);
  }
  return { provider, model };
}

export function chooseAgent({ library, agents }: Conversion, node: Node): Choice {
  const { provider, model: given } = resolve(node, library.config);
  if (provider === 'claude' || provider === 'codex')
    return { program: provider, agent: provider, model: given, isMetered: true };

  const { fields } = levelsOf(node).findLast(({ written }) => written.provider ?? written.model) ?? node;
  const model = provider === 'copilot' ? `github-copilot/${given ?? 'gpt-5'}` : given;
  const service = model?.split('/')[0];
  const isMetered = service === undefined || METERED_PROVIDERS.some((name) => name === service);
  const login = isMetered ? {} : own(SERVICES, service);
  if (!Object.hasOwn(TIERS, provider)) {
    fields.block('provider', `Praxis has no agent for ${quote(provider)}. Name claude, codex or opencode.`);
  } else if (!login) {
    const known = [...METERED_PROVIDERS, ...Object.keys(SERVICES)].join(', ');
    fields.block('model', `The host and key of ${quote(service!)} are not known. Name a model of: ${known}.`);
  } else if (provider !== 'opencode') {
    fields.differs('provider', `Praxis does not drive ${quote(provider)}, so OpenCode runs the same model.`);
  }
  const agent = isMetered ? 'opencode' : `opencode-${service}`;
  agents.set(agent, { acp: ['opencode', 'acp'], ...login });
  return { program: 'opencode', agent, model, isMetered };
}
