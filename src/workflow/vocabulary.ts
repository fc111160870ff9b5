// The words that every layer shares. This file imports nothing, so any process can load it cheaply.

export type Json = null | boolean | number | string | Json[] | { [key: string]: Json };

/** An unsigned integer in base ten: micro-dollars, tokens, attempts or milliseconds. */
export type Decimal = string;

export const STEP_STATUSES = [
  'pending',
  'running',
  'waiting',
  'held',
  'succeeded',
  'failed',
  'skipped',
  'stale',
  'canceled',
] as const;
export type StepStatus = (typeof STEP_STATUSES)[number];

export const RUN_STATES = [
  'RUNNING',
  'WAITING',
  'PAUSED',
  'CANCELING',
  'COMPLETED',
  'FAILED',
  'CANCELED',
] as const;

export const HOLD_REASONS = [
  'UNKNOWN_EFFECT',
  'LIMIT',
  'STEP_FAILED',
  'LOOP_EXHAUSTED',
  'ACCEPTANCE_FAILED',
  'RESTART',
  'CREDENTIAL_REQUIRED',
  'SANDBOX_UNAVAILABLE',
  'WORKSPACE_MISSING',
  'ARTIFACT_MISMATCH',
  'CLOCK_UNCERTAIN',
  'RESTORED',
] as const;
export type HoldReason = (typeof HOLD_REASONS)[number];

export const ERROR_KINDS = [
  'exit',
  'exception',
  'rejected',
  'timeout',
  'limit',
  'exhausted',
  'auth',
  'quota',
  'agent',
  'schema',
  'expression',
  'interrupted',
  'canceled',
  'blocked',
  'other',
] as const;
export type ErrorKind = (typeof ERROR_KINDS)[number];

export interface StepError {
  kind: ErrorKind;
  message: string;
}

export const EFFECTS = ['none', 'workspace', 'idempotent', 'external'] as const;
export type Effect = (typeof EFFECTS)[number];

export const DIMENSIONS = ['cost', 'tokens', 'attempts', 'active', 'elapsed'] as const;
export type Dimension = (typeof DIMENSIONS)[number];
export const LIMIT_NAMES = [...DIMENSIONS, 'reserve'] as const;
export type Limits = Partial<Record<Dimension | 'reserve', Decimal>>;

/** Outputs above this many bytes are kept as content-addressed files. */
export const MAX_INLINE_OUTPUT_BYTES = 64 * 1024;

/** A content-addressed file in the artifact store. `digest` is the SHA-256 of its bytes, in hex. */
export interface StoredFile {
  digest: string;
  size: number;
}

export interface StoredOutput extends StoredFile {
  format: 'text' | 'json';
}

export interface Artifact extends StoredFile {
  /** Path under `$PRAXIS_ARTIFACTS`, with forward slashes. */
  name: string;
}

/** What a workspace holds: `tree` covers the files as they lie, `commit` is HEAD. */
export interface TreeState {
  tree: string;
  commit: string;
}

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
