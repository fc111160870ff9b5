// The command against a server, through --url.

import { existsSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { PASSPHRASE, stepOf } from '../support/world.ts';
import { errorCode, GATED, HELLO, parsed } from './fixtures.ts';
import { phraseOf, printed, server } from './server.ts';
import { ENTER, needsTerminal, onTerminal } from './terminal.ts';

const LOGIN = ['login', '--passphrase-stdin'];

function keptFiles(home: string): string[] {
  return readdirSync(join(home, 'sign-ins')).map((name) => join(home, 'sign-ins', name));
}

test('with a token, the commands work against the server, and nothing is made at home', async () => {
  const { here, url, world, tokenEnv } = await server({
    'w.yaml': GATED,
    'new.yaml': GATED.replace('shipped', 'sent'),
  });
  const env = { PRAXIS_URL: url, ...(await tokenEnv()) };
  const started = await here.praxis(['run', 'w.yaml', '--json'], { env });
  expect(started.code).toBe(3);
  const id = parsed(started).workOrderId;
  const lines: [string, RegExp][] = [
    ['list', /BY[^]*service:ci/],
    ['status ID', /Starter +service:ci/],
    ['why ID', /praxis approve/],
    ['logs ID draft', /a draft/],
    ['history ID', /draft/],
    ['report ID', /Ship it/],
    ['inbox', /review needs approval/],
    ['whoami', /service:ci[^]*operator/],
    ['schedule list', /No schedules/],
    ['pause ID', /praxis resume/],
    ['resume ID', /praxis wait/],
    ['change ID new.yaml --passphrase-stdin', /echo sent/],
    ['approve ID --passphrase-stdin', /Ship it/],
    ['wait ID', /sent/],
  ];
  for (const [line, said] of lines) {
    const result = await here.praxis(line.replace('ID', id).split(' '), { env, stdin: PASSPHRASE });
    expect(result, line).toMatchObject({ code: 0, stdout: expect.stringMatching(said) });
  }
  expect((await world.praxis.work(id).status()).disposition).toBe('COMPLETED');
  expect(existsSync(here.home)).toBe(false);
});

test('one line of stdin signs in and decides, and the printed commands work as they stand', async () => {
  const { here, remote, world, addUser } = await server();
  await addUser('reviewer', 'approver');
  const work = await world.start(GATED);
  await work.wait();
  const asReviewer = ['--as', 'reviewer', 'approve', work.id, '--passphrase-stdin', '--json'];
  expect(errorCode(await remote(asReviewer, { stdin: 'a wrong one\n' }))).toBe('VERIFICATION_FAILED');
  expect(existsSync(here.home)).toBe(false);

  const approved = await remote(asReviewer.slice(0, -1), { stdin: `${phraseOf('reviewer')}\n` });
  expect(approved).toMatchObject({ code: 0, stdout: expect.stringContaining('Ship it?') });
  const followed = await here.praxis([...printed(approved, 'wait'), '--json']);
  expect(stepOf(parsed(followed), 'review').output).toMatchObject({ by: 'reviewer' });

  const waiting = await remote(['run', 'w.yaml']);
  const again = await here.praxis([...printed(waiting, 'approve'), '--passphrase-stdin'], {
    stdin: phraseOf('reviewer'),
  });
  expect(again.code).toBe(0);
  const missing = await remote(['status', 'nothing']);
  expect(missing.stderr).toMatch(/"praxis --url \S+ list"/);
  expect((await remote(['report', work.id])).stdout).not.toMatch(/praxis [a-z]/);
});

test('a sign-in is kept in a private file, decides nothing by itself, and ends with logout', async () => {
  const { here, remote, url, world } = await server();
  const refused = await remote(['list']);
  expect(refused).toMatchObject({ code: 1, stderr: expect.stringContaining('not signed in') });
  expect(
    await here.praxis([...printed(refused, 'login'), '--passphrase-stdin'], { stdin: PASSPHRASE }),
  ).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('as owner'),
  });
  expect(readdirSync(here.home)).toEqual(['sign-ins']);
  const [file] = keptFiles(here.home);
  expect(statSync(file!).mode & 0o777).toBe(0o600);
  const kept = JSON.parse(readFileSync(file!, 'utf8')) as { token: string };
  expect(Object.keys(kept)).toEqual(['user', 'token', 'expiresAt']);

  const id = parsed(await remote(['run', 'w.yaml', '--json'])).workOrderId;
  expect(errorCode(await remote(['approve', id, '--json']))).toBe('HUMAN_REQUIRED');
  await world.restart();
  expect(parsed(await remote(['whoami', '--json']))).toMatchObject({ principal: { name: 'owner' } });
  const otherAddress = url.replace('localhost', '127.0.0.1');
  expect(errorCode(await here.praxis(['--url', otherAddress, 'list', '--json']))).toBe('UNAUTHENTICATED');

  expect(parsed(await remote(['logout', '--json']))).toEqual({ signedOut: true });
  expect(keptFiles(here.home)).toEqual([]);
  expect(errorCode(await remote(['list', '--json'], { env: { PRAXIS_TOKEN: kept.token } }))).toBe(
    'UNAUTHENTICATED',
  );
  expect(parsed(await remote(['logout', '--json']))).toEqual({ signedOut: false });
});

test('a sign-in that has ended is renewed for the same user, and a damaged one counts as none', async () => {
  const { here, remote, world, addUser } = await server();
  await addUser('lead', 'operator');
  await remote(['--as', 'lead', ...LOGIN], { stdin: phraseOf('lead') });
  await world.decide({ type: 'user.assign', name: 'lead', role: 'approver' });
  const { work } = await world.run(GATED);
  expect(await remote(['approve', work.id, '--passphrase-stdin'], { stdin: phraseOf('lead') })).toMatchObject(
    { code: 0 },
  );
  expect(stepOf(await work.wait(), 'review').output).toMatchObject({ by: 'lead' });

  const [file] = keptFiles(here.home);
  writeFileSync(file!, JSON.stringify({ user: 'lead', token: 'of-yesterday', expiresAt: 1 }));
  expect(
    (await remote(['user', 'recovery-code', '--passphrase-stdin'], { stdin: phraseOf('lead') })).stderr,
  ).toContain('for lead');

  writeFileSync(file!, '{"tok');
  expect(await remote(['list'])).toMatchObject({ code: 1, stderr: expect.stringContaining('not signed in') });
  expect((await remote(LOGIN, { stdin: PASSPHRASE })).code).toBe(0);
});

test("someone who decides at another's terminal leaves no token behind", async () => {
  const { remote, world, addUser } = await server();
  await addUser('reviewer', 'approver');
  await remote(LOGIN, { stdin: PASSPHRASE });
  const { work } = await world.run(GATED);
  const tokens = () => world.praxis.query({ type: 'tokens' });
  const before = await tokens();
  await remote(['--as', 'reviewer', 'approve', work.id, '--passphrase-stdin'], {
    stdin: phraseOf('reviewer'),
  });
  expect(stepOf(await work.wait(), 'review').output).toMatchObject({ by: 'reviewer' });
  expect(await tokens()).toEqual(before);
  expect(parsed(await remote(['whoami', '--json']))).toMatchObject({ principal: { name: 'owner' } });
});

test('an invitation signs in, as a code or as its link, and only once', async () => {
  const { remote, world, url } = await server();
  const { secret } = await world.decide({ type: 'user.invite', name: 'lead', role: 'operator' });
  const redeem = (stdin: string) => remote([...LOGIN, '--code', '--json'], { stdin });
  expect(errorCode(await redeem(`${secret}\nshort\n`))).toBe('INVALID_INPUT');
  expect(errorCode(await redeem(`${secret}\n`))).toBe('BAD_REQUEST');
  const odd = 'two\u2028lines in one';
  expect(parsed(await redeem(`${url}/#invitation=${secret}&user=lead\r\n${odd}\r\n`))).toMatchObject({
    principal: { name: 'lead' },
  });
  expect(errorCode(await redeem(`${secret}\nanother phrase\n`))).toBe('VERIFICATION_FAILED');
  await world.praxis.verify({ type: 'passphrase', user: 'lead', passphrase: odd });

  expect((await remote(['enroll', '--passphrase-stdin'], { stdin: `${odd}\na newer phrase\n` })).code).toBe(
    0,
  );
  expect(
    await world.praxis.verify({ type: 'passphrase', user: 'lead', passphrase: 'a newer phrase' }),
  ).toMatchObject({ user: 'lead' });
});

test('no variable and no PATH goes to a server, unless it is lent by name', async () => {
  const { remote, world, tokenEnv } = await server({
    'place.yaml': 'steps: { a: { run: pwd; echo "$PATH" } }',
    'secret.yaml': 'steps: { a: { run: \'test "$DEPLOY_KEY" = mine\', secrets: [DEPLOY_KEY] } }',
  });
  const env = {
    ...(await tokenEnv()),
    PATH: `/only/here:${process.env.PATH}`,
    DEPLOY_KEY: 'mine',
    OTHER: 'x',
  };
  const place = parsed(await remote(['run', 'place.yaml', '--cwd', world.cwd, '--json'], { env }));
  expect(stepOf(place, 'a').output).toBe(`${world.cwd}\n${process.env.PATH}`);
  expect(await remote(['run', 'place.yaml', '--cwd', join(world.cwd, 'absent')], { env })).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(/absent.*--cwd/),
  });

  const held = parsed(await remote(['run', 'secret.yaml', '--json'], { env }));
  expect(held.holds).toMatchObject([{ reason: 'CREDENTIAL_REQUIRED' }]);
  expect((await remote(['wait', held.workOrderId], { env })).stdout).toContain('--lend NAME');
  await remote(['resume', held.workOrderId], { env });
  expect((await world.praxis.work(held.workOrderId).wait()).holds).toMatchObject([
    { reason: 'CREDENTIAL_REQUIRED' },
  ]);
  await remote(['resume', held.workOrderId, '--lend', 'DEPLOY_KEY'], { env });
  expect((await world.praxis.work(held.workOrderId).wait()).disposition).toBe('COMPLETED');
  expect(
    await remote(['run', 'secret.yaml', '--lend', 'DEPLOY_KEY', '--lend', 'OTHER'], { env }),
  ).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/Not lent +OTHER:/),
  });
});

test('$PRAXIS_TOKEN goes only to its own server, and --home leads away from $PRAXIS_URL', async () => {
  const { here, remote, url, world, tokenEnv } = await server({ 'hello.yaml': HELLO });
  const env = { ...(await tokenEnv()), PRAXIS_URL: url.replace('localhost', '127.0.0.1') };
  expect(await remote(['list'], { env })).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('not signed in'),
  });
  const { work } = await world.run(GATED);
  const local = await here.praxis(['--home', world.home, 'status', work.id], { env });
  expect(await here.praxis([...printed(local, 'approve'), '--show'], { env })).toMatchObject({ code: 0 });
  expect(await here.praxis(['verify'], { env })).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('--home'),
  });
  for (const line of ['validate hello.yaml', 'run hello.yaml --dry-run'])
    expect((await remote(line.split(' '))).code).toBe(0);
  expect(existsSync(here.home)).toBe(false);
});

test.for<[string, RegExp]>([
  ['serve', /"serve".*cannot go through a URL/],
  ['verify', /"verify".*cannot go through a URL/],
  ['demo --yes', /Leave out --url/],
  ['run w.yaml --cwd srv', /absolute path/],
])('with --url, "praxis %s" is bad usage, and says why', async ([line, cause]) => {
  const { here, remote } = await server();
  expect(await remote(line.split(' '))).toEqual({
    code: 2,
    stdout: '',
    stderr: expect.stringMatching(cause),
  });
  expect(existsSync(here.home)).toBe(false);
});

test("doctor looks at the server's machine", async () => {
  const { remote, url, tokenEnv } = await server();
  const { checks } = parsed<{ checks: object[] }>(
    await remote(['doctor', '--json'], { env: await tokenEnv() }),
  );
  expect(checks).toContainEqual({ name: 'server', state: 'ok', detail: url });
  expect(checks).toContainEqual(expect.objectContaining({ name: 'git', state: 'ok' }));
});

test('a server that is gone is named, and no coordinator is started in its place', async () => {
  const { remote, here, url } = await server(undefined, { separate: true });
  await remote(LOGIN, { stdin: PASSPHRASE });
  expect(parsed(await remote(['stop', '--json']))).toEqual({ stopped: true });
  expect(await remote(['list'])).toMatchObject({ code: 1, stderr: expect.stringContaining(url) });
  expect(readdirSync(here.home)).toEqual(['sign-ins']);
});

test('on a terminal a command signs in by itself, and still asks before it decides', async (context) => {
  needsTerminal(context);
  const { here, url, world, addUser } = await server();
  await addUser('reviewer', 'approver');
  const { work } = await world.run(GATED);
  const terminal = onTerminal(here, ['--url', url, 'approve', work.id]);
  await terminal.answer(/Your name/, `reviewer${ENTER}`);
  await terminal.answer(/Your passphrase/, `mistyped${ENTER}`);
  await terminal.answer(/✗[^]*Your passphrase/, phraseOf('reviewer') + ENTER);
  await terminal.answer(/Ship it\?[^]*Go ahead/, 'y');
  expect((await terminal.ended).code).toBe(0);
  expect(stepOf(await work.wait(), 'review').output).toMatchObject({ by: 'reviewer' });
});
