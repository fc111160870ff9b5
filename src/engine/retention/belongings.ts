// What a root's journal says about its folders.

import type { Run, WorkOrder, Workspace } from '../../core/state.ts';
import { currentRun, rootOrder } from '../../core/tree.ts';
import type { Place } from '../../protocol/executor.ts';
import type { Coordinator } from '../coordinator.ts';
import { entriesOf, Journal, rowsAfter, UNWATCHED } from '../journal.ts';
import { placeOf } from '../places.ts';

export interface Belongings {
  /** Of each private clone, by its name. */
  places: Map<string, Place>;
  /** Whether a folder is that of a schedule's tick which closed in time. No such tick is ever run again. */
  isOfOldTick(name: string): boolean;
  /** The attempts of those ticks. */
  oldAttempts: string[];
}

const TICK_PATH = /^[^.[]+\[\d+\]/;
const TICK_FOLDER = /^[^.]+\.[^.]+\.\d+/;

export async function belongingsOf(
  { ports, plans }: Coordinator,
  { root, id }: { root: number; id: string },
  closedBy: number,
  pace: (characters: number) => Promise<void>,
): Promise<Belongings> {
  const journal = new Journal(root, id);
  const clones = new Map<string, { run: Run; workspace: Workspace }>();
  const ticks = new Set<WorkOrder>();
  const attempts: { attemptId: string; step: string }[] = [];
  const observer: typeof UNWATCHED = {
    ...UNWATCHED,
    wake({ run, workspace }) {
      if (workspace.clone) clones.set(workspace.clone.name, { run, workspace });
    },
    touched(order) {
      if (order.owner?.parent?.step.kind === 'schedule') ticks.add(order);
    },
  };
  for await (const row of rowsAfter(ports.store, root, 0)) {
    await journal.replay(row, plans, observer);
    for (const [, event] of entriesOf(row))
      if (event.type === 'attempt.started') attempts.push({ attemptId: event.attemptId, step: event.step });
    await pace(row.body.length);
  }
  const { tree } = journal;
  const run = currentRun(rootOrder(tree));
  const old = [...ticks]
    .filter(({ closure }) => closure && closure.at <= closedBy)
    .map(({ owner }) => owner!.path);
  const paths = new Set(old);
  const folders = new Set(old.map((path) => `${run.source.name}.${path.replace('[', '.').slice(0, -1)}`));
  return {
    places: new Map(
      Array.from(clones, ([name, at]) => [name, placeOf(ports.home, tree, at.run, at.workspace)]),
    ),
    isOfOldTick: (name) => folders.has(TICK_FOLDER.exec(name)?.[0] ?? ''),
    oldAttempts: attempts
      .filter(({ step }) => paths.has(TICK_PATH.exec(step)?.[0] ?? ''))
      .map(({ attemptId }) => attemptId),
  };
}
