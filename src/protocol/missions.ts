// A finite-v1 mission, as its imported work order shows it.

import { z } from 'zod';
import { id, time } from './values.ts';

export const MAX_MISSION_BYTES = 32 * 1024 * 1024;
/** Stands for a text or a figure that the source does not have. */
export const UNAVAILABLE = 'unavailable';

/** A whole number in the mission's own unit, which finite-v1 does not name. */
const amount = z.string();
const account = { spent: amount, reserved: amount };

const mission = z.strictObject({
  missionId: id,
  contractId: id,
  contractDigest: z.string(),
  /** As the source last recorded it. */
  state: z.enum(['OPEN', 'SUSPENDED', 'CLOSED']),
  budget: amount,
  ...account,
  /** Milliseconds since the Unix epoch, which may be beyond any date. */
  deadline: z.string(),
  attempts: z.int(),
  /** The attempts that were dispatched, and never settled as applied or not applied. */
  unknownEffects: z.array(id),
  runs: z.array(
    z.strictObject({
      runId: id,
      /** Null where it has no such event. */
      lastTransition: id.nullable(),
      acceptance: id.nullable(),
      ...account,
    }),
  ),
  events: z.int(),
  rejectedCommands: z.int(),
  /** The digest of the journal's last row. */
  head: z.string(),
  original: z.strictObject({ form: z.enum(['journal', 'export']), sha256: z.string(), size: z.int() }),
});
export type Mission = z.infer<typeof mission>;

export const imported = mission.extend({
  profile: z.literal('finite-v1'),
  importedAt: time,
  importedBy: z.string(),
  /** What the source does not have. */
  unavailable: z.array(z.string()),
});
export type Imported = z.infer<typeof imported>;

export interface MissionEntry {
  at: number;
  type: string;
  text: string;
  /** As the source has it. */
  event: Record<string, unknown>;
}

export interface MissionRecord {
  mission: Mission;
  /** Oldest first. */
  history: MissionEntry[];
}
