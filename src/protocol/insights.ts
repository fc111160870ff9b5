// Closer looks at one work order, for a console. Each needs the same leave as its status.

import { z } from 'zod';
import { id } from './values.ts';
import { planStep } from './views.ts';

export const insightQueries = [
  /** The steps of the current run as they are written, whether or not they have been reached. */
  z.strictObject({ type: z.literal('plan'), workOrderId: id }),
] as const;
export type InsightQuery = z.infer<(typeof insightQueries)[number]>;

export const insightResults = {
  plan: z.strictObject({ steps: z.array(planStep) }),
} satisfies Record<InsightQuery['type'], z.ZodType>;
export type InsightResults = { [Type in InsightQuery['type']]: z.infer<(typeof insightResults)[Type]> };
