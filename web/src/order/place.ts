// What the page shows is in its address, so that every view of it can be linked to.

import { useSearchParams } from 'react-router';
import { workPath } from '../ui/format.ts';

export function stepLink(workOrderId: string, step: string, more: Record<string, string> = {}): string {
  return `${workPath(workOrderId)}?${new URLSearchParams({ step, ...more }).toString()}`;
}

/** Setting it replaces the current entry of the browser's history. */
export function useParameter(name: string): [string | undefined, (value: string | null) => void] {
  const [parameters, setParameters] = useSearchParams();
  const set = (value: string | null): void => {
    const next = new URLSearchParams(parameters);
    if (value === null) next.delete(name);
    else next.set(name, value);
    setParameters(next, { replace: true });
  };
  return [parameters.get(name) || undefined, set];
}
