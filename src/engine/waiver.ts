// The installation's standing leave to run without a sandbox, which counts only where there is none.

import { UNCONFINED_WARNING } from '../core/commands/orders.ts';
import type { Material } from '../protocol/views.ts';
import type { Batch, Store } from '../store/store.ts';
import type { Ports } from './ports.ts';

const SETTING = 'unconfined-by';

export const WAIVER_MATERIAL: Material = {
  title: 'Let every new run go without a sandbox where none is available?',
  subject: SETTING,
  sections: [UNCONFINED_WARNING],
  diffs: [],
  repeats: [],
};

export function recordWaiver(batch: Batch, by: string | undefined): void {
  batch.settings.set(SETTING, by ?? '');
}

export async function waiverOf(store: Store): Promise<string | undefined> {
  return (await store.setting(SETTING)) || undefined;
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
