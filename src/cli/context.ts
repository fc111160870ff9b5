import { existsSync } from 'node:fs';
import type { Praxis } from '../client/client.ts';
import type { Work } from '../client/work.ts';
import { PraxisError } from '../protocol/errors.ts';
import type { QueryOf } from '../protocol/queries.ts';
import type { Status, WorkOrderView } from '../protocol/views.ts';
import { badUsage } from './failure.ts';
import type { Target } from './target.ts';

/** What every command is given. The client starts a coordinator only when it is first used. */
export interface Context {
  praxis: Praxis;
  json: boolean;
  /** What the client was made from. */
  target?: Target;
  /** The deciding user, if one is named. */
  as?: string;
  /** From signing in during this command. It is never stored. */
  session?: string;
}

/** A home that nothing has used holds no work, and looking at it must not create it. */
export function isUnused({ home, url, isInStep }: Praxis): boolean {
  return !url && !isInStep && ![home.database, home.config, home.restoring].some(existsSync);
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
  filter: QueryOf<'list'>['filter'],
  narrowed: Pick<QueryOf<'list'>, 'search' | 'state'> = {},
  enough = Infinity,
): Promise<WorkOrderView[]> {
  if (isUnused(praxis)) return [];
  return everyRow(
    'workOrders',
    (cursor) => praxis.query({ type: 'list', filter, ...narrowed, cursor }),
    enough,
  );
}

/** The rows under `key` on every page of a list, or on as many as give `enough`. */
export async function everyRow<
  Key extends string,
  Page extends Record<Key, object[]> & { nextCursor?: string },
>(key: Key, pageAt: (cursor?: string) => Promise<Page>, enough = Infinity): Promise<Page[Key][number][]> {
  const rows: Page[Key][number][] = [];
  let cursor: string | undefined;
  do {
    const page = await pageAt(cursor);
    rows.push(...page[key]);
    cursor = page.nextCursor;
  } while (cursor && rows.length < enough);
  return rows;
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
