// The agent programs that Praxis knows, and the variables that steps borrow. This file imports nothing.

/** The agent programs that Praxis knows how to log in and meter. */
export type KnownAgent = 'claude' | 'codex' | 'gemini' | 'opencode';

/** The starter's variables that a step borrows along with a grant, an agent's login or the network. */
export const LENT_VARIABLES: Record<'git' | 'gh' | 'network' | KnownAgent, readonly string[]> = {
  git: ['SSH_AUTH_SOCK', 'GIT_SSH_COMMAND', 'GIT_ASKPASS'],
  gh: ['GH_TOKEN', 'GITHUB_TOKEN', 'GH_ENTERPRISE_TOKEN', 'GH_HOST'],
  claude: [
    'ANTHROPIC_API_KEY',
    'ANTHROPIC_AUTH_TOKEN',
    'ANTHROPIC_BASE_URL',
    'CLAUDE_CODE_OAUTH_TOKEN',
    'CLAUDE_CONFIG_DIR',
  ],
  codex: ['CODEX_API_KEY', 'OPENAI_API_KEY', 'OPENAI_BASE_URL', 'CODEX_HOME'],
  gemini: ['GEMINI_API_KEY', 'GOOGLE_GEMINI_BASE_URL', 'GOOGLE_CLOUD_PROJECT'],
  opencode: [
    'ANTHROPIC_API_KEY',
    'ANTHROPIC_BASE_URL',
    'OPENAI_API_KEY',
    'OPENAI_BASE_URL',
    'GEMINI_API_KEY',
    'GOOGLE_GENERATIVE_AI_API_KEY',
    'GOOGLE_GEMINI_BASE_URL',
  ],
  network: [
    'HTTPS_PROXY',
    'HTTP_PROXY',
    'NO_PROXY',
    'https_proxy',
    'http_proxy',
    'no_proxy',
    'NODE_EXTRA_CA_CERTS',
  ],
};

/** An ACP agent is known by the name of its program. */
export function knownAgent({ type, argv }: { type: string; argv?: string[] }): KnownAgent | undefined {
  if (type === 'claude' || type === 'codex') return type;
  const name = type === 'acp' ? argv?.[0]?.replace(/^.*[\\/]|\.(exe|cmd)$/gi, '') : undefined;
  return name === 'gemini' || name === 'opencode' ? name : undefined;
}

/** The starter's variables from which an agent's program may take its login. */
export function loginVariables(program: { type: string; argv?: string[]; secrets?: string[] }): string[] {
  const known = knownAgent(program);
  return [...(known ? LENT_VARIABLES[known] : []), ...(program.secrets ?? [])];
}

/** The providers whose calls Praxis can count, by OpenCode's names for them. */
export const METERED_PROVIDERS = ['anthropic', 'openai', 'google'] as const;
export type Provider = (typeof METERED_PROVIDERS)[number];

/** Whether the agent's model calls are counted one by one. */
export function isMetered(program: { type: string; argv?: string[] }, model: string | undefined): boolean {
  const known = knownAgent(program);
  if (known !== 'opencode') return known !== undefined || program.type !== 'acp';
  return model === undefined || METERED_PROVIDERS.some((provider) => model.startsWith(`${provider}/`));
}
