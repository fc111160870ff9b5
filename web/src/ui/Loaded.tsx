import { Center, Loader } from '@mantine/core';
import type { ReactNode } from 'react';
import { Problem } from './Notice.tsx';

export function Loading(): ReactNode {
  return (
    <Center py={56} role="status" aria-label="Loading">
      <Loader size="sm" />
    </Center>
  );
}

interface LoadedProps<Data> {
  query: { data: Data | undefined; error: Error | null };
  children: (data: Data) => ReactNode;
}

/** The last answer stays on the page while the coordinator is away. */
export function Loaded<Data>({ query: { data, error }, children }: LoadedProps<Data>): ReactNode {
  if (data !== undefined) return children(data);
  return error ? <Problem error={error} /> : <Loading />;
}
