// The sandbox on Linux: finds a bubblewrap that works, and wraps a launch in it.

import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { messageOf } from '../failure.ts';
import { findProgram } from '../process/programs.ts';
import type { Mount, Mounts } from './mounts.ts';
import { remedyFor } from './remedy.ts';
import type { Network, Sandbox, Wrapper } from './sandbox.ts';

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

/** Only success is remembered, so that a fix takes effect without a restart. */
const working = new Set<string>();

export async function findBubblewrap(env: Record<string, string>, untrusted: string[]): Promise<Sandbox> {
  const program = findProgram('bwrap', env, untrusted);
  if (program === undefined) {
    throw new Error(
      'The sandbox needs bubblewrap, which is not installed. ' +
        'Install it: `sudo apt install bubblewrap`, `sudo dnf install bubblewrap` or `sudo pacman -S bubblewrap`.',
    );
  }
  if (!working.has(program)) {
    await promisify(execFile)(program, PROBE, { env: {} }).catch((error: unknown) => {
      const said = (error as { stderr?: string }).stderr?.trim() || messageOf(error);
      throw new Error(`Bubblewrap cannot make a sandbox here (${said}). ${remedyFor(said)}`);
    });
    working.add(program);
  }
  return { program, hasNamespaces: true, wrapper: (mounts, network) => wrapper(program, mounts, network) };
}

function wrapper(program: string, mounts: Mounts, network: Network): Wrapper {
  const ordered = mounts.ordered();
  const fixed = [
    ...ISOLATION,
    ...(network === true ? [] : ['--unshare-net']),
    ...ordered.flatMap(([path, mount]) => argumentsOf(path, mount)),
    ...ordered.flatMap(([path, { kind }]) => (kind === 'hidden' ? ['--remount-ro', path] : [])),
  ];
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

function argumentsOf(path: string, mount: Mount): string[] {
  switch (mount.kind) {
    case 'read':
      return [mount.scenery ? '--ro-bind-try' : '--ro-bind', mount.source, path];
    case 'write':
      return ['--bind', mount.source, path];
    case 'link':
      return ['--symlink', mount.target, path];
    case 'folder':
      return ['--dir', path];
    case 'blank':
    case 'hidden':
      return ['--tmpfs', path];
    case 'dev':
    case 'proc':
      return [`--${mount.kind}`, path];
  }
}
