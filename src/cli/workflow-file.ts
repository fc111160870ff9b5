import { realpathSync } from 'node:fs';
import { win32 } from 'node:path';
import type { Praxis, Prepared } from '../client/client.ts';
import type { Settings } from '../pin/shipped.ts';
import { check, pin } from '../pin/pin.ts';
import type { Definition, Plan } from '../workflow/plan.ts';
import type { Json } from '../workflow/vocabulary.ts';
import { badUsage } from './failure.ts';
import { givenInputs } from './values.ts';

export interface WorkflowFlags {
  input?: string[];
  cwd?: string;
}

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
  praxis: Praxis,
  file: string,
  flags: WorkflowFlags,
  earlier: Record<string, Json> = {},
): Promise<LoadedWorkflow> {
  const there = serverFolder(praxis, flags.cwd);
  const cwd = realpathSync.native(process.cwd());
  const pinned = await pin(file, cwd, { ...earlier, ...givenInputs({}, flags.input ?? []) });
  const plan = await check(pinned);
  const origin = praxis.origin(cwd, pinned.folder, there);
  const { definition, settings } = pinned;
  return { plan, source: { definition, origin }, credentials: praxis.lend(plan.credentials), settings };
}

export function serverFolder({ url }: Praxis, cwd: string | undefined): string | undefined {
  if (cwd === undefined) return undefined;
  if (!url)
    throw badUsage('--cwd names a folder on a server, and goes with --url. Here, change to the folder.');
  // Windows takes a POSIX path for an absolute one too, so this holds for a server of either kind.
  if (!win32.isAbsolute(cwd))
    throw badUsage('--cwd takes an absolute path on the server, such as /srv/project.');
  return cwd;
}
