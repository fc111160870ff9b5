// The named places at which a coordinator can be made to die.

import type { Event } from '../../../src/core/events.ts';
import type { Report } from '../../../src/protocol/executor.ts';

export type CrashPoint =
  /** The first commit that holds such an event. Nothing has been acted on, on either side of it. */
  | { at: 'before commit' | 'after commit'; event: Event['type']; step?: string }
  | { at: 'before dispatch'; step: string }
  /** The worker has done what it reports, and the engine has not heard of it. */
  | { at: 'before hearing'; report: Report['type']; step: string }
  /** The search for what an earlier coordinator's attempts have left running. */
  | { at: 'before sweep' | 'after sweep' };

export interface Rigging {
  point?: CrashPoint;
  /** How far the wall clock is ahead of the real one. */
  clockOffsetMs?: number;
}

/** Printed just before the kill, so that a test can tell it from any other death. */
export const LAST_WORDS = 'Reached the crash point.';
