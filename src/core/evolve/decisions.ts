import type { Decision } from '../events.ts';
import type { Tree } from '../state.ts';

const MAX_REMEMBERED_DECISIONS = 256;

export function remember({ decided }: Tree, step: string, { verdict, by }: Decision): void {
  decided.delete(step);
  decided.set(step, { verdict, by });
  if (decided.size > MAX_REMEMBERED_DECISIONS) decided.delete(decided.keys().next().value!);
}
