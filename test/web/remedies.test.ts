import { join } from 'node:path';
import { expect, test } from 'vitest';
import { line } from '../support/changes.ts';
import { projectFile } from '../support/docs.ts';
import { scriptedAgent } from '../support/scripted-agent.ts';
import { holdsOf, PASSPHRASE, statuses, untilFile } from '../support/world.ts';
import { addAuthenticator, setPassphrase, signIn, takeSecret } from './credentials.ts';
import { button, choose, confirmByPassphrase, goAhead, inspect, link, Rig, sees, told } from './rig.ts';

const FAILING = { run: 'exit 1', effect: 'none' };

test('a first owner with a passphrase resumes, spends the reserve, reconciles many, gives up and releases', async (context) => {
  const rig = await Rig.create(context);
  const { world } = rig;
  const start = async (name: string, workflow: object) => (await world.run({ name, ...workflow })).work;
  const careful = await world.start({
    name: 'careful',
    restart: 'human',
    steps: { slow: { run: untilFile('go'), effect: 'none' } },
  });
  await world.reaches(careful, 'slow', 'running');
  await world.restart();
  world.write('go', '');
  const { definition, origin } = await world.prepared({
    name: 'boxed',
    sandbox: true,
    steps: { a: { run: 'echo ran' } },
  });
  const { workOrderId } = await world.praxis.command({
    type: 'start',
    definition,
    origin: { ...origin, env: { PATH: join(world.root, 'nothing') } },
    inputs: {},
  });
  const costly = await start('costly', {
    limits: { cost: '$1', reserve: '$0.40' },
    steps: { a: { run: 'true', maxCost: '$0.50' }, b: { needs: 'a', run: 'true', maxCost: '$0.30' } },
  });
  const dying = { run: 'echo sent >> ledger; kill -9 $$' };
  const mail = await start('mail', { steps: { east: dying, north: dying, west: dying } });
  const hopeless = await start('hopeless', { steps: { a: FAILING, b: line('b', { needs: 'a' }) } });
  const renamed = await start('renamed', { steps: { broken: FAILING } });

  const page = await rig.open();
  const card = (name: string) => page.getByRole('article', { name });
  const dialog = page.getByRole('dialog');
  await sees(page, '8 things need a person.');
  await inspect(page, 'inbox-holds');

  await button(card('Held after a restart in careful'), 'Go on').click();
  await button(dialog, 'Go ahead').click();
  await setPassphrase(page, PASSPHRASE);
  await card('careful').waitFor({ state: 'detached' });
  expect((await careful.wait()).disposition).toBe('COMPLETED');
  expect((await world.praxis.query({ type: 'users' })).users).toMatchObject([
    { name: 'owner', role: 'owner', methods: ['passphrase'] },
  ]);

  await button(card('No sandbox in boxed'), 'Go on without a sandbox').click();
  await sees(dialog, 'No sandbox');
  await button(dialog, 'Go ahead').click();
  await card('boxed').waitFor({ state: 'detached' });
  expect(await world.praxis.work(workOrderId!).wait()).toMatchObject({
    disposition: 'COMPLETED',
    confined: false,
  });

  await button(card('costly'), 'Spend the reserve').click();
  await button(dialog, 'Go ahead').click();
  await card('costly').waitFor({ state: 'detached' });
  expect((await costly.wait()).usage.cost).toMatchObject({ limit: '1000000', spent: '800000' });

  await button(card('mail').filter({ hasText: 'mail / east' }), 'Reconcile').click();
  await dialog.getByLabel('It happened').check();
  await dialog.getByLabel('How do you know?').fill('Both answered');
  await dialog.getByRole('combobox', { name: 'Other steps' }).click();
  await page.getByRole('option', { name: 'west' }).click();
  // Escape closes the list, and leaves the dialog with all that was typed.
  await page.keyboard.press('Escape');
  await goAhead(page);
  await card('mail').filter({ hasText: 'mail / west' }).waitFor({ state: 'detached' });
  expect(holdsOf(await mail.wait())).toEqual(['UNKNOWN_EFFECT north']);

  await button(card('hopeless'), 'Give up').click();
  await button(dialog, 'Give up').click();
  await card('hopeless').waitFor({ state: 'detached' });
  expect(statuses(await hopeless.wait()).a).toBe('canceled');

  world.write('next.json', JSON.stringify({ name: 'renamed', steps: { mended: line('mended') } }));
  await link(page, 'renamed / broken').click();
  await choose(page, 'More', 'Propose a change');
  await dialog.getByLabel('Workflow file').and(page.locator(':focus')).fill('next.json');
  await dialog.getByLabel('Reason').fill('It cannot work');
  await button(dialog, 'Continue').click();
  await sees(card('Proposed change'), 'It cannot work');
  await button(page, 'More').and(page.locator(':focus')).waitFor();
  await link(card('Proposed change'), 'Review').click();
  await button(page, 'Approve').click();
  await button(card('Step failed in renamed'), 'Release the hold').click();
  await told(page, 'Released broken.');
  expect((await renamed.wait()).disposition).toBe('COMPLETED');
  expect(world.ledger()).toEqual(['sent', 'sent', 'sent', 'mended']);
});

test('a user is reset, a passkey is removed, and a page whose token is revoked signs out by itself', async (context) => {
  const rig = await Rig.create(context);
  const { world } = rig;
  const { secret } = await world.decide({ type: 'user.invite', name: 'reviewer', role: 'approver' });
  const guest = await rig.visitor();
  const signedOut = () => guest.getByRole('heading', { name: 'Sign in' }).waitFor();
  const isLive = () => sees(guest.getByRole('status', { name: 'Connection' }), 'Live');
  await addAuthenticator(guest);
  await guest.goto(`/#invitation=${secret}&user=reviewer`);
  await setPassphrase(guest, 'a phrase that gets lost');
  await isLive();

  const page = await rig.open('/people');
  await choose(page, 'Actions for reviewer', 'Reset and invite again');
  await button(page, 'Go ahead').click();
  await confirmByPassphrase(page);
  const invitation = await takeSecret(page);
  await signedOut();
  await guest.goto(invitation);
  await setPassphrase(guest, PASSPHRASE);

  await link(guest, 'Settings').click();
  await button(guest, 'Add one').click();
  await button(guest, 'Create a passkey').click();
  await button(guest, 'Remove').click();
  await button(guest, 'Go ahead').click();
  await told(guest, 'Removed a passkey of reviewer');
  await signedOut();
  const { users } = await world.praxis.query({ type: 'users' });
  expect(users.find(({ name }) => name === 'reviewer')).toMatchObject({
    methods: ['passphrase'],
    passkeys: [],
  });

  await signIn(guest, 'reviewer');
  await isLive();
  // With no further request let through, only the open stream can tell it.
  await guest.route(/\/(events|queries)$/, (route) => route.abort());
  const { tokens } = await world.praxis.query({ type: 'tokens' });
  const { tokenId } = tokens.find(({ name }) => name === 'reviewer')!;
  await world.praxis.command({ type: 'token.revoke', tokenId });
  await signedOut();
});

test("the README's gate shows the plan from further up, the diff, the test's result and the cost", async (context) => {
  const readme = projectFile('README.md');
  const workflow = /```yaml\n([^]*?)```/.exec(readme)![1]!.replaceAll('agent: claude', 'agent: scripted');
  const { agents } = scriptedAgent(`
    await call('0.40');
    if (prompt.startsWith('Plan')) return '1. Turn the **sign** round.';
    fs.writeFileSync('add.mjs', 'export const add = (a, b) => a + b;\\n');
    return 'Done.';`);
  const rig = await Rig.create(context, {
    git: true,
    files: {
      'add.mjs': 'export const add = (a, b) => a - b;\n',
      'package.json': JSON.stringify({ scripts: { test: "grep -q 'a + b' add.mjs && echo 1 passing" } }),
      'package-lock.json': JSON.stringify({ lockfileVersion: 3, packages: {} }),
      '.npmrc': 'offline=true\naudit=false\nupdate-notifier=false\nloglevel=silent\n',
    },
  });
  const work = await rig.world.startUnconfined(`${workflow}agents: ${JSON.stringify(agents)}`, {
    issue: 'add() subtracts',
  });
  expect((await work.wait()).gates).toMatchObject([{ step: 'review' }]);
  const page = await rig.open(`/review/${work.id}?step=review`);
  const result = (path: string) =>
    page.locator('section', { has: page.getByRole('heading', { name: path, exact: true }) });
  await result('plan').locator('li strong', { hasText: 'sign' }).waitFor();
  await sees(result('fix[0].test'), 'exit 0');
  await sees(result('fix[0].test'), '1 passing');
  await sees(page.locator('[data-kind=added]'), 'export const add = (a, b) => a + b;');
  await sees(page, '$0.80 of $5.00 spent');
  await inspect(page, 'review-readme');
});
