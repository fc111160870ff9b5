// The journal, read back as history and as a live stream.

import type { Event } from '../core/events.ts';
import { rootIdOf } from '../core/names.ts';
import { PraxisError } from '../protocol/errors.ts';
import type { QueryResults } from '../protocol/queries.ts';
import type { HistoryEntry, StreamMessage } from '../protocol/views.ts';
import type { JournalRow, OrderRow } from '../store/store.ts';
import type { Coordinator } from './coordinator.ts';
import { badCursor } from './insights/paging.ts';
import { entriesOf, subjectOf } from './journal.ts';
import { giveWay } from './ports.ts';
import { narrate, stepOf } from './views/narration.ts';
import { Watch } from './watch.ts';

const ENTRIES_PER_PAGE = 1000;
/** A page, or a read of the journal, ends with the entry or row that passes its size. */
const PAGE_BYTES = 8 * 1024 * 1024;
const READ_BYTES = 128 * 1024;
const FIRST_READ_ROWS = 8;
const MAX_READ_ROWS = 256;

/** A child's history is its part of the root's journal. */
function concerns({ id, path }: OrderRow, event: Event): boolean {
  if (path === '') return true;
  return (
    ('step' in event && event.step?.startsWith(path) === true) ||
    (event.type === 'limit.changed' && event.owner.startsWith(path)) ||
    ('workOrderId' in event && event.workOrderId === id)
  );
}

/** A cursor is a row's number and an entry's position in it. */
function placeOf(cursor: string): [seq: number, position: number] {
  const parts = /^(\d{1,15})\.(-1|\d{1,15})$/.exec(cursor || '1.-1');
  if (parts) return [Number(parts[1]), Number(parts[2])];
  throw badCursor();
}

export class History {
  readonly #coordinator: Coordinator;

  constructor(coordinator: Coordinator) {
    this.#coordinator = coordinator;
  }

  async page(row: OrderRow, cursor = '', limit = ENTRIES_PER_PAGE): Promise<QueryResults['history']> {
    const entries: HistoryEntry[] = [];
    let bytes = 0;
    for await (const entry of this.#entries(row, cursor)) {
      if (entries.length === limit || bytes > PAGE_BYTES)
        return { entries, nextCursor: entries.at(-1)!.cursor };
      bytes += JSON.stringify(entry).length;
      entries.push(entry);
    }
    return { entries };
  }

  /** Where a stream begins. From beyond the end, it would silently leave out all up to there. */
  async beginning(row: OrderRow, cursor: string): Promise<string> {
    const next = (await this.#coordinator.ports.store.lastSeq(row.root)) + 1;
    if (cursor === 'now') return `${next}.-1`;
    const [seq, position] = placeOf(cursor);
    if (seq < next || (seq === next && position === -1)) return cursor;
    throw new PraxisError(
      'BAD_REQUEST',
      `The history of ${row.id} ends before that cursor. Begin with none.`,
    );
  }

  async *stream(row: OrderRow, from: string, signal: AbortSignal): AsyncGenerator<StreamMessage> {
    const rootId = rootIdOf(row.id);
    using watch = new Watch(this.#coordinator, rootId, signal);
    for (let cursor = from; ; await watch.news()) {
      const activity = watch.activity.splice(0).filter(({ step }) => step.startsWith(row.path));
      for await (const entry of this.#entries(row, cursor)) {
        cursor = entry.cursor;
        yield { entry };
      }
      for (const { step, text } of activity) yield { activity: { step: step.slice(row.path.length), text } };
    }
  }

  /** A reader that stalls keeps only one small read in memory, and one that hurries lets others have their turn. */
  async *rowsAfter(root: number, seq: number): AsyncGenerator<JournalRow> {
    const { store, clock } = this.#coordinator.ports;
    for (let [after, limit] = [seq, FIRST_READ_ROWS]; ;) {
      if (this.#coordinator.stopped) throw new PraxisError('UNAVAILABLE', 'The coordinator was stopped.');
      const rows = await store.journal(root, after, limit);
      let bytes = 0;
      const last = rows.findIndex(({ body }) => (bytes += body.length) > READ_BYTES);
      const isCut = last >= 0 && rows.splice(last + 1).length > 0;
      yield* rows;
      if (!isCut && rows.length < limit) return;
      [after, limit] = [rows.at(-1)!.seq, Math.min(2 * rows.length, MAX_READ_ROWS)];
      await giveWay(clock);
    }
  }

  async *#entries(order: OrderRow, cursor: string): AsyncGenerator<HistoryEntry> {
    const [seq, position] = placeOf(cursor);
    for await (const row of this.rowsAfter(order.root, seq - 1)) {
      const entries = entriesOf(row);
      for (const [index, [at, event]] of entries.entries()) {
        if ((row.seq === seq && index <= position) || !concerns(order, subjectOf(entries, index))) continue;
        const step = stepOf(event, order.path);
        yield {
          cursor: `${row.seq}.${index}`,
          at,
          type: event.type,
          step,
          text: narrate(event, order.path),
          event: { ...event },
        };
      }
    }
  }
}
