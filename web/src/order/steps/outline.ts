// The part of a run that is unfolded. A loop or a fan-out shows one member at a time, however many it has.

import { keepPreviousData, useQuery, type UseQueryResult } from '@tanstack/react-query';
import type { StepLine } from '../../../../src/protocol/insights.ts';
import type { WorkOrderView } from '../../../../src/protocol/views.ts';
import { query } from '../../api/client.ts';
import { queryClient } from '../../api/queries.ts';
import { treeOf, type Written } from '../../graph/plan.ts';

/** A branch with more steps than this is listed, and not drawn. */
const MAX_DRAWN = 100;
/** Up to this many steps in all, branches and loops begin unfolded. */
const SMALL_PLAN = 60;
const NEIGHBOURS = 5;

const hasMembers = (kind: string): boolean => ['loop', 'each', 'schedule'].includes(kind);

/** What the reader has chosen, by path. */
export interface Choices {
  unfolded: Record<string, boolean>;
  member: Record<string, number>;
}

export interface Outlined {
  written: Written;
  path: string;
  /** Absent until it is reached. */
  line?: StepLine;
  canUnfold: boolean;
  /** Absent while it is folded. */
  inside?: Outlined[];
  /** The member that `inside` belongs to, among a few from `first` on. */
  member?: { index: number; first: number; lines: StepLine[]; total: number };
}

/** Unfolds all that is around a step. */
export function revealing(path: string, { unfolded, member }: Choices): Choices {
  const next = { unfolded: { ...unfolded }, member: { ...member } };
  for (const { index, 1: digits } of path.matchAll(/\.|\[(\d+)\]/g)) {
    next.unfolded[path.slice(0, index)] = true;
    if (digits) next.member[path.slice(0, index)] = Number(digits);
  }
  return next;
}

async function outline(
  order: WorkOrderView,
  choices: Choices,
  signal: AbortSignal,
): Promise<Outlined[] | null> {
  const { workOrderId, run } = order;
  const plan = await queryClient.fetchQuery({
    queryKey: [null, 'plan', run.runId, run.planDigest],
    queryFn: () => query({ type: 'plan', workOrderId }),
    staleTime: Infinity,
  });
  const linesIn = async (step: string | undefined, skip = 0, limit = MAX_DRAWN): Promise<StepLine[]> =>
    (await query({ type: 'steps', workOrderId, step, skip, limit }, signal)).steps;
  const chosen = <Value>(of: Record<string, Value>, path: string): Value | undefined =>
    Object.hasOwn(of, path) ? of[path] : undefined;

  async function level(steps: Written[], outer: string | undefined, isReached: boolean): Promise<Outlined[]> {
    const lines = isReached ? await linesIn(outer) : [];
    return Promise.all(
      steps.map((written) => {
        const path = outer === undefined ? written.id : `${outer}.${written.id}`;
        return step(
          written,
          path,
          lines.find((line) => line.path === path),
        );
      }),
    );
  }

  async function step(written: Written, path: string, line: StepLine | undefined): Promise<Outlined> {
    const { kind, inside } = written;
    const folded = { written, path, line, canUnfold: inside.length > 0 && inside.length <= MAX_DRAWN };
    const byItself = plan.steps.length <= SMALL_PLAN && ['branch', 'loop', 'schedule'].includes(kind);
    if (!folded.canUnfold || !(chosen(choices.unfolded, path) ?? byItself)) return folded;
    if (!hasMembers(kind)) return { ...folded, inside: await level(inside, path, line !== undefined) };
    const total = line?.members?.tally.reduce((sum, { count }) => sum + count, 0) ?? 0;
    const latest = kind === 'each' ? 0 : (line?.members?.opened ?? 0) - 1;
    const index = Math.max(0, Math.min(chosen(choices.member, path) ?? latest, total - 1));
    const first = Math.max(0, Math.min(index - Math.floor(NEIGHBOURS / 2), total - NEIGHBOURS));
    const [lines, steps] = await Promise.all([
      total > 0 ? linesIn(path, first, NEIGHBOURS) : [],
      level(inside, `${path}[${index}]`, total > 0),
    ]);
    return { ...folded, inside: steps, member: total > 0 ? { index, first, lines, total } : undefined };
  }

  const top = treeOf(plan.steps);
  return top.length > MAX_DRAWN ? null : level(top, undefined, true);
}

/** Null when the top level is too long to draw. */
export function useOutline(order: WorkOrderView, choices: Choices): UseQueryResult<Outlined[] | null> {
  return useQuery({
    queryKey: [order.workOrderId, 'outline', order.run.runId, order.run.planDigest, choices],
    queryFn: ({ signal }) => outline(order, choices, signal),
    placeholderData: keepPreviousData,
    gcTime: 0,
  });
}
