// How much a request may hold, and how much memory the messages that are under way may take.

import type { Principal } from '../protocol/identity.ts';

const KIB = 1024;
const MIB = KIB * KIB;
/** Messages up to this size are not counted, so large ones cannot crowd them out. */
export const SMALL_BYTES = 64 * KIB;

export interface Allowance {
  /** Whose share of the memory it takes. */
  name: string;
  bytes: number;
  /** Checking takes time by their number, and nobody else is answered meanwhile. */
  values: number;
}

export const SIGNING_IN: Allowance = { name: '', bytes: SMALL_BYTES, values: 1000 };
export const STEPS: Allowance = { name: 'the steps', bytes: 256 * KIB, values: 20_000 };

/** The largest workflows are for those who can run any code on the machine anyway. */
export function allowanceOf({ name, kind, role }: Principal, isQuery = false): Allowance {
  if (role === 'viewer') return { name, bytes: MIB, values: 10_000 };
  return kind === 'AGENT' || isQuery
    ? { name, bytes: 4 * MIB, values: 20_000 }
    : { name, bytes: 160 * MIB, values: 4_000_000 };
}

/** Counts bytes by caller. */
class Tally {
  total = 0;
  readonly #each = new Map<string, number>();

  of(name: string): number {
    return this.#each.get(name) ?? 0;
  }

  add(name: string, bytes: number): void {
    const sum = this.of(name) + bytes;
    this.total += bytes;
    if (sum === 0) this.#each.delete(name);
    else this.#each.set(name, sum);
  }
}

/** Of the requests that are being read. One caller cannot take it all. */
export const arriving = new Tally();
export const isCrowded = ({ name, bytes }: Allowance): boolean =>
  arriving.total > 256 * MIB || arriving.of(name) > bytes + 16 * MIB;

/** Of the answers that their callers have not read yet. */
export const unread = new Tally();
export const isBehind = (name: string): boolean => unread.of(name) > 32 * MIB;
