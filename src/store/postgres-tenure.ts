// One coordinator's hold on a database: the lock, the epoch, and the way back after a lost connection.

import { requirePresent } from './format.ts';
import { SCHEMA } from './postgres-schema.ts';
import { Session } from './postgres-session.ts';
import { Fenced, Locked, Unreachable } from './store.ts';

/** "praxis" in ASCII. Advisory locks are per database. */
const LOCK_KEY = 0x70_72_61_78_69_73;

const LOCK_NOT_AVAILABLE = '55P03';
const TAKEN = 'another coordinator has its lock';
const RETURN_EVERY_MS = 1000;

// A table that someone has locked is not waited for: the engine tries again, and tells its callers.
// A plan is kept for the session, so it must not be one that suits only the empty tables that it was made for.
const SETTINGS = `SET lock_timeout = 250; SET plan_cache_mode = force_generic_plan;
SET enable_seqscan = off; SET enable_hashjoin = off; SET enable_mergejoin = off; SET enable_bitmapscan = off`;

/** What the table "coordinator" holds. */
export interface Standing {
  format: number;
  epoch: number;
  commits: number;
  mark: string;
}

/** Ties a database to the one home whose files belong with its rows. A database with no store has no mark. */
export interface Tie {
  /** Throws unless the home last left this mark, after no more commits than these. */
  check(mark: string | undefined, commits?: number): void;
  /** Gives `write` a new mark, and accepts no other once that is done. */
  renew(write: (mark: string) => Promise<void>): Promise<void>;
  /** The database has confirmed this many commits. */
  counted(commits: number): void;
  /** The store is closed. */
  release(): void;
}

/** Whatever its format. */
export async function storedStanding(session: Session): Promise<Standing | undefined> {
  const [table] = await session.rows(
    `SELECT FROM pg_tables WHERE schemaname = 'praxis' AND tablename = 'coordinator'`,
  );
  return table ? (await session.rows<Standing>('SELECT * FROM coordinator'))[0] : undefined;
}

export async function standingOf(session: Session): Promise<Standing | undefined> {
  const standing = await storedStanding(session);
  if (standing) requirePresent(standing.format);
  return standing;
}

export async function requireFit(session: Session): Promise<void> {
  const [server] = await session.rows<{ encoding: string; fsync: string }>(
    `SELECT current_setting('server_encoding') AS encoding, current_setting('fsync') AS fsync`,
  );
  if (server!.encoding !== 'UTF8')
    throw new Error(`its encoding is ${server!.encoding}; make a database with ENCODING 'UTF8'`);
  if (server!.fsync !== 'on')
    throw new Error('its server has fsync off, so a power cut could undo a commit; turn fsync on');
}

/** The server frees the lock of a killed coordinator a moment after its death, so it is waited for. */
export async function lock(session: Session): Promise<void> {
  await session
    .script(`SET lock_timeout = '3s'; SELECT pg_advisory_lock(${LOCK_KEY}); ${SETTINGS}`)
    .catch((error: Error) => {
      throw error.cause === LOCK_NOT_AVAILABLE
        ? new Locked(`${TAKEN}. Stop that one; if its machine has died, try again in a minute`)
        : error;
    });
}

/** With its time of birth, because a process id is given out again. */
const BACKEND = `pid || ' ' || extract(epoch FROM backend_start)`;

async function backendOf(session: Session): Promise<string> {
  const select = `SELECT ${BACKEND} AS backend FROM pg_stat_activity WHERE pid = pg_backend_pid()`;
  return (await session.rows<{ backend: string }>(select))[0]!.backend;
}

export async function create(session: Session): Promise<void> {
  // An administrator may have made the schema for a role that cannot.
  const [schema] = await session.rows(`SELECT FROM pg_namespace WHERE nspname = 'praxis'`);
  await session.script(`${schema ? '' : 'CREATE SCHEMA praxis;'} ${SCHEMA}`);
}

export class Tenure {
  epoch = 0;
  /** The last count of commits that the server gave. */
  #commits = 0;
  readonly #url: string;
  readonly #silenceMs: number;
  /** How many connections in a row were given up as silent. */
  #silences = 0;
  readonly #tie: Tie;
  #session!: Session;
  /** The server's process that last went for the lock on this coordinator's behalf. */
  #backend = '';
  #returning: Promise<Session> | undefined;
  #over: Error | undefined;

  private constructor(url: string, tie: Tie, silenceMs: number) {
    this.#url = url;
    this.#tie = tie;
    this.#silenceMs = silenceMs;
  }

  /** It changes nothing unless every check has passed. */
  static async begin(url: string, tie: Tie, silenceMs: number): Promise<Tenure> {
    const tenure = new Tenure(url, tie, silenceMs);
    const session = await Session.open(url, silenceMs);
    try {
      await requireFit(session);
      tenure.#backend = await backendOf(session);
      await lock(session);
      const standing = await standingOf(session);
      tie.check(standing?.mark, standing?.commits);
      await session.script('BEGIN');
      if (!standing) await create(session);
      await session.script('UPDATE coordinator SET epoch = epoch + 1');
      tenure.epoch = (standing?.epoch ?? 0) + 1;
      tenure.#commits = standing?.commits ?? 0;
      await tie.renew(async (mark) => {
        await session.rows('UPDATE coordinator SET mark = $1', mark);
        await session.script('COMMIT');
      });
      tenure.#keep(session);
      return tenure;
    } catch (error) {
      await session.end();
      throw error;
    }
  }

  counted(commits: number): void {
    this.#commits = commits;
    this.#tie.counted(commits);
  }

  #keep(session: Session): Session {
    session.onLost = () => {
      this.#silences = session.silent ? this.#silences + 1 : 0;
      this.#returnLater();
    };
    return (this.#session = session);
  }

  /** An idle coordinator asks for nothing, and should have its lock all the same. */
  #returnLater(): void {
    const attempt = async (): Promise<Session> => this.session();
    setTimeout(() => void attempt().catch(() => this.#over ?? this.#returnLater()), RETURN_EVERY_MS).unref();
  }

  /** The session that has the lock. */
  session(): Session | Promise<Session> {
    if (this.#over) throw this.#over;
    if (!this.#session.lost) return this.#session;
    return (this.#returning ??= this.#return().finally(() => (this.#returning = undefined)));
  }

  async #return(): Promise<Session> {
    // A commit that is merely very large must get its time in the end.
    const session = await Session.open(this.#url, this.#silenceMs * 2 ** Math.min(this.#silences, 6));
    try {
      // The server may not know yet that the last connection is dead.
      const stale = `SELECT pg_terminate_backend(pid, 2000) FROM pg_stat_activity WHERE ${BACKEND} = $1`;
      await session.rows(stale, this.#backend);
      this.#backend = await backendOf(session);
      await session.script(SETTINGS);
      const [locked] = await session.rows('SELECT WHERE pg_try_advisory_lock($1)', LOCK_KEY);
      this.#requireOwn(await session.rows<Standing>('SELECT * FROM coordinator'));
      if (!locked) throw new Unreachable(TAKEN);
      if (this.#over) throw this.#over;
      return this.#keep(session);
    } catch (error) {
      session.drop();
      throw error;
    }
  }

  #requireOwn([standing]: Standing[]): void {
    if (standing && standing.epoch > this.epoch) throw (this.#over = new Fenced());
    // Going on would leave a hole in the journals. The right server may yet come back.
    if (standing?.epoch !== this.epoch || standing.commits < this.#commits)
      throw new Unreachable(
        'the database lacks commits that it had confirmed, as a copy or a late replica would',
      );
  }

  /** The new mark makes any copy of the database that was taken during this tenure known as one. */
  async end(): Promise<void> {
    const session = this.#session;
    this.#over = new Error('The store is closed.');
    const write = async (mark: string): Promise<void> => {
      const update = 'UPDATE coordinator SET mark = $1 WHERE epoch = $2 RETURNING mark';
      if ((await session.rows(update, mark, this.epoch)).length === 0) throw new Fenced();
    };
    // If this fails, the home accepts both marks.
    if (!session.lost) await this.#tie.renew(write).catch(() => {});
    await session.end().finally(() => this.#tie.release());
  }
}
