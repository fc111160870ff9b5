// The store as a parameter of the tests. With PRAXIS_TEST_STORE=postgres, each home gets a database of its own.

import { execFileSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { DatabaseSync } from 'node:sqlite';
import { onTestFinished } from 'vitest';
import { homeLayout } from '../../src/protocol/home.ts';

/** The superuser's URL, from test/support/postgres-setup.ts. */
const SERVER = process.env.PRAXIS_TEST_SERVER;

function psql(url: string, ...statements: string[]): string {
  const flags = ['-XqAt', '-v', 'ON_ERROR_STOP=1', ...statements.flatMap((statement) => ['-c', statement])];
  return execFileSync('psql', [...flags, url], {
    encoding: 'utf8',
    env: { PATH: process.env.PATH, PGOPTIONS: '-c search_path=praxis' },
    maxBuffer: Infinity,
  });
}

/** The URL of an empty database that goes when the test ends, or undefined if the tests run on SQLite. */
export function testDatabase(): string | undefined {
  if (!SERVER) return undefined;
  const name = `t${randomBytes(6).toString('hex')}`;
  psql(SERVER, `CREATE DATABASE ${name} OWNER praxis`);
  onTestFinished(() => void psql(SERVER, `DROP DATABASE ${name} WITH (FORCE)`));
  return Object.assign(new URL(SERVER), { username: 'praxis', pathname: name }).href;
}

export function databaseOf(home: string): string | undefined {
  const { config } = homeLayout(home);
  return existsSync(config) ? /"database": "(.*?)"/.exec(readFileSync(config, 'utf8'))?.[1] : undefined;
}

/** Writes a home's config, which goes on naming its database. */
export function configure(home: string, text = '', database = databaseOf(home)): void {
  if (!text && !database) return;
  const entry = `"database": "${database}"`;
  const named = text.startsWith('{') ? text.replace('{', `{${entry}, `) : `${text}\n${entry}\n`;
  mkdirSync(home, { recursive: true });
  writeFileSync(homeLayout(home).config, database ? named : text);
}

const sqliteOf = (home: string): DatabaseSync =>
  new DatabaseSync(homeLayout(home).database, { timeout: 10_000 });

/** Runs statements behind the coordinator's back. */
export function execute(home: string, statements: string): void {
  const url = databaseOf(home);
  if (url) return void psql(url, statements);
  using database = sqliteOf(home);
  database.exec(statements);
}

/** One statement that gives rows. */
export function query(home: string, statement: string): Record<string, unknown>[] {
  const url = databaseOf(home);
  if (url)
    return JSON.parse(
      psql(url, `WITH found AS (${statement}) SELECT json_agg(found) FROM found`).trim() || '[]',
    ) as [];
  using database = sqliteOf(home);
  return database.prepare(statement).all();
}

/** Another program keeps the store from taking commits, until the function that this gives is called. */
export async function lockStore(home: string): Promise<() => Promise<void>> {
  const url = databaseOf(home);
  if (!url) {
    const database = sqliteOf(home);
    database.exec('BEGIN IMMEDIATE');
    return async () => database.close();
  }
  const { Client } = await import('pg');
  const client = new Client(url).on('error', () => {});
  await client.connect();
  await client.query('BEGIN; LOCK praxis.coordinator IN EXCLUSIVE MODE');
  return () => client.end();
}
