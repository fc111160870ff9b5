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
  definitionDigest: string;
  bytes: number;
  /** The texts to store, by digest, until a batch has taken them. */
  unsaved: [string, string][];
}

export function pinPlan(plan: Plan, definition: Definition): PinnedPlan {
  const [text, source] = [JSON.stringify(plan), JSON.stringify(definition)];
  const digests = { planDigest: planDigest(plan), definitionDigest: hash('sha256', source) };
  return {
    plan,
    ...digests,
    bytes: text.length,
    unsaved: [
      [digests.planDigest, text],
      [digests.definitionDigest, source],
    ],
  };
}

/** The journal names a plan by its digest, so a thousand runs of one workflow store and compile it once. */
export function savePlan(pinned: PinnedPlan, batch: Batch): void {
  for (const [digest, text] of pinned.unsaved.splice(0)) batch.documents.set(digest, text);
}

export class Plans {
  readonly #store: Pick<Store, 'document'>;
  /** By the digest of a definition or of a plan. */
  readonly #cache = new LRUCache<string, Pick<PinnedPlan, 'plan' | 'bytes'>>({
    maxSize: MAX_CACHED_BYTES,
    sizeCalculation: ({ bytes }) => bytes,
  });

  constructor(store: Pick<Store, 'document'>) {
    this.#store = store;
  }

  compiled(definition: Definition): PinnedPlan {
    const key = hash('sha256', JSON.stringify(definition), 'base64');
    let pinned = this.#cache.get(key) as PinnedPlan | undefined;
    if (!pinned) this.#cache.set(key, (pinned = pinPlan(compile(definition), definition)));
    return pinned;
  }

  async stored(digest: string): Promise<Plan> {
    const cached = this.#cache.get(digest);
    if (cached) return cached.plan;
    const text = await this.#read(digest);
    const plan = JSON.parse(text) as Plan;
    this.#cache.set(digest, { plan, bytes: text.length });
    return plan;
  }

  async definition(digest: string): Promise<Definition> {
    return JSON.parse(await this.#read(digest)) as Definition;
  }

  async #read(digest: string): Promise<string> {
    const text = await this.#store.document(digest);
    if (text !== undefined && hash('sha256', text) === digest) return text;
    throw new PraxisError(
      'INTERNAL',
      `The stored plan ${digest} is missing or altered. Restore the home from a backup.`,
    );
  }
}
