import { expect, test } from 'vitest';
import { edit, hear, line } from '../support/changes.ts';
import { scriptedAgent } from '../support/scripted-agent.ts';
import { stepOf } from '../support/world.ts';
import {
  button,
  choose,
  confirmByPassphrase,
  goAhead,
  inspect,
  link,
  Rig,
  sees,
  told,
  until,
} from './rig.ts';

test('the inbox raises a limit, reconciles, retries, lengthens a loop, lends a secret and answers a question', async (context) => {
  const rig = await Rig.create(context);
  const { world } = rig;
  await world.enroll();
  const start = async (name: string, workflow: object) => (await world.run({ name, ...workflow })).work;
  const costly = await start('backlog', {
    limits: { cost: '$1' },
    steps: { one: { run: 'true', maxCost: '$0.75' }, two: { needs: 'one', run: 'true', maxCost: '$0.75' } },
  });
  const uncertain = await start('release', {
    steps: { publish: { run: 'echo sent >> ledger; kill -9 $$', check: 'echo "version 2 is published"' } },
  });
  const failing = await start('nightly', {
    steps: { build: { run: 'test -e mended || { echo "no such module"; exit 1; }', effect: 'none' } },
  });
  const looping = await start('poll', {
    steps: {
      again: {
        loop: { max: 1, until: 'steps.look.output == "yes"' },
        steps: { look: { run: 'cat mended || true' } },
      },
    },
  });
  const schema = {
    type: 'object',
    required: ['region', 'replicas'],
    properties: {
      region: { enum: ['east', 'west'] },
      replicas: { type: 'integer', minimum: 1, description: 'How many to run' },
      remark: { type: 'string' },
    },
  };
  const asking = await start('deploy', { steps: { where: { ask: 'Where should it go?', schema } } });

  const page = await rig.open();
  const card = (name: string) => page.getByRole('article', { name });
  const dialog = page.getByRole('dialog');
  await sees(page, '5 things need a person.');
  await sees(card('Step failed in nightly'), 'no such module');
  await sees(card('Uncertain effect in release'), 'version 2 is published');
  await inspect(page, 'inbox');

  await button(card('Limit reached in backlog'), 'Raise the limit').press('Enter');
  expect(await dialog.getByLabel('Cost').inputValue()).toBe('$2.00');
  await dialog.getByLabel('Cost').and(page.locator(':focus')).fill('plenty');
  await page.keyboard.press('Enter');
  await sees(dialog, '"plenty" is not an amount');
  await dialog.getByLabel('Cost').fill('0.10');
  await page.keyboard.press('Enter');
  await sees(dialog, 'already used or reserved');
  await dialog.getByLabel('Cost').fill('$3');
  await page.keyboard.press('Enter');
  await sees(dialog, 'cost from $1.00 to $3.00');
  await inspect(page, 'decision');
  await button(dialog, 'Go ahead').click();
  await confirmByPassphrase(page);
  await card('backlog').waitFor({ state: 'detached' });
  expect((await costly.wait()).usage.cost).toMatchObject({ limit: '3000000', spent: '1500000' });

  await button(card('release'), 'Reconcile').click();
  await sees(dialog, 'version 2 is published');
  await dialog.getByLabel('It happened').check();
  await dialog.getByLabel('How do you know?').fill('The registry lists it');
  await inspect(page, 'reconcile');
  await goAhead(page);
  await card('release').waitFor({ state: 'detached' });
  expect(stepOf(await uncertain.wait(), 'publish')).toMatchObject({
    status: 'succeeded',
    output: 'version 2 is published',
  });
  expect(world.ledger()).toEqual(['sent']);

  await button(card('nightly'), 'Give up').click();
  await sees(dialog, 'Give up on build?');
  await page.keyboard.press('Escape');
  await until(async () => expect(await page.locator(':focus').textContent()).toBe('Give up'));
  world.write('mended', 'yes');
  await button(card('nightly'), 'Retry').click();
  await told(page, 'Retrying build.');
  expect((await failing.wait()).disposition).toBe('COMPLETED');

  await button(card('poll'), 'Allow more passes').click();
  await dialog.getByLabel('How many more').fill('2');
  await goAhead(page);
  await told(page, 'Gave again 2 more passes.');
  expect((await looping.wait()).disposition).toBe('COMPLETED');

  const lacking = await start('notify', {
    steps: { send: { run: 'test "$WORD" = lent', secrets: ['WORD'] } },
  });
  await button(card('Credential missing in notify'), 'Provide it').click();
  await dialog.getByLabel('WORD', { exact: true }).fill('lent');
  await button(dialog, 'Resume').click();
  await card('notify').waitFor({ state: 'detached' });
  expect((await lacking.wait()).disposition).toBe('COMPLETED');

  await link(card('Question in deploy'), 'Answer').click();
  await page.getByLabel('region').selectOption('west');
  await page.getByLabel('replicas').fill('0');
  await button(page, 'Send the answer').click();
  await sees(page.getByRole('alert'), /replicas: .*less than 1/);
  await inspect(page, 'question');
  await page.getByLabel('replicas').fill('3');
  await button(page, 'Send the answer').click();
  await sees(page, 'Nothing needs you');
  expect(stepOf(await asking.wait(), 'where').output).toEqual({ region: 'west', replicas: 3 });
});

test('a proposed change is reviewed with its graph, and repeats an external step only on a yes', async (context) => {
  const rig = await Rig.create(context);
  const { world } = rig;
  await world.enroll();
  const steps = {
    fetch: line('fetch'),
    announce: { needs: 'fetch', run: 'echo old >> ledger' },
    hold: hear({ needs: 'announce' }),
  };
  const { work } = await world.run({ name: 'launch', steps });
  const changed = {
    ...steps,
    announce: { needs: 'lint', run: 'echo new >> ledger' },
    lint: line('lint', { needs: 'fetch' }),
  };
  await world.praxis.command({
    ...(await edit(world, work, { name: 'launch', steps: changed }, 'propose')),
    reason: 'Lint first',
  });

  const page = await rig.open();
  const proposal = page.getByRole('article', { name: 'Proposed change in launch' });
  expect(await link(proposal, 'launch / @change.1').getAttribute('href')).toBe(`/work/${work.id}`);
  await link(proposal, 'Review').click();
  await sees(page.getByRole('region', { name: 'After' }), 'Added');
  await sees(page.locator('[data-kind=added]'), 'echo new >> ledger');
  await button(page, 'Approve').click();
  await sees(page, 'An approval runs 1 finished external step again');
  expect(await button(page, 'Approve').isDisabled()).toBe(true);
  await inspect(page, 'change');
  await page.getByLabel('Yes, repeat their effects').check();
  await button(page, 'Approve').click();
  await confirmByPassphrase(page);
  await sees(page, 'Nothing needs you');
  await work.wait();
  expect(world.ledger()).toEqual(['fetch', 'old', 'lint', 'new']);
});

test("a work order's menu changes it from a file, replaces its agent, signals, reruns and invalidates", async (context) => {
  const rig = await Rig.create(context);
  const { world } = rig;
  const agents = {
    first: scriptedAgent("return 'first'").agents.scripted,
    second: scriptedAgent("return 'second'").agents.scripted,
  };
  const flow = (check: string) => ({
    workspace: 'directory',
    agents,
    inputs: { word: { type: 'string' } },
    steps: {
      hold: hear(),
      write: { needs: 'hold', agent: 'first', access: 'read', prompt: 'x' },
      check: { needs: 'write', run: check, env: { WORD: '${{ inputs.word }}' }, onFailure: 'fail' },
    },
  });
  const work = await world.startUnconfined(flow('false'), { word: 'wrong' });
  const page = await rig.open(`/work/${work.id}`);
  const dialog = page.getByRole('dialog');
  const closed = () => page.locator('[role=dialog]').first().waitFor({ state: 'detached' });

  await choose(page, 'More', 'Change the workflow');
  await dialog.getByLabel('Workflow file').fill('next.json');
  await button(dialog, 'Continue').click();
  await sees(dialog.getByRole('alert'), 'next.json');
  world.write(
    'next.json',
    JSON.stringify({ name: (await work.status()).name, ...flow('test "$WORD" = right') }),
  );
  await button(dialog, 'Continue').click();
  await dialog.getByRole('region', { name: 'After' }).waitFor();
  await inspect(page, 'change-dialog');
  await button(dialog, 'Go ahead').click();
  await confirmByPassphrase(page);
  await closed();

  await choose(page, 'More', 'Replace the agent');
  await dialog.getByRole('combobox', { name: 'Agent' }).fill('second');
  await goAhead(page);
  await closed();

  await choose(page, 'More', 'Change limits');
  await dialog.getByLabel('Attempts').fill('40');
  await inspect(page, 'limits');
  await goAhead(page);
  await closed();

  await choose(page, 'More', 'Send a signal');
  await dialog.getByLabel('Name').fill('go');
  await dialog.getByLabel('Data').fill('{"n": 1}');
  await button(dialog, 'Send').click();
  await closed();
  const failed = await work.wait();
  expect(failed).toMatchObject({ run: { state: 'FAILED' }, usage: { attempts: { limit: '40' } } });
  expect([stepOf(failed, 'hold').output, stepOf(failed, 'write').output]).toEqual([{ n: 1 }, 'second']);

  await choose(page, 'More', 'Run it again');
  expect(await dialog.getByLabel('word').inputValue()).toBe('wrong');
  await dialog.getByLabel('word').fill('right');
  await dialog.getByLabel('Keep finished steps').uncheck();
  await button(dialog, 'Continue').click();
  await dialog.getByLabel('Yes, repeat their effects').check();
  await button(dialog, 'Go ahead').click();
  await closed();
  await work.signal('go');
  expect((await work.wait()).disposition).toBe('COMPLETED');

  await choose(page, 'More', 'Invalidate the acceptance');
  await dialog.getByLabel('Reason').fill('It broke later');
  await goAhead(page);
  await closed();
  expect((await work.status()).acceptance).toMatchObject({ state: 'INVALIDATED', reason: 'It broke later' });
});
