import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { DatabaseSync } from 'node:sqlite';
import { expect, onTestFinished, test } from 'vitest';
import { CommitThread } from '../../src/store/sqlite-thread.ts';
import { SqliteStore } from '../../src/store/sqlite.ts';
import { emptyBatch, Fenced } from '../../src/store/store.ts';
import { eventually } from '../support/world.ts';

const naming = (name: string) => ({ ...emptyBatch(), settings: new Map([[name, name]]) });

test('the commit thread commits, reports a locked store, goes on afterwards, and is fenced', async () => {
  const folder = mkdtempSync(join(tmpdir(), 'praxis-test-'));
  const database = join(folder, 'db');
  const store = new SqliteStore({ database, lock: join(folder, 'lock') });
  const other = new DatabaseSync(database);
  const thread = new CommitThread(database, store.epoch);
  onTestFinished(async () => {
    other.close();
    await thread.close();
    await store.close();
    rmSync(folder, { recursive: true });
  });
  await eventually(() => expect(thread.ready).toBe(true));
  await thread.commit(naming('a'));
  other.exec('BEGIN IMMEDIATE');
  await expect(thread.commit(naming('b'))).rejects.toThrow('database is locked');
  other.exec('COMMIT');
  await thread.commit(naming('c'));
  other.exec('UPDATE coordinator SET epoch = epoch + 1');
  await expect(thread.commit(naming('d'))).rejects.toBeInstanceOf(Fenced);
  expect(await store.settings('')).toEqual(['a', 'c']);
});
