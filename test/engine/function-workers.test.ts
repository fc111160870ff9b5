// Calls that wait for one of the 32 function workers.

import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { systemClock } from '../../src/host/system.ts';
import { eventually, holdsOf, ledgerReaches, World } from '../support/world.ts';

const TIMEOUT_MINUTES = 77;

const files = {
  'f.mjs': `
    import fs from 'node:fs';
    export async function f({ folder, name, until }) {
      fs.appendFileSync(folder + '/ledger', name + '\\n');
      while (!fs.existsSync(folder + '/' + until)) await new Promise((done) => setTimeout(done, 100));
    }`,
};

/** The timeouts of that length that are running, for the test to let them pass. */
function holdTimeouts(): Set<() => void> {
  const running = new Set<() => void>();
  const after = systemClock.after.bind(systemClock);
  const spy = vi.spyOn(systemClock, 'after').mockImplementation((ms, run) => {
    if (ms !== TIMEOUT_MINUTES * 60_000) return after(ms, run);
    running.add(run);
    return () => void running.delete(run);
  });
  onTestFinished(() => spy.mockRestore());
  return running;
}

/** Takes every worker until the file `go` is there, and starts a call that then runs until `end` is. */
async function waitingCall(world: World) {
  const start = (name: string, until: string, rest: object = {}) => {
    const cwd = join(world.cwd, name);
    mkdirSync(cwd);
    const step = { call: '../f.mjs#f', with: { folder: world.cwd, name, until }, ...rest };
    return world.start({ steps: { f: step } }, { cwd });
  };
  await Promise.all(Array.from({ length: 32 }, (_, at) => start(`busy${at}`, 'go')));
  await ledgerReaches(world, 32);
  const last = await start('last', 'end', { timeout: `${TIMEOUT_MINUTES}m` });
  await eventually(async () => expect(await world.history(last, 'attempt.started')).toHaveLength(1));
  return last;
}

test("a call's timeout begins only when it has a worker", async () => {
  const timeouts = holdTimeouts();
  const world = await World.create({ files });
  const last = await waitingCall(world);
  for (const pass of timeouts) pass();
  world.write('go', '');
  await ledgerReaches(world, 33);
  expect(timeouts.size).toBe(1);
  world.write('end', '');
  expect((await last.wait()).disposition).toBe('COMPLETED');
}, 90_000);

test('a forced stop leaves no doubt about a call that had no worker yet', async () => {
  const world = await World.create({ files });
  const last = await waitingCall(world);
  world.write('end', '');
  await world.restart();
  const status = await last.wait();
  expect([holdsOf(status), status.disposition]).toEqual([[], 'COMPLETED']);
  expect(world.ledger().slice(32)).toEqual(['last']);
}, 90_000);
