// What the journal records. Steps are named by path, which is unique among the live ones of a tree.

import type { AttemptResult, Evidence } from '../workflow/job.ts';
import type {
  Decimal,
  Dimension,
  HoldReason,
  Json,
  Limits,
  StepError,
  TreeState,
} from '../workflow/vocabulary.ts';
import type { EndStatus, Ending, HandoffRef, Outcome } from './outcome.ts';
import type { Meter, Scope, Stopping, StopReason } from './state.ts';

export const EVENTS_VERSION = 1;

export interface Origin {
  cwd: string;
  folder: string;
  env: Record<string, string>;
  /** The names of the variables that the starter lent. */
  lent: string[];
  repository?: string;
  /** HEAD at the start. A schedule has none, so that each tick starts from the HEAD of its day. */
  base?: string;
}

export interface Decision {
  verdict: 'approved' | 'rejected' | 'answered';
  by: string;
  note?: string;
  value?: Json;
}

export type Figures = Partial<Record<Meter, Decimal>>;

/** A scope, by the step that owns it; a work order and a run are owned by the run's top level. */
export interface ScopeRef {
  owner: string;
  kind: Scope['kind'];
}

export type OrderEvent =
  | { type: 'order.opened'; workOrderId: string; step?: string; limits: Limits; by?: string }
  /** An agent has started it, so nothing runs until a human has approved. */
  | { type: 'contract.proposed' }
  /** `lent` names the variables that came with the approval. */
  | { type: 'contract.decided'; decision: Decision; lent?: string[] }
  | {
      type: 'run.started';
      workOrderId: string;
      runId: string;
      epoch: number;
      inputs: Record<string, Json>;
      /** Absent for a child, whose plan is part of its parent's. */
      source?: {
        planDigest: string;
        definitionDigest: string;
        origin: Origin;
        reuse?: boolean;
        repeat?: string[];
      };
      branch?: CloneNames;
    }
  | { type: 'segment.started'; epoch: number }
  | {
      type: 'run.ended';
      workOrderId: string;
      state: 'COMPLETED' | 'FAILED' | 'CANCELED';
      output?: Json;
      error?: StepError;
    }
  | { type: 'order.canceling'; workOrderId: string; requestedBy: string; owner: string }
  | { type: 'order.accepted'; workOrderId: string; by: string; contractDigest: string; commit?: string }
  | { type: 'order.closed'; workOrderId: string; disposition: 'COMPLETED' | 'CANCELED' }
  | { type: 'acceptance.invalidated'; workOrderId: string; by: string; reason: string }
  | { type: 'confinement.waived'; by: string }
  | { type: 'clock.accepted'; backMs: number }
  | { type: 'restore.applied'; path: string; by: string; note: string; evidence: Evidence }
  | { type: 'restore.reconciled'; epoch: number; by: string; note: string; spent: Decimal }
  | { type: 'signal.received'; workOrderId: string; name: string; data: Json; kept: boolean }
  | { type: 'signal.consumed'; workOrderId: string; name: string }
  | {
      type: 'human.decided';
      by: string;
      command: string;
      method: string;
      /** The caller that passed the decision on. */
      via?: string;
      challengeId: string;
      materialDigest: string;
      repeats?: Leave;
    };

/** A human's yes to running external steps again. */
export interface Leave {
  /** Without indices. */
  steps: string[];
  /** The pass or member that it was given for. */
  within?: string;
}

export interface CloneNames {
  branch?: string;
  from?: string;
}

export type StepEvent = { step: string } & (
  | {
      type: 'step.started';
      instance: number;
      /** The handoff revisions of its needs, in their order. */
      consumed?: number[];
      items?: Json[];
      branch?: CloneNames;
    }
  | { type: 'member.opened'; index: number }
  | { type: 'step.waiting'; until?: number; signal?: string; workOrder?: string }
  | { type: 'step.requeued'; why: Requeue; at?: number }
  | { type: 'step.stopping'; stopping: Stopping; by?: string }
  | { type: 'step.paused'; by: string }
  | { type: 'step.resumed'; by: string }
  | { type: 'branch.failing'; error: StepError }
  | ({ type: 'step.ended'; status: EndStatus; error?: StepError } & EndDetails)
  | { type: 'steps.reset'; steps: string[]; feedback?: string }
  | { type: 'handoff.revised'; revision: number; summary: string; outcome: Outcome }
  /** A result from before a change stands. */
  | ({ type: 'step.kept'; status: EndStatus; error?: StepError } & Outcome['ending'] &
      Pick<Outcome, 'handoff' | 'cost' | 'attempts'>)
  | { type: 'loop.extended'; passes: number }
  | { type: 'schedule.advanced'; next?: number; due?: number; skipped?: string }
  | { type: 'gate.opened'; text: string }
  | { type: 'gate.decided'; decision: Decision; seen?: TreeState }
);

export type Requeue =
  'retry' | 'interrupted' | 'stopped' | 'quota' | 'disk' | 'due' | 'approved' | 'answered';

export interface EndDetails {
  /** Absent when it follows from the status. */
  verdict?: Ending['verdict'];
  barrier?: string[];
  unfulfilled?: string;
  /** In place of the last attempt's. */
  evidence?: Evidence;
  reused?: { runId: string; fingerprint: string; ranIn?: number };
  overtaken?: boolean;
}

export type AttemptEvent = { step: string; attemptId: string } & (
  | {
      type: 'attempt.started';
      operationId: string;
      fingerprint: string;
      reserve?: Figures;
      check?: true;
      claims?: true;
      /** Of the plan, once it has been changed. */
      planRevision?: number;
      /** The operation that a redo or a change has made stale. */
      supersedes?: string;
    }
  | { type: 'handoff.acknowledged' }
  | { type: 'attempt.asked'; question: string }
  /** It asked for something that no step may have. */
  | { type: 'attempt.refused'; request: string }
  | { type: 'attempt.session'; session: string }
  | { type: 'attempt.metered'; used: Figures; granted?: Figures }
  | { type: 'attempt.stopping'; why: StopReason }
  /** `uncertain` keeps the reservation. */
  | { type: 'attempt.ended'; result: AttemptResult; charge: Figures; uncertain?: true }
  | {
      type: 'attempt.reconciled';
      applied: boolean;
      by: string;
      note: string;
      charge: Figures;
      evidence?: Evidence;
    }
  /** A result from an attempt that no longer counts, kept as evidence. */
  | { type: 'attempt.fenced'; result: AttemptResult }
);

export type HoldEvent =
  | {
      type: 'hold.raised';
      holdId: string;
      step: string;
      reason: HoldReason;
      message: string;
      error?: StepError;
      limit?: ScopeRef & { dimension: Dimension; revision: number };
    }
  | { type: 'hold.joined'; holdId: string; step: string }
  | { type: 'hold.resolved'; holdId: string; by: string; mayRepeat?: true }
  | { type: 'reserve.granted'; step: string; by: string }
  | ({ type: 'limit.changed'; limits: Limits; by: string } & ScopeRef);

/** `step` and `branch` are set for an agent, from its attempt and never from what it says. */
export interface Proposer {
  name: string;
  step?: string;
  branch?: string;
}

/** Steps by path without indices. */
export interface Impact {
  added: string[];
  removed: string[];
  modified: string[];
  /** Their results go stale. */
  affected: string[];
  /** Steps with others in them, whose ends are affected. */
  touched: string[];
  /** The loops among those that have an affected step. */
  restarted: string[];
}

export type ChangeEvent = { name: string } & (
  | {
      type: 'change.proposed';
      proposalId: string;
      by: Proposer;
      reason: string;
      baseDigest: string;
      candidateDigest: string;
      proposalDigest: string;
      impact: Impact;
      planDigest: string;
      definitionDigest: string;
      folder: string;
      diff: string;
      inputs: Record<string, Json>;
      replaces?: boolean;
      /** It was not approved in the same commit. */
      waits?: true;
    }
  /** `lent` names the variables that came with the approval. */
  | { type: 'change.approved'; by: string; lent?: string[] }
  | { type: 'change.rejected'; by: string; reason: string }
  | {
      type: 'change.activated';
      revision: number;
      stale: { key: string; step: string; operationId?: string }[];
      reopened: { key: string; step: string; kind: string }[];
      /** The approval's finding that these results are compatible with the new revision. */
      kept: (HandoffRef & { step: string })[];
      /** Positions among the run's writes. */
      undone: number[];
    }
);

export type Event = OrderEvent | StepEvent | AttemptEvent | HoldEvent | ChangeEvent;
export type EventOf<Type extends Event['type']> = Extract<Event, { type: Type }>;
