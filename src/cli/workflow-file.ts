import { realpathSync } from 'node:fs';
import type { Prepared } from '../client/client.ts';
import { borrow, starterEnvironment } from '../client/environment.ts';
import { check, pin } from '../client/pin.ts';
import type { Plan } from '../workflow/plan.ts';

export interface LoadedWorkflow {
  plan: Plan;
  source: Pick<Prepared, 'definition' | 'origin'>;
  credentials: Record<string, string>;
}

/** As the client's `prepare`, but with the plan, so that inputs are checked before any coordinator starts. */
export async function loadWorkflow(file: string, folder: string = process.cwd()): Promise<LoadedWorkflow> {
  const cwd = realpathSync.native(folder);
  const pinned = await pin(file, cwd);
  const plan = await check(pinned);
  const origin = { cwd, folder: pinned.folder, env: starterEnvironment() };
  return { plan, source: { definition: pinned.definition, origin }, credentials: borrow(plan.credentials) };
}
