// A generated workflow as the simulator knows it. The oracles read this, and never the engine's compiled plan.

import type { Dimension, Effect, Json } from '../../../src/workflow/vocabulary.ts';

export const CHECK_COMMAND = 'check';
export const SECRET_NAME = 'TOKEN';
/** The output with which a step asks its loop for another pass. */
export const UNFINISHED = 'unfinished';

/** Micro-dollars, counts and milliseconds. */
export type Bounds = Partial<Record<Dimension | 'reserve', number>>;

export interface CommonSpec {
  id: string;
  /** The id that it had before changes renamed it. */
  formerly?: string;
  needs?: string[];
  join?: 'any' | 'always';
  /** `names` is the sibling that the condition reads. */
  if?: { text: string; names?: string };
  timeoutMs?: number;
  onFailure?: 'hold' | 'fail' | 'continue';
  limits?: Bounds;
  summary?: { maxCost?: number };
  /** Written as they are. No oracle depends on them. */
  keys?: Record<string, Json | undefined>;
}

export interface TaskSpec extends CommonSpec {
  kind: 'run' | 'call' | 'agent';
  /** Set for the steps that the engine adds. */
  role?: 'chore' | 'summary';
  access?: 'write' | 'read' | 'none';
  network?: boolean;
  secret?: boolean;
  claude?: boolean;
  model?: string;
  effect?: Effect;
  retries?: number;
  stop?: 'interrupt' | 'finish';
  check?: boolean;
  maxCost?: number;
  /** The template that it is given. */
  input?: string;
  endsLoop?: boolean;
  /** Takes the place of chance in an explicit test. */
  script?: { workMs?: number; stopMs?: number; calls?: number };
}

export interface GateSpec extends CommonSpec {
  kind: 'approve';
  approvers?: string[];
  redo?: string;
}

export interface WaitSpec extends CommonSpec {
  kind: 'ask' | 'wait';
}

export interface BranchSpec extends CommonSpec {
  kind: 'branch';
  steps: StepSpec[];
  loop?: { max: number; until?: string; everyMs?: number };
  each?: { members: number; parallel?: number };
  clone?: boolean;
}

export interface ChildSpec extends CommonSpec {
  /** A schedule is the one step of a standing work order, and its ticks are children. */
  kind: 'workflow' | 'schedule';
  child: Blueprint;
  optional?: boolean;
  /** For a schedule: a tick may start while another is open. */
  overlaps?: boolean;
}

export type StepSpec = TaskSpec | GateSpec | WaitSpec | BranchSpec | ChildSpec;

export interface Blueprint {
  steps: StepSpec[];
  limits?: Bounds;
  perRun?: Bounds;
  /** A `when` reads the input `flag`. */
  restart?: 'human' | 'when';
  /** The most steps that an agent may add without a human. */
  auto?: number;
  sandbox?: boolean;
  workspace?: 'branch' | 'directory';
  setup?: boolean;
  accept?: { checks?: boolean; by?: 'human' | 'checks' };
}

export const isTask = (step: StepSpec): step is TaskSpec =>
  step.kind === 'run' || step.kind === 'call' || step.kind === 'agent';

/** Those of branches and children too. */
export function* allSteps(steps: StepSpec[]): Generator<StepSpec> {
  for (const step of steps) {
    yield step;
    if (step.kind === 'branch') yield* allSteps(step.steps);
    if ('child' in step) yield* allSteps(step.child.steps);
  }
}

export function hasAgent({ steps }: Blueprint): boolean {
  return allSteps(steps).some((step) => step.kind === 'agent' || step.summary !== undefined);
}

export function isConfined(blueprint: Blueprint): boolean {
  const children = allSteps(blueprint.steps).flatMap((step) => ('child' in step ? [step.child] : []));
  return blueprint.sandbox === true || hasAgent(blueprint) || children.some(({ sandbox }) => sandbox);
}

/** A secret brings the network with it. */
export const hasNetwork = ({ network, secret }: TaskSpec): boolean => Boolean(network) || Boolean(secret);

/** The table of effects in the workflow reference. */
export function isExternal(task: TaskSpec, confined: boolean): boolean {
  if (task.effect) return task.effect === 'external';
  return !confined || hasNetwork(task);
}
