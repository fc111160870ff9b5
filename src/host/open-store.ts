// Opens the store that a home's config names: for its coordinator, or to read it as it is at one moment.

import { chmodSync, existsSync, mkdirSync, readFileSync } from 'node:fs';
import { PraxisError } from '../protocol/errors.ts';
import type { CoordinatorAddress, HomeLayout } from '../protocol/home.ts';
import type { PostgresStore } from '../store/postgres.ts';
import { SqliteStore, takeLock } from '../store/sqlite.ts';
import { Locked } from '../store/store.ts';
import type { Config } from './config.ts';
import { isTied, tieOf } from './database-tie.ts';
import { databaseAddress, type DatabaseAddress } from './database-url.ts';

export type OpenedStore = SqliteStore | PostgresStore;

const MOVING = 'To move it, take a backup with the config as it was, and restore that into a new home.';

async function holdsRecords(file: string): Promise<boolean> {
  if (!existsSync(file)) return false;
  const store = new SqliteStore({ database: file });
  try {
    return store.lastRootNo > 0 || (await store.settings('')).length > 0;
  } finally {
    await store.close();
  }
}

/** Undefined for SQLite. A home never changes its kind of store, or its work would seem to vanish. */
export async function addressOf(
  home: HomeLayout,
  { database }: Config,
): Promise<DatabaseAddress | undefined> {
  const refusal = (cause: string): PraxisError =>
    new PraxisError('INVALID_CONFIG', `${home.config}: ${cause} ${MOVING}`);
  if (database === undefined) {
    if (isTied(home)) throw refusal('"database" is missing, but this home has its records in PostgreSQL.');
    return undefined;
  }
  if (await holdsRecords(home.database))
    throw refusal(`"database" is set, but this home has its records in ${home.database}.`);
  return databaseAddress(database, home);
}

export function cannotOpen(name: string, error: unknown): PraxisError {
  if (error instanceof PraxisError) return error;
  return new PraxisError('UNAVAILABLE', `Cannot open ${name}: ${(error as Error).message}.`);
}

function alreadyRunning(home: HomeLayout): PraxisError {
  const first =
    existsSync(home.address) && (JSON.parse(readFileSync(home.address, 'utf8')) as CoordinatorAddress);
  const who = first ? `process ${first.pid}` : 'another process';
  return new PraxisError(
    'ALREADY_RUNNING',
    `The coordinator of ${home.root} already runs, as ${who}. Use it, or end it with "praxis stop".`,
  );
}

function requireRestored(home: HomeLayout): void {
  if (!existsSync(home.restoring)) return;
  throw new PraxisError(
    'WRONG_STATE',
    `A restore into ${home.root} has not finished. If it was cut short, run it again: praxis restore FOLDER`,
  );
}

function openSqlite(home: HomeLayout): SqliteStore {
  const store = new SqliteStore(home);
  // The home may be a folder that others can read.
  for (const suffix of ['', '-wal', '-shm']) chmodSync(home.database + suffix, 0o600);
  return store;
}

/** The home's own lock is taken too: it guards the sockets and files, and lasts while the database is away. */
async function openPostgres(home: HomeLayout, { url, name }: DatabaseAddress): Promise<PostgresStore> {
  const lock = takeLock(home.lock);
  try {
    const { PostgresStore } = await import('../store/postgres.ts');
    return await PostgresStore.open(
      url,
      tieOf(home, () => lock.close()),
    );
  } catch (error) {
    if (lock.isOpen) lock.close();
    throw cannotOpen(name, error);
  }
}

/** Takes the locks, makes the store if there is none, and raises its epoch. */
export async function openStore(home: HomeLayout, config: Config): Promise<OpenedStore> {
  requireRestored(home);
  try {
    const address = await addressOf(home, config);
    mkdirSync(home.root, { recursive: true, mode: 0o700 });
    return address ? await openPostgres(home, address) : openSqlite(home);
  } catch (error) {
    throw error instanceof Locked ? alreadyRunning(home) : cannotOpen(home.database, error);
  }
}

/** It takes no lock and changes nothing, so a coordinator may be running. Undefined if the home has no store yet. */
export async function readStore(home: HomeLayout, config: Config): Promise<OpenedStore | undefined> {
  requireRestored(home);
  const address = await addressOf(home, config);
  if (!address) return existsSync(home.database) ? new SqliteStore({ database: home.database }) : undefined;
  const { PostgresStore } = await import('../store/postgres.ts');
  return PostgresStore.read(address.url, tieOf(home)).catch((error: unknown) => {
    throw cannotOpen(address.name, error);
  });
}
