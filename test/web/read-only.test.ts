import { expect, test } from 'vitest';
import { importing, Mission } from '../import/finite-mission.ts';
import { gc, making } from '../operations/gc-support.ts';
import { button, inspect, link, Rig, sees } from './rig.ts';

test('an imported mission and an archived work order are listed, and can be read', async (context) => {
  const rig = await Rig.create(context);
  const { world } = rig;
  await world.run({ name: 'old', steps: { make: making('one') } });
  await gc(world);
  const id = '../<b>spring</b> 100%?#-1';
  await world.praxis.command(importing(new Mission(id)));

  const page = await rig.open('/work');
  await sees(page, '28 of 1000 units');
  expect(await page.getByRole('main').innerText()).not.toContain('unavailable');
  await link(page, 'finite-v1 newsletter').click();
  for (const text of [
    id,
    'It is read-only, and can never run.',
    'contract revision, parent work order',
    'attempt a3 settled as UNKNOWN',
  ])
    await sees(page, text);
  expect(await page.getByRole('main').innerText()).not.toMatch(/\$|Started by/);
  expect(await button(page, 'More').count()).toBe(0);
  await inspect(page, 'mission');

  await page.goBack();
  await link(page, 'old').click();
  await sees(page, 'its logs and files are gone');
  await link(page, 'History').click();
  await sees(page, 'closed COMPLETED');
});
