// The journal, read back as history and as a live stream.

import { LRUCache } from 'lru-cache';
import type { Event } from '../core/events.ts';
import { rootIdOf } from '../core/names.ts';
import { PraxisError } from '../protocol/errors.ts';
import type { QueryResults } from '../protocol/queries.ts';
import type { HistoryEntry, StreamMessage } from '../protocol/views.ts';
import type { JournalRow, OrderRow } from '../store/store.ts';
import type { Coordinator } from './coordinator.ts';
import { badCursor } from './insights/paging.ts';
import { entriesOf, subjectOf } from './journal.ts';
import { Lifetime, type Spot } from './lifetime.ts';
import { giveWay } from './ports.ts';
import { narrate, stepOf } from './views/narration.ts';
import { Watch } from './watch.ts';

const ENTRIES_PER_PAGE = 1000;
/** A page, or a read of the journal, ends with the entry or row that passes its size. */
const PAGE_BYTES = 8 * 1024 * 1024;
const READ_BYTES = 128 * 1024;
const FIRST_READ_ROWS = 8;
const MAX_READ_ROWS = 256;
const MAX_REMEMBERED_LIFETIMES = 1000;

/** A child's history is its part of the root's journal. */
function concerns({ id, path }: OrderRow, event: Event, inLifetime: boolean): boolean {
  if ('workOrderId' in event && event.workOrderId === id) return true;
  const step = event.type === 'limit.changed' ? event.owner : 'step' in event ? event.step : undefined;
  return inLifetime && step?.startsWith(path) === true;
}

function placeOf(cursor: string): Spot {
  const parts = /^(\d{1,15})\.(-1|\d{1,15})$/.exec(cursor || '1.-1');
  if (parts) return [Number(parts[1]), Number(parts[2])];
  throw badCursor();
}

export class History {
  readonly #coordinator: Coordinator;
  readonly #lifetimes = new LRUCache<string, Lifetime>({ max: MAX_REMEMBERED_LIFETIMES });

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
      if (activity.length === 0 || (await this.lifetimeOf(row))?.isOver) continue;
      for (const { step, text } of activity) yield { activity: { step: step.slice(row.path.length), text } };
    }
  }

  /** A child's, as far as the journal goes, or at least to row `upTo`. A root has all of its journal. */
  async lifetimeOf(order: OrderRow, upTo = Infinity): Promise<Lifetime | undefined> {
    if (order.path === '') return undefined;
    const lifetime = this.#lifetimes.get(order.id) ?? new Lifetime(order);
    this.#lifetimes.set(order.id, lifetime);
    const isKnown = (): boolean => lifetime.isOver || lifetime.seq >= upTo;
    if (isKnown()) return lifetime;
    for await (const row of this.rowsAfter(order.root, lifetime.seq)) {
      lifetime.see(row.seq, entriesOf(row));
      if (isKnown()) break;
    }
    return lifetime;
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
    const lifetime = await this.lifetimeOf(order, seq - 1);
    for await (const row of this.rowsAfter(order.root, seq - 1)) {
      const entries = entriesOf(row);
      lifetime?.see(row.seq, entries);
      for (const [index, [at, event]] of entries.entries()) {
        if (row.seq === seq && index <= position) continue;
        if (lifetime && !concerns(order, subjectOf(entries, index), lifetime.includes([row.seq, index])))
          continue;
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
