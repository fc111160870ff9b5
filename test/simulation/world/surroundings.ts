import type { StepRequest } from '../../../src/protocol/step-api.ts';
import type { Witness } from '../oracles/witness.ts';
import type { Random } from '../random.ts';
import type { Climate } from './climate.ts';
import type { Timeline } from './timeline.ts';

/** What all parts of one history share. */
export interface Surroundings {
  random: Random;
  timeline: Timeline;
  climate: Climate;
  witness: Witness;
}

/** The moments at which a crash does the most harm. */
export const CRASH_POINTS = ['beforeCommit', 'afterCommit', 'beforeSpawn', 'afterEffect'] as const;
export type CrashPoint = (typeof CRASH_POINTS)[number];

/** One coordinator process. Once it is dead, none of its ports acts or answers. */
export interface Life {
  readonly epoch: number;
  readonly alive: boolean;
  /** It may die here. */
  pass(point: CrashPoint): void;
  /** An agent's request under its token. It resolves once that is answered or refused. */
  serve(token: string, request: StepRequest): Promise<void>;
}

export const never = <Value>(): Promise<Value> => new Promise(() => {});
