// What goes through a browser: the console's link, and logins at a real OIDC provider.

import { once } from 'node:events';
import { get } from 'node:https';
import { join } from 'node:path';
import { generate } from 'selfsigned';
import { expect, test } from 'vitest';
import { Praxis } from '../../src/index.ts';
import { BIN, project, startProgram, type StartedCli } from '../support/cli.ts';
import { logIn, startProvider } from '../support/oidc.ts';
import { freePort } from '../support/ports.ts';
import { eventually, PASSPHRASE, stepOf } from '../support/world.ts';
import { errorCode, GATED, parsed } from './fixtures.ts';
import { server } from './server.ts';
import { DOWN, ENTER, needsTerminal, onTerminal, openedPages, recordingBrowser } from './terminal.ts';

const LINK = /http:\/\/localhost:\d+\/#link=[\w-]+(?=\s)/;
const LOGIN_PAGE = /http:\/\/127\S+(?=\s)/;

/** As the console does. */
async function followLink(link: string): Promise<Praxis> {
  const [url, code] = link.split('/#link=');
  const visitor = new Praxis({ url });
  const { token } = await visitor.signIn({ type: 'link', code: code! }).finally(() => visitor.close());
  return new Praxis({ url, token });
}

async function withProvider() {
  const port = await freePort();
  const provider = await startProvider(`http://localhost:${port}`);
  const served = await server(undefined, { config: `port: ${port}\n${provider.config}` });
  await served.world.decide({
    type: 'user.invite',
    name: 'lead',
    role: 'approver',
    email: 'lead@example.com',
  });
  return served;
}

/** Logs in at the address that is printed next, and follows the redirects to the command's listener. */
async function browse(command: StartedCli, login: string): Promise<string> {
  const [page] = await command.sees(LOGIN_PAGE);
  expect(await (await fetch(await logIn(page, login))).text()).toContain('terminal');
  return page;
}

test('ui prints a link that works once, and with no terminal opens nothing', async () => {
  const here = project();
  const env = recordingBrowser(here);
  const plain = await here.praxis(['ui'], { env });
  expect(plain).toEqual({ code: 0, stdout: expect.stringMatching(`^${LINK.source}\n$`), stderr: '' });
  const { url, ...rest } = parsed<{ url: string }>(await here.praxis(['ui', '--json'], { env }));
  expect(rest).toEqual({});
  const console = await followLink(url);
  expect((await console.query({ type: 'whoami' })).principal.name).toBe('operator');
  await console.close();
  await expect(followLink(url)).rejects.toMatchObject({ code: 'UNAUTHENTICATED' });
  expect(openedPages(here)).toEqual([]);
});

test('on a terminal ui opens the link that it prints, unless JSON is asked for', async (context) => {
  needsTerminal(context);
  const here = project();
  await onTerminal(here, ['ui', '--json']).ended;
  const terminal = onTerminal(here, ['ui']);
  const [link] = await terminal.sees(LINK);
  await eventually(() => expect(openedPages(here)).toEqual([link]));
  expect((await terminal.ended).code).toBe(0);
});

test('the demo can be looked at in the console, at its gate and after its end', async (context) => {
  needsTerminal(context);
  const terminal = onTerminal(project(), ['demo']);
  const look = async (): Promise<unknown> => {
    const console = await followLink((await terminal.sees(LINK))[0]);
    const { workOrders } = await console
      .query({ type: 'list', filter: 'all' })
      .finally(() => console.close());
    return workOrders;
  };
  expect(await look()).toMatchObject([{ name: 'demo', disposition: null }]);
  await terminal.answer(/Later/, ENTER);
  await terminal.answer(/Look at this run/, 'y');
  expect(await look()).toMatchObject([{ name: 'demo', disposition: 'COMPLETED' }]);
  await terminal.answer(/End the demo/, ENTER);
  expect((await terminal.ended).code).toBe(0);
});

test('login goes through the provider, and refuses a stranger and the wrong user', async () => {
  const { here, url, remote } = await withProvider();
  const login = async (name: string, flags = '') => {
    const line = `exec "$0" "$1" --url ${url} login --oidc ${flags} 2>&1`;
    const command = startProgram('sh', ['-c', line, process.execPath, BIN], {
      ...here,
      env: recordingBrowser(here),
    });
    await browse(command, name);
    return command.ended;
  };
  expect(await login('stranger')).toMatchObject({
    code: 1,
    stdout: expect.stringContaining('stranger@example.com'),
  });
  expect(await login('lead', '--as owner')).toMatchObject({
    code: 1,
    stdout: expect.stringContaining("not owner's"),
  });
  expect(errorCode(await remote(['whoami', '--json']))).toBe('UNAUTHENTICATED');
  expect(await login('lead')).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('as lead (approver)'),
  });
  expect(parsed(await remote(['whoami', '--json']))).toMatchObject({
    principal: { name: 'lead' },
    methods: ['oidc'],
  });
  expect(openedPages(here)).toEqual([]);
});

test('at a gateway the browser is the only way in, and its certificate must be trusted', async () => {
  const [port, altNames] = [await freePort(), [{ type: 2 as const, value: 'localhost' }]];
  const url = `https://localhost:${port}`;
  const pair = await generate([{ name: 'commonName', value: 'localhost' }], {
    algorithm: 'sha256',
    extensions: [{ name: 'subjectAltName', altNames }],
  });
  const tls = project({ cert: pair.cert, key: pair.private }).cwd;
  const gateway = { url, address: '127.0.0.1', cert: join(tls, 'cert'), key: join(tls, 'key') };
  const config = `gateway: ${JSON.stringify(gateway)}\n${(await startProvider(url)).config}`;
  const { here, world } = await server({ 'w.yaml': GATED }, { config });
  await world.decide({ type: 'user.invite', name: 'lead', role: 'operator', email: 'lead@example.com' });
  expect((await here.praxis(['--url', url, 'login'])).stderr).toContain('certificate');

  const env = { PRAXIS_URL: url, NODE_EXTRA_CA_CERTS: gateway.cert };
  expect((await here.praxis(['login', '--passphrase-stdin'], { env, stdin: PASSPHRASE })).stderr).toContain(
    'browser only',
  );
  const login = startProgram('sh', ['-c', 'exec "$0" "$1" login 2>&1', process.execPath, BIN], {
    ...here,
    env,
  });
  const callback = await logIn((await login.sees(LOGIN_PAGE))[0], 'lead');
  const [onward] = await once(get(callback, { ca: pair.cert }), 'response');
  await fetch(onward.resume().headers.location);
  expect((await login.ended).code).toBe(0);
  expect(parsed(await here.praxis(['run', 'w.yaml', '--json'], { env }))).toMatchObject({
    startedBy: 'lead',
    gates: [{ step: 'review' }],
  });
});

test('a user with only OIDC decides by a fresh login, and only at a terminal', async (context) => {
  needsTerminal(context);
  const { here, url, remote, world } = await withProvider();
  const { work } = await world.run(GATED);
  const listing = onTerminal(here, ['--url', url, 'list']);
  await listing.answer(/In the browser/, DOWN + ENTER);
  await browse(listing, 'lead');
  expect(await listing.ended).toMatchObject({ code: 0, stdout: expect.stringContaining(work.id) });
  for (const flags of [[], ['--passphrase-stdin']]) {
    expect(await remote(['approve', work.id, ...flags], { stdin: PASSPHRASE })).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('verified in a browser'),
    });
  }

  const approving = onTerminal(here, ['--url', url, 'approve', work.id]);
  await approving.answer(/Ship it\?[^]*Go ahead/, 'y');
  const page = await browse(approving, 'lead');
  expect(new URL(page).searchParams.get('prompt')).toBe('login');
  expect((await approving.ended).code).toBe(0);
  await eventually(() => expect(openedPages(here)).toContain(page));
  await work.wait();
  expect(await world.history(work, 'human.decided')).toMatchObject([
    { event: { by: 'lead', method: 'oidc' } },
  ]);
});

test('a wait for a login ignores other pages, and ends when the gate is decided elsewhere', async (context) => {
  needsTerminal(context);
  const { here, world } = await withProvider();
  const { work } = await world.run(GATED);
  const terminal = onTerminal(here, ['--home', world.home, '--as', 'lead', 'wait', work.id]);
  await terminal.answer(/Later/, ENTER);
  await terminal.answer(/Go ahead/, 'y');
  const callback = await logIn((await terminal.sees(LOGIN_PAGE))[0], 'lead');
  const listener = new URL((await fetch(callback, { redirect: 'manual' })).headers.get('location')!);
  expect((await fetch(`${listener.origin}/?code=other`)).status).toBe(404);
  await world.approve(work);
  expect(await terminal.ended).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('settled elsewhere'),
  });
});

test("in a home, another user's login decides nothing for the one who is named", async (context) => {
  needsTerminal(context);
  const { here, world } = await withProvider();
  await world.decide({ type: 'user.invite', name: 'other', role: 'approver', email: 'other@example.com' });
  const { work } = await world.run(GATED);
  const terminal = onTerminal(here, ['--home', world.home, '--as', 'lead', 'approve', work.id]);
  await terminal.answer(/Go ahead/, 'y');
  await browse(terminal, 'other');
  await terminal.answer(/verifies other, and not lead[^]*Go ahead/, 'y');
  await browse(terminal, 'lead');
  expect((await terminal.ended).code).toBe(0);
  expect(stepOf(await work.wait(), 'review').output).toMatchObject({ by: 'lead' });
});
