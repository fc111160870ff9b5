// Closer looks at one work order. They are answered from its chronicle, and so never load or move the live tree.

import { LRUCache } from 'lru-cache';
import { rootIdOf } from '../../core/names.ts';
import type { InsightQuery, InsightResults } from '../../protocol/insights.ts';
import type { OrderRow } from '../../store/store.ts';
import type { Coordinator } from '../coordinator.ts';
import { logFile } from '../places.ts';
import { Chronicle } from './chronicle.ts';
import { ledgerView } from './ledgers.ts';
import { milestoneView } from './milestones.ts';
import { runView } from './orders.ts';
import { newestFirst, oldestFirst } from './paging.ts';
import { planSteps } from './plan.ts';
import { StepFinder } from './steps.ts';

const MAX_CHRONICLES = 32;
/** For all chronicles together. One that is longer is kept alone. */
const MAX_EVENTS = 1_000_000;

const caches = new WeakMap<Coordinator, LRUCache<number, { chronicle: Chronicle }>>();

async function chronicleOf(coordinator: Coordinator, { root, id }: OrderRow): Promise<Chronicle> {
  const cache = caches.get(coordinator) ?? new LRUCache({ max: MAX_CHRONICLES, maxSize: MAX_EVENTS });
  caches.set(coordinator, cache);
  const chronicle = cache.get(root)?.chronicle ?? new Chronicle(coordinator, root, rootIdOf(id));
  // The cache takes a new size only with a new value.
  const keep = (): unknown =>
    cache.set(root, { chronicle }, { size: Math.min(chronicle.events + 1, MAX_EVENTS) });
  keep();
  try {
    await chronicle.catchUp();
  } catch (error) {
    cache.delete(root);
    throw error;
  }
  keep();
  return chronicle;
}

export async function answerInsight(
  coordinator: Coordinator,
  query: InsightQuery,
): Promise<InsightResults[InsightQuery['type']]> {
  const { clock, files, home } = coordinator.ports;
  const row = await coordinator.row(query.workOrderId);
  const chronicle = await chronicleOf(coordinator, row);
  const { tree } = chronicle;
  const order = chronicle.orders.of(row.id);
  switch (query.type) {
    case 'plan':
      return { steps: planSteps(order.runs.at(-1)!.workflow) };
    case 'steps':
      return new StepFinder(coordinator, chronicle, row).inside(query);
    case 'step':
      return new StepFinder(coordinator, chronicle, row).one(query.step);
    case 'attempts': {
      const all = chronicle.attempts.of(order, query.step && row.path + query.step);
      const { items, nextCursor } = newestFirst(all, query);
      const attempts = items.map(async (attempt) => ({
        ...attempt,
        step: attempt.step.slice(row.path.length),
        logSize: (await files.size(logFile(home, attempt.attemptId))) ?? 0,
      }));
      return { total: all.length, nextCursor, attempts: await Promise.all(attempts) };
    }
    case 'ledgers': {
      const all = chronicle.ledgers.of(tree, order);
      const { items, nextCursor } = oldestFirst(all, query);
      const ledgers = items.map((ledger) => ledgerView(ledger, row.path, clock.now()));
      return { ledgers, total: all.length, nextCursor };
    }
    case 'spend':
      return { points: order.spend.view() };
    case 'runs': {
      const { items, nextCursor } = newestFirst(order.runs, query);
      return { runs: items.map((run) => runView(tree, run)), nextCursor };
    }
    case 'milestones': {
      const { items, nextCursor } = newestFirst(order.milestones, query);
      return { entries: items.map((milestone) => milestoneView(milestone, row.path)), nextCursor };
    }
  }
}
