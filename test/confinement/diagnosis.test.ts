import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { remedyFor } from '../../src/worker/sandbox/remedy.ts';
import { needs } from '../support/needs.ts';
import { Bench } from '../worker/harness.ts';
import { Machine } from './machine.ts';

const WORKFLOW = { steps: { touch: { run: ': > touched' } } };

async function heldFor(machine: Machine): Promise<string> {
  const { holds, workOrderId } = await machine.run(WORKFLOW);
  expect(holds).toMatchObject([{ reason: 'SANDBOX_UNAVAILABLE' }]);
  expect(machine.world.ledger('touched')).toEqual([]);
  return (await machine.cli('why', workOrderId, '--json')).stdout;
}

test('without bwrap in the PATH, the run is held with the command that installs it', async (context) => {
  needs(context, 'bubblewrap');
  const machine = await Machine.create();
  machine.env.PATH = machine.userHome;
  symlinkSync(process.execPath, join(machine.userHome, 'node'));
  expect(await heldFor(machine)).toMatch(/sudo apt install bubblewrap.*--unconfined/);
});

test.for(['user', 'net'])(
  'with %s namespaces switched off, the hold names that setting',
  async (kind, context) => {
    needs(context, 'bubblewrap');
    needs(context, 'tmpfs');
    const machine = await Machine.create();
    // The limit is that of the test's own user namespace.
    await machine.startAfter(`echo 0 > /proc/sys/user/max_${kind}_namespaces`);
    expect(await heldFor(machine)).toContain(`sudo sysctl -w user.max_${kind}_namespaces=`);
  },
);

test('with parts of /proc masked, as a container has them, the hold names the option that unmasks them', async (context) => {
  needs(context, 'bubblewrap');
  needs(context, 'tmpfs');
  const machine = await Machine.create();
  await machine.startAfter('mount --bind /dev/null /proc/version');
  expect(await heldFor(machine)).toMatch(/mount proc.*(systempaths=unconfined|unmask=ALL)/);
});

const APPARMOR = { '/proc/sys/kernel/apparmor_restrict_unprivileged_userns': '1' };

test.for<[string, Record<string, string>, RegExp]>([
  ['Ubuntu 24.04', APPARMOR, /apparmor_parser -r \/etc\/apparmor.d\/bwrap-userns-restrict/],
  ['Docker', { '/.dockerenv': '' }, /seccomp=unconfined.*apparmor=unconfined.*systempaths=unconfined`\.$/],
  ['Docker on Ubuntu 24.04', { ...APPARMOR, '/.dockerenv': '' }, /seccomp=unconfined.*unprivileged_userns=0/],
  ['Podman', { '/run/.containerenv': '' }, /unmask=ALL/],
  ['a hardened kernel', { '/proc/sys/kernel/unprivileged_userns_clone': '0' }, /userns_clone=1/],
])('the fix for %s is chosen by the system’s own files', ([, files, fix]) => {
  expect(remedyFor('bwrap: setting up uid map: Permission denied', (path) => files[path])).toMatch(fix);
});

test('the probe finds what a run would', async (context) => {
  needs(context, 'bubblewrap');
  const { executor, place } = new Bench();
  const sandboxWith = async (env: Record<string, string>): Promise<unknown> =>
    (await executor.probe({ env, credentials: {}, agents: [], thorough: true })).sandbox;
  expect(await sandboxWith(place.env)).toMatchObject({ ok: true, detail: expect.stringContaining('bwrap') });
  expect(await sandboxWith({ PATH: place.workspace.path })).toMatchObject({
    ok: false,
    detail: expect.stringContaining('apt install bubblewrap'),
  });
});
