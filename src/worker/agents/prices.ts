// What model calls cost, in micro-dollars.

import { calcPrice, extractUsage, findProvider, type Usage } from '@pydantic/genai-prices';
import type { Metered, Prices, Provider } from '../../protocol/executor.ts';
import { microDollars } from '../usage.ts';

/** For a model that has no known price: that of Anthropic's dearest models. */
const HIGH_PRICE = { input: '15000000', cacheWrite: '30000000', cacheRead: '1500000', output: '75000000' };
const MILLION = 1_000_000n;
const DATE_SUFFIX = /-\d{4}-?\d\d-?\d\d$/;

export interface Spend {
  cost: bigint;
  tokens: bigint;
}

export interface Priced extends Spend {
  /** Where the price came from: the config, the library's list, or nowhere, which makes it high. */
  basis: 'override' | 'list' | 'high';
}

export function metered({ cost, tokens }: Spend): Metered {
  return { cost: String(cost), tokens: String(tokens) };
}

/** Reads the usage object of a provider's API. */
export function tokensOf(providerId: Provider, reported: object): Usage {
  const provider = findProvider({ providerId });
  if (!provider) throw new Error(`The price list does not know ${providerId}.`);
  const reply = { usage: { input_tokens: 0, output_tokens: 0, ...reported }, usageMetadata: reported };
  return extractUsage(provider, reply, providerId === 'openai' ? 'responses' : undefined).usage;
}

/** `tokens` counts cached input too. */
export function priceCall(prices: Prices, providerId: Provider, model: string, usage: Usage): Priced {
  const tokens = BigInt((usage.input_tokens ?? 0) + (usage.output_tokens ?? 0));
  const name = [model, model.replace(DATE_SUFFIX, '')].find((each) => Object.hasOwn(prices, each));
  const override = name === undefined ? undefined : prices[name];
  if (override) return { cost: costAt(override, usage), tokens, basis: 'override' };
  const dollars = calcPrice(usage, model, { providerId })?.total_price;
  if (dollars) return { cost: microDollars(dollars), tokens, basis: 'list' };
  return { cost: costAt(HIGH_PRICE, usage), tokens, basis: 'high' };
}

function costAt(price: Prices[string], usage: Usage): bigint {
  const { input_tokens: input = 0, output_tokens: output = 0 } = usage;
  const { cache_read_tokens: cacheRead = 0, cache_write_tokens: cacheWrite = 0 } = usage;
  const perMillion =
    BigInt(Math.max(0, input - cacheRead - cacheWrite)) * BigInt(price.input) +
    BigInt(cacheWrite) * BigInt(price.cacheWrite ?? price.input) +
    BigInt(cacheRead) * BigInt(price.cacheRead ?? price.input) +
    BigInt(output) * BigInt(price.output);
  // Even a model that is priced at nothing uses up a limit in the end.
  const least = input + output > 0 ? 1n : 0n;
  return (perMillion + MILLION - 1n) / MILLION || least;
}
