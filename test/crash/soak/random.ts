import { hash } from 'node:crypto';

/** Each name has a sequence of its own, so that one party's pace does not change what another draws. */
export class Random {
  readonly #stream: string;
  #drawn = 0;

  constructor(seed: number, name: string) {
    this.#stream = `${seed} ${name}`;
  }

  /** A whole number from zero up to, and not including, `bound`. */
  below(bound: number): number {
    return hash('sha256', `${this.#stream} ${this.#drawn++}`, 'buffer').readUInt32BE() % bound;
  }

  oneIn(times: number): boolean {
    return this.below(times) === 0;
  }

  /** Deals each name as often as its weight in every round, so that a short run meets them all. */
  *deal<Name extends string>(weights: Partial<Record<Name, number>>): Generator<Name, never> {
    const entries = Object.entries(weights) as [Name, number][];
    for (;;) {
      const deck = entries.flatMap(([name, weight]) => Array<Name>(weight).fill(name));
      while (deck.length > 0) yield deck.splice(this.below(deck.length), 1)[0]!;
    }
  }
}
