// A writing agent has its workspace to itself.

import type { Step } from '../workflow/plan.ts';
import type { Facts } from './facts.ts';
import type { Attempt, Node, Occupancy } from './state.ts';
import { isTask, needsWorkspaceAlone } from './tree.ts';

export function usesWorkspace(step: Step): boolean {
  return isTask(step) && step.permissions.access !== 'none';
}

export function occupy(occupancy: Occupancy, { node: { step }, purpose }: Attempt, by: 1 | -1): void {
  if (!usesWorkspace(step)) return;
  occupancy.users += by;
  if (purpose === 'work' && needsWorkspaceAlone(step)) occupancy.exclusive = by === 1;
}

function keepsOut({ exclusive, users }: Occupancy, step: Step): boolean {
  return exclusive || (users > 0 && needsWorkspaceAlone(step));
}

/** The attempts that the step has to wait for. Other work orders may be running in a `directory` too. */
export function busyWorkspace(facts: Facts, { step, workspace, run }: Node): Occupancy | undefined {
  if (!usesWorkspace(step)) return undefined;
  if (keepsOut(workspace, step)) return workspace;
  const shared = workspace.clone ? undefined : facts.directory(run);
  return shared && keepsOut(shared, step) ? shared : undefined;
}
