// Replays a root's journal from its first row, and compares all that is stored with what that gives.

import { hash } from 'node:crypto';
import { deserialize } from 'node:v8';
import type { Observer } from '../../core/evolve/index.ts';
import { isBelow } from '../../core/names.ts';
import type { Outcome } from '../../core/outcome.ts';
import type { WorkOrder } from '../../core/state.ts';
import { dueAfter, isBraked, isLive } from '../../core/tree.ts';
import type { HomeLayout } from '../../protocol/home.ts';
import type { AuditEntry } from '../../protocol/identity.ts';
import type { WorkOrderView } from '../../protocol/views.ts';
import { Unreachable, type RootRow, type SnapshotRow, type Store } from '../../store/store.ts';
import { entriesOf, Journal, rowsAfter, SNAPSHOT_VERSION } from '../journal.ts';
import { readMaterial } from '../material.ts';
import { orderRow, viewOf } from '../order-rows.ts';
import type { Plans } from '../plans.ts';
import { firstDifference } from './difference.ts';

const ROWS_PER_READ = 1000;

export interface RootReport {
  problems: string[];
  workOrders: number;
  journalRows: number;
  /** The stored files that it names, by digest, each with a step that handed it on. */
  files: Map<string, string>;
}

/** What a replay says the derived rows should be. Results are kept as digests, so that a long run fits in memory. */
class Expected implements Observer {
  readonly results = new Map<string, { path: string; digest: string; stale: boolean }>();
  readonly orders = new Set<WorkOrder>();
  readonly files = new Map<string, string>();
  readonly invalidated = new Map<string, string>();

  wake(): void {}

  recorded(key: string, outcome: Outcome): void {
    const { path, stored, artifacts = [] } = outcome;
    this.results.set(key, { path, digest: hash('sha256', JSON.stringify(outcome)), stale: false });
    if (stored) this.files.set(stored.digest, `the output of ${path}`);
    for (const { digest, name } of artifacts) this.files.set(digest, `the artifact ${name} of ${path}`);
  }

  stale(key: string): void {
    for (const [at, result] of this.results) if (isBelow(at, key)) result.stale = true;
  }

  touched(order: WorkOrder): void {
    this.orders.add(order);
  }
}

export async function verifyRoot(
  store: Store,
  plans: Plans,
  home: HomeLayout,
  root: RootRow,
): Promise<RootReport> {
  const journal = new Journal(root.no, root.id);
  const expected = new Expected();
  const snapshot = await store.snapshot(root.no, SNAPSHOT_VERSION);
  const problems: string[] = [];
  try {
    for await (const row of rowsAfter(store, root.no, 0)) {
      await journal.replay(row, plans, expected);
      if (row.seq === snapshot?.seq) problems.push(...snapshotProblems(snapshot, row.hash, journal));
      for (const [, event] of entriesOf(row)) {
        if (event.type === 'acceptance.invalidated')
          expected.invalidated.set(event.workOrderId, event.reason);
        if (event.type === 'human.decided' && !(await readMaterial(store, event.materialDigest, root.id)))
          problems.push(
            `What ${event.by} was shown for "${event.command}" in row ${row.seq} is missing or altered.`,
          );
      }
    }
    journal.requireRowsTo(root.seq);
    problems.push(...(await resultProblems(store, root.no, expected)));
    problems.push(...(await orderProblems(store, home, journal, expected)), ...wakeProblems(root, journal));
  } catch (error) {
    if (error instanceof Unreachable) throw error;
    // What follows a broken row cannot be compared with anything.
    problems.push((error as Error).message);
  }
  return {
    problems,
    workOrders: expected.orders.size,
    journalRows: journal.nextSeq - 1,
    files: expected.files,
  };
}

/** The audit log is numbered without gaps, and names the material of each decision in it. */
export async function auditProblems(store: Store): Promise<string[]> {
  const problems: string[] = [];
  let above: number | undefined;
  for (let more = true; more;) {
    const rows = await store.audit(above ?? Number.MAX_SAFE_INTEGER, ROWS_PER_READ);
    more = rows.length === ROWS_PER_READ;
    for (const { no, body } of more ? rows : [...rows, { no: 0, body: '{}' }]) {
      if (above !== undefined && no !== above - 1)
        problems.push(`Entry ${above - 1} of the audit log is missing.`);
      above = no;
      const { by, action, materialDigest } = JSON.parse(body) as AuditEntry;
      if (materialDigest !== undefined && !(await readMaterial(store, materialDigest)))
        problems.push(
          `What ${by} was shown for "${action}" in entry ${no} of the audit log is missing or altered.`,
        );
    }
  }
  return problems;
}

function snapshotProblems(snapshot: SnapshotRow, rowHash: string, { tree }: Journal): string[] {
  let difference: string | undefined;
  try {
    difference = snapshot.hash === rowHash ? firstDifference(deserialize(snapshot.body), tree) : 'its hash';
  } catch {
    difference = 'its bytes';
  }
  const remedy = 'It is only a cache: with the coordinator stopped, delete it from the table "snapshots".';
  return difference === undefined
    ? []
    : [`The snapshot at row ${snapshot.seq} differs from the journal in ${difference}. ${remedy}`];
}

async function resultProblems(store: Store, root: number, { results }: Expected): Promise<string[]> {
  const problems: string[] = [];
  const unseen = new Map(results);
  for (let after = '', more = true; more;) {
    const rows = await store.resultsBelow(root, '', after, ROWS_PER_READ);
    for (const { key, stale, body } of rows) {
      const result = results.get(key);
      unseen.delete(key);
      if (!result)
        problems.push(
          `The stored result ${key} has no source in the journal, whose last rows may be missing.`,
        );
      else if (result.stale !== stale || result.digest !== hash('sha256', body)) {
        problems.push(`The stored result of ${result.path} differs from the journal.`);
      }
    }
    after = rows.at(-1)?.key ?? '';
    more = rows.length === ROWS_PER_READ;
  }
  return [...problems, ...unseen.values().map(({ path }) => `The stored result of ${path} is missing.`)];
}

/** A stored view is not rewritten for figures that move with every step, so those are compared only once it is closed. */
function lasting(view: WorkOrderView): object {
  if (view.state === 'CLOSED') return view;
  const holds = view.holds.map(({ holdId, reason }) => [holdId, reason]);
  const gates = view.gates.map(({ waitId }) => waitId);
  return { ...view, holds, gates, workspace: view.workspace?.branch, usage: view.usage.cost };
}

async function orderProblems(
  store: Store,
  home: HomeLayout,
  journal: Journal,
  expected: Expected,
): Promise<string[]> {
  const problems: string[] = [];
  for (const order of expected.orders) {
    const row = await store.order(order.id);
    if (!row) {
      problems.push(`The stored view of ${order.id} is missing.`);
      continue;
    }
    const derived = orderRow(journal, order, home, journal.tree.lastAt);
    const [stored, view] = [viewOf(row), viewOf(derived)];
    const reason = expected.invalidated.get(order.id);
    if (reason !== undefined) view.acceptance = { ...view.acceptance!, state: 'INVALIDATED', reason };
    // The home may have moved.
    view.workspace!.path = stored.workspace?.path ?? '';
    const difference = firstDifference(
      { ...row, view: lasting(stored) },
      { ...derived, view: lasting(view) },
    );
    if (difference !== undefined)
      problems.push(`The stored view of ${order.id} differs from the journal in ${difference}.`);
  }
  return problems;
}

function wakeProblems({ busy, dueAt }: RootRow, { tree }: Journal): string[] {
  if (busy) return [];
  if (tree.running.size > 0)
    return ['It has running attempts, but is not marked to be picked up at the next start.'];
  // A timer that fell due under a pause is picked up by the resume.
  const timed = tree.nodes
    .values()
    .filter((node) => isLive(tree, node) && !isBraked(node) && node.step.kind !== 'schedule');
  const late = timed.find((node) => (dueAfter(node, tree.lastAt) ?? Infinity) < (dueAt ?? Infinity));
  return late ? [`The timer of ${late.path} is not among the stored timers.`] : [];
}
