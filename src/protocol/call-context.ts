import type { Manifest } from './executor.ts';

/** The second argument of a called function. */
export interface CallContext {
  /** The same for every attempt of this operation: the key to give to an idempotent service. */
  readonly operationId: string;
  readonly attemptId: string;
  /** Aborted when the step is paused, cancelled or out of time. */
  readonly signal: AbortSignal;
  /** The folder for files to hand on. */
  readonly artifacts: string;
  /** A folder for the whole run. */
  readonly shared: string;
  readonly handoffs: Manifest[];
  readonly secrets: Record<string, string>;
  readonly log: (text: string) => void;
  /** Adds to what this attempt has cost. */
  readonly reportCost: (dollars: string | number) => void;
}
