// Arranges steps as a tree, and folds it until it fits.

import type { StepView } from '../../protocol/views.ts';
import { isEnginePath, isWithin } from '../../workflow/step-path.ts';

export interface StepNode {
  step: StepView;
  children: StepNode[];
}

export type Row = { depth: number } & ({ node: StepNode; folded: boolean } | { hidden: StepView[] });

const SHORTEST_GROUP = 3;

/** The steps come in tree order, so a step's parent is the nearest earlier one whose path starts its own. */
export function stepTree(steps: readonly StepView[]): StepNode[] {
  const roots: StepNode[] = [];
  const open: StepNode[] = [];
  for (const step of steps) {
    if (isEnginePath(step.path) && !isWorthShowing(step)) continue;
    while (open.length > 0 && !isWithin(step.path, open.at(-1)!.step.path)) open.pop();
    const node: StepNode = { step, children: [] };
    (open.at(-1)?.children ?? roots).push(node);
    if (!isEnginePath(step.path)) open.push(node);
  }
  return roots;
}

/** The engine's chores matter only while they run or when they go wrong. Its checks always do. */
function isWorthShowing({ kind, status }: StepView): boolean {
  if (kind === 'clone' || kind === 'result') return !['pending', 'succeeded', 'skipped'].includes(status);
  return status !== 'skipped' && !(kind === 'accept' && status === 'pending');
}

/** At most `room` rows. What is finished or not begun gives way to what is moving or needs a person. */
export function outline(steps: readonly StepView[], room: number): Row[] {
  const tree = stepTree(steps);
  const ways: Folding[] = [
    { folds: () => false, groups: false },
    { folds: isQuiet, groups: false },
    { folds: isQuiet, groups: true },
    { folds: (node, depth) => isQuiet(node) || depth > 0, groups: true },
  ];
  let rows: Row[] = [];
  for (const way of ways) {
    rows = rowsOf(tree, 0, way);
    if (rows.length <= room) return rows;
  }
  return mostUrgent(rows, room);
}

interface Folding {
  folds(node: StepNode, depth: number): boolean;
  /** Quiet neighbours share one row. */
  groups: boolean;
}

function isQuiet({ step }: StepNode): boolean {
  return !['running', 'waiting', 'held', 'failed'].includes(step.status);
}

function rowsOf(nodes: StepNode[], depth: number, way: Folding): Row[] {
  return quietRuns(nodes).flatMap((run): Row[] => {
    if (way.groups && run.length >= SHORTEST_GROUP) return [{ depth, hidden: run.map(({ step }) => step) }];
    return run.flatMap((node) => {
      const folded = node.children.length > 0 && way.folds(node, depth);
      return [{ depth, node, folded }, ...(folded ? [] : rowsOf(node.children, depth + 1, way))];
    });
  });
}

/** Splits the list so that quiet neighbours stay together and every other node stands alone. */
function quietRuns(nodes: StepNode[]): StepNode[][] {
  const runs: StepNode[][] = [];
  for (const node of nodes) {
    const last = runs.at(-1);
    if (last && isQuiet(last[0]!) && isQuiet(node)) last.push(node);
    else runs.push([node]);
  }
  return runs;
}

function mostUrgent(rows: Row[], room: number): Row[] {
  const order = ['held', 'running', 'failed', 'waiting'];
  const rank = (row: Row): number => {
    const position = 'node' in row ? order.indexOf(row.node.step.status) : -1;
    return position < 0 ? order.length : position;
  };
  const kept = new Set(rows.toSorted((a, b) => rank(a) - rank(b)).slice(0, Math.max(room - 1, 0)));
  const hidden = rows
    .filter((row) => !kept.has(row))
    .flatMap((row) => ('node' in row ? row.node.step : row.hidden));
  return [...rows.filter((row) => kept.has(row)), { depth: 0, hidden }];
}
