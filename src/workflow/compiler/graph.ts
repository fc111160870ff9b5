// The `needs` among one set of sibling steps.

import { quote } from '../problems.ts';
import { advise } from '../suggest.ts';
import type { WrittenSteps } from './format.ts';
import type { Site } from './site.ts';

const BITS = 32;
const MAX_SHOWN_IN_CYCLE = 12;

interface Claim {
  ancestor: number;
  descendant: number;
  otherwise: () => void;
}

export class Graph {
  readonly steps: WrittenSteps;
  readonly ids: string[];
  readonly positions = new Map<string, number>();
  readonly needs: number[][];
  /** Every step after its needs. Absent when the needs are faulty, and ancestry then means nothing. */
  readonly #order: number[] | undefined;
  readonly #claims: Claim[] = [];

  /** `isOutside` tells whether an id belongs to an enclosing branch. */
  constructor(steps: WrittenSteps, site: Site, isOutside: (id: string) => boolean) {
    this.steps = steps;
    this.ids = [...steps.keys()];
    this.ids.forEach((id, position) => this.positions.set(id, position));
    let complete = true;
    this.needs = this.ids.map((id) =>
      (steps.get(id)!.needs ?? []).flatMap((need, index) => {
        const position = this.positions.get(need);
        if (position !== undefined) return position;
        complete = false;
        site.at('steps', id, 'needs', index).report(this.#unknownNeed(id, need, isOutside(need)));
        return [];
      }),
    );
    const order = this.#sort(site);
    this.#order = complete ? order : undefined;
  }

  /** Claims are checked together, by `checkClaims`. */
  claimAncestor(ancestor: number, descendant: number, otherwise: () => void): void {
    this.#claims.push({ ancestor, descendant, otherwise });
  }

  /**
   * Gives each of 32 claimed ancestors a bit and carries the bits down the order, as far as the last step that
   * asks. A chain is so walked once, whether its steps read their neighbours or all read the first.
   */
  checkClaims(): void {
    const order = this.#order;
    if (!order || this.#claims.length === 0) return;
    const rank = new Int32Array(order.length);
    order.forEach((position, index) => (rank[position] = index));
    const byAncestor = Map.groupBy(this.#claims, (claim) => claim.ancestor);
    const ancestors = [...byAncestor.keys()].sort((a, b) => rank[a]! - rank[b]!);
    const bits = new Int32Array(order.length);

    for (let start = 0; start < ancestors.length; start += BITS) {
      const batch = ancestors.slice(start, start + BITS);
      const claims = batch.map((ancestor) => byAncestor.get(ancestor)!);
      const first = rank[batch[0]!]!;
      const last = claims
        .flat()
        .reduce((most, claim) => Math.max(most, rank[claim.descendant]!), rank[batch.at(-1)!]!);
      batch.forEach((ancestor, bit) => (bits[ancestor] = 1 << bit));
      for (let index = first; index <= last; index++) {
        const position = order[index]!;
        for (const need of this.needs[position]!) bits[position]! |= bits[need]!;
      }
      claims.forEach((ofOne, bit) => {
        for (const { ancestor, descendant, otherwise } of ofOne) {
          if (ancestor === descendant || !(bits[descendant]! & (1 << bit))) otherwise();
        }
      });
      for (let index = first; index <= last; index++) bits[order[index]!] = 0;
    }
  }

  #unknownNeed(id: string, need: string, isOutside: boolean): string {
    if (isOutside) {
      return `${quote(need)} is outside this branch, and \`needs\` names only siblings. Put it in the \`needs\` of the branch.`;
    }
    const siblings = this.ids.filter((sibling) => sibling !== id);
    const remedy = /[,\s]/.test(need)
      ? 'Write several as a list: `[a, b]`.'
      : advise(need, siblings, 'Name a step beside it.');
    return `${quote(id)} needs ${quote(need)}, which is not one of its siblings. ${remedy}`;
  }

  /** Depth first, which keeps each chain together, and with its own stack, since a chain may be very long. */
  #sort(site: Site): number[] | undefined {
    const order: number[] = [];
    const nextNeed = new Int32Array(this.ids.length);
    const states = Array.from(this.ids, (): 'new' | 'open' | 'done' => 'new');
    for (let root = 0; root < this.ids.length; root++) {
      const stack = states[root] === 'new' ? [root] : [];
      for (let top = stack.at(-1); top !== undefined; top = stack.at(-1)) {
        states[top] = 'open';
        const need = this.needs[top]![nextNeed[top]!++];
        if (need === undefined) {
          states[top] = 'done';
          order.push(stack.pop()!);
        } else if (states[need] === 'new') stack.push(need);
        else if (states[need] === 'open') {
          this.#reportCycle([...stack.slice(stack.indexOf(need)), need], site);
          return undefined;
        }
      }
    }
    return order;
  }

  #reportCycle(cycle: number[], site: Site): void {
    const ids = cycle.map((position) => this.ids[position]!);
    const shown =
      ids.length > MAX_SHOWN_IN_CYCLE ? [...ids.slice(0, MAX_SHOWN_IN_CYCLE - 2), '…', ids[0]] : ids;
    site
      .at('steps', ids[0]!, 'needs')
      .report(
        `The needs form a cycle: ${shown.join(' → ')}. Remove one of them; to repeat steps, use \`loop\`.`,
      );
  }
}
