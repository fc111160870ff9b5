// What `gc` is asked and answers.

import { z } from 'zod';
import { id } from './values.ts';

/** Only work that closed, and files that were stored, at least so long ago. */
export const retention = { olderThanMs: z.int().nonnegative() };

const freed = z.strictObject({ count: z.int(), bytes: z.int() });

export const reclaimed = z.strictObject({
  /** `ids` names the first hundred. */
  archived: z.strictObject({ count: z.int(), ids: z.array(id) }),
  logs: freed,
  artifacts: freed,
  workspaces: freed,
  runFolders: freed,
  /** What is old enough and stays all the same: a work order's id or a path. `reasons` has the first hundred. */
  kept: z.strictObject({
    count: z.int(),
    reasons: z.array(z.strictObject({ what: z.string(), why: z.string() })),
  }),
});
export type Reclaimed = z.infer<typeof reclaimed>;

export const gcProgress = z.strictObject({
  phase: z.enum(['waiting', 'reading', 'archiving', 'folders', 'workspaces', 'references', 'artifacts']),
  done: z.int(),
  total: z.int(),
});
export type GcProgress = z.infer<typeof gcProgress>;
