import { readFileSync } from 'node:fs';
import type { Locator, Page } from 'playwright-core';
import { expect, test } from 'vitest';
import { edit, hear, line } from '../support/changes.ts';
import { scriptedAgent } from '../support/scripted-agent.ts';
import { stepOf, untilFile } from '../support/world.ts';
import { button, confirmByPassphrase, goAhead, inspect, Rig, until } from './rig.ts';

const MARKUP = '<img src=x onerror=alert(1)>';

const box = (page: Page, path: string, note = '') =>
  page.getByRole('region', { name: 'Steps' }).getByRole('link', { name: `${path}: ${note}` });
const panelOf = (page: Page, path: string) => page.getByRole('region', { name: `Step ${path}`, exact: true });
const tab = (page: Page, name: string) =>
  page.getByRole('navigation', { name: 'Work order' }).getByRole('link', { name }).click();
/** It takes no click until the last one is answered, which may be after the page has changed. */
const idle = (page: Page, name: string) => button(page, name).and(page.locator('[aria-busy=false]'));
const elements = (page: Page) => page.locator('body *').count();
const says = (locator: Locator, text: string) =>
  until(async () => expect((await locator.innerText()).replaceAll(/\s+/g, ' ')).toContain(text));

async function saved(page: Page, link: Locator): Promise<{ name: string; text: string }> {
  const [download] = await Promise.all([page.waitForEvent('download'), link.click()]);
  return { name: download.suggestedFilename(), text: readFileSync(await download.path(), 'utf8') };
}

const paid = (maxCost: string, rest: object = {}) => ({ run: 'echo done', maxCost, effect: 'none', ...rest });

test('the graph follows a loop, a fan-out and a child, and every tab tells of them', async (context) => {
  const child = {
    name: 'docs',
    limits: { cost: '$1' },
    steps: { write: paid('$0.20'), gate: { needs: 'write', approve: 'Publish the docs?' } },
  };
  const rig = await Rig.create(context, {
    git: true,
    files: { 'docs.json': JSON.stringify(child), 'sum.js': 'export const sum = (a, b) => a - b;\n' },
  });
  const { world } = rig;
  const work = await world.start(
    {
      name: 'Mend the sum',
      inputs: { issue: { type: 'string' } },
      limits: { cost: '$5', elapsed: '2d', perRun: { attempts: 40 } },
      steps: {
        plan: paid('$0.30'),
        fix: {
          needs: 'plan',
          loop: { max: 3, until: 'steps.test.exitCode == 0' },
          limits: { cost: '$2' },
          steps: {
            code: paid('$0.25', { run: "sed -i 's/a - b/a + b/' sum.js", effect: 'workspace' }),
            test: paid('$0.10', {
              needs: 'code',
              run: `test $PASS = 1 || exit 1; echo testing; ${untilFile('../tested')}`,
              env: { PASS: '${{ index }}' },
              onFailure: 'continue',
            }),
          },
        },
        lint: { needs: 'plan', each: ['api', 'web', 'cli'], steps: { check: paid('$0.05') } },
        docs: { needs: ['fix', 'lint'], workflow: 'docs.json' },
        ship: { needs: 'docs', run: 'echo shipped' },
      },
      output: '${{ steps.ship.output }}',
    },
    { inputs: { issue: 'sum() subtracts' } },
  );
  const page = await rig.open(`/work/${work.id}`);
  await box(page, 'fix[1].test', 'Running · testing').waitFor();
  await box(page, 'ship', 'Pending').waitFor();
  await page.getByText('3 succeeded').waitFor();
  await inspect(page, 'order-steps');

  await button(page, 'Pass 0, succeeded').click();
  await box(page, 'fix[0].test', 'Failed').waitFor();
  await button(page, 'Steps in docs').press('Enter');
  await box(page, 'docs.gate', 'Not reached').waitFor();
  await button(page, 'Steps in lint').click();
  await button(page, 'Member 2, succeeded').click();
  await box(page, 'lint[2].check', 'Succeeded').waitFor();
  await button(page, 'Steps in fix').click();
  await box(page, 'fix[0].test').waitFor({ state: 'detached' });

  await tab(page, 'Spend');
  const limit = (name: string) => page.getByRole('group', { name, exact: true });
  await says(limit('Step fix'), 'Cost, at most $2.00 $0.60 spent $0.10 reserved $1.30 remaining');
  await says(limit('Work order'), 'Cost, at most $5.00 $1.05 spent $0.10 reserved $3.85 remaining');
  await says(limit('This run'), 'Attempts, at most 40 8 spent 0 reserved 32 remaining');
  await page.getByRole('img', { name: '$1.05 spent over' }).waitFor();
  await inspect(page, 'order-spend');

  world.write('../tested', '');
  await says(limit('Child docs'), 'Cost, at most $1.00 $0.20 spent $0.00 reserved $0.80 remaining');
  await world.enroll();
  await button(limit('Child docs'), 'Change').click();
  await page.getByRole('dialog').getByLabel('Cost', { exact: true }).fill('1.50');
  await goAhead(page);
  await confirmByPassphrase(page);
  await says(limit('Child docs'), 'Cost, at most $1.50 $0.20 spent $0.00 reserved $1.30 remaining');
  await page.getByText('Publish the docs?').first().waitFor();
  await tab(page, 'Timeline');
  const attempts = page.getByRole('list', { name: 'Attempts' }).getByRole('link');
  await until(async () => expect(await attempts.count()).toBe(9));
  await inspect(page, 'order-timeline');
  await attempts.filter({ hasText: 'fix[1].test' }).click();
  await says(panelOf(page, 'fix[1].test').getByRole('region', { name: 'Log' }), 'testing');
  await page.getByRole('tab', { name: 'Handoffs' }).click();
  await panelOf(page, 'fix[1].test').getByRole('link', { name: 'fix[1].code' }).waitFor();
  await inspect(page, 'order-step');

  await box(page, 'docs', 'Waiting').press('Enter');
  const childId = stepOf(await work.status(), 'docs').childWorkOrderId!;
  await panelOf(page, 'docs').getByRole('link', { name: childId }).click();
  await page.getByRole('link', { name: `Child of ${work.id}` }).waitFor();
  await box(page, 'gate', 'Waiting').waitFor();
  await world.restart();
  await world.approve(work, 'docs.gate');
  await box(page, 'gate', 'Succeeded').waitFor();
  await page.getByRole('link', { name: `Child of ${work.id}` }).click();
  await box(page, 'ship', 'Succeeded').waitFor();

  await tab(page, 'Diff');
  await page.getByText('(a, b) => a + b').waitFor();
  await inspect(page, 'order-diff');
  await tab(page, 'Runs');
  await says(
    page.getByRole('region', { name: `Run ${work.id}.r1` }),
    `${work.id}.r1.s2 A new coordinator took over`,
  );
  await inspect(page, 'order-runs');
  await tab(page, 'Details');
  await says(page.getByRole('region', { name: 'Inputs' }), 'sum() subtracts');
  await says(page.getByRole('region', { name: 'Output' }), 'shipped');
  await inspect(page, 'order-details');
  await tab(page, 'History');
  await page.getByText('owner gave "limit", verified by passphrase').waitFor();
  await inspect(page, 'order-history');
  await button(page, 'What they saw').first().click();
  await says(page.getByRole('dialog'), 'Publish the docs?');
  await inspect(page, 'order-seen');
  await page.keyboard.press('Escape');
  await page.getByText('Every event').click();
  await page.getByText('fix[1].test succeeded').waitFor();
});

test('a deep link opens a log that streams, and whatever steps print or name stays text', async (context) => {
  const rig = await Rig.create(context);
  const { world } = rig;
  const printing = [
    `printf '\\033[31mred\\033[0m \\033]8;;http://example.com\\007 %s\\n' "$MARKUP"`,
    untilFile('more'),
    'echo second line',
    untilFile('flood'),
    "seq -f 'é %.0f' 1000000",
    `echo '<script>alert(1)</script>' > "$PRAXIS_ARTIFACTS/$MARKUP.html"`,
  ];
  const work = await world.startUnconfined({
    ...scriptedAgent(
      `say({ type: 'text', text: 'Thinking' }); return '# Plan\\n\\n**bold** ${MARKUP} [go](javascript:alert(1))';`,
    ),
    workspace: 'directory',
    steps: {
      think: { agent: 'scripted', prompt: 'Go', access: 'read' },
      print: { needs: 'think', run: printing.join('; '), env: { MARKUP } },
    },
  });
  const page = await rig.open(`/work/${work.id}?step=print`);
  const panel = panelOf(page, 'print');
  const log = panel.getByRole('region', { name: 'Log' });
  await says(log, `red ‹U+001B›]8;;http://example.com‹U+0007› ${MARKUP}`);
  world.write('more', '');
  await says(log, 'second line');
  await inspect(page, 'order-log');

  world.write('flood', '');
  await says(log, 'é 1000000');
  expect((await log.textContent())!.length).toBeLessThan(70_000);
  expect(await log.locator('*').count()).toBe(0);
  await button(panel, 'Start').click();
  await says(log, 'second line');
  const first = (await log.textContent())!;
  await button(panel, 'Later').click();
  await until(async () => expect(await log.textContent()).not.toBe(first));
  const joined = (first + (await log.textContent())).split('\n').slice(2, -1);
  expect(joined).toEqual(joined.map((_, at) => `é ${at + 1}`));

  await panel.getByRole('tab', { name: 'Output' }).click();
  await says(panel.getByRole('region', { name: 'Output' }), 'second line é 1 é 2');
  const output = await saved(page, button(panel, 'Download print.txt'));
  expect(output.text.endsWith('é 1000000')).toBe(true);

  await panel.getByRole('tab', { name: 'Artifacts 1' }).click();
  await panel.getByText(`${MARKUP}.html`).waitFor();
  await inspect(page, 'order-artifacts');
  expect((await saved(page, button(panel, `Download ${MARKUP}.html`))).text).toBe(
    '<script>alert(1)</script>\n',
  );
  expect(page.context().pages()).toHaveLength(1);

  await box(page, 'think').click();
  const agent = panelOf(page, 'think');
  await says(agent.getByRole('region', { name: 'Transcript' }), 'Thinking');
  await agent.getByRole('tab', { name: 'Output' }).click();
  await page.reload();
  await agent.locator('strong', { hasText: 'bold' }).waitFor();
  await says(agent, MARKUP);
  expect(await page.locator('main img, main script, a[href^=javascript]').count()).toBe(0);
});

test('a branch and the whole are paused, resumed and canceled, by keyboard and on a phone', async (context) => {
  const rig = await Rig.create(context);
  const busy = { steps: { work: { run: 'sleep 600', effect: 'none' } } };
  const work = await rig.world.start({ steps: { left: busy, right: busy } });
  const page = await rig.open(`/work/${work.id}`);
  await box(page, 'left.work', 'Running').waitFor();
  await box(page, 'right.work', 'Running').waitFor();
  await box(page, 'left').press('Enter');
  await button(panelOf(page, 'left'), 'Pause step').press('Enter');
  await box(page, 'left', 'Waiting · paused').waitFor();
  expect(stepOf(await work.status(), 'right').status).toBe('running');
  await idle(page, 'Resume step').waitFor();
  await page.keyboard.press('Enter');
  await idle(page, 'Pause step').waitFor();
  await box(page, 'left.work', 'Running').waitFor();
  await page.keyboard.press('Escape');
  await until(async () => expect(await box(page, 'left').and(page.locator(':focus')).count()).toBe(1));

  await page.setViewportSize({ width: 390, height: 800 });
  await button(page, 'Zoom in').waitFor({ state: 'detached' });
  await box(page, 'right').click();
  await button(page, 'Cancel step').click();
  await button(page, 'Cancel the step').click();
  await button(page, 'Close the step').click();
  await box(page, 'right.work', 'Canceled').waitFor();

  await button(page, 'Pause').click();
  await idle(page, 'Resume').waitFor();
  expect((await work.wait()).run.state).toBe('PAUSED');
  await button(page, 'Resume').click();
  await idle(page, 'Pause').waitFor();
  await box(page, 'left.work', 'Running').waitFor();
  await button(page, 'Cancel').click();
  await page.getByRole('dialog').press('Escape');
  await page.getByRole('dialog').waitFor({ state: 'detached' });
  expect((await work.status()).run.state).toBe('RUNNING');
  await button(page, 'Cancel').click();
  await button(page, 'Cancel the work order').click();
  await box(page, 'left', 'Canceled').waitFor();
  expect((await work.wait()).disposition).toBe('CANCELED');
  await button(page, 'Pause').waitFor({ state: 'detached' });
});

test('10,000 members keep the page small, wherever one looks, and so do long and dense plans', async (context) => {
  const rig = await Rig.create(context, {
    files: { 'one.mjs': "export default (n) => { if (n === 7777) throw new Error('unlucky'); return n; };" },
  });
  const one = { call: './one.mjs#default', with: '${{ item }}', maxCost: '$0.01', effect: 'none' };
  const work = await rig.world.start({
    steps: {
      begin: { wait: { signal: 'go' } },
      fan: { needs: 'begin', each: [...Array(10_000).keys()], parallel: 64, steps: { one } },
    },
  });
  const page = await rig.open(`/work/${work.id}?step=fan`);
  await button(page, 'Steps in fan').click();
  await work.signal('go');
  const sizes: number[] = [];
  while (!(await work.status({ limit: 1 })).settled) sizes.push(await elements(page));
  await page.getByText('1 held, 9,999 succeeded').waitFor();

  const members = page.getByRole('region', { name: 'Inside fan' });
  await members.locator('[aria-setsize="10000"]').first().waitFor();
  await members.press('End');
  await members.getByRole('link', { name: 'fan[9999]' }).waitFor();
  sizes.push(await elements(page));
  await inspect(page, 'order-members');
  await page.getByText('Held 1', { exact: true }).click();
  await members.getByRole('link', { name: 'fan[7777]' }).click();
  await box(page, 'fan[7777].one', 'Held').click();
  await says(panelOf(page, 'fan[7777].one'), 'unlucky');
  sizes.push(await elements(page));
  await tab(page, 'Timeline');
  await page.getByText('100 of 10,000 attempts').waitFor();
  sizes.push(await elements(page));
  await button(page, 'Older').click();
  await page.getByRole('link', { name: 'fan[9850].one' }).waitFor();

  const waits = (from: number, to: number, needs: string[] = []) =>
    Object.fromEntries([...Array(to).keys()].slice(from).map((at) => [`s${at}`, hear({ needs })]));
  const long = await rig.world.start({ steps: waits(0, 1000) });
  await page.goto(`/work/${long.id}`);
  await page.locator('[aria-setsize="1000"]').first().waitFor();
  await page.getByRole('region', { name: 'Inside the run' }).press('End');
  await page.getByRole('link', { name: 's999' }).waitFor();
  sizes.push(await elements(page));
  expect(Math.max(...sizes)).toBeLessThan(1500);

  const dense = await rig.world.start({
    steps: { ...waits(0, 20), ...waits(20, 40, Object.keys(waits(0, 20))) },
  });
  await page.goto(`/work/${dense.id}`);
  await box(page, 's39').waitFor();
  expect(await button(page, 'Zoom in').count()).toBe(0);
});

test("a change's graph says what becomes of each step, and the live graph follows it", async (context) => {
  const rig = await Rig.create(context);
  const { world } = rig;
  const steps = {
    plan: line('plan'),
    build: { needs: 'plan', steps: { api: line('api'), web: line('web') } },
    pack: line('pack', { needs: ['plan', 'build'] }),
    end: hear(),
  };
  const { work } = await world.run({ steps: { ...steps, old: line('old', { needs: 'plan' }) } });
  const build = { ...steps.build, steps: { ...steps.build.steps, web: line('other') } };
  const changed = { steps: { ...steps, build, lint: line('lint', { needs: 'pack' }) } };
  await world.praxis.command(await edit(world, work, changed, 'propose'));
  const page = await rig.open(`/work/${work.id}`);
  await page.getByRole('link', { name: 'Review' }).click();
  const side = (name: string) => page.getByRole('region', { name, exact: true });
  for (const said of [
    'plan Kept',
    'build Changes inside',
    'api Kept',
    'web Edited and redone',
    'pack Redone',
  ])
    for (const name of ['Before', 'After']) await says(side(name), said);
  await says(side('Before'), 'old Removed');
  await says(side('After'), 'lint Added');
  await inspect(page, 'order-change');
  await page.goBack();
  await box(page, 'old').waitFor();
  await world.approve(work, '@change.1');
  await box(page, 'lint', 'Succeeded').waitFor();
  expect(await box(page, 'old').count()).toBe(0);
});

test('the timeline says which attempts the header counts', async (context) => {
  const rig = await Rig.create(context, { git: true, files: { 'a.txt': '' } });
  const { work, status } = await rig.world.run({
    workspace: 'branch',
    setup: 'true',
    limits: { attempts: 10 },
    steps: {
      fix: { loop: { max: 2 }, steps: { code: { run: 'true' } } },
      send: { needs: 'fix', run: 'kill -9 $$', effect: 'external', check: 'exit 10' },
    },
  });
  expect(status.usage.attempts.spent).toBe('3');
  const page = await rig.open(`/work/${work.id}`);
  await tab(page, 'Timeline');
  await says(page.getByRole('group', { name: 'Counted attempts' }), 'Counted attempts 3 of 10');
  await page.getByText('6 attempts, 3 of them counted.').waitFor();
  const rows = page.getByRole('list', { name: 'Attempts' }).getByRole('link');
  const steps = async (found: Locator) => (await found.allInnerTexts()).map((text) => text.split(/\s/)[0]);
  expect(await steps(rows.filter({ hasText: 'not counted' }))).toEqual(['@workspace', '@setup', 'send']);
  expect(await steps(rows.filter({ hasNotText: 'not counted' }))).toEqual([
    'fix[0].code',
    'fix[1].code',
    'send',
  ]);
  await inspect(page, 'order-uncounted');
  await tab(page, 'Runs');
  await says(page.getByRole('region', { name: `Run ${work.id}.r1` }), 'Counted attempts 3');
});
