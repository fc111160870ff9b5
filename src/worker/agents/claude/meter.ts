// Adds up what one run of Claude Code has cost.

import type { Metered } from '../../../protocol/executor.ts';
import { microDollars } from '../../usage.ts';
import { priceAnthropicCall } from '../prices.ts';
import type { UsageByModel } from './events.ts';

export interface Spend {
  cost: bigint;
  tokens: bigint;
}

export class Meter {
  /** Calls at a listed price, or vouched for by the program's own totals. */
  #firmCost = 0n;
  /** Calls at the high price, until the program says what they cost. */
  #provisionalCost = 0n;
  #tokens = 0n;
  /** Replies that broke off, which the program leaves out of its totals. */
  readonly #abandoned: Spend = { cost: 0n, tokens: 0n };
  /** What the session had used before this run. */
  #earlier: Spend = { cost: 0n, tokens: 0n };

  get spent(): Spend {
    return {
      cost: this.#firmCost + this.#provisionalCost + this.#abandoned.cost,
      tokens: this.#tokens + this.#abandoned.tokens,
    };
  }

  get usage(): Metered {
    const { cost, tokens } = this.spent;
    return { cost: String(cost), tokens: String(tokens) };
  }

  get isProvisional(): boolean {
    return this.#provisionalCost > 0n;
  }

  addCall(model: string, usage: object): void {
    const { cost, tokens, listed } = priceAnthropicCall(model, usage);
    if (listed) this.#firmCost += cost;
    else this.#provisionalCost += cost;
    this.#tokens += tokens;
  }

  addAbandonedCall(model: string, usage: object): void {
    const { cost, tokens } = priceAnthropicCall(model, usage);
    this.#abandoned.cost += cost;
    this.#abandoned.tokens += tokens;
  }

  startFrom(session: UsageByModel): void {
    this.#earlier = sum(session);
  }

  settleSession(session: UsageByModel): void {
    const { cost, tokens } = sum(session);
    this.#settle({ cost: cost - this.#earlier.cost, tokens: tokens - this.#earlier.tokens });
  }

  settleRun(run: UsageByModel): void {
    this.#settle(sum(run));
  }

  /** The program's totals price the models that are not listed, and show calls that were not streamed. */
  #settle({ cost, tokens }: Spend): void {
    if (tokens < this.#tokens || (tokens === this.#tokens && !this.isProvisional)) return;
    if (cost > this.#firmCost) this.#firmCost = cost;
    this.#provisionalCost = 0n;
    this.#tokens = tokens;
  }
}

function sum(byModel: UsageByModel): Spend {
  const total = { cost: 0n, tokens: 0n };
  for (const [model, usage] of Object.entries(byModel)) {
    const priced = priceAnthropicCall(model, {
      input_tokens: usage.inputTokens,
      output_tokens: usage.outputTokens,
      cache_read_input_tokens: usage.cacheReadInputTokens,
      cache_creation_input_tokens: usage.cacheCreationInputTokens,
    });
    // The program prices call by call, which matters where a long prompt costs more a token.
    const isKnown = usage.costBasis !== undefined && usage.costBasis !== 'unknown' && usage.costUSD > 0;
    total.cost += isKnown ? microDollars(usage.costUSD) : priced.cost;
    total.tokens += priced.tokens;
  }
  return total;
}
