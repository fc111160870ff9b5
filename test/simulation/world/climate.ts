// How hostile one history is. Each trouble is absent from some histories, so that the others get further.

import type { Caches, SlotKind } from '../../../src/engine/ports.ts';
import type { Random } from '../random.ts';

/** The chance of each, at every occasion for it. */
export interface Troubles {
  commitFails: number;
  stepFails: number;
  stepDies: number;
  obstacle: number;
  /** A report comes again, at once or long after. */
  echo: number;
  noticeFails: number;
  /** An agent asks a human, reads its budget, or tries what it may not. */
  agentSpeaks: number;
  /** An agent proposes steps. */
  agentProposes: number;
  /** A loop's condition is not met yet. */
  unfinished: number;
}

export const NO_TROUBLES: Troubles = {
  commitFails: 0,
  stepFails: 0,
  stepDies: 0,
  obstacle: 0,
  echo: 0,
  noticeFails: 0,
  agentSpeaks: 0,
  agentProposes: 0,
  unfinished: 0,
};

export interface Climate {
  troubles: Troubles;
  /** The most that the store takes each way. With 0 it answers in the same turn, as SQLite does. */
  storeLatencyMs: number;
  /** The most that a command or a model call takes. */
  workMs: number;
  concurrency: Record<SlotKind, number>;
  notifies: boolean;
  caches: Caches;
}

export function drawClimate(random: Random): Climate {
  const slots = (): number => random.of(1, 2, 4, 16);
  return {
    troubles: {
      commitFails: random.of(0, 0.02, 0.15),
      stepFails: random.of(0, 0.1, 0.3),
      stepDies: random.of(0, 0.05, 0.2),
      obstacle: random.of(0, 0, 0.1),
      echo: random.of(0, 0.1, 0.4),
      noticeFails: random.of(0, 0.3),
      agentSpeaks: random.of(0, 0.2),
      agentProposes: random.of(0, 0, 0.2),
      unfinished: random.of(0.2, 0.8),
    },
    storeLatencyMs: random.of(0, 0, 3, 60),
    workMs: random.of(50, 1000, 3000),
    concurrency: { agent: slots(), run: slots(), call: slots() },
    notifies: random.chance(0.3),
    caches: {
      snapshotAfterBytes: random.of(0, 0, 20_000, Infinity),
      idleTrees: random.of(0, 0, 1, Infinity),
      outcomeBytes: random.of(0, 2000, Infinity),
    },
  };
}
