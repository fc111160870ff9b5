// A throwaway home with a store of either kind. The tests of one file share a PostgreSQL server.

import { DatabaseSync } from 'node:sqlite';
import { afterAll, onTestFinished, vi, type TestContext } from 'vitest';
import { readConfig } from '../../src/host/config.ts';
import { openStore, readStore, type OpenedStore } from '../../src/host/open-store.ts';
import { homeLayout, type HomeLayout } from '../../src/protocol/home.ts';
import { folderWith } from '../support/files.ts';
import { needs } from '../support/needs.ts';
import { Postgres, sql } from '../support/postgres.ts';

export const KINDS = ['SQLite', 'PostgreSQL'] as const;

let server: Promise<Postgres> | undefined;
afterAll(async () => (await server)?.close());

export function postgres(context: TestContext): Promise<Postgres> {
  needs(context, 'postgres');
  return (server ??= Postgres.start());
}

export interface Place {
  home: HomeLayout;
  database: string | undefined;
  open: () => Promise<OpenedStore>;
  read: () => Promise<OpenedStore | undefined>;
  /** Behind the store's back. */
  execute: (statement: string) => Promise<unknown[]>;
}

function closedAtTheEnd<Opened extends OpenedStore | undefined>(store: Opened): Opened {
  const close = store && vi.spyOn(store, 'close');
  onTestFinished(() => (close?.mock.calls.length === 0 ? store!.close() : undefined));
  return store;
}

export function newHome(): HomeLayout {
  return homeLayout(folderWith());
}

export async function placeAt(database: string | undefined, home = newHome()): Promise<Place> {
  const config = { database, ...(await readConfig(home.config)) };
  return {
    home,
    database,
    open: async () => closedAtTheEnd(await openStore(home, config)),
    read: async () => closedAtTheEnd(await readStore(home, config)),
    async execute(statement) {
      if (database) return sql(database, statement);
      const file = new DatabaseSync(home.database);
      const rows = file.prepare(statement).all();
      file.close();
      return rows;
    },
  };
}

export async function place(context: TestContext, kind: (typeof KINDS)[number]): Promise<Place> {
  return placeAt(kind === 'SQLite' ? undefined : await (await postgres(context)).database());
}
