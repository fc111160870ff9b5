// The live state of one root work order and all below it. Only `evolve` changes it.

import type { AttemptResult, Evidence, Manifest } from '../workflow/job.ts';
import type { Plan, Step, WorkflowPlan } from '../workflow/plan.ts';
import type { Dimension, HoldReason, Json, StepError, TreeState } from '../workflow/vocabulary.ts';
import type { Decision, EventOf, Impact, Leave, Origin } from './events.ts';
import type { Ending, Outcome } from './outcome.ts';

export interface Tree {
  id: string;
  startedBy: string;
  /** How many events it has had. */
  revision: number;
  /** Set while the contract of an agent's work order has no human's approval. It is a brake on the run. */
  unapprovedSince: number | undefined;
  /** The root, and the children that are not closed. */
  orders: Map<string, WorkOrder>;
  /** The steps of every open branch, by path. */
  nodes: Map<string, Node>;
  /** The nodes that wait for a human, a signal, a time or another work order. */
  waiting: Set<Node>;
  holds: Map<string, Hold>;
  running: Map<string, Attempt>;
  counters: { order: number; instance: number; attempt: number; hold: number };
  /** The coordinator epoch that the current segments belong to. */
  epoch: number;
  /** The epoch in which it began, or a human last said what a restore had left out of it. */
  wholeSince: number;
  /** By path, the steps that took effect after a backup was made. Each counts as done when its turn comes. */
  doneAhead: Map<string, Evidence> | undefined;
  /** The latest time seen, by which a clock that goes back is noticed. */
  lastAt: number;
  unconfined: boolean;
  agentRan: boolean;
  /** The clones that an agent has written in, by name, and `''` for the starting folder. They outlive runs. */
  written: Set<string>;
  /** The operations that may have written in private clones, by the name of their run's source. */
  writes: Map<string, { operationId: string; clone: string; step: string }[]>;
  /** By a clone's name, the operations whose writes have to be taken back before anything else starts there. */
  undo: Map<string, string[]>;
  /** The latest decisions by step, so that whoever comes second learns who came first. */
  decided: Map<string, Decision>;
}

export interface WorkOrder {
  id: string;
  /** The `workflow` step that owns a child. It never changes. */
  owner: Node | undefined;
  createdAt: number;
  scope: Scope;
  contract: { revision: number; digest: string };
  /** Oldest first. The last is the current one. */
  runs: Run[];
  /** Signals that came before a step waited for them. */
  signals: Map<string, Json[]>;
  /** How many children it has opened as a schedule. */
  ticks: number;
  cancellation?: { requestedBy: string; owner: string };
  acceptance?: { by: string; commit?: string };
  closure?: { disposition: 'COMPLETED' | 'CANCELED'; at: number; unconfined: boolean };
}

export interface Run {
  id: string;
  number: number;
  order: WorkOrder;
  source: Source;
  workflow: WorkflowPlan;
  inputs: Record<string, Json>;
  root: Node;
  segment: number;
  /** Of its plan. */
  revision: { number: number; parentDigest: string | null };
  /** How many changes were ever proposed, and those that are open or approved, by name. */
  proposed: number;
  proposals: Map<string, Proposal> | undefined;
  /** By path, the operations that a new one has yet to take the place of. */
  superseded: Map<string, string>;
  /** What its changes have made stale, of which no earlier run's result may be reused. */
  outdated: Outdated | undefined;
  /** The same for the paths that it has redone. */
  sentBack: Set<string> | undefined;
  /** On a root's run: the external steps that were canceled after an attempt, and have had none since, by path. */
  cutOff: Set<string> | undefined;
  /** On a root's run: each yes to a repeat that a human has given since it started. */
  mayRepeat: Leave[] | undefined;
  /** On a root's run: the unseen clones of children that did not complete, by name. A change may keep their work. */
  leftUnseen: Map<string, Workspace> | undefined;
  /** The ledgers of steps with `limits`. They outlive loop passes and redos. */
  scopes: Map<string, Scope>;
  /** Finished clones whose agents' work no gate has shown. */
  unseen: Workspace[];
  end?: { state: 'COMPLETED' | 'FAILED' | 'CANCELED'; output: Json; error?: StepError };
}

export type Outdated = Pick<Proposal, 'affected' | 'restarted'>;

export interface Proposal
  extends
    Omit<EventOf<'change.proposed'>, 'type' | 'impact'>,
    Pick<Impact, 'added' | 'removed' | 'modified'> {
  affected: Set<string>;
  touched: Set<string>;
  restarted: Set<string>;
  plan: Plan;
  since: number;
  approvedBy?: string;
  lent?: string[];
}

/** What a root run was started from. Its children share it. */
export interface Source {
  plan: Plan;
  planDigest: string;
  /** Names the stored files that the plan was compiled from. */
  definitionDigest: string;
  origin: Origin;
  /** Names the run's clones and folders. A run that reuses results keeps its predecessor's. */
  name: string;
  /** The earlier runs, newest first, when their results may be reused. */
  reusable: Run[];
  /** The external steps that a human agreed to repeat. */
  repeat: string[];
}

export type Phase =
  /** Its needs have not all ended, or it has not been looked at since. */
  | 'pending'
  /** A task that waits for admission. */
  | 'ready'
  | 'running'
  /** An attempt or a decision is in, and what follows from it is not decided yet. */
  | 'judging'
  | 'waiting'
  /** A step that contains others. */
  | 'open'
  | 'held'
  | 'ended';

export type Load = 'running' | 'queued' | 'sleeping';

/** One occurrence of a step. A loop's pass, an `each` member and a run's top level are nodes too. */
export interface Node {
  step: Step;
  path: string;
  /** Sorts in tree order, and names the node's stored outcome. */
  key: string;
  /** Among its siblings; for a pass or a member, its index. */
  position: number;
  parent: Node | undefined;
  run: Run;
  phase: Phase;
  /** How many of `needs` and `after` have not ended. */
  unmet: number;
  /** Given at its start. A redo is a new instance, and so a new operation. */
  instance: number;
  startedAt: number | undefined;
  /** The innermost ledger that its work is charged to. */
  scope: Scope;
  workspace: Workspace;
  cost: bigint;
  attempts: number;
  /** The instance that its handoff is named after, and the latest revision. Both outlive a redo. */
  handoff: number;
  revision: number;
  consumed: Outcome['consumed'];
  ending: Ending | undefined;
  wakeAt: number | undefined;
  /** What this node itself adds to `loads`. */
  load: Load | undefined;
  /** Of all in and below it. Above a braked node, only what is running counts. */
  loads: Record<Load, number>;
  /** A pause, and each hold on a whole run, is one brake. */
  brakes: number;
  task: TaskState | undefined;
  inside: Inside | undefined;
  /** The latest approval that it stands behind. */
  approval: Approval | undefined;
  /** The number of the latest run that executed something it depends on, or 0. No older result of it is reused. */
  ranIn: number;
  paused?: boolean;
  holds?: Set<Hold>;
  heldFrom?: Phase;
  /** Why it is held as failed. */
  error?: StepError;
  stopping?: Stopping;
  gate?: { text: string; since: number; decision?: Decision };
  awaits?: { signal: string } | { workOrder: string };
  feedback?: string;
  item?: Json;
  /** It replaces an occurrence that went stale. */
  redone?: boolean;
  /** The finished external steps in and below it, by path without indices. */
  externals?: Set<string>;
  /** An external step in or below it was started, whatever came of it. */
  touchedOutside?: boolean;
  /** A change has opened it again, and the results in it that did not go stale stand. */
  reopened?: boolean;
  /** From the agent that had this step before. */
  handover?: Omit<Manifest, 'deliveryId'>;
}

export interface Stopping {
  /** `fail` hands the error to `onFailure`; `redo` only clears the way. */
  outcome: 'cancel' | 'fail' | 'redo';
  error: StepError;
}

export interface Approval {
  instance: number;
  step: string;
  workspace: Workspace;
  seen: TreeState;
}

export interface TaskState {
  attempt?: Attempt;
  last?: { result: AttemptResult; stop?: StopReason };
  /** An attempt whose effect is unknown. It keeps its reservation. */
  uncertain?: Attempt;
  check?: 'due' | AttemptResult;
  fingerprint?: string;
  session?: string;
  failures: number;
  deaths: number;
  /** What the agent has asked a human, until that is answered. */
  question?: string;
  answers?: { question: string; answer: string }[];
  fromReserve?: boolean;
  /** A human agreed that it repeats what an earlier run did. */
  mayRepeat?: boolean;
}

interface Inside {
  /** All steps of a branch, the current pass of a loop, or the members that have not ended. */
  children: Map<number, Node>;
  /** How many children have not ended. */
  open: number;
  /** How many passes, members or ticks were opened. */
  opened: number;
  busyMembers: number;
  runningMembers: number;
  /** A failure inside, which ends this node too. */
  failure?: StepError;
  items?: Json[];
  /** The members that ended while paused. One that a change opens again is paused still. */
  pausedMembers?: Set<number>;
  itemsDigest?: string;
  /** What the members that have ended add up to. Faults are by index, since a change may open that member again. */
  tally?: Pick<Ending, 'ranIn' | 'approval'> & { unapproved: Set<number>; unfulfilled: Map<number, string> };
  /** When a schedule's latest tick ended. */
  freedAt?: number;
  /** Of a loop: the required children whose latest try did not complete, by their step's name. */
  owed?: Map<string, string>;
  extraPasses?: number;
  /** The pause before the next pass has begun. */
  rested?: boolean;
  /** The gates among the children that wait to redo their work. */
  redoing?: Set<Node>;
  child?: WorkOrder;
}

export type StopReason = 'pause' | 'cancel' | 'timeout' | 'limit' | 'shutdown' | 'question';

export const METERS = ['cost', 'tokens', 'active'] as const;
export type Meter = (typeof METERS)[number];
export type Amounts = Record<Meter, bigint>;

export interface Attempt {
  id: string;
  node: Node;
  purpose: 'work' | 'check';
  fromReserve: boolean;
  /** The totals that it may reach. What it has not used of them is its reservation. */
  granted: Amounts;
  used: Amounts;
  /** Its claim on its handoffs still lacks the acknowledgement. */
  claiming: boolean;
  /** How many of its requests were refused. */
  refusals: number;
  stop?: StopReason;
}

/** `reserve` is the part of `cost` that went to summaries and recovery. */
export type Balance = Amounts & { reserve: bigint };

export interface Scope {
  /** `operation` is an agent's `maxCost`. */
  kind: 'workOrder' | 'run' | 'step' | 'operation';
  parent: Scope | undefined;
  limits: Partial<Record<Dimension | 'reserve', bigint>>;
  revision: number;
  startedAt: number | undefined;
  attempts: bigint;
  spent: Balance;
  reserved: Balance;
  /** The part of `reserved` that belongs to unknown effects, which waiting will not free. */
  stuck: Balance;
  holds: Partial<Record<Dimension, Hold>>;
}

export interface Hold {
  id: string;
  reason: HoldReason;
  message: string;
  since: number;
  /** The step that it is about, or the top level of a run. For `LIMIT`, the first step refused. */
  node: Node;
  /** The steps that it keeps back by name. */
  held: Set<Node>;
  /** It stops all that is in `node` from starting, and `node` from ending well. */
  brakes: boolean;
  /** The step that it was about, when a change has replaced or removed that. */
  step?: string;
  limit?: { scope: Scope; owner: Node; dimension: Dimension; revision: number };
}

/** How many attempts are using a workspace, and whether that is a writing agent. */
export interface Occupancy {
  users: number;
  exclusive: boolean;
}

export interface Workspace extends Occupancy {
  /** Set for a private clone. */
  clone?: { name: string; branch: string; from: string };
  base?: string;
  agentWrote: boolean;
  /** What a gate last showed of it since an agent wrote: a tree, or `true` outside git. */
  seen?: string | true;
  final?: TreeState;
}
