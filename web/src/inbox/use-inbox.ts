import type { QueryResults } from '../../../src/protocol/queries.ts';
import type { WorkOrderView } from '../../../src/protocol/views.ts';
import { usePages, type Pages } from '../api/queries.ts';

interface Inbox {
  pages: Pages<QueryResults['list']>;
  orders: WorkOrderView[];
  waiting: number;
}

export function useInbox(): Inbox {
  const pages = usePages({ type: 'list', filter: 'inbox', limit: 50 });
  const orders = pages.data?.pages.flatMap(({ workOrders }) => workOrders) ?? [];
  return {
    pages,
    orders,
    waiting: orders.reduce((sum, { gates, holds }) => sum + gates.length + holds.length, 0),
  };
}
