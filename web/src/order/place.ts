// What the page shows is in its address, so that every view of it can be linked to.

import { workPath } from '../ui/format.ts';
import { useSearch } from '../ui/search.ts';

export function stepLink(workOrderId: string, step: string, more: Record<string, string> = {}): string {
  return `${workPath(workOrderId)}?${new URLSearchParams({ step, ...more }).toString()}`;
}

export function useParameter(name: string): [string | undefined, (value: string | null) => void] {
  const [search, change] = useSearch();
  return [search.get(name) || undefined, (value) => change({ [name]: value ?? '' })];
}
