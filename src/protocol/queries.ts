import { z } from 'zod';
import type { Json } from '../workflow/vocabulary.ts';
import { id, stepPath } from './commands.ts';
import { probeRequest, type Finding, type Probe } from './probe.ts';
import type { DiffView, Explanation, HistoryEntry, LogView, Status, WorkOrderView } from './views.ts';

const page = { cursor: z.string().max(4096).optional(), limit: z.int().min(1).max(10_000).optional() };

export const query = z.discriminatedUnion('type', [
  z.strictObject({ type: z.literal('status'), workOrderId: id, ...page }),
  /** The status, once it is settled. */
  z.strictObject({ type: z.literal('wait'), workOrderId: id, ...page }),
  z.strictObject({ type: z.literal('why'), workOrderId: id, step: stepPath.optional() }),
  /** Newest first. `open` and `schedules` leave out what is closed; `inbox` keeps roots with a gate or a hold. */
  z.strictObject({ type: z.literal('list'), filter: z.enum(['all', 'open', 'inbox', 'schedules']), ...page }),
  /** The current run's inputs, and their schemas. */
  z.strictObject({ type: z.literal('inputs'), workOrderId: id }),
  probeRequest.extend({ type: z.literal('probe') }),
  z.strictObject({ type: z.literal('history'), workOrderId: id, ...page }),
  /** The attempts that printed something, oldest first. A branch's path covers what is in it. */
  z.strictObject({ type: z.literal('logs'), workOrderId: id, step: stepPath.optional() }),
  /** With `step`, the workspace that this step used. */
  z.strictObject({ type: z.literal('diff'), workOrderId: id, step: stepPath.optional() }),
]);
export type Query = z.infer<typeof query>;

export interface QueryResults {
  status: Status;
  wait: Status;
  why: Explanation;
  /** `unconfinedBy` names who let runs go without a sandbox where there is none. */
  probe: Probe & { owner?: string; unconfinedBy?: string; secrets: Record<string, Finding> };
  inputs: { values: Record<string, Json>; schemas: Record<string, Json> };
  list: { workOrders: WorkOrderView[]; nextCursor?: string };
  history: { entries: HistoryEntry[]; nextCursor?: string };
  logs: { logs: LogView[] };
  diff: DiffView;
}
