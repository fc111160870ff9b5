// A batch as one statement, which is one transaction and one round trip.

import { bytesArray, plainArray, textArray } from './postgres-values.ts';
import { KEY_END, type Batch, type ResultWrite } from './store.ts';

/** Rows to write, as one array for each `?`. It must write nothing unless `fence` has a row. */
type Part = { sql: string; columns: unknown[] } | undefined;

const ARRAYS = { text: textArray, bytea: bytesArray, bigint: plainArray, boolean: plainArray };

type Columns<Row> = Record<string, [type: keyof typeof ARRAYS, value: (row: Row) => unknown]>;

function part<Row>(columns: Columns<Row>, statement: (rows: string) => string): (rows: Row[]) => Part {
  const arrays = Object.values(columns).map(([type]) => `?::${type}[]`);
  const sql = statement(`fence, unnest(${arrays.join()}) AS given (${Object.keys(columns).join()})`);
  return (rows) =>
    rows.length === 0
      ? undefined
      : {
          sql,
          columns: Object.values(columns).map(([type, value]) => ARRAYS[type](rows.map(value) as never)),
        };
}

/** A row that is there already is kept, unless `key` says by which columns to find and replace it. */
function insert<Row>(table: string, columns: Columns<Row>, key?: string[]): (rows: Row[]) => Part {
  const names = Object.keys(columns);
  const updates = names.filter((name) => !key?.includes(name)).map((name) => `${name} = excluded.${name}`);
  const conflict = key ? `(${key.join()}) DO UPDATE SET ${updates.join()}` : 'DO NOTHING';
  return part(
    columns,
    (rows) => `INSERT INTO ${table} (${names.join()}) SELECT given.* FROM ${rows} ON CONFLICT ${conflict}`,
  );
}

const remove = (table: string, key: string): ((keys: string[]) => Part) =>
  part<string>(
    { gone: ['text', (gone) => gone] },
    (rows) => `DELETE FROM ${table} USING ${rows} WHERE ${key} = gone`,
  );

type Pair = [string, string | null];
type RowOf<Table extends keyof Batch> =
  Batch[Table] extends Map<string, infer Row> ? Row : Batch[Table] extends (infer Row)[] ? Row : never;
type Result = Required<ResultWrite> & { stale: boolean };

const documents = insert<Pair>('documents', {
  key: ['text', ([key]) => key],
  body: ['text', ([, body]) => body],
});

const roots = insert<RowOf<'roots'>>(
  'roots',
  {
    no: ['bigint', (row) => row.no],
    id: ['text', (row) => row.id],
    seq: ['bigint', (row) => row.seq],
    busy: ['boolean', (row) => row.busy],
    due_at: ['bigint', (row) => row.dueAt],
  },
  ['no'],
);

const journal = insert<RowOf<'journal'>>('journal', {
  root: ['bigint', (row) => row.root],
  seq: ['bigint', (row) => row.seq],
  hash: ['text', (row) => row.hash],
  body: ['text', (row) => row.body],
});

const snapshots = insert<RowOf<'snapshots'>>(
  'snapshots',
  {
    root: ['bigint', (row) => row.root],
    seq: ['bigint', (row) => row.seq],
    hash: ['text', (row) => row.hash],
    version: ['text', (row) => row.version],
    body: ['bytea', (row) => row.body],
  },
  ['root'],
);

const results = insert<Result>(
  'results',
  {
    root: ['bigint', (row) => row.root],
    key: ['text', (row) => row.key],
    stale: ['boolean', (row) => row.stale],
    body: ['text', (row) => row.body],
  },
  ['root', 'key'],
);

const orders = insert<RowOf<'orders'>>(
  'work_orders',
  {
    id: ['text', (row) => row.id],
    root: ['bigint', (row) => row.root],
    key: ['text', (row) => row.key],
    path: ['text', (row) => row.path],
    open: ['boolean', (row) => row.open],
    inbox: ['boolean', (row) => row.inbox],
    schedule: ['boolean', (row) => row.schedule],
    view: ['text', (row) => row.view],
  },
  ['id'],
);

const receipts = insert<RowOf<'receipts'>>('receipts', {
  request_id: ['text', (row) => row.requestId],
  digest: ['text', (row) => row.digest],
  result: ['text', (row) => row.result],
});

const notices = insert<RowOf<'notices'>>('outbox', {
  id: ['text', (row) => row.id],
  body: ['text', (row) => row.body],
});

const settings = insert<Pair>(
  'settings',
  { name: ['text', ([name]) => name], value: ['text', ([, value]) => value] },
  ['name'],
);

const audit = insert<RowOf<'audit'>>('audit', {
  no: ['bigint', (row) => row.no],
  body: ['text', (row) => row.body],
});

const delivered = remove('outbox', 'id');
const unset = remove('settings', 'name');
const archivedDocuments = remove('documents', 'key');

const archivedRows = (table: string, condition = ''): ((rows: Batch['archived']) => Part) =>
  part<RowOf<'archived'>>(
    { gone: ['bigint', (row) => row.root], last: ['bigint', (row) => row.seq] },
    // With a plain equality, a table that one root fills would be read whole.
    (rows) => `DELETE FROM ${table} USING ${rows} WHERE root BETWEEN gone AND gone ${condition}`,
  );
const archived = [
  archivedRows('journal', 'AND seq <= last'),
  archivedRows('results'),
  archivedRows('snapshots'),
];

// The parts of one statement do not see each other's rows, and no two may write the same one. So whatever a
// batch does to a row twice is settled here.

function lastOfEach<Row>(rows: Row[], key: (row: Row) => number): Row[] {
  return [...new Map(rows.map((row) => [key(row), row])).values()];
}

function lastResults(writes: ResultWrite[]): Result[] {
  const last: Result[] = [];
  const later = new Map<number, { written: Set<string>; marked: Set<string> }>();
  for (const { root, key, body } of writes.toReversed()) {
    let seen = later.get(root);
    if (!seen) later.set(root, (seen = { written: new Set(), marked: new Set() }));
    if (body === undefined) seen.marked.add(key);
    else if (!seen.written.has(key)) {
      seen.written.add(key);
      last.push({ root, key, body, stale: seen.marked.size > 0 && hasPrefixIn(seen.marked, key) });
    }
  }
  return last.reverse();
}

function hasPrefixIn(prefixes: Set<string>, key: string): boolean {
  for (let end = 0; end <= key.length; end++)
    if (key[end] !== KEY_END && prefixes.has(key.slice(0, end))) return true;
  return false;
}

/** It leaves alone the rows that the same statement writes. */
function staleMarks(marks: ResultWrite[], written: Result[]): Part {
  if (marks.length === 0) return undefined;
  const sql = `UPDATE results SET stale = true FROM fence, unnest(?::bigint[], ?::text[]) AS mark (root, key)
    WHERE results.root = mark.root AND results.key >= mark.key AND results.key < mark.key || '${KEY_END}'
    AND (results.root, results.key) NOT IN (SELECT * FROM unnest(?::bigint[], ?::text[]))`;
  const columns = [marks, written].flatMap((rows) => [
    plainArray(rows.map(({ root }) => root)),
    textArray(rows.map(({ key }) => key)),
  ]);
  return { sql, columns };
}

function partsOf(batch: Batch): Part[] {
  const written = lastResults(batch.results);
  const marks = batch.results.filter(({ body }) => body === undefined);
  const gone = new Set(batch.delivered);
  const values = [...batch.settings];
  const isKept = ({ root }: { root: number }): boolean => !batch.archived.some((row) => row.root === root);
  return [
    documents([...batch.documents]),
    roots(lastOfEach(batch.roots, ({ no }) => no)),
    journal(batch.journal),
    snapshots(lastOfEach(batch.snapshots, ({ root }) => root).filter(isKept)),
    results(written),
    staleMarks(marks, written),
    orders([...batch.orders.values()]),
    receipts(batch.receipts),
    notices(batch.notices.filter(({ id }) => !gone.has(id))),
    delivered(batch.delivered),
    settings(values.filter(([, value]) => value !== null)),
    unset(values.filter(([, value]) => value === null).map(([name]) => name)),
    audit(batch.audit),
    ...archived.map((drop) => drop(batch.archived)),
    archivedDocuments(batch.archived.flatMap((row) => row.documents)),
  ];
}

const FENCE =
  'WITH fence AS (UPDATE coordinator SET commits = commits + 1 WHERE epoch = $1 RETURNING commits)';

/** By which parts they have. A statement pays for each part, even one with no rows. */
const statements = new Map<number, string>();

/** It gives the count of commits, or no row if the epoch is another. */
export function commitStatement(batch: Batch, epoch: number): { sql: string; values: unknown[] } {
  const all = partsOf(batch);
  const shape = all.reduce((bits, one) => 2 * bits + (one ? 1 : 0), 0);
  const parts = all.filter((one) => one !== undefined);
  let sql = statements.get(shape);
  if (!sql) {
    let count = 1;
    const writes = parts.map((one, at) => `, part${at} AS (${one.sql.replaceAll('?', () => `$${++count}`)})`);
    statements.set(shape, (sql = `${FENCE}${writes.join('')} SELECT commits FROM fence`));
  }
  return { sql, values: [epoch, ...parts.flatMap(({ columns }) => columns)] };
}
