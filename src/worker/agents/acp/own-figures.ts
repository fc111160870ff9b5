// The cost that an ACP agent reports of itself, which is a total for the whole conversation.

import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import type { Cost } from '@agentclientprotocol/sdk';
import type { Metered } from '../../../protocol/executor.ts';
import type { Attempt } from '../../attempt.ts';
import { parseUsage } from '../../usage.ts';
import type { SavedConversation } from '../saved-conversation.ts';

export class OwnFigures {
  readonly #attempt: Attempt;
  readonly #saved: SavedConversation;
  #before = 0n;
  #cost = 0n;
  #isCurrent = false;

  constructor(attempt: Attempt, saved: SavedConversation) {
    this.#attempt = attempt;
    this.#saved = saved;
  }

  /** The conversation goes on from an earlier attempt, which has been charged for its part. */
  carryOver(): void {
    const file = this.#saved.earlier && totalFile(this.#saved.earlier.folder);
    if (file && existsSync(file)) this.#before = BigInt(readFileSync(file, 'utf8'));
  }

  /** The model will be called again, so the last figure is not the final one. */
  outdate(): void {
    this.#isCurrent = false;
  }

  record({ amount, currency }: Cost): void {
    const usage = currency === 'USD' ? parseUsage({ cost: amount }) : undefined;
    if (!usage) return;
    const total = BigInt(usage.cost);
    // A program that counts from zero in each process gives itself away by a total that has shrunk.
    if (total < this.#before) this.#before = 0n;
    if (total - this.#before <= this.#cost) return;
    this.#cost = total - this.#before;
    this.#isCurrent = true;
    writeFileSync(totalFile(this.#saved.folder), usage.cost);
    this.#attempt.report({ type: 'metered', usage: { cost: String(this.#cost), tokens: '0' } });
  }

  /** Programs report nothing, or zero, for a model whose price they do not know. */
  final(tokens: number | undefined): Metered | undefined {
    if (!this.#isCurrent) return undefined;
    return { cost: String(this.#cost), tokens: parseUsage({ cost: 0, tokens })?.tokens ?? '0' };
  }
}

/** Beside the conversation's folder, where the agent cannot write. */
function totalFile(folder: string): string {
  return `${folder}.cost`;
}
