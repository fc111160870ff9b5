import {
  keepPreviousData,
  QueryClient,
  useInfiniteQuery,
  useQuery,
  type InfiniteData,
  type UseInfiniteQueryResult,
  type UseQueryResult,
} from '@tanstack/react-query';
import type { Query, QueryResults } from '../../../src/protocol/queries.ts';
import { query } from './client.ts';
import { isPassing, sleep } from './http.ts';
import { token } from './token.ts';

const REFRESH_GAP_MS = 300;
export const LISTS = 'lists';

export const queryClient = new QueryClient({
  defaultOptions: {
    queries: {
      // The coordinator is often on this machine, where being offline means nothing.
      networkMode: 'always',
      refetchOnWindowFocus: false,
      retry: (failures, error) => failures < 2 && isPassing(error),
    },
    mutations: { networkMode: 'always' },
  },
});

// What one person may see is not for the next.
token.subscribe(() => queryClient.clear());

export interface QueryOptions {
  enabled?: boolean;
  /** False for what is dear to compute: it is then not fetched again as the work order changes. */
  live?: boolean;
  /** Shows the last answer while another query loads. */
  keepPrevious?: boolean;
}

/** A key begins with what it follows: a work order's id, or the lists. */
function keyOf(asked: Query, live = true): unknown[] {
  const subject = asked.type === 'list' ? LISTS : 'workOrderId' in asked && asked.workOrderId;
  return [(live && subject) || null, asked];
}

export function useApi<Asked extends Query>(
  asked: Asked,
  { enabled, live, keepPrevious }: QueryOptions = {},
): UseQueryResult<QueryResults[Asked['type']]> {
  return useQuery({
    queryKey: keyOf(asked, live),
    queryFn: ({ signal }) => query(asked, signal),
    enabled,
    placeholderData: keepPrevious ? keepPreviousData : undefined,
  });
}

type PagedQuery = Extract<Query, { type: 'list' | 'status' | 'history' | 'users' | 'tokens' | 'audit' }>;
export type Pages<Page> = UseInfiniteQueryResult<InfiniteData<Page>>;

export function usePages<Asked extends PagedQuery>(
  asked: Asked,
  { enabled, live, keepPrevious }: QueryOptions = {},
): Pages<QueryResults[Asked['type']]> {
  return useInfiniteQuery({
    queryKey: [...keyOf(asked, live), 'pages'],
    queryFn: ({ pageParam, signal }) => query<Asked>({ ...asked, cursor: pageParam }, signal),
    initialPageParam: undefined as string | undefined,
    getNextPageParam: (page) => page.nextCursor,
    enabled,
    placeholderData: keepPrevious ? keepPreviousData : undefined,
  });
}

async function fetchAgain(queryKey: string[]): Promise<void> {
  // An answer that is on its way may be a page that someone asked for, so it is not canceled. It may also be from before the change.
  const waiting = { cancelRefetch: false };
  const loading = queryClient.getQueryCache().findAll({ queryKey, fetchStatus: 'fetching' });
  await queryClient.invalidateQueries({ queryKey }, waiting);
  await queryClient.invalidateQueries({ predicate: (candidate) => loading.includes(candidate) }, waiting);
}

/** For each subject that is being fetched again, whether it has changed since that began. */
const refreshing = new Map<string, boolean>();

/** Fetches again all that follows the subject: one round at a time, with a gap, and never missing the last change. */
export async function refresh(subject: string): Promise<void> {
  const isUnderWay = refreshing.has(subject);
  refreshing.set(subject, true);
  if (isUnderWay) return;
  while (refreshing.get(subject)) {
    refreshing.set(subject, false);
    await fetchAgain([subject]);
    await sleep(REFRESH_GAP_MS);
  }
  refreshing.delete(subject);
}

export function refreshAll(): Promise<void> {
  return fetchAgain([]);
}
