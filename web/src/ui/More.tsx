import { Button } from '@mantine/core';
import { useEffect, type ReactNode } from 'react';
import type { Pages } from '../api/queries.ts';

/** Fetches the next page on a click, or at once while the list is `short`: a page may be empty and still have a next one. */
export function More({ pages, short }: { pages: Pages<unknown>; short?: boolean }): ReactNode {
  const { hasNextPage, isFetching, isError, fetchNextPage, refetch, data } = pages;
  const isDue = short && hasNextPage && !isFetching && !isError;
  useEffect(() => {
    if (isDue) void fetchNextPage();
  }, [isDue, data, fetchNextPage]);
  const showMore = async (): Promise<void> => {
    await fetchNextPage();
    // That has canceled the refresh of the earlier pages.
    if (isFetching) await refetch({ cancelRefetch: false });
  };
  return (
    hasNextPage && (
      <Button
        variant="default"
        size="xs"
        mx="auto"
        loading={pages.isFetchingNextPage}
        onClick={() => void showMore()}
      >
        Show more
      </Button>
    )
  );
}
