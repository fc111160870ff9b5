// A snapshot and the rows after it give the same state as all the rows. This alone uses the core, on both sides.

import { Journal } from '../../../src/engine/journal.ts';
import { Plans } from '../../../src/engine/plans.ts';
import type { JournalRow, SnapshotRow } from '../../../src/store/store.ts';
import { Disk, MemoryStore } from '../world/memory-store.ts';
import type { Oracle } from './oracle.ts';

/** Few enough that the state is still rich. A closed work order has next to none. */
const MAX_TAIL_ROWS = 8;

type Compared = Map<object, Set<object>>;

const listed = (value: object): object => (value instanceof Map || value instanceof Set ? [...value] : value);

/** Where two graphs first differ. A key without a value counts as absent, since JSON drops it. */
function difference(a: unknown, b: unknown, compared: Compared): string | undefined {
  if (a === b) return undefined;
  if (typeof a !== 'object' || typeof b !== 'object' || !a || !b)
    return ` is ${String(a)}, and not ${String(b)}`;
  const partners = compared.get(a) ?? new Set<object>();
  if (partners.has(b)) return undefined;
  compared.set(a, partners.add(b));
  const [left, right] = [listed(a), listed(b)];
  for (const key of new Set([...Object.keys(left), ...Object.keys(right)])) {
    const found = difference(Reflect.get(left, key), Reflect.get(right, key), compared);
    if (found) return `.${key}${found}`;
  }
  return undefined;
}

/** The state that a coordinator would load if the journal had these rows. */
async function stateOf(disk: Disk, rows: JournalRow[], snapshot?: SnapshotRow): Promise<object> {
  const { root } = rows[0]!;
  const copy = new Disk();
  copy.journals.set(root, new Map(rows.map((row) => [row.seq, row])));
  if (snapshot) copy.snapshots.set(root, snapshot);
  const plans = new Plans(new MemoryStore(disk, disk.epoch));
  return (
    await Journal.load(new MemoryStore(copy), plans, {
      ...disk.roots.get(root)!,
      seq: copy.journals.get(root)!.size,
    })
  ).tree;
}

export const replay: Oracle = (bench) => {
  const snapshots: SnapshotRow[] = [];
  /** The disk loses those that are archived. */
  const journal: JournalRow[] = [];

  async function compare(disk: Disk, snapshot: SnapshotRow): Promise<void> {
    const { root, seq } = snapshot;
    const lastSeq = seq + (seq % MAX_TAIL_ROWS);
    const rows = journal.filter((row) => row.root === root && row.seq <= lastSeq);
    const [resumed, replayed] = [await stateOf(disk, rows, snapshot), await stateOf(disk, rows)];
    const found = difference(resumed, replayed, new Map());
    if (found) bench.object(`from the snapshot at row ${seq} to row ${lastSeq}, the tree${found}`);
  }

  return {
    committed(batch) {
      snapshots.push(...batch.snapshots);
      journal.push(...batch.journal);
    },

    finished(disk) {
      const middle = snapshots[snapshots.length >> 1];
      if (middle) bench.defer(compare(disk, middle));
    },
  };
};
