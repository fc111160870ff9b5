import { renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { scriptedAgent } from '../support/scripted-agent.ts';
import { gatesOf, stepOf } from '../support/world.ts';
import { button, confirmByPassphrase, inspect, link, Rig, sees, told, until } from './rig.ts';

const PLAN = `## Plan
1. Make \`add\` **add**.
2. See [the issue](https://example.com/issue) and [this](javascript:alert(1)).

<script>alert(2)</script><img src=x onerror="alert(3)">

![pixel](https://example.com/pixel.png) Pay \u202e001$ now`;

const FIX = {
  name: 'fix',
  ...scriptedAgent(`
    await call('0.40');
    if (prompt === 'plan') return ${JSON.stringify(PLAN)};
    fs.writeFileSync('add.mjs', 'export const add = (a, b) => a + b;\\n' + (prompt.includes('comment') ? '// Adds <b>two</b>\\u200b numbers.\\n' : ''));
    return 'Changed the sign.';`),
  limits: { cost: '$5' },
  steps: {
    plan: { agent: 'scripted', access: 'read', prompt: 'plan' },
    code: { needs: 'plan', agent: 'scripted', prompt: 'code ${{ feedback }}' },
    test: { needs: 'code', run: 'grep -c "a + b" add.mjs' },
    review: { needs: ['plan', 'code', 'test'], approve: 'Publish <i>this</i> change?', redo: 'code' },
  },
};

test('a diff is rejected and then approved, with markup kept as text and nothing stale decided', async (context) => {
  const rig = await Rig.create(context, {
    git: true,
    files: { 'add.mjs': 'export const add = (a, b) => a - b;\n' },
  });
  const { world } = rig;
  const page = await rig.open();
  await sees(page, 'Nothing needs you');
  await inspect(page, 'inbox-empty');

  const work = await world.startUnconfined(FIX);
  const card = page.getByRole('article', { name: 'Approval in fix' });
  await sees(card, 'Publish <i>this</i> change?');
  await sees(card, '$0.80 of $5.00');
  await link(card, 'Review').click();

  const main = page.getByRole('main');
  await main.locator('li strong', { hasText: 'add' }).waitFor();
  await sees(main, '<script>alert(2)</script><img src=x onerror="alert(3)">');
  await sees(main, '[image: pixel, https://example.com/pixel.png]');
  await sees(main, 'Pay U+202E001$ now');
  expect(await main.locator('script, img, i').count()).toBe(0);
  expect(await main.locator('li a').evaluateAll((links) => links.map((a) => a.href))).toEqual([
    'https://example.com/issue',
  ]);
  await sees(main, 'exit 0');
  await button(main, 'add.mjs +1 −1').waitFor();
  await sees(main.locator('[data-kind=added]'), 'export const add = (a, b) => a + b;');
  await inspect(page, 'review');

  await button(page, 'Reject').click();
  await sees(page, 'Say why you reject it');
  await page.keyboard.type('Add a comment');
  // Without a sandbox every step is external, so a rejection repeats effects.
  await sees(page, 'A rejection runs 2 finished external steps again');
  expect(await button(page, 'Reject').isDisabled()).toBe(true);
  await page.getByLabel('Yes, repeat their effects').check();
  await button(page, 'Reject').click();
  await confirmByPassphrase(page, 'not the passphrase');
  await page.getByRole('dialog').getByRole('alert').waitFor();
  await inspect(page, 'verify');
  await confirmByPassphrase(page);
  await told(page, 'Rejected review.');

  await sees(card, '$1.20 of $5.00');
  await link(card, 'Review').click();
  await sees(main, '// Adds <b>two</b>U+200B numbers.');

  const extra = join((await work.wait()).workspace!.path, 'extra.txt');
  // The page must not find it half written.
  const draft = join(world.root, 'draft');
  writeFileSync(draft, Array.from({ length: 20_000 }, (_, index) => `line ${index}\n`).join(''));
  renameSync(draft, extra);
  await sees(page, 'This changed while you were looking');
  expect(await button(page, 'Approve').isDisabled()).toBe(true);
  expect(await main.getByText('extra.txt').count()).toBe(0);
  await inspect(page, 'review-changed');
  await button(page, 'Show what it is now').click();
  await sees(main, '+20,000');
  expect(await main.locator('[data-kind]').count()).toBeLessThan(2000);
  await main.getByText('Show more (19,502 lines left)').first().click();
  await sees(main, 'line 1400');
  await button(main, /^extra.txt/)
    .first()
    .click();

  // It changes again after the click, before the page could have noticed.
  await page.route('**/commands', (route) => (rmSync(extra), route.continue()), { times: 1 });
  await page.getByLabel('Note or reason').fill('Good now');
  await button(page, 'Approve').click();
  await sees(page, 'This changed while you were looking');
  expect(gatesOf(await work.status())).toEqual(['review']);
  await button(page, 'Show what it is now').click();
  await button(page, 'Approve').click();
  await sees(page, 'Nothing needs you');
  const status = await work.wait();
  expect(status.disposition).toBe('COMPLETED');
  expect(stepOf(status, 'review').output).toEqual({ by: 'owner', note: 'Good now' });
});

test('a restart in the middle of a review shows, loses nothing, and a lost answer decides once', async (context) => {
  const rig = await Rig.create(context, { separate: true });
  const { world } = rig;
  await world.enroll();
  const { work } = await world.run({
    steps: { first: { approve: 'First?' }, second: { needs: 'first', approve: 'Second?' } },
  });
  const page = await rig.open(`/review/${work.id}?step=first`);
  await button(page, 'Approve').click();
  await confirmByPassphrase(page);
  await sees(page.getByRole('article'), 'Second?');
  await link(page, 'Review').click();
  await page.getByLabel('Note or reason').fill('Typed before');

  process.kill((await world.praxis.coordinatorPid())!, 'SIGKILL');
  await sees(page, 'Reconnecting to the coordinator');
  await inspect(page, 'reconnecting');
  await until(() => work.status());
  await page.getByText('Reconnecting to the coordinator').waitFor({ state: 'detached' });
  await sees(page.getByRole('status', { name: 'Connection' }), 'Live');

  await button(page, 'Approve').click();
  await page.getByRole('dialog').waitFor();
  await page.route('**/commands', (route) => route.fetch().then(() => route.abort()), { times: 1 });
  await confirmByPassphrase(page);
  await told(page, 'Approved second.');
  expect(stepOf(await work.wait(), 'second').output).toEqual({ by: 'owner', note: 'Typed before' });

  await page.goto(`/review/${work.id}?step=second`);
  await sees(page, 'This is not waiting for anyone');
});
