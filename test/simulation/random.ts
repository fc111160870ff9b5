import { uniformFloat32 } from 'pure-rand/distribution/uniformFloat32';
import { xoroshiro128plus } from 'pure-rand/generator/xoroshiro128plus';
import type { RandomGenerator } from 'pure-rand/types/RandomGenerator';

/** The only source of chance in a history. */
export class Random {
  readonly #generator: RandomGenerator;

  constructor(seed: number) {
    const generator = xoroshiro128plus(seed);
    // Neighbouring seeds would otherwise begin with similar numbers.
    generator.jump();
    this.#generator = generator;
  }

  chance(probability: number): boolean {
    return uniformFloat32(this.#generator) < probability;
  }

  /** Both ends are included. */
  between(least: number, most: number): number {
    return least + Math.floor(uniformFloat32(this.#generator) * (most - least + 1));
  }

  of<const Item>(first: Item, ...others: Item[]): Item {
    return this.among([first, ...others])!;
  }

  among<Item>(items: readonly Item[]): Item | undefined {
    return items[this.between(0, items.length - 1)];
  }

  maybe<const Value>(probability: number, make: () => Value): Value | undefined {
    return this.chance(probability) ? make() : undefined;
  }

  weighted<Name extends string>(weights: Readonly<Record<Name, number>>): Name {
    const entries = Object.entries(weights) as [Name, number][];
    let left = uniformFloat32(this.#generator) * entries.reduce((sum, [, weight]) => sum + weight, 0);
    return (entries.find(([, weight]) => (left -= weight) < 0) ?? entries[0]!)[0];
  }
}
