import { join } from 'node:path';
import { expect, test } from 'vitest';
import { backUp } from '../../src/host/backup/backup.ts';
import { restore } from '../../src/host/backup/restore.ts';
import { holdsOf, World } from '../support/world.ts';
import { button, confirmByPassphrase, goAhead, Rig, screenshot, sees, until } from './rig.ts';

test('after a restore, the inbox takes a step that ran since the backup, and what was spent', async (context) => {
  const rig = await Rig.create(context, { separate: true });
  const lost = await World.create();
  await lost.enroll();
  const work = await lost.start({
    name: 'invoice',
    steps: {
      go: { wait: { signal: 'go' } },
      pay: { needs: 'go', run: 'echo pay >> ledger', schema: { type: 'object' } },
      ship: { needs: 'pay', run: 'echo "ship $R" >> ledger', env: { R: '${{ steps.pay.output.receipt }}' } },
    },
  });
  await lost.reaches(work, 'go', 'waiting');
  const folder = join(lost.root, 'backup');
  await backUp(lost.praxis.home, folder);
  await restore(rig.world.praxis.home, folder);
  const again = rig.world.praxis.work(work.id);
  await again.signal('go');

  const page = await rig.open();
  const dialog = page.getByRole('dialog');
  await button(page, 'Name a step that ran').click();
  await dialog.getByLabel('Its path').fill('pey');
  await dialog.getByLabel('How do you know?').fill('The bank shows it.');
  await dialog.getByLabel('Its output').fill('{"receipt": 7}');
  await button(dialog, 'Continue').click();
  await sees(dialog.getByRole('alert'), 'pey');
  await screenshot(page, 'restore-step');
  await dialog.getByLabel('Its path').fill('pay');
  await goAhead(page);
  await confirmByPassphrase(page);
  await until(async () => expect(await dialog.count()).toBe(0));
  expect(holdsOf(await again.status()).join()).toContain('RESTORED');

  await button(page, 'Go on').click();
  await dialog.getByLabel('Spent since the backup').fill('$2.50');
  await dialog.getByLabel('How do you know?').fill('The bank shows no more.');
  await screenshot(page, 'restore-release');
  await button(page, 'Continue').click();
  await sees(dialog, '$2.50');
  await screenshot(page, 'restore-review');
  await button(page, 'Go ahead').click();
  await until(async () =>
    expect(await again.status()).toMatchObject({
      disposition: 'COMPLETED',
      usage: { cost: { spent: '2500000' } },
    }),
  );
  expect(lost.ledger()).toEqual(['ship 7']);
});
