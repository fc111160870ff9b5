// Work orders that were started in one folder.

import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { scriptedAgent } from '../support/scripted-agent.ts';
import { ledgerReaches, statuses, stepOf, untilFile, World } from '../support/world.ts';

const editing = (name: string) => ({
  ...scriptedAgent(`
    fs.appendFileSync('ledger', prompt + ' begins\\n');
    while (!fs.existsSync(prompt)) await sleep(20);
    fs.appendFileSync('ledger', prompt + ' ends\\n');
    return 'done';`),
  workspace: 'directory',
  steps: { edit: { agent: 'scripted', prompt: name } },
});

test('a writing agent keeps out the agents and commands of other work orders', async () => {
  const world = await World.create();
  await world.startUnconfined(editing('first'));
  await ledgerReaches(world, 1);
  const second = await world.startUnconfined(editing('second'));
  const reader = await world.start({
    steps: { look: { run: 'tail -n 1 ledger', access: 'read' } },
    output: '${{ steps.look.output }}',
  });
  expect(await world.why(second)).toContain(`Another work order is running in ${world.cwd}`);
  expect(statuses(await reader.status())).toEqual({ look: 'pending' });

  world.write('second', '');
  world.write('first', '');
  await second.wait();
  expect((await reader.wait()).output).toMatch(/ ends$/);
  expect(world.ledger()).toEqual(['first begins', 'first ends', 'second begins', 'second ends']);
});

test("a writing agent waits for another work order's command, though commands run side by side", async () => {
  const world = await World.create();
  const command = {
    steps: { wait: { run: `echo begins >> ledger; ${untilFile('go')}; echo ends >> ledger` } },
  };
  await Promise.all([world.start(command), world.start(command)]);
  await ledgerReaches(world, 2);
  world.write('agent', '');
  const work = await world.startUnconfined(editing('agent'));
  expect(await world.why(work, 'edit')).toContain('Waiting for it: edit');
  world.write('go', '');
  await work.wait();
  expect(world.ledger()).toEqual(['begins', 'begins', 'ends', 'ends', 'agent begins', 'agent ends']);
});

test('it keeps out neither work in another folder nor a step that has no access', async () => {
  const world = await World.create();
  await world.startUnconfined(editing('agent'));
  await ledgerReaches(world, 1);
  const elsewhere = join(world.root, 'elsewhere');
  mkdirSync(elsewhere);
  const others = await Promise.all([
    world.run({ steps: { a: { run: 'true' } } }, { cwd: elsewhere }),
    world.run({ steps: { a: { run: 'true', access: 'none' } } }),
  ]);
  expect(others.map(({ status }) => status.disposition)).toEqual(['COMPLETED', 'COMPLETED']);
  expect(world.ledger()).toEqual(['agent begins']);
});

test('a command starts once its folder is free, though an agent in line before it has no slot', async () => {
  const world = await World.create({ config: 'concurrency: { agent: 2 }' });
  const agents = scriptedAgent(`
    fs.appendFileSync(${JSON.stringify(join(world.cwd, 'ledger'))}, prompt + '\\n');
    while (!fs.existsSync(${JSON.stringify(world.cwd)} + '/' + prompt)) await sleep(50);
    return 'done';`);
  const flow = (steps: object) => ({ ...agents, workspace: 'directory', steps });
  const agent = (prompt: string, access: string) => ({ agent: 'scripted', prompt, access });
  const writer = await world.startUnconfined(flow({ a: agent('writer', 'write') }));
  await ledgerReaches(world, 1);
  const work = await world.startUnconfined(
    flow({ a: agent('reader', 'read'), look: { run: 'true', access: 'read' } }),
  );
  expect(statuses(await work.status())).toMatchObject({ a: 'pending', look: 'pending' });
  // These do not use the folder. One takes the free slot, and the other the writer's.
  await world.startUnconfined(flow({ a: agent('other1', 'none'), b: agent('other2', 'none') }));
  await ledgerReaches(world, 2);
  world.write('writer', '');
  await writer.wait();
  await ledgerReaches(world, 3);
  expect(world.ledger()).toEqual(['writer', 'other1', 'other2']);
  expect(stepOf(await work.status(), 'look').attempts).toBe(1);
});
