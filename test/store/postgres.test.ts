// What is particular to PostgreSQL: the server's settings, the connection, and whose database it is.

import { cpSync, existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { describe, expect, onTestFinished, test, type TestContext } from 'vitest';
import { tieOf } from '../../src/host/database-tie.ts';
import { PostgresStore } from '../../src/store/postgres.ts';
import { emptyBatch, Fenced, Unreachable, type Batch } from '../../src/store/store.ts';
import { freePort } from '../support/ports.ts';
import { DATABASE_PASSWORD, sql } from '../support/postgres.ts';
import { firstWith, TcpProxy } from '../support/tcp-proxy.ts';
import { eventually, refusal } from '../support/world.ts';
import { newHome, placeAt, postgres } from './place.ts';

const setting = (name: string): Batch => ({ ...emptyBatch(), settings: new Map([[name, name]]) });
const nameOf = (url: string): string => new URL(url).pathname.slice(1);
const HOLDERS = `SELECT pid FROM pg_locks WHERE locktype = 'advisory' AND granted
  AND database = (SELECT oid FROM pg_database WHERE datname = current_database())`;

async function fresh(context: TestContext) {
  const server = await postgres(context);
  const url = await server.database();
  const copyOf = (): Promise<string> => server.database(`TEMPLATE ${nameOf(url)}`);
  return { server, url, copyOf, ...(await placeAt(url)) };
}

describe("the server's settings", () => {
  test('the database of these tests does not sort by bytes', async (context) => {
    expect(await (await fresh(context)).execute(`SELECT 'a' < 'B' AS english`)).toEqual([{ english: true }]);
  });

  test('a commit is on disk when it resolves, though the default is not to wait', async (context) => {
    const { server, url, open, execute } = await fresh(context);
    await execute(`ALTER DATABASE ${nameOf(url)} SET synchronous_commit = off`);
    const store = await open();
    for (const session of ['first', 'second']) {
      await eventually(() => store.commit(setting(session)));
      expect(await store.rows('SHOW synchronous_commit')).toEqual([{ synchronous_commit: 'on' }]);
      await server.stop('crash');
      await server.resume();
    }
    expect(await eventually(() => store.settings(''))).toEqual(['first', 'second']);
  });

  test('other defaults do not matter, and neither do tables of the same names', async (context) => {
    const { url, open, execute } = await fresh(context);
    await execute(`CREATE TABLE public.settings (theirs text); CREATE SCHEMA praxis`);
    for (const value of ['statement_timeout = 1000', 'bytea_output = escape', 'client_encoding = LATIN1'])
      await execute(`ALTER DATABASE ${nameOf(url)} SET ${value}`);
    const store = await open();
    await store.commit(setting('a😀'));
    await store.rows('SELECT pg_sleep(1.2)');
    expect([await store.settings(''), await execute('SELECT * FROM public.settings')]).toEqual([['a😀'], []]);
  });

  test('a server that does not sync, and a database that is not UTF-8, are refused', async (context) => {
    const { server, open, execute } = await fresh(context);
    const latin = await placeAt(await server.database(`ENCODING LATIN1 TEMPLATE template0`));
    await expect(latin.open()).rejects.toMatchObject(refusal('UNAVAILABLE', 'encoding is LATIN1'));
    async function setFsync(fsync: string): Promise<void> {
      await sql(server.url, `ALTER SYSTEM SET fsync = ${fsync}`);
      await sql(server.url, 'SELECT pg_reload_conf()');
      await eventually(async () => expect(await execute('SHOW fsync')).toEqual([{ fsync }]));
    }
    await setFsync('off');
    onTestFinished(() => setFsync('on'));
    await expect(open()).rejects.toMatchObject(refusal('UNAVAILABLE', 'fsync off'));
  });
});

describe('the connection', () => {
  test('a commit is one round trip, even the first of its shape', async (context) => {
    const proxy = await TcpProxy.before((await fresh(context)).url);
    const store = await (await placeAt(proxy.url)).open();
    const sent: Buffer[] = [];
    proxy.plan('cut before', (bytes) => sent.push(bytes) < 0);
    const journal = [{ root: 1, seq: 1, hash: '', body: '' }];
    await store.commit({ ...setting('a'), journal, results: [{ root: 1, key: 'k' }], delivered: ['n'] });
    // Each message is a letter and a length.
    let letters = '';
    for (let rest = Buffer.concat(sent); rest.length > 0; rest = rest.subarray(1 + rest.readInt32BE(1)))
      letters += String.fromCharCode(rest[0]!);
    expect(letters).toBe('PBDES');
  });

  test('an idle store takes its lock again by itself', async (context) => {
    const { open, execute } = await fresh(context);
    await open();
    const before = await execute(HOLDERS);
    expect(
      await execute(`SELECT pg_terminate_backend(pid, 10000) FROM (${HOLDERS}) AS holders`),
    ).toHaveLength(1);
    await eventually(async () => expect(await execute(HOLDERS)).toHaveLength(1));
    expect(await execute(HOLDERS)).not.toEqual(before);
  });

  test('a server that falls silent is given up, and its session is ended to get the lock back', async (context) => {
    const { url, home } = await fresh(context);
    const proxy = await TcpProxy.before(url);
    const store = await PostgresStore.open(proxy.url, tieOf(home), 3000);
    onTestFinished(() => store.close());
    proxy.plan('silence after', firstWith('unheard'));
    await expect(store.commit(setting('unheard'))).rejects.toThrow('no answer in 3 s');
    await eventually(() => store.commit(setting('unheard')));
    expect(await store.settings('')).toEqual(['unheard']);
  });

  test('a copy of the home is kept out by the lock, and fences the first if it gets in', async (context) => {
    const { url } = await fresh(context);
    const proxy = await TcpProxy.before(url);
    const original = await placeAt(proxy.url);
    const first = await original.open();
    const copy = await placeAt(url);
    cpSync(original.home.databaseMark, copy.home.databaseMark);
    await expect(copy.open()).rejects.toMatchObject(
      refusal('UNAVAILABLE', 'another coordinator has its lock'),
    );
    proxy.refusing = true;
    proxy.cut();
    const second = await copy.open();
    proxy.refusing = false;
    await expect(first.commit(setting('late'))).rejects.toThrow(Fenced);
    await expect(first.settings('')).rejects.toThrow(Fenced);
    await first.close();
    await second.close();
    await expect(original.open()).rejects.toMatchObject(refusal('UNAVAILABLE', 'not as this home left it'));
  });

  test('a database that comes back without confirmed commits is not used, then or after a restart', async (context) => {
    const { open, execute } = await fresh(context);
    const store = await open();
    await store.commit(setting('confirmed'));
    await execute('DELETE FROM settings; UPDATE coordinator SET commits = commits - 1');
    await execute(`SELECT pg_terminate_backend(pid, 10000) FROM (${HOLDERS}) AS holders`);
    await expect(store.settings('')).rejects.toThrow(Unreachable);
    await expect(store.commit(setting('next'))).rejects.toThrow('lacks commits that it had confirmed');
    await store.close();
    await expect(open()).rejects.toMatchObject(refusal('UNAVAILABLE', "lacks 1 of this home's commits"));
    expect(await execute('SELECT * FROM settings')).toEqual([]);
  });
});

describe('whose database it is', () => {
  test("another home's is refused untouched, by a new home and by a used one", async (context) => {
    const { url, open, execute } = await fresh(context);
    const used = await fresh(context);
    for (const opening of [open, used.open]) await (await opening()).close();
    const before = [await execute('SELECT * FROM coordinator'), readFileSync(used.home.databaseMark, 'utf8')];
    for (const stranger of [await placeAt(url), await placeAt(url, used.home)]) {
      await expect(stranger.open()).rejects.toMatchObject(refusal('UNAVAILABLE', 'another home'));
      await expect(stranger.read()).rejects.toMatchObject(refusal('UNAVAILABLE', 'another home'));
    }
    expect([
      await execute('SELECT * FROM coordinator'),
      readFileSync(used.home.databaseMark, 'utf8'),
    ]).toEqual(before);
  });

  test('a database that has moved is taken; an older copy and an empty one are not', async (context) => {
    const { server, home, open, copyOf } = await fresh(context);
    await (await open()).close();
    const older = await placeAt(await copyOf(), home);
    await (await open()).close();
    const empty = await placeAt(await server.database(), home);
    await expect(older.open()).rejects.toMatchObject(refusal('UNAVAILABLE', 'older copy'));
    await expect(empty.open()).rejects.toMatchObject(refusal('UNAVAILABLE', 'it is empty'));
    expect(await empty.execute(`SELECT FROM pg_namespace WHERE nspname = 'praxis'`)).toEqual([]);
    expect((await (await placeAt(await copyOf(), home)).open()).epoch).toBe(3);
  });

  test.for(['cut before', 'cut after'] as const)(
    'an opening that is %s its COMMIT can be tried again',
    async (mishap, context) => {
      const proxy = await TcpProxy.before((await fresh(context)).url);
      const { open } = await placeAt(proxy.url);
      for (const opening of [1, 2]) {
        proxy.plan(mishap, firstWith('COMMIT\0'));
        await expect(open()).rejects.toMatchObject(refusal('UNAVAILABLE'));
        const store = await open();
        expect(store.epoch).toBe(mishap === 'cut before' ? opening : 2 * opening);
        await store.close();
      }
    },
  );

  test('a home with records keeps its kind of store', async (context) => {
    const { url, home, open } = await fresh(context);
    const onSqlite = await placeAt(undefined);
    const store = await onSqlite.open();
    await store.commit(setting('user'));
    await store.close();
    const gained = await placeAt(url, onSqlite.home);
    for (const opening of [gained.open, gained.read])
      await expect(opening()).rejects.toMatchObject(refusal('INVALID_CONFIG', /praxis\.db.*take a backup/));

    // An empty store, as `doctor` leaves one, is no obstacle.
    const lost = await placeAt(undefined, home);
    await (await lost.open()).close();
    await (await open()).close();
    for (const opening of [lost.open, lost.read])
      await expect(opening()).rejects.toMatchObject(refusal('INVALID_CONFIG', '"database" is missing'));
  });
});

describe('the URL', () => {
  test('one that is wrong is refused with the cause and without its password, and changes nothing', async (context) => {
    const { url } = await fresh(context);
    const varied = (parts: Partial<URL>): string => Object.assign(new URL(url), parts).href;
    const cases: [string, string, string][] = [
      [varied({ password: `${DATABASE_PASSWORD}x` }), 'UNAVAILABLE', 'password authentication failed'],
      [varied({ password: '' }), 'UNAVAILABLE', 'password'],
      [varied({ pathname: 'absent' }), 'UNAVAILABLE', 'database "absent" does not exist'],
      [varied({ pathname: 'postgres' }), 'UNAVAILABLE', 'permission denied for database postgres'],
      [varied({ port: String(await freePort()) }), 'UNAVAILABLE', 'ECONNREFUSED'],
      [varied({ search: 'sslmode=verify-full' }), 'UNAVAILABLE', 'does not support SSL'],
      [varied({ pathname: '' }), 'INVALID_CONFIG', 'names no database'],
      [url.replace('postgresql', 'mysql'), 'INVALID_CONFIG', 'expected postgresql://'],
      [`host=127.0.0.1 password=${DATABASE_PASSWORD}`, 'INVALID_CONFIG', 'expected postgresql://'],
      ...['/', '#', '?', '%'].flatMap((mark) =>
        [
          `${DATABASE_PASSWORD}${mark}`,
          `12${mark}${DATABASE_PASSWORD}`,
          `a@127.0.0.1${mark}${DATABASE_PASSWORD}`,
        ].map((password): [string, string, string] => [
          url.replace(DATABASE_PASSWORD, password),
          'INVALID_CONFIG',
          'percent-encoded',
        ]),
      ),
    ];
    for (const [database, code, cause] of cases) {
      const { home, open } = await placeAt(database);
      const error = (await open().catch((thrown: unknown) => thrown)) as Error;
      expect(error, database).toMatchObject(refusal(code, cause));
      expect(error.stack).not.toContain(DATABASE_PASSWORD);
      expect(readdirSync(home.root).filter((name) => name !== 'coordinator.lock')).toEqual([]);
    }
  });

  test('it may come from a file as people save one, with any password', async (context) => {
    const { server, url } = await fresh(context);
    await sql(server.url, `CREATE ROLE odd LOGIN PASSWORD 'p@ss/w:r#d% é' IN ROLE praxis`);
    const odd = url.replace(`praxis:${DATABASE_PASSWORD}`, `odd:${encodeURIComponent('p@ss/w:r#d% é')}`);
    const home = newHome();
    writeFileSync(`${home.root}/url`, `\uFEFF${odd} \r\n`);
    writeFileSync(home.config, 'database: { file: url }');
    await (await placeAt(undefined, home)).open();
    expect([existsSync(home.databaseMark), existsSync(home.database)]).toEqual([true, false]);
  });
});
