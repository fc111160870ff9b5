// Finds a bubblewrap that works, and wraps a launch in it.

import { execFile } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { promisify } from 'node:util';
import type { Place } from '../../protocol/executor.ts';
import type { Launch } from '../../protocol/worker-messages.ts';
import { messageOf, unstarted } from '../failure.ts';
import { findProgram } from '../process/programs.ts';
import type { Mounts } from './mounts.ts';

const ISOLATION = [
  '--unshare-user',
  '--unshare-pid',
  '--unshare-ipc',
  '--die-with-parent',
  '--new-session',
  '--cap-drop',
  'ALL',
];
const PROBE = [
  ...ISOLATION,
  ...'--unshare-net --ro-bind / / --dev /dev --proc /proc /bin/sh -c :'.split(' '),
];
const WAY_OUT = 'Or run without a sandbox, with `--unconfined`.';

/** Only success is remembered, so that a fix takes effect without a restart. */
const working = new Set<string>();

export async function requireBubblewrap({ env, workspace }: Place): Promise<string> {
  const unavailable = (text: string): Error => unstarted('SANDBOX_UNAVAILABLE', `${text} ${WAY_OUT}`);
  if (process.platform !== 'linux') {
    throw unavailable('Praxis can confine steps only on Linux. Run it in a Linux virtual machine.');
  }
  const program = findProgram('bwrap', env, [workspace.path]);
  if (program === undefined) {
    throw unavailable(
      'This run needs a sandbox, and bubblewrap is not installed. ' +
        'Install it: `sudo apt install bubblewrap`, `sudo dnf install bubblewrap` or `sudo pacman -S bubblewrap`.',
    );
  }
  if (working.has(program)) return program;
  try {
    await promisify(execFile)(program, PROBE, { env: {} });
  } catch (error) {
    const said = (error as { stderr?: string }).stderr?.trim() || messageOf(error);
    throw unavailable(`Bubblewrap cannot make a sandbox here (${said}). ${remedy()}`);
  }
  working.add(program);
  return program;
}

function remedy(): string {
  if (existsSync('/.dockerenv') || existsSync('/run/.containerenv')) {
    return (
      'Start the container with ' +
      '`--security-opt seccomp=unconfined --security-opt apparmor=unconfined --security-opt systempaths=unconfined`.'
    );
  }
  if (kernelSetting('kernel/apparmor_restrict_unprivileged_userns') === '1') {
    return (
      'AppArmor forbids it. Allow it: `sudo apt install apparmor-profiles && ' +
      'sudo install -m 644 /usr/share/apparmor/extra-profiles/bwrap-userns-restrict /etc/apparmor.d/ && ' +
      'sudo apparmor_parser -r /etc/apparmor.d/bwrap-userns-restrict`.'
    );
  }
  if (kernelSetting('kernel/unprivileged_userns_clone') === '0') {
    return 'Allow user namespaces: `sudo sysctl kernel.unprivileged_userns_clone=1`.';
  }
  return 'It needs user namespaces: `sudo sysctl user.max_user_namespaces=15000`.';
}

function kernelSetting(name: string): string | undefined {
  const path = `/proc/sys/${name}`;
  return existsSync(path) ? readFileSync(path, 'utf8').trim() : undefined;
}

export type Wrapper = (launch: Launch) => Launch;

export function wrapper(program: string, mounts: Mounts, network: boolean): Wrapper {
  const fixed = [...ISOLATION, ...(network ? [] : ['--unshare-net']), ...mounts.toArguments()];
  return ({ file, args, env, cwd }) => {
    // Variables travel in the environment, as arguments are public. But the loader's would apply to
    // bubblewrap itself, outside the sandbox.
    const entries = Object.entries(env);
    const loader = entries
      .filter(([name]) => name.startsWith('LD_'))
      .flatMap((pair) => ['--setenv', ...pair]);
    return {
      file: program,
      args: [...fixed, ...loader, '--chdir', cwd, '--', file, ...args],
      env: Object.fromEntries(entries.filter(([name]) => !name.startsWith('LD_'))),
      cwd: '/',
    };
  };
}
