// Which of the user's logins an agent's program runs under. A run and a probe both ask here.

import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { METERED_PROVIDERS, type KnownAgent, type Provider } from '../../protocol/executor.ts';

export interface Lender {
  env: Record<string, string>;
  credentials: Record<string, string>;
}

export interface Login {
  /** The variable or file that it comes from. */
  source: string;
  /** Absent for a subscription, whose file the program needs in order to refresh its tokens. */
  key?: string;
  /** For a program that has several. */
  provider?: string;
}

export const LOGIN_REMEDIES: Record<KnownAgent, string> = {
  claude: 'Set ANTHROPIC_API_KEY, or log in by running `claude`.',
  codex: 'Set OPENAI_API_KEY, or log in by running `codex login`.',
  gemini: 'Set GEMINI_API_KEY, or log in with Google by running `gemini`.',
  opencode: "Set the provider's API key in the environment, or store it by running `opencode auth login`.",
};

export const CLAUDE_KEYS = ['ANTHROPIC_API_KEY', 'ANTHROPIC_AUTH_TOKEN', 'CLAUDE_CODE_OAUTH_TOKEN'];

const OPENCODE_KEYS = new Map<string, string[]>([
  ['anthropic', ['ANTHROPIC_API_KEY']],
  ['openai', ['OPENAI_API_KEY']],
  ['google', ['GOOGLE_GENERATIVE_AI_API_KEY', 'GEMINI_API_KEY']],
] satisfies [Provider, string[]][]);

export function findLogin(agent: KnownAgent, lender: Lender, model?: string): Login | undefined {
  const { credentials } = lender;
  switch (agent) {
    case 'claude': {
      const folder = credentials.CLAUDE_CONFIG_DIR ?? inHome(lender, '.claude');
      return fromVariable(lender, CLAUDE_KEYS) ?? fromFile(join(folder, '.credentials.json'));
    }
    case 'codex': {
      const file = join(credentials.CODEX_HOME ?? inHome(lender, '.codex'), 'auth.json');
      const key = readJson(file).OPENAI_API_KEY;
      return (
        fromVariable(lender, ['CODEX_API_KEY', 'OPENAI_API_KEY']) ??
        (typeof key === 'string' ? { source: file, key } : fromFile(file))
      );
    }
    case 'gemini':
      return fromVariable(lender, ['GEMINI_API_KEY']) ?? fromFile(inHome(lender, '.gemini/oauth_creds.json'));
    case 'opencode':
      return opencodeLogin(lender, model);
  }
}

/** The login of the model's provider, or else of the first provider that has one. */
function opencodeLogin(lender: Lender, model?: string): Login | undefined {
  // The file holds the logins of all providers, so it is never lent whole.
  const file = inHome(lender, '.local/share/opencode/auth.json');
  for (const provider of model?.split('/', 1) ?? METERED_PROVIDERS) {
    const { key } = (readJson(file)[provider] ?? {}) as { key?: unknown };
    const login =
      fromVariable(lender, OPENCODE_KEYS.get(provider) ?? []) ??
      (typeof key === 'string' ? { source: file, key } : undefined);
    if (login) return { ...login, provider };
  }
  return undefined;
}

/** What must be masked of a login. */
export function secretsOf({ source, key }: Login): string[] {
  if (key !== undefined) return [key];
  return [...readFileSync(source, 'utf8').matchAll(/token"\s*:\s*"([^"]+)"/gi)].flatMap(
    ([, token]) => token ?? [],
  );
}

function inHome({ env }: Lender, path: string): string {
  return join(env.HOME ?? '/', path);
}

function fromVariable({ credentials }: Lender, names: string[]): Login | undefined {
  const source = names.find((name) => credentials[name]);
  return source === undefined ? undefined : { source, key: credentials[source] };
}

function fromFile(source: string): Login | undefined {
  return existsSync(source) ? { source } : undefined;
}

function readJson(file: string): Record<string, unknown> {
  try {
    return { ...(JSON.parse(readFileSync(file, 'utf8')) as object) };
  } catch {
    return {};
  }
}
