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
