// Reads one model call's usage from its reply, as that passes by.

import { StringDecoder } from 'node:string_decoder';
import { createParser } from 'eventsource-parser';
import type { Prices, Provider } from '../../../protocol/executor.ts';
import { objectIn } from '../../json.ts';
import { priceCall, tokensOf, type Spend } from '../prices.ts';
import { DIALECTS, type StreamError } from './dialects.ts';
import { breakOf, type Setback } from './setbacks.ts';

/** Fewer than in most text, so that an estimate errs high. */
const BYTES_PER_TOKEN = 3;

export class ModelCall {
  readonly tools = new Set<string>();
  readonly #provider: Provider;
  readonly #requestBytes: number;
  readonly #decoder = new StringDecoder();
  readonly #events = createParser({ onEvent: ({ data }) => this.#read(data) });
  readonly #usage: Record<string, unknown> = {};
  #model: string;
  #isWhole = false;
  #error: StreamError | undefined;
  /** The reply so far, until it turns out to be a stream of events. */
  #plainReply: string | undefined = '';
  #replyBytes = 0;

  constructor(provider: Provider, path: string, request: Buffer) {
    this.#provider = provider;
    this.#requestBytes = request.length;
    const { model } = objectIn(request.toString()) ?? {};
    this.#model = /\/models\/([^:]+)/.exec(path)?.[1] ?? (typeof model === 'string' ? model : 'unknown');
  }

  push(chunk: Buffer): void {
    const text = this.#decoder.write(chunk);
    this.#replyBytes += chunk.length;
    if (this.#plainReply !== undefined) this.#plainReply += text;
    this.#events.feed(text);
  }

  /** Once it is settled: why the reply is of no use, if it is not. */
  get setback(): Setback | undefined {
    return this.#isWhole && !this.#error ? undefined : breakOf(this.#error);
  }

  /** A call whose reply gave no counts is estimated from its size, and its figure is not `exact`. */
  settle(prices: Prices): Spend & { exact: boolean } {
    const priceOf = (usage: ReturnType<typeof tokensOf>): Spend =>
      priceCall(prices, this.#provider, this.#model, usage);
    try {
      if (this.#plainReply) this.#read(this.#plainReply);
      const spend = priceOf(tokensOf(this.#provider, this.#usage));
      if (spend.tokens > 0n) return { ...spend, exact: this.#isWhole };
    } catch {
      // Counts that make no sense are no counts.
    }
    const estimate = priceOf({
      input_tokens: Math.ceil(this.#requestBytes / BYTES_PER_TOKEN),
      output_tokens: Math.ceil(this.#replyBytes / BYTES_PER_TOKEN),
    });
    return { ...estimate, exact: false };
  }

  #read(text: string): void {
    this.#plainReply = undefined;
    const { model, usage, isLast, error, tools } = DIALECTS[this.#provider].read(objectIn(text) ?? {});
    if (typeof model === 'string' && model !== '') this.#model = model;
    for (const [name, count] of Object.entries(usage ?? {})) if (count !== null) this.#usage[name] = count;
    for (const name of tools) this.tools.add(name);
    this.#isWhole ||= isLast;
    this.#error ??= error ?? undefined;
  }
}
