// A home on PostgreSQL, as its operator meets it.

import { symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import type { Check } from '../../src/cli/render/checks.ts';
import { readConfig } from '../../src/host/config.ts';
import { verifyHome } from '../../src/host/verify.ts';
import { parsed } from '../cli/fixtures.ts';
import { praxis } from '../support/cli.ts';
import { blockIn, projectFile } from '../support/docs.ts';
import { needs } from '../support/needs.ts';
import { DATABASE_PASSWORD, sql } from '../support/postgres.ts';
import { firstWith, TcpProxy } from '../support/tcp-proxy.ts';
import { holdsOf, refusal, stepOf, World } from '../support/world.ts';
import { newHome, postgres } from './place.ts';

const GUIDE = projectFile('docs/operations.md')
  .split(/^## /m)
  .find((section) => section.startsWith('PostgreSQL\n'))!;

async function databaseCheck(world: World): Promise<string> {
  const { checks } = parsed<{ checks: Check[] }>(await praxis(['doctor', '--json'], world));
  const { state, detail } = checks.find(({ name }) => name === 'database')!;
  return `${state}: ${detail}`;
}

test("the guide's steps give a home on PostgreSQL, which doctor and verify check", async (context) => {
  const server = await postgres(context);
  const statements = blockIn(GUIDE, 'sql')
    .replaceAll(/praxis\b/g, 'guide')
    .replace('PASSWORD_HERE', DATABASE_PASSWORD);
  for (const statement of statements.trim().split('\n')) await sql(server.url, statement);
  const direct = `postgresql://guide:${DATABASE_PASSWORD}@127.0.0.1:${server.port}/guide`;
  const proxy = await TcpProxy.before(direct);
  const world = await World.create({ config: blockIn(GUIDE, 'yaml'), database: false, separate: true });
  writeFileSync(join(world.home, parse(blockIn(GUIDE, 'yaml')).database.file as string), `${proxy.url}\n`);

  proxy.refusing = true;
  expect(await databaseCheck(world)).toMatch(
    /^broken: Cannot open postgresql:\/\/guide@127.0.0.1:\d+\/guide: /,
  );
  proxy.refusing = false;
  expect(await databaseCheck(world)).toBe('ok: PostgreSQL answers.');
  const { work } = await world.run({ steps: { hello: { run: 'echo hi' } } });
  expect(await praxis(['verify'], world)).toMatchObject({ code: 0 });

  // A lost connection is no damage.
  proxy.plan('cut before', firstWith('FROM journal WHERE'));
  await expect(verifyHome(world.praxis.home, undefined)).rejects.toMatchObject(refusal('UNAVAILABLE'));
  proxy.refusing = true;
  proxy.cut();
  expect(await databaseCheck(world)).toMatch(/^broken: The store cannot be read/);
  proxy.refusing = false;

  world.damaged = true;
  await sql(direct, `UPDATE journal SET body = replace(body, '"hi"', '"ho"')`);
  expect(await praxis(['verify'], world)).toMatchObject({
    code: 1,
    stdout: expect.stringContaining(`of the journal of ${work.id} is altered`),
  });
});

test('from an older copy of the database, the way in the guide holds the work and repeats nothing', async (context) => {
  const server = await postgres(context);
  const database = await server.database();
  const world = await World.create({ database, separate: true });
  const { work } = await world.run({
    steps: { hear: { wait: { signal: 'go' } }, send: { needs: 'hear', run: 'echo sent >> ledger' } },
  });
  await world.praxis.stop();
  const copy = await server.database(`TEMPLATE ${new URL(database).pathname.slice(1)}`);
  await work.signal('go');
  await work.wait();
  await world.praxis.stop();

  writeFileSync(world.praxis.home.config, `database: ${copy}`);
  const { message } = await work.status().then(
    () => new Error('It was taken.'),
    (error: Error) => error,
  );
  writeFileSync(world.praxis.home.databaseMark, `${/mark is ([\w-]+)/.exec(message)![1]}\n`);
  const saved = join(world.root, 'saved');
  expect(await praxis(['backup', saved], world)).toMatchObject({ code: 0 });
  const next = await World.create({ database: await server.database(), separate: true });
  expect(await praxis(['restore', saved], next)).toMatchObject({ code: 0 });
  const restored = next.praxis.work(work.id);
  await restored.signal('go');
  expect(holdsOf(await restored.wait())).toEqual([expect.stringMatching(/^RESTORE/)]);
  expect(world.ledger()).toEqual(['sent']);
});

test.for(['a file', 'a linked config'])(
  'a confined step cannot read a URL that is in %s',
  async (where, context) => {
    needs(context, 'bubblewrap');
    const url = await (await postgres(context)).database();
    const world = await World.create({ database: false, separate: true, files: { plain: 'readable' } });
    const { config } = world.praxis.home;
    const file = join(world.cwd, 'secret');
    writeFileSync(file, where === 'a file' ? url : `database: ${url}`);
    if (where === 'a file') writeFileSync(config, `database: { file: ${file} }`);
    else symlinkSync(file, config);
    const look = {
      run: `cat plain secret ${config} /proc/*/environ /proc/*/cmdline 2>&1 | tr -d '\\0'; true`,
    };
    const { status } = await world.run({ sandbox: true, workspace: 'directory', steps: { look } });
    expect(stepOf(status, 'look').output).toContain('readable');
    expect(stepOf(status, 'look').output).not.toContain(DATABASE_PASSWORD);
  },
);

test("a step cannot borrow the URL from the coordinator's environment", async (context) => {
  const url = await (await postgres(context)).database();
  const world = await World.create({ config: 'database: { env: THE_URL }', database: false, separate: true });
  const env = { THE_URL: url, OTHER: 'from the coordinator' };
  const tell = {
    needs: 'hear',
    run: 'echo "$THE_URL$OTHER" >> ledger',
    secrets: ['THE_URL'],
    onFailure: 'continue',
  };
  const prepared = await world.prepared({
    steps: { hear: { wait: { signal: 'go' } }, tell, other: { ...tell, secrets: ['OTHER'] } },
  });
  const start = () => praxis(['list'], { home: world.home, env });
  world.damaged = true;
  await start();
  const credentials = { THE_URL: 'pretended', OTHER: 'pretended' };
  const { workOrderId } = await world.praxis.command(
    { type: 'start', ...prepared, inputs: {} },
    { credentials },
  );
  await world.praxis.stop();
  await start();
  await world.praxis.work(workOrderId!).signal('go');
  await world.praxis.work(workOrderId!).wait();
  expect(world.ledger()).toEqual(['from the coordinator']);
});

test('a slip in the config does not show the password', async () => {
  const home = newHome();
  const url = `postgresql://praxis:${DATABASE_PASSWORD}@127.0.0.1/praxis`;
  const slips = [
    `database:${url}`,
    `database:${url}\nport: 7700`,
    `{ database:${url} }`,
    `database: { ${url} }`,
    `database: { url: ${url} }`,
    `database: { file: x, ${url} }`,
    `database: "${url}`,
    `database: "${url.replace('open', '\\qopen')}"`,
    `database: [${url}]`,
    `database: *${url}`,
    `database: |${url}`,
    `database: 'x' ${url}`,
    `database:\n  password: ${DATABASE_PASSWORD}`,
    `database:`,
  ];
  for (const text of slips) {
    writeFileSync(home.config, text);
    const error = await readConfig(home.config).catch((thrown: unknown) => thrown);
    expect.soft(error, text).toMatchObject(refusal('INVALID_CONFIG', 'config.yaml:'));
    expect.soft((error as Error).message, text).not.toContain('sesame');
  }
});
