// The installation's standing leave to run without a sandbox, which counts only where there is none.

import type { Ruling } from '../access/people.ts';
import { UNCONFINED_WARNING } from '../core/commands/contract.ts';
import type { Store } from '../store/store.ts';
import type { CommitLoop } from './commit-loop.ts';
import type { Ports } from './ports.ts';

const SETTING = 'unconfined-by';

/** Bringing the sandbox back needs no human. Doing without it does. */
export function waiverRuling(commits: CommitLoop, unconfined: boolean): Ruling {
  const title = 'Let every new run go without a sandbox where none is available?';
  return {
    shown: unconfined ? { title, text: UNCONFINED_WARNING.text } : undefined,
    apply(by) {
      commits.batch.settings.set(SETTING, unconfined ? by : null);
      return {
        message: unconfined
          ? 'Where there is no sandbox, new runs go without one.'
          : 'New runs that need a sandbox are held without one.',
      };
    },
  };
}

export async function waiverOf(store: Store): Promise<string | undefined> {
  return (await store.settings(SETTING))[0];
}

export async function waiverInForce(
  { store, executor }: Ports,
  env: Record<string, string>,
): Promise<string | undefined> {
  const by = await waiverOf(store);
  if (by === undefined) return undefined;
  const { sandbox } = await executor.probe({ env, credentials: {}, agents: [], thorough: true });
  return sandbox?.ok === false ? by : undefined;
}
