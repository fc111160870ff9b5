// What the engine may assume of any store.

import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { isBelow } from '../../src/core/names.ts';
import { emptyBatch, Fenced, type Batch, type OrderRow, type ResultWrite } from '../../src/store/store.ts';
import { KINDS, place } from './place.ts';

const ALL = Number.MAX_SAFE_INTEGER;
const batchOf = (rows: Partial<Batch>): Batch => ({ ...emptyBatch(), ...rows });
const root = (no: number, more = {}) => ({ no, id: `r${no}`, seq: 1, busy: false, dueAt: null, ...more });
const line = (no: number, seq: number, body = `{"n":${seq}}`) => ({ root: no, seq, hash: `h${seq}`, body });

function ordersOf(...rows: (Partial<OrderRow> & { id: string; root: number })[]): Map<string, OrderRow> {
  const plain = { key: '', path: '', open: false, inbox: false, schedule: false, view: '{}' };
  return new Map(rows.map((row) => [row.id, { ...plain, ...row }]));
}

function everyKind(): Batch {
  return {
    ...emptyBatch(),
    documents: new Map([['plan', 'text']]),
    roots: [root(7, { busy: true, dueAt: 1_900_000_000_000 })],
    journal: [line(7, 1)],
    snapshots: [{ root: 7, seq: 1, hash: 'h1', version: 'v', body: Uint8Array.of(0, 255, 92, 39) }],
    results: [{ root: 7, key: 'a', body: 'done' }],
    orders: ordersOf({ id: 'r7', root: 7, open: true }),
    receipts: [{ requestId: 'q', digest: 'd', result: 'r' }],
    notices: [{ id: 'n', body: 'news' }],
    delivered: [],
    settings: new Map([['user/a', 'A']]),
    audit: [{ no: 1, body: 'added' }],
    archived: [],
  };
}

describe.for(KINDS)('%s', (kind) => {
  test("archiving takes one root's rows up to a point, even beside later ones in the same batch", async (context) => {
    const store = await (await place(context, kind)).open();
    await store.commit(everyKind());
    const other = { roots: [root(8)], journal: [line(8, 1)], results: [{ root: 8, key: 'a', body: 'done' }] };
    await store.commit(batchOf({ ...other, documents: new Map([['r7/shown', 'text']]) }));
    const { snapshots } = everyKind();
    const batch = batchOf({
      archived: [{ root: 7, seq: 1, documents: ['r7/shown'] }],
      journal: [line(7, 2)],
      snapshots,
    });
    await store.commit(batch);
    await store.commit(batch);
    expect(await store.journal(7, 0, ALL)).toEqual([line(7, 2)]);
    expect([
      await store.results(7, ['a']),
      await store.snapshot(7, 'v'),
      await store.document('r7/shown'),
    ]).toEqual([[], undefined, undefined]);
    expect([await store.journal(8, 0, ALL), await store.results(8, ['a'])]).toMatchObject([
      [{ seq: 1 }],
      [{ key: 'a' }],
    ]);
    expect([await store.root('r7'), await store.order('r7'), await store.document('plan')]).not.toContain(
      undefined,
    );
  });

  test('every kind of row is there after a reopening, once, though committed twice', async (context) => {
    const { open } = await place(context, kind);
    const first = await open();
    expect([first.epoch, first.lastRootNo, await first.lastSeq(7)]).toEqual([1, 0, 0]);
    const batch = everyKind();
    await first.commit(batch);
    await first.commit(batch);
    await first.close();
    const store = await open();
    expect([store.epoch, store.lastRootNo, await store.lastSeq(7)]).toEqual([2, 7, 1]);
    expect(await store.document('plan')).toBe('text');
    expect(await store.root('r7')).toEqual(batch.roots[0]);
    expect(await store.journal(7, 0, ALL)).toEqual(batch.journal);
    const snapshot = (await store.snapshot(7, 'v'))!;
    expect({ ...snapshot, body: Uint8Array.from(snapshot.body) }).toEqual(batch.snapshots[0]);
    expect(await store.results(7, ['a', 'absent'])).toEqual([{ key: 'a', stale: false, body: 'done' }]);
    expect(await store.order('r7')).toEqual(batch.orders.get('r7'));
    expect(await store.receipt('q')).toEqual(batch.receipts[0]);
    expect(await store.notices(ALL)).toEqual(batch.notices);
    expect(await store.settings('user/')).toEqual(['A']);
    expect(await store.audit(ALL, ALL)).toEqual(batch.audit);
    const absent = [
      store.root('x'),
      store.snapshot(7, 'w'),
      store.document('x'),
      store.order('x'),
      store.receipt('x'),
    ];
    expect(await Promise.all(absent)).toEqual(absent.map(() => undefined));
    expect(await store.results(7, [])).toEqual([]);
  });

  test('the truth is never overwritten, and what is derived takes its last value', async (context) => {
    const store = await (await place(context, kind)).open();
    await store.commit(everyKind());
    const snapshot = { root: 7, hash: 'h', version: 'v', body: Uint8Array.of(1) };
    await store.commit({
      ...emptyBatch(),
      documents: new Map([['plan', 'other']]),
      roots: [root(7, { seq: 2, dueAt: 5 }), root(7, { seq: 3 })],
      journal: [line(7, 1, 'other')],
      snapshots: [2, 3].map((seq) => ({ ...snapshot, seq })),
      results: ['second', 'third'].map((body) => ({ root: 7, key: 'a', body })),
      orders: ordersOf({ id: 'r7', root: 7, view: 'new' }),
      receipts: [{ requestId: 'q', digest: 'other', result: 'other' }],
      notices: [{ id: 'brief', body: '' }],
      delivered: ['n', 'brief'],
      settings: new Map([
        ['user/a', null],
        ['user/b', 'B'],
      ]),
      audit: [{ no: 1, body: 'other' }],
    });
    expect(await store.document('plan')).toBe('text');
    expect(await store.journal(7, 0, ALL)).toEqual([line(7, 1)]);
    expect((await store.receipt('q'))!.result).toBe('r');
    expect((await store.audit(ALL, 1))[0]!.body).toBe('added');
    expect(await store.root('r7')).toEqual(root(7, { seq: 3 }));
    expect((await store.snapshot(7, 'v'))!.seq).toBe(3);
    expect((await store.results(7, ['a']))[0]!.body).toBe('third');
    expect(await store.order('r7')).toMatchObject({ view: 'new', open: false });
    expect(await store.notices(ALL)).toEqual([]);
    expect(await store.settings('user/')).toEqual(['B']);
  });

  test('lists come in their order, filtered and cut to their limit', async (context) => {
    const store = await (await place(context, kind)).open();
    await store.commit(
      batchOf({
        roots: [
          root(10, { busy: true, dueAt: 20 }),
          root(9, { busy: true, dueAt: 100 }),
          root(2, { dueAt: 3 }),
          root(1),
        ],
        journal: [10, 2, 1, 9].map((seq) => line(9, seq)),
        orders: ordersOf(
          { id: 'a', root: 2, open: true },
          { id: 'b', root: 10, open: true, inbox: true },
          { id: 'child', root: 10, path: 'x', open: true, inbox: true, schedule: true },
          { id: 'c', root: 9, schedule: true },
        ),
        notices: ['z', 'a'].map((id) => ({ id, body: '' })),
        audit: [9, 10, 2].map((no) => ({ no, body: '' })),
      }),
    );
    await store.commit(batchOf({ notices: ['m', 'b'].map((id) => ({ id, body: '' })) }));
    const ids = (rows: { id: string }[]): string => rows.map(({ id }) => id).join(' ');
    expect(await store.busyRoots()).toEqual(['r9', 'r10']);
    expect(await store.timers(2)).toEqual([
      { id: 'r2', dueAt: 3 },
      { id: 'r10', dueAt: 20 },
    ]);
    expect((await store.journal(9, 1, 2)).map(({ seq }) => seq)).toEqual([2, 9]);
    expect(ids(await store.orders('all', ALL, 2))).toBe('b c');
    expect(ids(await store.orders('all', 10, ALL))).toBe('c a');
    expect(ids(await store.orders('open', ALL, ALL))).toBe('b a');
    expect(ids(await store.orders('inbox', ALL, ALL))).toBe('b');
    expect(ids(await store.orders('schedules', ALL, ALL))).toBe('c');
    expect(ids(await store.notices(3))).toBe('z a m');
    expect(ids(await store.notices(3, 2))).toBe('m b');
    expect((await store.audit(10, ALL)).map(({ no }) => no)).toEqual([9, 2]);
    for (const [cursor, older, newer] of [
      [9.5, 2, 1],
      [1e41, 3, 0],
      [Infinity, 3, 0],
      [-1e41, 0, 4],
    ] as const) {
      const pages = [
        store.audit(cursor, ALL),
        store.orders('all', cursor, ALL),
        store.journal(9, cursor, ALL),
      ];
      expect((await Promise.all(pages)).map(({ length }) => length)).toEqual([older, older, newer]);
    }
  });

  test('keys sort by their bytes, and not as a language would', async (context) => {
    const store = await (await place(context, kind)).open();
    const keys = ['k-b', 'k.', 'k.0', 'k.B', 'k._', 'k.a', 'k.a.z', 'k.aa', 'k/', 'k0'];
    await store.commit(
      batchOf({
        results: keys.toReversed().map((key) => ({ root: 1, key, body: '' })),
        settings: new Map(keys.toReversed().map((key) => [key, key])),
      }),
    );
    const below = async (after: string, limit: number): Promise<string[]> =>
      (await store.resultsBelow(1, 'k.', after, limit)).map(({ key }) => key);
    expect(await below('', ALL)).toEqual(keys.slice(2, 8));
    expect(await below('k.B', 2)).toEqual(['k._', 'k.a']);
    expect(await store.settings('k.')).toEqual(keys.slice(1, 8));
  });

  test('results and stale marks apply in order, within a batch and across batches', async (context) => {
    const store = await (await place(context, kind)).open();
    const key = fc.stringMatching(/^[aB][aB~]{0,2}$/);
    const write = fc.record({
      root: fc.nat(1),
      key,
      body: fc.option(fc.string(), { nil: undefined, freq: 3 }),
    });
    let base = 0;
    const property = fc.asyncProperty(fc.array(fc.array(write), { maxLength: 3 }), async (batches) => {
      base += 2;
      const model = [0, 1].map(() => new Map<string, { key: string; stale: boolean; body: string }>());
      for (const writes of batches) {
        for (const { root: no, key: at, body } of writes) {
          if (body !== undefined) model[no]!.set(at, { key: at, stale: false, body });
          else for (const row of model[no]!.values()) row.stale ||= isBelow(row.key, at);
        }
        const batch = batchOf({
          results: writes.map((one): ResultWrite => ({ ...one, root: base + one.root })),
        });
        await store.commit(batch);
        await store.commit(batch);
      }
      for (const [no, rows] of model.entries()) {
        const sorted = [...rows.keys()].sort().map((at) => rows.get(at));
        expect(await store.resultsBelow(base + no, '', '', ALL)).toEqual(sorted);
      }
    });
    await fc.assert(property, { numRuns: 60 });
  });

  test('any text survives, as a key and as a body', async (context) => {
    const store = await (await place(context, kind)).open();
    const texts = [
      '',
      'a\0b',
      'a\0c',
      '\u00010000',
      '\u0001',
      '\\u0000',
      `'"\\{},$1?`,
      'NULL',
      'é😀\r\n',
      '\uFEFFa',
    ];
    // SQLite's driver turns these into U+FFFD. The engine's bodies are JSON, which spells them out.
    if (kind === 'PostgreSQL') texts.push('\ud800', 'a\udc00\ud83d', '\ufffd');
    await store.commit(
      batchOf({
        documents: new Map([...texts.map((text) => [text, text] as const), ['large', '😀\0'.repeat(1e6)]]),
        receipts: texts.map((text) => ({ requestId: text, digest: '', result: text })),
        journal: texts.map((text, at) => line(1, at + 1, text)),
      }),
    );
    for (const text of texts) {
      expect(await store.document(text)).toBe(text);
      expect(await store.receipt(text)).toEqual({ requestId: text, digest: '', result: text });
    }
    expect((await store.journal(1, 0, ALL)).map(({ body }) => body)).toEqual(texts);
    expect((await store.document('large')) === '😀\0'.repeat(1e6)).toBe(true);
  });

  test('a batch that fails leaves none of its rows, and the next one lands', async (context) => {
    const store = await (await place(context, kind)).open();
    await store.commit(batchOf({ roots: [root(1, { id: 'r7' })] }));
    await expect(store.commit(everyKind())).rejects.toThrow(/unique/i);
    expect([await store.lastSeq(7), await store.receipt('q')]).toEqual([0, undefined]);
    await store.commit({ ...everyKind(), roots: [] });
    expect(await store.lastSeq(7)).toBe(1);
  });

  test('reads and commits keep the order in which they were asked for', async (context) => {
    const store = await (await place(context, kind)).open();
    const [before, , after] = await Promise.all([
      store.receipt('q'),
      store.commit(everyKind()),
      store.receipt('q'),
    ]);
    expect([before, after?.result]).toEqual([undefined, 'r']);
  });

  test('a reader sees one moment beside the coordinator, and changes nothing', async (context) => {
    const { open, read } = await place(context, kind);
    expect(await read()).toBeUndefined();
    const store = await open();
    await store.commit(everyKind());
    const reader = (await read())!;
    await store.commit(batchOf({ journal: [line(7, 2), line(8, 1)] }));
    expect([reader.epoch, await reader.lastSeq(7)]).toEqual([1, 1]);
    expect(await reader.everyRoot()).toEqual([{ no: 7, id: 'r7' }]);
    expect(await store.everyRoot()).toEqual([
      { no: 7, id: 'r7' },
      { no: 8, id: null },
    ]);
    await expect(reader.commit(batchOf({ journal: [line(7, 3)] }))).rejects.toThrow();
    expect(await store.lastSeq(7)).toBe(2);
  });

  test('a second coordinator is kept out, and one whose epoch has passed writes nothing', async (context) => {
    const { open, execute } = await place(context, kind);
    const store = await open();
    await expect(open()).rejects.toMatchObject({ code: 'ALREADY_RUNNING' });
    await execute('UPDATE coordinator SET epoch = epoch + 1');
    await expect(store.commit(everyKind())).rejects.toThrow(Fenced);
    await store.close();
    const next = await open();
    expect([next.epoch, await next.everyRoot(), await next.receipt('q')]).toEqual([3, [], undefined]);
  });

  test('a newer format is refused untouched', async (context) => {
    const { open, read, execute } = await place(context, kind);
    await (await open()).close();
    await execute(kind === 'SQLite' ? 'PRAGMA user_version = 99' : 'UPDATE coordinator SET format = 99');
    const before = await execute('SELECT * FROM coordinator');
    await expect(open()).rejects.toThrow(/format 99, .*upgrade Praxis/);
    await expect(read()).rejects.toThrow(/format 99, .*upgrade Praxis/);
    expect(await execute('SELECT * FROM coordinator')).toEqual(before);
  });
});
