import type { ReactNode } from 'react';
import { span } from '../../../src/workflow/units.ts';
import { useNow } from '../ui/Time.tsx';

function Since({ at }: { at: number }): ReactNode {
  return span(useNow(1000) - at);
}

/** It counts on until there is an end. */
export function Duration({ startedAt, endedAt }: { startedAt?: number; endedAt?: number }): ReactNode {
  if (startedAt === undefined) return null;
  return endedAt === undefined ? <Since at={startedAt} /> : span(endedAt - startedAt);
}
