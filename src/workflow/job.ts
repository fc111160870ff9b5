// A step with its values filled in, as a worker receives it, and what comes back.

import type { AgentProgram } from './plan.ts';
import type {
  Artifact,
  Decimal,
  Json,
  StepError,
  StepStatus,
  StoredOutput,
  TreeState,
} from './vocabulary.ts';

/** Text in pieces, so that a large output is streamed from its file and never loaded. */
export type Text = (string | StoredOutput)[];

export type Job =
  | { kind: 'run'; command: string; shell?: string; env: Record<string, Text>; stdin?: Text }
  | { kind: 'call'; module: string; export: string; input: Json }
  | {
      kind: 'agent';
      program: AgentProgram;
      prompt: Text;
      model?: string;
      tools?: string[];
      trust?: 'repository';
      /** `resume` picks up this step's own stopped conversation; `continue` branches off a finished one. */
      /** If the one to resume is lost, as in a restore, the step continues `from` again. */
      session?: { id: string; mode: 'resume' | 'continue'; from?: string };
      /** What humans have answered to this step's questions, oldest first. */
      answers?: { question: string; answer: string }[];
    }
  /** Makes the private clone at `from`. A clone that is already whole is kept as it is. */
  /** With `undo`, it then saves the files under `ref`, and takes back what those operations wrote. */
  | { kind: 'clone'; from: string; undo?: { operations: string[]; ref: string } }
  /** Commits what is unsaved in a private clone and brings its branch back. A directory is only read. */
  | { kind: 'result' }
  /** Runs `setup`, then `command`, in a fresh checkout of `commit`; without a commit, `command` in the workspace. */
  | { kind: 'verify'; command: string; setup?: string; commit?: string };

/** What one step hands to the next. A revision never changes. */
export interface Manifest {
  handoffId: string;
  revision: number;
  deliveryId: string;
  step: string;
  status: StepStatus;
  output?: Json;
  stored?: StoredOutput;
  error?: StepError;
  artifacts?: Artifact[];
  summary?: string;
  /** Set when this is the step's own unfinished work, from the agent that it has been taken from. */
  handover?: { from: string; log: string };
}

/** An output that an expression named through `outputFile`: it must be at `path` before the step starts. */
export interface InputFile {
  path: string;
  content: Text;
}

/** Totals for one attempt. */
export interface Metered {
  cost: Decimal;
  tokens: Decimal;
}

export interface Evidence {
  output?: Json;
  /** In place of `output`, when that is above the inline limit. */
  stored?: StoredOutput;
  exitCode?: number;
  /** The end of what the step printed, on both streams. */
  log?: string;
  artifacts?: Artifact[];
  /** The final figure. Absent when there is none, and the reservation is then charged. */
  usage?: Metered;
  session?: string;
  /** After `clone`, `result` and a writing agent, in a git workspace. After `clone`, `commit` is the base. */
  workspace?: TreeState;
}

export type Obstacle =
  | 'CREDENTIAL_REQUIRED'
  | 'SANDBOX_UNAVAILABLE'
  | 'WORKSPACE_MISSING'
  | 'ARTIFACT_MISMATCH'
  | 'TREE_CHANGED'
  | 'DISK_FULL';

/** How an attempt ended. It is reported only once the attempt's processes are gone and its files are durable. */
export type AttemptResult = Evidence &
  (
    | { end: 'succeeded' }
    | { end: 'failed'; error: StepError; retryAt?: number }
    /** A signal, an exit code above 128 or a lost worker. */
    | { end: 'interrupted'; message: string }
    /** Ended on request. `midEffect` is false only when nothing can have been half done. */
    | { end: 'stopped'; midEffect: boolean }
    /** None of the step's own code ran. */
    | { end: 'unstarted'; obstacle: Obstacle; message: string }
  );
