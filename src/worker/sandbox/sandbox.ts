// This system's way to confine a process.

import type { Place } from '../../protocol/executor.ts';
import type { Finding } from '../../protocol/probe.ts';
import type { Launch } from '../../protocol/worker-messages.ts';
import { messageOf, unstarted } from '../failure.ts';
import type { Mounts } from './mounts.ts';

export type Wrapper = (launch: Launch) => Launch;

/** The whole network, none, or only these ports of the loopback. */
export type Network = boolean | { proxy: number; services: number[] };

export interface Sandbox {
  /** The program that makes it. */
  program: string;
  /** It has a file tree and a loopback of its own. Otherwise it can only allow or refuse the machine's. */
  hasNamespaces: boolean;
  wrapper(mounts: Mounts, network: Network): Wrapper;
}

const WAY_OUT = 'Or run without a sandbox, with `--unconfined`.';

/** Throws with the fix. A program within `untrusted` is passed over. */
async function findSandbox(env: Record<string, string>, untrusted: string[]): Promise<Sandbox> {
  if (process.platform === 'linux') return (await import('./bubblewrap.ts')).findBubblewrap(env, untrusted);
  if (process.platform === 'darwin') return (await import('./seatbelt.ts')).findSeatbelt(env, untrusted);
  throw new Error('Praxis can confine steps only on Linux and macOS. Run it in WSL 2 or a virtual machine.');
}

export function requireSandbox({ env, workspace }: Place): Promise<Sandbox> {
  return findSandbox(env, [workspace.path]).catch((error: unknown) => {
    throw unstarted('SANDBOX_UNAVAILABLE', `${messageOf(error)} ${WAY_OUT}`);
  });
}

export function probeSandbox(env: Record<string, string>): Promise<Finding> {
  return findSandbox(env, []).then(
    ({ program }) => ({ ok: true, detail: `${program} works` }),
    (error: unknown) => ({ ok: false, detail: `${messageOf(error)} ${WAY_OUT}` }),
  );
}
