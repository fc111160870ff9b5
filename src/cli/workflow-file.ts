import { realpathSync } from 'node:fs';
import type { Prepared } from '../client/client.ts';
import { borrow, starterEnvironment } from '../client/environment.ts';
import type { Settings } from '../pin/shipped.ts';
import { check, pin } from '../pin/pin.ts';
import type { Definition, Plan } from '../workflow/plan.ts';
import type { Json } from '../workflow/vocabulary.ts';
import { givenInputs } from './values.ts';

export interface LoadedWorkflow {
  plan: Plan;
  source: { definition: Definition; origin: Prepared['origin'] };
  credentials: Record<string, string>;
  /** What a shipped workflow was filled in with. */
  settings?: Settings;
}

/**
 * As the client's `prepare`, but with the plan, so that inputs are checked before any coordinator starts.
 * The `-i` pairs, and below them the inputs of an `earlier` run, fill in a shipped workflow.
 */
export async function loadWorkflow(
  file: string,
  pairs: string[] = [],
  earlier: Record<string, Json> = {},
): Promise<LoadedWorkflow> {
  const cwd = realpathSync.native(process.cwd());
  const pinned = await pin(file, cwd, { ...earlier, ...givenInputs({}, pairs) });
  const plan = await check(pinned);
  const origin = { cwd, folder: pinned.folder, env: starterEnvironment() };
  const { definition, settings } = pinned;
  return { plan, source: { definition, origin }, credentials: borrow(plan.credentials), settings };
}
