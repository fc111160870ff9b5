// One batch as one SQLite transaction.

import type { Connection } from './sqlite-connection.ts';
import { Fenced, KEY_END, type Archived, type Batch } from './store.ts';

const PUT_ROOT = `INSERT INTO roots VALUES (?, ?, ?, ?, ?)
  ON CONFLICT (no) DO UPDATE SET seq = excluded.seq, busy = excluded.busy, due_at = excluded.due_at`;
// Unlike the above, this leaves the page of the index of busy roots alone.
const ADVANCE_ROOT = 'UPDATE roots SET seq = ? WHERE no = ? AND busy = ? AND due_at IS ?';
// Unlike REPLACE, this leaves the page of the id's index alone.
const PUT_ORDER = `INSERT INTO work_orders VALUES (?, ?, ?, ?, ?, ?, ?, ?)
  ON CONFLICT (id) DO UPDATE SET root = excluded.root, key = excluded.key, path = excluded.path,
    open = excluded.open, inbox = excluded.inbox, schedule = excluded.schedule, view = excluded.view`;
const MARK_STALE = 'UPDATE results SET stale = 1 WHERE root = ? AND key >= ? AND key < ?';

export function commitOn(sql: Connection, epoch: number, batch: Batch): void {
  try {
    sql.run('BEGIN IMMEDIATE');
    if (sql.get<{ epoch: number }>('SELECT epoch FROM coordinator')!.epoch !== epoch) throw new Fenced();
    writeTruth(sql, batch);
    writeDerived(sql, batch);
    for (const archived of batch.archived) drop(sql, archived);
    sql.run('COMMIT');
  } catch (error) {
    if (sql.database.isTransaction) sql.run('ROLLBACK');
    throw error;
  }
}

function writeTruth(sql: Connection, { documents, journal, receipts, settings, audit }: Batch): void {
  for (const document of documents)
    sql.run('INSERT INTO documents VALUES (?, ?) ON CONFLICT DO NOTHING', ...document);
  for (const { root, seq, hash, body } of journal)
    sql.run('INSERT INTO journal VALUES (?, ?, ?, ?) ON CONFLICT DO NOTHING', root, seq, hash, body);
  for (const { requestId, digest, result } of receipts)
    sql.run('INSERT INTO receipts VALUES (?, ?, ?) ON CONFLICT DO NOTHING', requestId, digest, result);
  for (const [name, value] of settings) {
    if (value === null) sql.run('DELETE FROM settings WHERE name = ?', name);
    else sql.run('REPLACE INTO settings VALUES (?, ?)', name, value);
  }
  for (const { no, body } of audit)
    sql.run('INSERT INTO audit VALUES (?, ?) ON CONFLICT DO NOTHING', no, body);
}

function writeDerived(
  sql: Connection,
  { roots, snapshots, results, orders, notices, delivered }: Batch,
): void {
  for (const { no, id, seq, busy, dueAt } of roots) {
    if (sql.run(ADVANCE_ROOT, seq, no, Number(busy), dueAt) === 0)
      sql.run(PUT_ROOT, no, id, seq, Number(busy), dueAt);
  }
  for (const { root, seq, hash, version, body } of snapshots)
    sql.run('REPLACE INTO snapshots VALUES (?, ?, ?, ?, ?)', root, seq, hash, version, body);
  for (const { root, key, body } of results) {
    if (body === undefined) sql.run(MARK_STALE, root, key, key + KEY_END);
    else sql.run('REPLACE INTO results VALUES (?, ?, 0, ?)', root, key, body);
  }
  for (const { id, root, key, path, open, inbox, schedule, view } of orders.values())
    sql.run(PUT_ORDER, id, root, key, path, Number(open), Number(inbox), Number(schedule), view);
  for (const { id, body } of notices)
    sql.run('INSERT INTO outbox VALUES (?, ?) ON CONFLICT DO NOTHING', id, body);
  for (const id of delivered) sql.run('DELETE FROM outbox WHERE id = ?', id);
}

function drop(sql: Connection, { root, seq, documents }: Archived): void {
  sql.run('DELETE FROM journal WHERE root = ? AND seq <= ?', root, seq);
  sql.run('DELETE FROM results WHERE root = ?', root);
  sql.run('DELETE FROM snapshots WHERE root = ?', root);
  for (const key of documents) sql.run('DELETE FROM documents WHERE key = ?', key);
}
