// Users, tokens, the audit log and the contract gate, in a home.

import { expect, test } from 'vitest';
import { Praxis } from '../../src/index.ts';
import type { AuditEntry, TokenView, UserView } from '../../src/protocol/identity.ts';
import type { WorkOrderView } from '../../src/protocol/views.ts';
import { Authenticator } from '../access/authenticator.ts';
import { clientAt } from '../access/team.ts';
import { praxis, project, type CliOptions } from '../support/cli.ts';
import { PASSPHRASE, stepOf, World } from '../support/world.ts';
import { decide, errorCode, ESC, GATED, HELLO, parsed, runUntilWaiting } from './fixtures.ts';
import { phraseOf, printed, server } from './server.ts';
import { ENTER, needsTerminal, onTerminal } from './terminal.ts';

const DAY_MS = 24 * 60 * 60_000;

function commandsOf(world: World) {
  const cli = (line: string, options?: Partial<CliOptions>) =>
    praxis(line.split(' '), { home: world.home, cwd: world.cwd, ...options });
  return { cli, proved: (line: string, stdin = PASSPHRASE) => cli(`${line} --passphrase-stdin`, { stdin }) };
}

async function home(options?: Parameters<typeof World.create>[0]) {
  const world = await World.create(options);
  await world.enroll();
  return { world, ...commandsOf(world) };
}

test('a user is invited, decides under --as, and is demoted, reset and removed', async () => {
  const { world, cli, proved } = await home();
  const invited = await proved('user invite reviewer --role approver');
  expect(invited.stdout).toMatch(/^code_\S+\n$/);
  expect(invited.stderr).toContain(`/#invitation=${invited.stdout.trim()}&user=reviewer`);
  const { work } = await world.run(GATED.replace('approve:', 'approvers: [reviewer], approve:'));
  const approve = `approve ${work.id} --json`;
  expect((await proved(`${approve} --as reviewer`)).stdout).toContain('has not taken up the invitation');
  expect(errorCode(await proved(`${approve} --as nobody`))).toBe('NOT_FOUND');

  const redeemed = await proved(printed(invited, 'enroll').join(' '), invited.stdout + phraseOf('reviewer'));
  expect(redeemed).toMatchObject({ code: 0, stdout: expect.stringContaining('--as reviewer') });
  expect(parsed(await cli('token list --json'))).toEqual({ tokens: [] });
  expect(errorCode(await proved(approve))).toBe('NOT_AN_APPROVER');
  expect(errorCode(await proved(`${approve} --as reviewer`))).toBe('VERIFICATION_FAILED');
  expect((await proved(`${approve} --as reviewer`, phraseOf('reviewer'))).code).toBe(0);
  expect(stepOf(await work.wait(), 'review').output).toMatchObject({ by: 'reviewer' });
  expect(errorCode(await proved('user invite more --json --as reviewer', phraseOf('reviewer')))).toBe(
    'FORBIDDEN',
  );

  await proved('user assign reviewer --role viewer --email reviewer@example.com');
  expect((await cli('user list')).stdout).toMatch(/reviewer +viewer +reviewer@example.com +passphrase/);
  expect((await proved('user reset reviewer')).stdout).toMatch(/^code_\S+\n$/);
  expect((await cli('user list')).stdout).toMatch(/reviewer.*invited until/);
  await proved('user remove reviewer');
  expect(parsed<{ users: UserView[] }>(await cli('user list --json')).users).toMatchObject([
    { name: 'owner' },
  ]);
  expect(errorCode(await proved('user remove owner --json'))).toBe('WRONG_STATE');
  expect((await proved('user invite no/name')).code).toBe(2);
});

test('the first decision enrols the owner under --as, and a new passphrase keeps that name', async () => {
  const here = project({ 'w.yaml': GATED });
  await decide(here, ['approve', await runUntilWaiting(here, 'w.yaml'), '--as', 'lead'], PASSPHRASE);
  expect((await decide(here, ['enroll'], `${PASSPHRASE}\na newer phrase`)).stdout).toContain('for lead');
  expect((await decide(here, ['enroll', '--as', 'chief'], 'a newer phrase\nthe newest phrase')).code).toBe(0);
  expect((await here.praxis(['whoami'])).stdout).toMatch(/operator \(service\)[^]*as chief, by passphrase/);
});

test('a token is printed once and alone, reaches what it was made for, and ends when revoked', async () => {
  const { world, remote } = await server();
  const { cli, proved } = commandsOf(world);
  const [one, other] = [await world.start(GATED), await world.start(GATED)];
  expect(errorCode(await cli('token create ci --json'))).toBe('HUMAN_REQUIRED');
  const made = await proved(`token create ci --work-order ${one.id} --expires 2h`);
  expect(made).toMatchObject({
    stdout: expect.stringMatching(/^\S+\n$/),
    stderr: expect.stringContaining('2 hours'),
  });
  const env = { PRAXIS_TOKEN: made.stdout.trim() };
  expect((await remote(['status', one.id], { env })).code).toBe(0);
  expect((await remote(['inbox'], { env })).code).toBe(0);
  for (const line of [`status ${other.id}`, `cancel ${one.id}`])
    expect(errorCode(await remote([...line.split(' '), '--json'], { env }))).toBe('FORBIDDEN');

  expect((await cli('whoami', { env })).stdout).toContain('service:ci');

  await proved('token create helper --agent');
  const { tokens } = parsed<{ tokens: TokenView[] }>(await cli('token list --json'));
  expect(tokens).toMatchObject([
    { name: 'agent:helper', kind: 'AGENT', role: 'operator' },
    { name: 'service:ci', kind: 'SERVICE', role: 'viewer', onlyWorkOrder: one.id },
  ]);
  const [listed, audit] = [await cli('token list'), await cli('audit --material')];
  expect(listed.stdout).toContain(tokens[1]!.tokenId);
  expect(audit.stdout).toMatch(
    /owner \(passphrase\): Made token.*service:ci[^]*Make a token for service:ci\?/,
  );
  expect(made.stderr + listed.stdout + audit.stdout).not.toContain(env.PRAXIS_TOKEN);

  expect((await cli(`token revoke ${tokens[1]!.tokenId}`)).code).toBe(0);
  expect(await remote(['status', one.id], { env })).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('$PRAXIS_TOKEN was refused'),
  });
  expect(parsed<{ entries: AuditEntry[] }>(await cli('audit --json')).entries[0]).toMatchObject({
    action: 'token.revoke',
  });
});

test('a user with only a passkey is sent to the console', async () => {
  const { world, url } = await server();
  const { secret } = await world.decide({ type: 'user.invite', name: 'lead', role: 'approver' });
  const newPasskey = await new Authenticator().create(clientAt(url), 'lead');
  await world.praxis.signIn({ type: 'invitation', code: secret!, newPasskey });
  const { work } = await world.run(GATED);
  const { cli, proved } = commandsOf(world);
  const refused = await proved(`approve ${work.id} --as lead`);
  expect(refused).toMatchObject({ code: 1, stderr: expect.stringContaining('lead has only a passkey') });
  expect((await cli(printed(refused, 'ui').join(' '))).stdout).toContain(`${url}/#link=`);
});

test('a recovery code replaces a lost passphrase', async () => {
  const { proved } = await home();
  const { stdout: code } = await proved('user recovery-code');
  expect((await proved('enroll --code', `${code}a newer phrase`)).code).toBe(0);
  expect(errorCode(await proved('token create ci --json'))).toBe('VERIFICATION_FAILED');
  expect((await proved('token create ci', 'a newer phrase')).code).toBe(0);
});

test("inbox and doctor warn of an owner's recovery, until it is canceled or used", async () => {
  const { world, cli, proved } = await home();
  const { stdout: stolen } = await cli('user recover owner');
  const inbox = await cli('inbox');
  expect(inbox.stderr).toContain('asked to recover the credential of owner');
  expect(parsed<{ checks: object[] }>(await cli('doctor --json')).checks).toContainEqual(
    expect.objectContaining({ name: 'recovery', state: 'warning' }),
  );
  const redeem = (code: string) => proved('enroll --code --json', `${code}a newer phrase`);
  expect(errorCode(await redeem(stolen))).toBe('WRONG_STATE');
  const cancel = printed(inbox, 'user').join(' ');
  expect((await proved(cancel, 'a wrong one')).code).toBe(1);
  expect((await proved(cancel)).code).toBe(0);
  expect((await cli('inbox')).stderr).toBe('');

  const { stdout: own } = await cli('user recover owner');
  world.moveClock(3 * DAY_MS + 1000);
  expect(errorCode(await redeem(stolen))).toBe('VERIFICATION_FAILED');
  expect(parsed(await redeem(own))).toMatchObject({ user: 'owner' });
  expect((await cli('doctor')).stdout).not.toContain('recover');
});

test('history shows what the human saw, with the digest of a diff in place of its text', async () => {
  const { world, cli } = await home({ git: true });
  const { work } = await world.run(GATED.replace('echo a draft', 'echo private > file; echo a draft'));
  const [diff] = (await world.praxis.challenge({ type: 'approve', workOrderId: work.id })).material.diffs;
  await world.approve(work);
  expect((await cli(`history ${work.id}`)).stdout).not.toContain('│');
  const { stdout } = await cli(`history ${work.id} --material`);
  expect(stdout).toMatch(
    new RegExp(`owner gave "approve"[^]*Ship it\\?[^]*│ a draft[^]*tree ${diff!.tree}[^]*SHA-256`),
  );
  expect(stdout).not.toContain('private');
  const { entries } = parsed<{ entries: { material?: object }[] }>(
    await cli(`history ${work.id} --material --json`),
  );
  expect(entries.filter(({ material }) => material)).toMatchObject([
    { type: 'human.decided', material: { step: 'review' } },
  ]);
});

test('list narrows by a text and by state, and names no starter where all are the operator', async () => {
  const { world, cli } = await home();
  await world.run(`name: Nightly\n${HELLO}`);
  await world.run(`name: release\n${GATED}`);
  const names = async (flags: string) =>
    parsed<{ workOrders: WorkOrderView[] }>(await cli(`list --json ${flags}`)).workOrders.map(
      ({ name }) => name,
    );
  expect(await names('--search night')).toEqual(['Nightly']);
  expect(await names('--state waiting')).toEqual(['release']);
  expect((await cli('list --state failed')).stdout).toBe('No work order matches.\n');
  expect((await cli('list')).stdout).not.toMatch(/BY|operator/);
});

async function askedByAgent(world: World, workflow: object): Promise<string> {
  const agent = new Praxis({ home: world.home, asAgent: true });
  return (await agent.run(workflow, { cwd: world.cwd }).finally(() => agent.close())).id;
}

test("an agent's start waits at its contract, which shows its files as they are", async () => {
  const module = `export const go = () => 'done';\n//  a  *remark*${ESC}[2J\u202e\n`;
  const { world, cli, proved } = await home({ files: { 'go.mjs': module } });
  const id = await askedByAgent(world, { steps: { go: { call: './go.mjs#go' } } });
  const waiting = await cli(`wait ${id}`);
  expect(waiting.code).toBe(3);
  for (const line of [`status ${id}`, 'inbox'])
    expect((await cli(line)).stdout).toMatch(/@contract needs approval\n +agent asks to run this/);
  const approved = await proved(printed(waiting, 'approve').join(' '));
  expect(approved.stdout).toContain("│ export const go = () => 'done';\n│ //  a  *remark*␛[2J<U+202E>\n");
  expect(stepOf(parsed(await cli(`wait ${id} --json`)), 'go').output).toBe('done');

  const unwanted = await askedByAgent(world, { steps: { go: { run: 'echo ran >> ledger' } } });
  expect((await proved(`reject ${unwanted} --reason no`)).code).toBe(0);
  expect((await cli(`wait ${unwanted}`)).code).toBe(1);
  expect(world.ledger()).toEqual([]);
});

test('a contract is decided in place, and a long line of code is not broken', async (context) => {
  needsTerminal(context);
  const line = `export const go = () => 1; // ${'word '.repeat(40)}end`;
  const { world } = await home({ files: { 'go.mjs': line } });
  const id = await askedByAgent(world, { steps: { go: { call: './go.mjs#go' } } });
  const terminal = onTerminal(project(), ['--home', world.home, 'wait', id]);
  await terminal.answer(/Later/, ENTER);
  await terminal.answer(/Your passphrase/, PASSPHRASE + ENTER);
  expect(await terminal.ended).toMatchObject({ code: 0, stdout: expect.stringContaining(line) });
});
