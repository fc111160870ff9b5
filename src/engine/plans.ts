import { hash } from 'node:crypto';
import { LRUCache } from 'lru-cache';
import { PraxisError } from '../protocol/errors.ts';
import type { Batch, Store } from '../store/store.ts';
import { compile, planDigest } from '../workflow/compile.ts';
import type { Definition, Plan } from '../workflow/plan.ts';

const MAX_CACHED_BYTES = 32 * 1024 * 1024;

export interface PinnedPlan {
  plan: Plan;
  planDigest: string;
  bytes: number;
  /** The text to store, until a batch has taken it. */
  unsaved?: string;
}

export function pinPlan(plan: Plan): PinnedPlan {
  const unsaved = JSON.stringify(plan);
  return { plan, planDigest: planDigest(plan), bytes: unsaved.length, unsaved };
}

/** The journal names a plan by its digest, so a thousand runs of one workflow store and compile it once. */
export function savePlan(pinned: PinnedPlan, batch: Batch): void {
  if (pinned.unsaved !== undefined) batch.plans.set(pinned.planDigest, pinned.unsaved);
  pinned.unsaved = undefined;
}

export class Plans {
  readonly #store: Store;
  /** By the digest of a definition or of a plan. */
  readonly #cache = new LRUCache<string, PinnedPlan>({
    maxSize: MAX_CACHED_BYTES,
    sizeCalculation: ({ bytes }) => bytes,
  });

  constructor(store: Store) {
    this.#store = store;
  }

  compiled(definition: Definition): PinnedPlan {
    const key = hash('sha256', JSON.stringify(definition), 'base64');
    let pinned = this.#cache.get(key);
    if (!pinned) this.#cache.set(key, (pinned = pinPlan(compile(definition))));
    return pinned;
  }

  async stored(digest: string): Promise<Plan> {
    const cached = this.#cache.get(digest);
    if (cached) return cached.plan;
    const body = await this.#store.plan(digest);
    const plan = body === undefined ? undefined : (JSON.parse(body) as Plan);
    if (!plan || planDigest(plan) !== digest) {
      throw new PraxisError(
        'INTERNAL',
        `The stored plan ${digest} is missing or altered. Restore the home from a copy.`,
      );
    }
    this.#cache.set(digest, { plan, planDigest: digest, bytes: body!.length });
    return plan;
  }
}
