import { existsSync } from 'node:fs';
import type { Praxis } from '../client/client.ts';
import type { Work } from '../client/work.ts';
import { PraxisError } from '../protocol/errors.ts';
import type { Status, WorkOrderView } from '../protocol/views.ts';
import { badUsage } from './failure.ts';

/** What every command is given. The client starts a coordinator only when it is first used. */
export interface Context {
  praxis: Praxis;
  json: boolean;
}

/** A home that nothing has used holds no work, and looking at it must not create it. */
function isUnused({ home, isInStep }: Praxis): boolean {
  return !isInStep && !existsSync(home.database) && !existsSync(home.config);
}

export function existingWork({ praxis }: Context, id: string): Work {
  // An unset shell variable arrives as this.
  if (id === '') throw badUsage('The id of the work order is empty. "praxis list" shows the ids.');
  if (isUnused(praxis)) {
    const message = `There is no work order ${id}: nothing has run in ${praxis.home.root}. Start one with: praxis run FILE`;
    throw new PraxisError('NOT_FOUND', message);
  }
  return praxis.work(id);
}

export async function listWorkOrders(
  { praxis }: Context,
  filter: 'all' | 'open' | 'inbox' | 'schedules',
): Promise<WorkOrderView[]> {
  if (isUnused(praxis)) return [];
  const workOrders: WorkOrderView[] = [];
  let cursor: string | undefined;
  do {
    const page = await praxis.query({ type: 'list', filter, cursor });
    workOrders.push(...page.workOrders);
    cursor = page.nextCursor;
  } while (cursor);
  return workOrders;
}

/** The status with every page of its steps. */
export async function wholeStatus(work: Work, firstPage?: Status): Promise<Status> {
  const { nextCursor, ...status } = firstPage ?? (await work.status());
  for (let cursor = nextCursor; cursor;) {
    const page = await work.status({ cursor, limit: 10_000 });
    status.steps = status.steps.concat(page.steps);
    cursor = page.nextCursor;
  }
  return status;
}
