// What the coordinator's pool and its two kinds of worker say to each other.

import type {
  Allowance,
  AttemptResult,
  Executor,
  Job,
  Json,
  Manifest,
  Prices,
  Report,
  Task,
} from './executor.ts';
import type { Housekeeping } from './housekeeping.ts';

/** Every process of a step carries these two, so that it can be found after it has left its process group. */
export const ATTEMPT_MARKER = 'PRAXIS_ATTEMPT_ID';
export const WORKER_MARKER = 'PRAXIS_WORKER_ID';

export interface Launch {
  file: string;
  args: string[];
  env: Record<string, string>;
  cwd: string;
}

/** The processes to end. Their descendants and the members of their process groups go with them. */
export interface SweepTarget {
  attempts?: string[];
  worker?: string;
  groups?: number[];
  /** When the groups' leaders ran. Windows has no other way to tell what they started. */
  lived?: { from: number; to: number };
  /** The start of the ids of this home's workers. Another home may use the same attempt ids. */
  home?: string;
}

export type JobOf<Kind extends Job['kind']> = Extract<Job, { kind: Kind }>;

/** Whether a change may have to take back what this attempt does to the files. */
export function writesClone({ job, place, permissions }: Task): boolean {
  const isUsers = job.kind === 'run' || job.kind === 'call' || job.kind === 'agent';
  return isUsers && place.workspace.type === 'branch' && permissions.access === 'write';
}

export type Heartbeat = { type: 'ping' };

export interface RunnerSettings {
  home: string;
  /** Folders that a sandbox hides besides the home. */
  hidden: string[];
  prices: Prices;
}

/** A step of the runner's that either gives a value or ends the attempt. */
export type Prepared<Value> = { value: Value } | { result: AttemptResult };

export interface Equipped {
  launch: Launch;
  /** What its grants let it read, to be masked besides the declared secrets. */
  secrets: string[];
}

export interface RunnerMethods extends Housekeeping, Pick<Executor, 'inspect' | 'findRepository' | 'probe'> {
  /** Checks and lays out what a function is handed. */
  prepareCall(task: Task): Promise<Prepared<{ handoffs: Manifest[]; received: boolean }>>;
  /** Redacts, validates and stores what a function left. The result's `log` is to be added to the call's. */
  finishCall(task: Task, workerId: string, outcome: CallOutcome, startedAt: number): Promise<AttemptResult>;
  /** Before and after a function that writes a private clone. A failure comes back as a line for its log. */
  noteWrites(task: Task, edge: 'begin' | 'end'): Promise<string | undefined>;
  /** Gives a worker its grants and its sandbox. */
  equipWorker(task: Task, workerId: string, launch: Launch): Promise<Prepared<Equipped>>;
  /** Clears up after an equipped worker that has ended. */
  releaseWorker(workerId: string, folder: string): Promise<void>;
}

export type ToRunner =
  | Heartbeat
  | { type: 'close' }
  | { type: 'start'; task: Task }
  | { type: 'extend'; attemptId: string; allowance: Allowance }
  | { type: 'stop'; attemptId: string }
  | { type: 'release'; record: string }
  | { type: 'request'; id: number; method: keyof RunnerMethods; args: unknown[] };

export type FromRunner =
  | { type: 'pong' }
  | { type: 'report'; attemptId: string; report: Report }
  /** The attempt's current process group, for the coordinator to end should the runner die. */
  | { type: 'group'; attemptId: string; group: number }
  | { type: 'reply'; id: number; value?: unknown; error?: string };

interface FunctionSetup {
  type: 'setup';
  moduleFolder: string;
  modules: Record<string, string>;
  secrets: Record<string, string>;
}

export interface CallRequest {
  type: 'call';
  attemptId: string;
  operationId: string;
  folder: string;
  module: string;
  export: string;
  input: Json;
  handoffs: Manifest[];
}

export type ToFunctionWorker = Heartbeat | FunctionSetup | CallRequest | { type: 'abort'; attemptId: string };

export interface CallOutcome {
  /** `aborted` is any end after the function's signal was aborted. */
  end: 'returned' | 'threw' | 'aborted';
  output?: Json;
  message?: string;
  /** The output was too large for a message, and lies in the call's folder in this format. */
  spilled?: 'text' | 'json';
  /** The call's folder was made. */
  hasFiles?: boolean;
  /** In dollars. */
  cost?: string;
}

export type FromFunctionWorker =
  | { type: 'pong' }
  | { type: 'log'; attemptId: string; text: string }
  | { type: 'ended'; attemptId: string; outcome: CallOutcome };
