// `gc` loses no row, and takes no file or workspace that work which is kept has used, or goes on to use. An imported
// mission never runs.

import type { JournalRow } from '../../../src/store/store.ts';
import type { Oracle } from './oracle.ts';

export const retention: Oracle = (bench) => {
  const rows = new Map<number, JournalRow[]>();
  const shelf = new Map<string, string[]>();
  const archived = new Set<string>();
  const missions = new Set<number>();
  const gone = new Set<string>();
  /** By a digest or a workspace's path, the work orders that have used it. */
  const users = new Map<string, Set<string>>();

  function use(thing: string, workOrderId: string): void {
    users.set(thing, (users.get(thing) ?? new Set<string>()).add(workOrderId));
    if (gone.has(thing)) bench.object(`${workOrderId} uses ${thing}, which gc has removed`);
  }

  return {
    journaled({ root, event }) {
      const result = event.type === 'attempt.ended' ? event.result : {};
      for (const [, digest] of JSON.stringify(result).matchAll(/"digest":"(\w+)"/g)) use(digest!, root.id);
    },

    dispatched({ place, workOrderId }) {
      if (place.workspace.type === 'branch') use(place.workspace.path, workOrderId);
    },

    shelved: (rootId, lines) => void shelf.set(rootId, lines),

    committed(batch) {
      for (const { root, view } of batch.orders.values())
        if (view.includes('"imported":')) missions.add(root);
      for (const row of batch.journal) {
        if (missions.has(row.root)) bench.object(`the imported root ${row.root} has a journal`);
        if (!rows.has(row.root)) rows.set(row.root, []);
        rows.get(row.root)!.push(row);
      }
      for (const { root, seq } of batch.archived) {
        const { id, order } = bench.record.roots.get(root)!;
        if (!order.closed) bench.object(`${id} was archived while it was open`);
        const bodies = new Set(shelf.get(id)?.map((line) => (JSON.parse(line) as { body?: string }).body));
        const lost = rows.get(root)!.find((row) => row.seq <= seq && !bodies.has(row.body));
        if (lost) bench.object(`row ${lost.seq} of ${id} left the store, and is in no archive`);
        archived.add(id);
      }
    },

    discarded(thing) {
      gone.add(thing);
      for (const id of users.get(thing) ?? []) {
        const root = bench.record.rootOf(id)!;
        const isOfEndedTick = id !== root.id && thing.includes('.tick.') && root.orders.get(id)!.closed;
        if (!archived.has(root.id) && !isOfEndedTick)
          bench.object(`gc removed ${thing} of ${id}, which is kept`);
      }
    },
  };
};
