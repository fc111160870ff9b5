import type { Artifact, Decimal, Json, StepError, StoredOutput } from '../workflow/vocabulary.ts';
import type { Approval } from './state.ts';

export type EndStatus = 'succeeded' | 'failed' | 'skipped' | 'canceled';

/** All that dependents need to know of a step that has ended. It stays in memory while its branch is open. */
export interface Ending {
  status: EndStatus;
  /** How a join counts it. No join but `always` passes what is `broken`. */
  verdict: 'ran' | 'skipped' | 'broken';
  error: StepError | undefined;
  /** The ids of the siblings, this one included, that are or hold an unapproved gate which it stands behind. */
  barrier: string[] | undefined;
  /** A required child work order in it did not complete. */
  unfulfilled: string | undefined;
  approval: Approval | undefined;
  ranIn: number;
}

export interface HandoffRef {
  handoffId: string;
  revision: number;
}

/** The stored result of a step, which is also the manifest of its handoff. */
export interface Outcome {
  path: string;
  kind: string;
  /** `stale` stands in for a step that a change has opened again. */
  status: EndStatus | 'stale';
  /** The revision of the plan that it ended under, once that has been changed. */
  planRevision?: number;
  /** What its dependents took from it, where that does not follow from its status. */
  ending?: Partial<Pick<Ending, 'verdict' | 'barrier' | 'unfulfilled'>> & {
    approval?: Omit<Approval, 'workspace'>;
  };
  attempts: number;
  cost: Decimal;
  startedAt?: number;
  endedAt: number;
  handoff: HandoffRef;
  consumed?: (HandoffRef & { step: string })[];
  operationId?: string;
  fingerprint?: string;
  output?: Json;
  stored?: StoredOutput;
  /** Set when the output is made of the outcomes below, which are not copied here. */
  parts?:
    { steps: [id: string, slot: string][] } | { pass: number } | { members: number; itemsDigest: string };
  /** Of a loop: the external steps that finished in any pass, without indices. */
  externals?: string[];
  exitCode?: number;
  log?: string;
  error?: StepError;
  artifacts?: Artifact[];
  agent?: string;
  session?: string;
  summary?: string;
  item?: Json;
  /** A member that was canceled only because something around it ended. */
  overtaken?: boolean;
  clone?: { name: string; branch: string; base?: string };
  childWorkOrderId?: string;
  reusedFrom?: string;
  /** Of a reused result: the number of the run that worked it out. */
  ranIn?: number;
}
