// The compiled form of a workflow: plain JSON, stored with the run, and free of machine paths.

import type { Decimal, Effect, Json, Limits } from './vocabulary.ts';

/** A workflow and all that it names, as read when the run starts. Paths are POSIX, relative to the entry's folder. */
export interface Definition {
  entry: string;
  /** Parsed documents: the entry and its child workflows. */
  workflows: Record<string, Json>;
  /** Prompt files, called modules and the modules that those import by relative path. */
  files: Record<string, string>;
}

export interface Plan {
  format: 1;
  workflow: WorkflowPlan;
  /** An agent or `sandbox: true` anywhere in the tree confines all of it. */
  confined: boolean;
  /** Some step works in a private clone. */
  needsRepository: boolean;
  /** The variables that steps may borrow from the starter: their `secrets`, grants and agents' logins. */
  credentials: string[];
  modules: Record<string, string>;
  modulesDigest: string;
}

export interface WorkflowPlan {
  name: string;
  description?: string;
  /** A JSON Schema for each input. */
  inputs: Record<string, Json>;
  limits: Limits;
  runLimits: Limits;
  restart: 'auto' | 'human' | { when: Expression };
  protect: string[];
  /** `changes.auto`. */
  autoChange?: Expression;
  /** Covers `limits`, `accept`, `changes` and the union of the steps' permissions. */
  contractDigest: string;
  /** The top level, with the workflow's `workspace` and `output`. */
  body: BranchStep;
}

export const RESULT_FIELDS = ['status', 'output', 'outputFile', 'exitCode', 'log', 'error'] as const;
type ResultField = (typeof RESULT_FIELDS)[number];

/** A use of `steps.ID` or `previous.ID`. The nearest enclosing branch (or loop) with such a step is meant. */
export interface Reference {
  from: 'steps' | 'previous';
  id: string;
  /** The fields read. All but `outputFile` when the whole result is used. */
  fields: ResultField[];
}

export interface Expression {
  source: string;
  reads: Reference[];
  /** Exactly `steps.ID.output` or `previous.ID.output`, so a large output can be streamed. */
  wholeOutput?: true;
}

export type Template = (string | Expression)[];

/** JSON with expressions in it. A string that is one `${{ }}` and nothing else keeps the value's type. */
export type ValueTemplate =
  | { literal: Json }
  | { expression: Expression }
  | { text: Template }
  | { list: ValueTemplate[] }
  | { entries: [string, ValueTemplate][] };

export interface Permissions {
  access: 'write' | 'read' | 'none';
  network: boolean | string[];
  secrets: string[];
  read: string[];
  write: string[];
}

interface StepBase {
  /** Steps that the engine adds have ids that start with `@`. A pass, a member and the top level have `''`. */
  id: string;
  /** In a revised plan: what its results are stored under, in place of its position. */
  slot?: string;
  /** Positions among the siblings. */
  needs: number[];
  /** Siblings that must end first without counting in the join. */
  after: number[];
  /** Every sibling that lists this one in `needs` or `after`. */
  dependents: number[];
  /** The siblings whose `serves` names this one. */
  servedBy?: string[];
  join: 'all' | 'any' | 'always';
  if?: Expression;
  /** Absent unless written: the enclosing branch then decides. */
  onFailure?: 'hold' | 'fail' | 'continue';
  timeoutMs?: number;
  limits?: Limits;
}

interface TaskBase extends StepBase {
  /** Covers all that says what the step does, and nothing about its place in the graph. */
  digest: string;
  permissions: Permissions;
  /** As declared, or else as derived on the assumption that `Plan.confined` is enforced. */
  effect: Effect;
  effectDeclared: boolean;
  retries: number;
  /** Absent unless written, because the default follows the effect in force. */
  stop?: 'interrupt' | 'finish';
  check?: string;
  maxCost?: Decimal;
  schema?: Json;
}

export interface RunStep extends TaskBase {
  kind: 'run';
  command: string;
  shell?: string;
  env: Record<string, Template>;
  stdin?: Template;
  /** The siblings for which its background processes are kept. */
  serves?: string[];
}

export interface CallStep extends TaskBase {
  kind: 'call';
  /** A key of `Plan.modules`. */
  module: string;
  export: string;
  with: ValueTemplate;
}

interface McpServer {
  command?: string[];
  env?: Record<string, string>;
  url?: string;
  headers?: Record<string, string>;
}

interface Subagent {
  description: string;
  prompt: string;
  model?: string;
  tools?: string[];
}

export type AgentProgram =
  | { type: 'claude'; mcp?: Record<string, McpServer>; subagents?: Record<string, Subagent> }
  | { type: 'codex' }
  /** `hosts`, `secrets` and `read` are what the program needs to reach its provider and log in. */
  | { type: 'acp'; argv: string[]; hosts?: string[]; secrets?: string[]; read?: string[] }
  | { type: 'command'; argv: string[] };

/** Whose conversation to go on with. */
export interface Conversation extends Pick<Reference, 'from' | 'id'> {
  /** The way down to the agent, if `id` is a branch or a loop, whose last pass counts. */
  inside?: string[];
}

export interface AgentStep extends TaskBase {
  kind: 'agent';
  agent: string;
  program: AgentProgram;
  prompt: Template;
  model?: string;
  tools?: string[];
  /** The repository's hooks, plugins and MCP servers run. */
  trust?: 'repository';
  /** Its calls cannot be counted as they happen: it has `maxCost`, and only time bounds it. */
  unmetered?: true;
  idleTimeoutMs?: number;
  continue?: Conversation;
  /** On `@summary.ID`: the position of the sibling whose handoff this summarises, paid from the reserve. */
  summarizes?: number;
}

/** `@workspace` makes the private clone; `@result` saves and pins the workspace's final state. */
interface GitStep extends TaskBase {
  kind: 'clone' | 'result';
}

/** `@accept.NAME`. */
interface VerifyStep extends TaskBase {
  kind: 'verify';
  command: string;
  setup?: string;
}

export interface ApproveStep extends StepBase {
  kind: 'approve';
  text: Template;
  approvers?: string[];
  /** The position of a sibling that this gate depends on. */
  redo?: number;
}

/** `@accept`. With `unseen`, a human is asked only for agents' work that no gate has shown. */
interface AcceptStep extends StepBase {
  kind: 'accept';
  when: 'always' | 'unseen';
}

interface AskStep extends StepBase {
  kind: 'ask';
  text: Template;
  schema?: Json;
}

export interface WaitStep extends StepBase {
  kind: 'wait';
  on: 'for' | 'until' | 'signal' | 'workOrder';
  value: Template;
  schema?: Json;
}

export type WorkspacePlan = { type: 'directory' } | { type: 'branch'; from?: Template; branch?: Template };

export interface BranchStep extends StepBase {
  kind: 'branch';
  steps: Step[];
  /** Absent when the enclosing workspace is used. */
  workspace?: WorkspacePlan;
  output?: ValueTemplate;
  schema?: Json;
}

export interface LoopStep extends StepBase {
  kind: 'loop';
  max: number;
  until?: Expression;
  everyMs?: number;
  body: BranchStep;
}

export interface EachStep extends StepBase {
  kind: 'each';
  items: ValueTemplate;
  parallel: number;
  /** Carries the `limits`, `timeout`, `onFailure`, `workspace` and `output` written beside `each`. */
  body: BranchStep;
}

export interface WorkflowStep extends StepBase {
  kind: 'workflow';
  child: WorkflowPlan;
  with: ValueTemplate;
  required: boolean;
}

export type Timing = { cron: string; timeZone: string } | { everyMs: number } | { at: number };

export interface Schedule {
  timing: Timing;
  overlap: 'skip' | 'queue' | 'allow';
  catchUp: 'once' | 'skip' | 'all';
}

/** The only step of a standing work order. */
export interface ScheduleStep extends StepBase {
  kind: 'schedule';
  schedule: Schedule;
  body: WorkflowStep;
}

export type TaskStep = RunStep | CallStep | AgentStep | GitStep | VerifyStep;
export type Step =
  | TaskStep
  | ApproveStep
  | AcceptStep
  | AskStep
  | WaitStep
  | BranchStep
  | LoopStep
  | EachStep
  | WorkflowStep
  | ScheduleStep;
