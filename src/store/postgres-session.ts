// One connection to PostgreSQL. Its statements are sent without waiting for each other, and run in order.

import pg from 'pg';
import { parameter, parsers } from './postgres-values.ts';
import { Unreachable } from './store.ts';

const CONNECT_TIMEOUT_MS = 5000;
const KEEP_ALIVE_AFTER_MS = 10_000;
/** Classes of SQLSTATE that asking again cannot mend: a bad value, a limit of the server, damaged data. */
const LASTING = /^(22|23|54|XX)/;

/** Whatever the server, the database or the role has as defaults. */
const SETTINGS = `
SET search_path = praxis; SET client_encoding = UTF8; SET bytea_output = hex; SET jit = off;
SET statement_timeout = 0; SET idle_in_transaction_session_timeout = 0; SET idle_session_timeout = 0;
SET default_transaction_isolation = 'read committed';
SET tcp_keepalives_idle = 10; SET tcp_keepalives_interval = 5; SET tcp_keepalives_count = 3;
SET tcp_user_timeout = 30000;
SELECT set_config(name, CASE setting WHEN 'remote_apply' THEN setting ELSE 'on' END, false)
  FROM pg_settings WHERE name = 'synchronous_commit'`;

function failure(error: unknown): Error {
  // A name with several addresses fails once for each.
  const cause = (error instanceof AggregateError ? error.errors.at(-1) : error) as Error;
  if (cause instanceof pg.DatabaseError && LASTING.test(cause.code ?? '')) return new Error(cause.message);
  return new Unreachable(cause.message, { cause: (cause as pg.DatabaseError).code });
}

export class Session {
  /** It has ended, and with it any lock that it held. */
  lost = false;
  /** It was given up because the server did not answer. */
  silent = false;
  /** Called once it is lost. */
  onLost: (() => void) | undefined;
  readonly #client: pg.Client;
  readonly #names = new Map<string, string>();
  readonly #silenceMs: number | undefined;
  #waiting = 0;
  #watchdog: NodeJS.Timeout | undefined;

  private constructor(url: string, silenceMs: number | undefined) {
    this.#silenceMs = silenceMs;
    this.#client = new pg.Client({
      connectionString: url,
      application_name: 'praxis',
      pipeline: true,
      types: parsers,
      keepAlive: true,
      keepAliveInitialDelayMillis: KEEP_ALIVE_AFTER_MS,
      connectionTimeoutMillis: CONNECT_TIMEOUT_MS,
    });
    this.#client.on('error', () => this.drop()).on('end', () => this.drop());
  }

  /** If the server owes an answer and gives none for `silenceMs`, the connection counts as lost. */
  static async open(url: string, silenceMs?: number): Promise<Session> {
    const session = new Session(url, silenceMs);
    try {
      await session.#answer(session.#client.connect());
      await session.script(SETTINGS);
      return session;
    } catch (error) {
      session.drop();
      throw error;
    }
  }

  /** One statement, which is prepared the first time. */
  async rows<Row>(sql: string, ...values: unknown[]): Promise<Row[]> {
    let name = this.#names.get(sql);
    if (!name) this.#names.set(sql, (name = `s${this.#names.size}`));
    const query = { name, text: sql, values: values.map(parameter) };
    return (await this.#answer(this.#client.query(query))).rows as Row[];
  }

  /** Any number of statements, with no parameters. */
  async script(sql: string): Promise<void> {
    await this.#answer(this.#client.query(sql));
  }

  async #answer<Result>(asked: Promise<Result>): Promise<Result> {
    if (this.#waiting++ === 0 && this.#silenceMs !== undefined) {
      const cause = `no answer in ${this.#silenceMs / 1000} s`;
      this.#watchdog = setTimeout(() => {
        this.silent = true;
        this.drop(new Error(cause));
      }, this.#silenceMs);
    }
    try {
      return await asked;
    } catch (error) {
      const failed = failure(error);
      // What is queued behind it would fail too, each after its own wait. A new connection may also reach a new primary.
      if (failed instanceof Unreachable) this.drop(failed);
      throw failed;
    } finally {
      if (--this.#waiting === 0) clearTimeout(this.#watchdog);
      else this.#watchdog?.refresh();
    }
  }

  drop(cause?: Error): void {
    if (this.lost) return;
    this.lost = true;
    this.#client.connection.stream.destroy(cause);
    this.onLost?.();
  }

  /** Resolves once the server has closed its end, and so has let go of the session's locks. */
  async end(): Promise<void> {
    this.onLost = undefined;
    if (!this.lost) await this.#answer(this.#client.end());
  }
}
