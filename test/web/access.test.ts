import type { Page } from 'playwright-core';
import { expect, test } from 'vitest';
import { connect } from '../../src/index.ts';
import { certificate } from '../api/certificate.ts';
import { startProvider } from '../support/oidc.ts';
import { freePort } from '../support/ports.ts';
import { configure } from '../support/stores.ts';
import { PASSPHRASE, stepOf } from '../support/world.ts';
import { linkTo, originOf } from './browser.ts';
import { addAuthenticator, setPassphrase, signIn, takeSecret } from './credentials.ts';
import { button, choose, confirmByPassphrase, goAhead, inspect, link, Rig, sees, told } from './rig.ts';

const GATES = { steps: { one: { approve: 'One?' }, two: { needs: 'one', approve: 'Two?' } } };

async function signOut(page: Page) {
  await choose(page, /^Account of/, 'Sign out');
  await page.getByRole('heading', { name: 'Sign in' }).waitFor();
}

test('the first owner enrols with a passkey, decides and signs in with it, and recovers with a code', async (context) => {
  const rig = await Rig.create(context);
  const { world } = rig;
  const { work } = await world.run(GATES);
  const page = await rig.visitor();
  await addAuthenticator(page);
  const oneUse = await linkTo(world.home);
  await page.goto(oneUse);
  await link(page, 'Review').click();
  expect(await page.evaluate('navigation.entries().map((entry) => entry.url).join()')).not.toContain('link=');
  await button(page, 'Approve').click();
  await page.getByRole('dialog').getByLabel('Name').fill('lead');
  await inspect(page, 'first-owner');
  await button(page, 'Create a passkey').click();
  await sees(page.getByRole('article'), 'Two?');

  world.moveClock(6 * 60_000);
  await link(page, 'Review').click();
  await button(page, 'Approve').click();
  await button(page, 'Use a passkey').click();
  await sees(page, 'Nothing needs you');
  const status = await work.wait();
  expect(['one', 'two'].map((step) => stepOf(status, step).output.by)).toEqual(['lead', 'lead']);

  const token = await page.evaluate<string>("localStorage.getItem('praxis.token')");
  await signOut(page);
  const signedOut = await connect({ url: originOf(world.home), token });
  await expect(signedOut.query({ type: 'whoami' })).rejects.toMatchObject({ code: 'UNAUTHENTICATED' });
  await signedOut.close();
  await page.goto(oneUse);
  await sees(page, 'That link is used or expired');
  await inspect(page, 'sign-in');
  await button(page, 'Use a passkey').click();

  await link(page, 'Settings').click();
  await sees(page, 'Passkey for localhost');
  await button(page, 'Run without one').click();
  await button(page, 'Go ahead').click();
  await sees(page, 'Runs go without one, as lead decided.');
  await button(page, 'Set one').click();
  await setPassphrase(page, PASSPHRASE);
  await button(page, 'Change it').waitFor();
  await inspect(page, 'settings');
  await button(page, 'Make one').click();
  await button(page, 'Go ahead').click();
  // A new passphrase ends every earlier verification.
  await confirmByPassphrase(page);
  const code = await takeSecret(page);

  await signOut(page);
  await button(page, 'Use an invitation or a recovery code').click();
  await page.getByLabel('Name').fill('lead');
  await page.getByLabel('Code').fill(code);
  await setPassphrase(page, 'another phrase for tests');
  await button(page, 'Account of lead').waitFor();
  expect((await world.praxis.query({ type: 'users' })).users).toMatchObject([
    { methods: ['passphrase'], hasRecoveryCode: false },
  ]);
});

test("an invited viewer sees no controls until promoted, and an agent's work waits for approval", async (context) => {
  const rig = await Rig.create(context);
  const { world } = rig;
  await world.enroll();
  const page = await rig.visitor();
  const dialog = page.getByRole('dialog');
  await page.goto('/people');
  await signIn(page, 'owner');
  await button(page, 'Invite').click();
  await dialog.getByLabel('Name').fill('reviewer');
  await dialog.getByLabel('Role').selectOption('viewer');
  await goAhead(page);
  await dialog.locator('output').waitFor();
  await inspect(page, 'secret');
  const invitation = await takeSecret(page);
  await sees(page.getByRole('row', { name: 'reviewer' }), 'Invited');
  await inspect(page, 'people');

  await link(page, 'Tokens').click();
  await button(page, 'Create a token').click();
  await dialog.getByLabel('Name').fill('planner');
  await dialog.getByLabel('For', { exact: true }).selectOption({ index: 3 });
  await goAhead(page);
  const agent = await connect({ url: originOf(world.home), token: await takeSecret(page) });
  context.onTestFinished(() => agent.close());
  const started = await agent.command({
    type: 'start',
    ...(await world.prepared({ name: 'tidy', steps: { a: { run: 'echo tidied' } } })),
    inputs: {},
  });

  const guest = await rig.visitor();
  await guest.goto(invitation);
  await sees(guest, 'Welcome');
  expect(guest.url()).not.toContain('invitation');
  await inspect(guest, 'invitation');
  await setPassphrase(guest, PASSPHRASE);
  await sees(guest.getByRole('article', { name: "An agent's new work in tidy" }), 'Waits for an approver');
  expect(await link(guest, /Review|Start a workflow|Audit log/).count()).toBe(0);

  await link(page, 'People').click();
  await choose(page, 'Actions for reviewer', 'Change the role');
  await dialog.getByLabel('Role').selectOption('approver');
  await goAhead(page);
  // A new role ends the old sign-in.
  await told(page, 'reviewer is approver');
  await signIn(guest, 'reviewer');
  await link(guest, 'Review').click();
  await sees(guest.getByRole('main'), 'echo tidied');
  await inspect(guest, 'contract');
  await button(guest, 'Approve').click();
  await sees(guest, 'Nothing needs you');
  expect(stepOf(await world.praxis.work(started.workOrderId!).wait(), 'a').output).toBe('tidied');

  await link(page, 'Tokens').click();
  await sees(page, 'This browser');
  await inspect(page, 'tokens');
  await button(page, 'Revoke the token of agent:planner').click();
  await button(dialog, 'Revoke').click();
  await told(page, 'Revoked token');
  await expect(agent.query({ type: 'whoami' })).rejects.toMatchObject({ code: 'UNAUTHENTICATED' });

  await link(page, 'People').click();
  await choose(page, 'Actions for reviewer', 'Remove');
  await button(dialog, 'Go ahead').click();
  await told(page, 'Removed reviewer.');
  await guest.getByRole('heading', { name: 'Sign in' }).waitFor();

  await link(page, 'Audit log').click();
  await sees(page, 'reviewer set a passphrase with an invitation.');
  await inspect(page, 'audit');
  await button(page.getByRole('row', { name: 'Invited reviewer' }), 'What was shown').click();
  await sees(dialog, 'Invite reviewer as viewer?');
});

test('a person signs in by OIDC at a deep link, and is verified again in a window of its own', async (context) => {
  const port = await freePort();
  const provider = await startProvider(`http://localhost:${port}`);
  const rig = await Rig.create(context, { config: `port: ${port}\n${provider.config}` });
  const { world } = rig;
  await world.decide({
    type: 'user.invite',
    name: 'reviewer',
    role: 'approver',
    email: 'reviewer@example.com',
  });
  const { work } = await world.run(GATES);
  const page = await rig.visitor([provider.issuer]);
  const logIn = async (at: Page) => {
    await at.getByLabel('Login').fill('reviewer');
    await button(at, 'Sign in').click();
  };
  await page.goto(`/review/${work.id}?step=one`);
  await button(page, 'Continue with single sign-on').click();
  await logIn(page);
  await sees(page.getByRole('heading'), 'One?');
  await page.reload();

  await page.getByLabel('Note or reason').fill('Kept meanwhile');
  await button(page, 'Approve').click();
  const opened = page.context().waitForEvent('page');
  await button(page, 'Continue with single sign-on').click();
  await logIn(await opened);
  await told(page, 'Approved one.');
  expect(stepOf(await work.wait(), 'one').output).toEqual({ by: 'reviewer', note: 'Kept meanwhile' });
});

test('a gateway offers no way in but OIDC', async (context) => {
  const url = `https://127.0.0.1:${await freePort()}`;
  const [{ cert, key }, provider] = [await certificate(), await startProvider(url)];
  const rig = await Rig.create(context, { files: { 'cert.pem': cert, 'key.pem': key } });
  const gateway = { url, address: '127.0.0.1', cert: '../project/cert.pem', key: '../project/key.pem' };
  configure(rig.world.home, `${provider.config}gateway: ${JSON.stringify(gateway)}`);
  await rig.world.restart();
  const page = await rig.visitor([url], { ignoreHTTPSErrors: true });
  await page.goto(url);
  await button(page, 'Continue with single sign-on').waitFor();
  expect(await page.getByRole('button').allTextContents()).toEqual(['Continue with single sign-on']);
});
