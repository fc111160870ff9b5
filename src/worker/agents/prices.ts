// What model calls cost, in micro-dollars.

import { calcPrice, extractUsage, findProvider, type Usage } from '@pydantic/genai-prices';
import { microDollars } from '../usage.ts';

/** For a model that has no known price, in dollars a million tokens: that of Anthropic's dearest models. */
const UNKNOWN_MODEL = { input: 15, cacheWrite: 30, cacheRead: 1.5, output: 75 };

export interface Priced {
  cost: bigint;
  tokens: bigint;
  /** False when the model is not listed, and the high price was used. */
  listed: boolean;
}

/** Prices the `usage` object of Anthropic's Messages API. `tokens` counts cached input too. */
export function priceAnthropicCall(model: string, reported: object): Priced {
  const provider = findProvider({ providerId: 'anthropic' });
  if (!provider) throw new Error('The price list does not know Anthropic.');
  const { usage } = extractUsage(provider, {
    model,
    usage: { input_tokens: 0, output_tokens: 0, ...reported },
  });
  const dollars = calcPrice(usage, model, { providerId: provider.id })?.total_price;
  return {
    cost: microDollars(dollars ?? highPrice(usage)),
    tokens: BigInt((usage.input_tokens ?? 0) + (usage.output_tokens ?? 0)),
    listed: dollars !== undefined,
  };
}

function highPrice(usage: Usage): number {
  const { input_tokens: input = 0, output_tokens: output = 0 } = usage;
  const { cache_read_tokens: cacheRead = 0, cache_write_tokens: cacheWrite = 0 } = usage;
  const perMillion =
    (input - cacheRead - cacheWrite) * UNKNOWN_MODEL.input +
    cacheWrite * UNKNOWN_MODEL.cacheWrite +
    cacheRead * UNKNOWN_MODEL.cacheRead +
    output * UNKNOWN_MODEL.output;
  return perMillion / 1e6;
}
