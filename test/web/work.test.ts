import { expect, test } from 'vitest';
import { untilFile } from '../support/world.ts';
import { button, choose, confirmByPassphrase, inspect, link, Rig, screenshot, sees, until } from './rig.ts';

const GREET = `
name: greet
description: Greets someone
inputs:
  who: { type: string, description: whom to greet }
  times: { type: integer, default: 2 }
  loud: { type: boolean, default: false }
  tags: { type: array, items: { type: string }, default: [] }
limits: { cost: $2 }
workspace: directory
steps:
  say: { run: '${untilFile('go')}; test "$WORD" = lent', secrets: [WORD], maxCost: $0.50 }
output: \${{ inputs }}
`;

test('a workflow starts from its form, shows live in the list, and is scheduled', async (context) => {
  const rig = await Rig.create(context, { git: true, files: { '.praxis/workflows/greet.yaml': GREET } });
  const { world } = rig;
  await world.enroll();
  const page = await rig.open('/work');
  await sees(page, 'No work orders yet');
  await link(page, 'Start a workflow').click();
  await page.getByRole('combobox', { name: 'Folder' }).fill(world.cwd);
  await page.getByRole('radiogroup').getByText('fix').click();
  await page.getByLabel('issue').waitFor();
  await page.getByRole('radiogroup').getByText('greet').click();
  await page.getByLabel('who').fill('$(world) <b>');
  await page.getByLabel('loud').selectOption('Yes');
  await page.getByLabel('tags').fill('[1]');
  await button(page, 'Start').click();
  await sees(page.getByRole('alert'), 'tags:');
  await page.getByLabel('tags').fill('["a"]');
  await page.getByText('Lend keys and variables').click();
  await page.getByLabel('WORD', { exact: true }).fill('lent');
  await inspect(page, 'start');
  await button(page, 'Start').click();
  await page.waitForURL('**/work/*');
  const work = world.praxis.work(page.url().split('/').at(-1)!);

  await Promise.all(
    Array.from({ length: 26 }, (_, index) =>
      world.run({ name: `chore-${index}`, steps: { a: { wait: { for: '1ms' } } } }),
    ),
  );
  await link(page, 'Work orders').click();
  const rows = page.locator('tbody tr');
  const count = (expected: number) => until(async () => expect(await rows.count()).toBe(expected));
  await count(25);
  await button(page, 'Show more').click();
  await count(27);
  await page.getByLabel('Show', { exact: true }).selectOption('Running');
  await count(1);
  await page.getByLabel('Show', { exact: true }).selectOption('All');
  await page.getByLabel('Search').fill('GREET');
  await page.waitForURL('**/work?search=GREET');
  await page.reload();
  await count(1);
  await sees(rows, 'Running');
  world.write('go', '');
  await sees(rows, 'Completed');
  await sees(rows, '$0.50 of $2.00');
  expect((await work.wait()).output).toEqual({ who: '$(world) <b>', times: 2, loud: true, tags: ['a'] });
  await page.getByLabel('Search').fill('e-1');
  await count(11);
  await inspect(page, 'work');

  await choose(page, /^Account of/, 'Dark');
  await page.reload();
  await page.locator('html[data-mantine-color-scheme=dark]').waitFor();
  await choose(page, /^Account of/, 'As the system');
  await page.setViewportSize({ width: 390, height: 800 });
  await button(page, 'Menu').click();
  await screenshot(page, 'menu-phone');
  await link(page, 'Schedules').click();
  await sees(page, 'No schedules');
  await link(page, 'Add a schedule').click();
  await page.getByRole('textbox', { name: 'Workflow' }).fill('greet');
  await page.getByLabel('who').fill('night');
  await page.getByText('Cron').click();
  await page.getByLabel('Pattern').fill('0 3 1 1 *');
  await page.getByLabel('Time zone').fill('Europe/Paris');
  await page.getByLabel('Cost').fill('20');
  await inspect(page, 'schedule-form');
  await button(page, 'Add the schedule').click();
  await sees(page.getByRole('dialog'), 'cost $20.00');
  await button(page, 'Go ahead').click();
  await confirmByPassphrase(page);
  await sees(rows, '0 3 1 1 * in Europe/Paris');
  await sees(rows, '$0.00 of $20.00');
  await inspect(page, 'schedules');
  await button(rows, 'Actions for greet').click();
  await page.getByRole('menuitem', { name: 'Remove the schedule' }).click();
  await button(page, 'Remove').click();
  await sees(page, 'No schedules');
});
