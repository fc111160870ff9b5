import type { Json, StoredOutput } from '../workflow/vocabulary.ts';
import type { Outcome } from './outcome.ts';
import type { Occupancy, Run, Tree } from './state.ts';

/** How another work order stands, for a step that waits on it. */
export type Standing = { state: 'open' | 'canceled' | 'imported' } | { state: 'completed'; output: Json };

export interface RunFolders {
  /** Where outputs that steps read as files are put. */
  inputs: string;
  shared: string;
}

/**
 * What a decision needs from outside the live state. `undefined` means not loaded yet, and `null` that there is
 * no such thing; for content, that it is missing or altered.
 */
export interface Facts {
  outcome(key: string): Outcome | null | undefined;
  content(stored: StoredOutput): { value: Json } | null | undefined;
  /** All outcomes below a key that are not stale, in order. */
  results(key: string): { key: string; outcome: Outcome }[] | undefined;
  standing(workOrderId: string): Standing | null | undefined;
  folders(run: Run): RunFolders;
  /** The attempts of all work orders in the folder that the run was started in, if there are any. */
  directory(run: Run): Occupancy | undefined;
}

export interface Context {
  tree: Tree;
  now: number;
  epoch: number;
  /** The last restore: what was recorded up to its epoch came from a backup made at `takenAt`. */
  restore?: { epoch: number; takenAt: number };
  facts: Facts;
}

export interface Wanted {
  outcomes?: string[];
  contents?: StoredOutput[];
  standing?: string;
  results?: string;
}

/** Deciding changes nothing, so the caller loads what is wanted and asks again. */
export class NotLoaded extends Error {
  readonly wanted: Wanted;

  constructor(wanted: Wanted) {
    super('A decision needs facts that are not loaded.');
    this.wanted = wanted;
  }
}

export function outcomesAt(facts: Pick<Facts, 'outcome'>, keys: string[]): (Outcome | null)[] {
  const found = keys.map((key) => facts.outcome(key));
  if (found.includes(undefined))
    throw new NotLoaded({ outcomes: keys.filter((_, at) => found[at] === undefined) });
  return found as (Outcome | null)[];
}
