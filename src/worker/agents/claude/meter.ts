// Adds up what one run of Claude Code has cost.

import type { Metered, Prices } from '../../../protocol/executor.ts';
import { microDollars } from '../../usage.ts';
import { metered, priceCall, tokensOf, type Priced, type Spend } from '../prices.ts';
import type { ModelUsage, UsageByModel } from './events.ts';

export class Meter {
  readonly #prices: Prices;
  /** Calls at a listed price, or vouched for by the program's own totals. */
  #firmCost = 0n;
  /** Calls at the high price, until the program says what they cost. */
  #provisionalCost = 0n;
  #tokens = 0n;
  /** Of replies that broke off, which the program's totals may leave out. */
  #brokenTokens = 0n;
  /** What the session had used before this run. */
  #earlier: UsageByModel = {};

  constructor(prices: Prices) {
    this.#prices = prices;
  }

  get spent(): Spend {
    return { cost: this.#firmCost + this.#provisionalCost, tokens: this.#tokens };
  }

  get usage(): Metered {
    return metered(this.spent);
  }

  get isProvisional(): boolean {
    return this.#provisionalCost > 0n;
  }

  addCall(model: string, usage: object, brokeOff: boolean): void {
    const { cost, tokens, basis } = price(this.#prices, model, usage);
    if (basis !== 'high') this.#firmCost += cost;
    else this.#provisionalCost += cost;
    this.#tokens += tokens;
    if (brokeOff) this.#brokenTokens += tokens;
  }

  startFrom(session: UsageByModel): void {
    this.#earlier = session;
  }

  settleSession(session: UsageByModel): void {
    this.#settle(spendSince(this.#prices, this.#earlier, session));
  }

  settleRun(run: UsageByModel): void {
    this.#settle(spendSince(this.#prices, {}, run));
  }

  /** The program's totals price the models that are not listed, and show calls that were not streamed. */
  #settle({ cost, tokens }: Spend): void {
    const coversAll = tokens >= this.#tokens - this.#brokenTokens;
    const addsSomething = this.isProvisional || tokens > this.#tokens;
    if (!coversAll || !addsSomething || cost <= this.#firmCost) return;
    this.#firmCost = cost;
    this.#provisionalCost = 0n;
    if (tokens > this.#tokens) this.#tokens = tokens;
  }
}

function price(prices: Prices, model: string, usage: object): Priced {
  return priceCall(prices, 'anthropic', model, tokensOf('anthropic', usage));
}

function spendSince(prices: Prices, earlier: UsageByModel, now: UsageByModel): Spend {
  const total = { cost: 0n, tokens: 0n };
  for (const [model, usage] of Object.entries(now)) {
    const added = (field: Exclude<keyof ModelUsage, 'costBasis'>): number =>
      Math.max(0, usage[field] - (earlier[model]?.[field] ?? 0));
    const priced = price(prices, model, {
      input_tokens: added('inputTokens'),
      output_tokens: added('outputTokens'),
      cache_read_input_tokens: added('cacheReadInputTokens'),
      cache_creation_input_tokens: added('cacheCreationInputTokens'),
    });
    // The program prices call by call, which matters where a long prompt costs more a token.
    const isKnown = usage.costBasis !== undefined && usage.costBasis !== 'unknown' && added('costUSD') > 0;
    total.cost += isKnown && priced.basis !== 'override' ? microDollars(added('costUSD')) : priced.cost;
    total.tokens += priced.tokens;
  }
  return total;
}
