// A real PostgreSQL server on loopback, with its default durability. It ends with the process that started it.

import { execFileSync, spawn, spawnSync, type ChildProcess } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { chownSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import pg from 'pg';
import { freePort } from './ports.ts';

const NOBODY = 65_534;
const START_TIMEOUT_MS = 60_000;
export const DATABASE_PASSWORD = 'open-sesame-4711';

/** Stops the server, the way that the first line names, or at once when the pipe closes without one. */
const KEEPER = '"$0" "$@" >>log 2>&1 & read -r signal; kill -"${signal:-QUIT}" $!; wait';

/** Runs statements in a connection of their own, where the store's tables are at hand. Gives the last one's rows. */
export async function sql<Row = Record<string, unknown>>(url: string, text: string): Promise<Row[]> {
  const client = new pg.Client({ connectionString: url, options: '-c search_path=praxis' });
  await client.on('error', () => {}).connect();
  const results = await client.query(text).finally(() => client.end());
  return [results].flat().at(-1)!.rows as Row[];
}

export class Postgres {
  readonly port: number;
  /** The superuser's. */
  readonly url: string;
  readonly #folder = mkdtempSync(join(tmpdir(), 'praxis-postgres-'));
  readonly #programs = execFileSync('pg_config', ['--bindir'], { encoding: 'utf8' }).trim();
  /** It will not run as root. */
  readonly #user = process.getuid?.() === 0 ? { uid: NOBODY, gid: NOBODY } : undefined;
  #keeper: ChildProcess | undefined;

  private constructor(port: number) {
    this.port = port;
    this.url = `postgresql://admin:${DATABASE_PASSWORD}@127.0.0.1:${port}/postgres`;
  }

  /** By default its databases do not sort text by bytes, as most do not. Call `close` when done. */
  static async start(order: 'English' | 'bytes' = 'English'): Promise<Postgres> {
    const server = new Postgres(await freePort());
    const folder = server.#folder;
    writeFileSync(join(folder, 'password'), DATABASE_PASSWORD);
    if (server.#user) chownSync(folder, NOBODY, NOBODY);
    const options = '-D data -U admin -A scram-sha-256 --pwfile password -E UTF8 --no-sync --locale C';
    const collation = `--locale-provider ${order === 'English' ? 'icu --icu-locale en' : 'libc'}`;
    execFileSync(join(server.#programs, 'initdb'), `${options} ${collation}`.split(' '), {
      ...server.#user,
      cwd: folder,
      stdio: ['ignore', 'ignore', 'pipe'],
    });
    await server.resume();
    await sql(server.url, `CREATE ROLE praxis LOGIN PASSWORD '${DATABASE_PASSWORD}'`);
    return server;
  }

  /** The postmaster's. */
  get pid(): number {
    return Number.parseInt(readFileSync(join(this.#folder, 'data', 'postmaster.pid'), 'utf8'), 10);
  }

  /** Starts it, again after `stop`. */
  async resume(): Promise<void> {
    const address = ['-h', '127.0.0.1', '-p', String(this.port)];
    const command = [join(this.#programs, 'postgres'), '-D', 'data', '-k', '', ...address];
    this.#keeper = spawn('sh', ['-c', KEEPER, ...command], {
      ...this.#user,
      cwd: this.#folder,
      stdio: ['pipe', 'ignore', 'ignore'],
    });
    const deadline = Date.now() + START_TIMEOUT_MS;
    while (spawnSync(join(this.#programs, 'pg_isready'), address).status !== 0) {
      if (Date.now() > deadline) throw new Error(readFileSync(join(this.#folder, 'log'), 'utf8'));
      await sleep(25);
    }
  }

  /** After a crash, the next start has to recover from the write-ahead log. */
  async stop(how: 'cleanly' | 'crash' = 'cleanly'): Promise<void> {
    const keeper = this.#keeper;
    this.#keeper = undefined;
    keeper?.stdin!.end(how === 'crash' ? 'QUIT\n' : 'INT\n');
    if (keeper) await once(keeper, 'exit');
  }

  async close(): Promise<void> {
    await this.stop('crash');
    rmSync(this.#folder, { recursive: true, force: true });
  }

  /** The URL of a new, empty database. */
  database(options = ''): Promise<string> {
    return newDatabase(this.url, options);
  }
}

/** Its owner is an ordinary role. */
async function newDatabase(adminUrl: string, options = ''): Promise<string> {
  const name = `d${randomBytes(6).toString('hex')}`;
  await sql(adminUrl, `CREATE DATABASE ${name} OWNER praxis ${options}`);
  return Object.assign(new URL(adminUrl), { username: 'praxis', pathname: name }).href;
}
