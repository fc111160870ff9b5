// One suite for both stores, so that what the simulator proves holds for the real one.

import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { SqliteStore } from '../../src/store/sqlite.ts';
import { emptyBatch, Fenced, type Batch, type OrderRow, type Store } from '../../src/store/store.ts';
import { simulate } from './simulation.ts';
import { Disk, MemoryStore } from './world/memory-store.ts';

/** Each call opens the same data as another coordinator would. */
type Opener = () => Store;

function inMemory(): Opener {
  const disk = new Disk();
  return () => new MemoryStore(disk);
}

/** Each has a lock of its own, so that only the epoch stands between them. */
function inSqlite(): Opener {
  const folder = mkdtempSync(join(tmpdir(), 'praxis-store-'));
  const opened: Store[] = [];
  onTestFinished(async () => {
    for (const store of opened) await store.close();
    rmSync(folder, { recursive: true });
  });
  return () => {
    opened.push(
      new SqliteStore({ database: join(folder, 'db'), lock: join(folder, `lock${opened.length}`) }),
    );
    return opened.at(-1)!;
  };
}

const batchOf = (rows: Partial<Batch>): Batch => ({ ...emptyBatch(), ...rows });
const row = (seq: number, body = 'events'): Batch['journal'][number] => ({
  root: 1,
  seq,
  hash: `h${seq}`,
  body,
});

function order(id: string, root: number, rest: Partial<OrderRow> = {}): [string, OrderRow] {
  return [
    id,
    { id, root, key: '11', path: '', open: true, inbox: false, schedule: false, view: '{}', ...rest },
  ];
}

describe.each([
  ['memory', inMemory],
  ['SQLite', inSqlite],
])('the store in %s', (_, create) => {
  test('a newer coordinator sees what was committed, and fences the older one', async () => {
    const open = create();
    const first = open();
    await first.commit(batchOf({ roots: [{ no: 7, id: 'a', seq: 0, busy: true, dueAt: null }] }));
    const second = open();
    expect([first.epoch, first.lastRootNo, second.epoch, second.lastRootNo]).toEqual([1, 0, 2, 7]);
    await expect(first.commit(batchOf({ journal: [row(1)] }))).rejects.toBeInstanceOf(Fenced);
    expect(await second.lastSeq(1)).toBe(0);
  });

  test('what is true is written once, and a setting is replaced', async () => {
    const store = create()();
    for (const text of ['first', 'second']) {
      await store.commit(
        batchOf({
          journal: [row(1, text)],
          documents: new Map([['p', text]]),
          receipts: [{ requestId: 'r', digest: 'd', result: text }],
          notices: [{ id: 'n', body: text }],
          settings: new Map([['owner', text]]),
          audit: [{ no: 1, body: text }],
        }),
      );
    }
    expect(await store.journal(1, 0, 10)).toEqual([row(1, 'first')]);
    expect(await store.document('p')).toBe('first');
    expect(await store.receipt('r')).toEqual({ requestId: 'r', digest: 'd', result: 'first' });
    expect(await store.notices(10)).toEqual([{ id: 'n', body: 'first' }]);
    expect(await store.settings('own')).toEqual(['second']);
    expect(await store.audit(2, 10)).toEqual([{ no: 1, body: 'first' }]);
    expect(await store.audit(1, 10)).toEqual([]);
    await store.commit({ ...emptyBatch(), settings: new Map([['owner', null]]) });
    expect(await store.settings('')).toEqual([]);
  });

  test('results go stale by prefix, in the order of the batch, and are paged by key', async () => {
    const store = create()();
    const results = ['1112', '11', '1110', '11~2', '12'].map((key) => ({ root: 1, key, body: key }));
    await store.commit(
      batchOf({ results: [...results, { root: 1, key: '11' }, { root: 1, key: '1112', body: 'new' }] }),
    );
    const [stale, fresh] = [
      { key: '1110', stale: true, body: '1110' },
      { key: '1112', stale: false, body: 'new' },
    ];
    expect(await store.resultsBelow(1, '11', '', 10)).toEqual([stale, fresh]);
    expect(await store.resultsBelow(1, '11', '', 1)).toEqual([stale]);
    expect(await store.resultsBelow(1, '11', '1110', 10)).toEqual([fresh]);
    expect(await store.results(1, ['12', '13'])).toEqual([{ key: '12', stale: false, body: '12' }]);
    expect(await store.results(1, ['11~2'])).toMatchObject([{ stale: false }]);
    expect(await store.results(2, ['12'])).toEqual([]);
  });

  test('lists hold roots only, newest first, and timers come earliest first', async () => {
    const store = create()();
    const orders = new Map([
      order('a', 1),
      order('a-1', 1, { path: 'c.' }),
      order('b', 2, { open: false }),
      order('c', 3, { inbox: true }),
    ]);
    const roots = [30, null, 10].map((dueAt, at) => ({
      no: at + 1,
      id: 'abc'[at]!,
      seq: 0,
      busy: at > 0,
      dueAt,
    }));
    await store.commit(batchOf({ orders, roots }));
    const listed = async (...filter: Parameters<Store['orders']>): Promise<string> =>
      (await store.orders(...filter)).map(({ id }) => id).join('');
    expect([
      await listed('all', 9, 9),
      await listed('all', 3, 1),
      await listed('open', 9, 9),
      await listed('inbox', 9, 9),
    ]).toEqual(['cba', 'b', 'ca', 'c']);
    expect(await store.busyRoots()).toEqual(['b', 'c']);
    expect(await store.timers(9)).toEqual([
      { id: 'c', dueAt: 10 },
      { id: 'a', dueAt: 30 },
    ]);
  });
});

/** Every read that the engine could make about what this batch wrote. */
async function contentsOf(store: Store, batch: Batch): Promise<unknown> {
  const all = 1_000_000;
  const { roots, snapshots, documents, orders, receipts, settings } = batch;
  const reads = [
    ...roots.flatMap(({ no, id }) => [
      store.root(id),
      store.lastSeq(no),
      store.journal(no, 2, 3),
      store.resultsBelow(no, '', '', all),
    ]),
    ...snapshots.flatMap(({ root, version }) =>
      [version, 'older'].map(async (asked) => (await store.snapshot(root, asked))?.hash),
    ),
    ...documents.keys().map((digest) => store.document(digest)),
    ...orders.keys().map((id) => store.order(id)),
    ...receipts.map(({ requestId }) => store.receipt(requestId)),
    ...settings.keys().map((name) => store.settings(name)),
  ];
  const lists = (['all', 'open', 'inbox', 'schedules'] as const).map((filter) =>
    store.orders(filter, all, all),
  );
  return Promise.all([...reads, ...lists, store.busyRoots(), store.timers(all), store.notices(all)]);
}

test('both stores read alike after each batch of simulated histories, also when it is committed again', async () => {
  for (let seed = 1; seed <= 8; seed++) {
    const batches: Batch[] = [];
    await simulate(seed, { onlooker: { committed: (batch) => batches.push(batch) } });
    const [memory, sqlite] = [inMemory()(), inSqlite()()];
    expect(batches.length).toBeGreaterThan(1);
    for (const batch of batches) {
      for (const store of [memory, sqlite, sqlite, memory]) await store.commit(batch);
      expect(await contentsOf(memory, batch)).toEqual(await contentsOf(sqlite, batch));
    }
  }
});
