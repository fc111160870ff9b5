// The seam between the coordinator and whatever executes steps.

import type { AttemptResult, InputFile, Job, Manifest, Metered } from '../workflow/job.ts';
import type { Permissions } from '../workflow/plan.ts';
import type { Decimal, Json, TreeState } from '../workflow/vocabulary.ts';
import type { Housekeeping } from './housekeeping.ts';
import type { Probe, ProbeRequest } from './probe.ts';

export type * from '../workflow/job.ts';
export type { AgentProgram, Permissions } from '../workflow/plan.ts';
export * from '../workflow/agent-programs.ts';
export * from '../workflow/vocabulary.ts';

/** Micro-dollars for a million tokens, by model. They come before any price list. */
export type Prices = Record<
  string,
  { input: Decimal; output: Decimal; cacheRead?: Decimal; cacheWrite?: Decimal }
>;

export type Workspace =
  | { type: 'directory'; path: string }
  /** A private clone of `repository`, where its commits come back as `branch`. `base` is absent until it is made. */
  | { type: 'branch'; path: string; repository: string; branch: string; base?: string };

/** What the steps of one workspace have in common. */
export interface Place {
  workspace: Workspace;
  /** This run's private folder in the home. `shared` in it is `$PRAXIS_SHARED`; input files go in `inputs`. */
  folder: string;
  /** The starter's `PATH`, home and locale. */
  env: Record<string, string>;
  confined: boolean;
  protect: string[];
  /** The folder that the paths of called modules start from. */
  moduleFolder: string;
  modules: Record<string, string>;
  modulesDigest: string;
}

/** The totals that an agent may reach before it has to wait for more. */
export interface Allowance {
  cost: Decimal;
  tokens?: Decimal;
}

/** What an earlier step has left running for this one. */
export interface Service {
  step: string;
  /** The file in which the worker notes how it was started. It also names the service. */
  record: string;
  /** Its step may be run again if the processes are gone. */
  repeatable: boolean;
  timeoutMs: number;
}

export interface Task {
  attemptId: string;
  operationId: string;
  workOrderId: string;
  step: string;
  job: Job;
  place: Place;
  permissions: Permissions;
  /** Borrowed variables by name. The worker passes on only those that this step may have. */
  credentials: Record<string, string>;
  handoffs: Manifest[];
  files: InputFile[];
  /** Where everything that the attempt prints goes. It is created when there is something to write. */
  logFile: string;
  schema?: Json;
  /** The step must not start unless the workspace still holds what a human approved. */
  approved?: TreeState;
  /** The record of the service that this command starts. */
  serves?: string;
  services?: Service[];
  idleTimeoutMs?: number;
  allowance?: Allowance;
  /** The most that this agent could ever be granted, for a program with a cap of its own. */
  ceiling?: Decimal;
  /** For an agent: how it reaches the engine. The socket's folder holds nothing else. */
  engine?: { socket: string; token: string };
}

export type Report =
  /** The stored files among the handoffs matched their digests. Sent only when there are any. */
  | { type: 'received' }
  /** No worker can take it at once. Its time starts only with `dequeued`. */
  | { type: 'queued' }
  | { type: 'dequeued' }
  | { type: 'session'; id: string }
  /** After each model call. */
  | { type: 'metered'; usage: Metered }
  /** One short line on what the step is doing now. */
  | { type: 'activity'; text: string }
  /** Exactly once, and last. */
  | { type: 'ended'; result: AttemptResult };

export interface Inspection extends TreeState {
  /** From the base (HEAD, in a directory) to the files as they lie, untracked ones included. */
  diff: string;
  /** From HEAD to the files, in a private clone where the two differ. */
  uncommitted?: string;
  /** A diff was cut at the size limit. */
  truncated: boolean;
}

export interface Executor {
  start(task: Task, report: (report: Report) => void): void;
  /** Raises an agent's allowance. An agent that has reached its allowance stands still until this or `stop`. */
  extend(attemptId: string, allowance: Allowance): void;
  stop(attemptId: string): void;
  /** Ends the processes of a service. */
  release(record: string): void;
  /** Ends whatever is left of attempts that an earlier coordinator started. */
  sweep(attemptIds: string[]): Promise<void>;
  /** Changes nothing. Undefined outside a git repository; rejects when the workspace is gone. */
  inspect(place: Place): Promise<Inspection | undefined>;
  /** The repository around `folder`, if any. `head` is absent before its first commit. */
  findRepository(
    folder: string,
    env: Record<string, string>,
  ): Promise<{ root: string; head?: string } | undefined>;
  probe(request: ProbeRequest): Promise<Probe>;
  readonly housekeeping: Housekeeping;
  /** Ends every worker and all that they started. */
  close(): Promise<void>;
}
