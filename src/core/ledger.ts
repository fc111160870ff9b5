// Scoped accounting: what fits, and how figures move through every ancestor at once.

import { type Dimension, DIMENSIONS, LIMIT_NAMES, type Limits } from '../workflow/vocabulary.ts';
import type { Figures } from './events.ts';
import {
  METERS,
  type Amounts,
  type Attempt,
  type Balance,
  type Meter,
  type Node,
  type Scope,
} from './state.ts';
import { isTopLevel } from './tree.ts';

/** An open-ended step reserves an eighth of what is left, within these bounds, and comes back for more. */
const SLICES: Record<Meter, { least: bigint; most: bigint }> = {
  cost: { least: 10_000n, most: 250_000n },
  tokens: { least: 1_000n, most: 100_000n },
  active: { least: 100n, most: 60_000n },
};

const NOTHING: Balance = Object.freeze({ cost: 0n, tokens: 0n, active: 0n, reserve: 0n });

export const least = (a: bigint, b: bigint): bigint => (a < b ? a : b);
export const most = (a: bigint, b: bigint): bigint => (a > b ? a : b);

export function openScope(kind: Scope['kind'], parent: Scope | undefined, limits: Limits): Scope {
  return {
    kind,
    parent,
    limits: parseLimits(limits),
    revision: 1,
    startedAt: undefined,
    attempts: 0n,
    spent: { ...NOTHING },
    reserved: { ...NOTHING },
    stuck: { ...NOTHING },
    holds: {},
  };
}

export function parseLimits(limits: Limits): Scope['limits'] {
  const parsed: Scope['limits'] = {};
  for (const name of LIMIT_NAMES) {
    const value = limits[name];
    if (value !== undefined) parsed[name] = BigInt(value);
  }
  return parsed;
}

export function amountsOf(figures: Figures | undefined, otherwise: Amounts = NOTHING): Amounts {
  return {
    cost: figures?.cost === undefined ? otherwise.cost : BigInt(figures.cost),
    tokens: figures?.tokens === undefined ? otherwise.tokens : BigInt(figures.tokens),
    active: figures?.active === undefined ? otherwise.active : BigInt(figures.active),
  };
}

/** Leaves out what is zero. */
export function figuresOf(amounts: Amounts): Figures {
  const figures: Figures = {};
  for (const meter of METERS) if (amounts[meter] > 0n) figures[meter] = amounts[meter].toString();
  return figures;
}

/** The scopes that this node brings with it, innermost first. */
export function ownScopes(node: Node): Scope[] {
  const scopes: Scope[] = [];
  for (
    let scope: Scope | undefined = node.scope;
    scope && scope !== node.parent?.scope;
    scope = scope.parent
  ) {
    scopes.push(scope);
  }
  return scopes;
}

export function ownerOf(scope: Scope, from: Node): Node {
  let node = from;
  while (!ownScopes(node).includes(scope)) node = node.parent!;
  return node;
}

/** The node whose failure policy covers this scope's limit. A root's own limits have none, and always hold. */
export function answerableFor(owner: Node): Node | undefined {
  return isTopLevel(owner) ? owner.parent : owner;
}

/** How much of a dimension counts against its limit. */
export function usageOf(scope: Scope, dimension: Dimension, now: number): bigint {
  if (dimension === 'attempts') return scope.attempts;
  if (dimension === 'elapsed') return BigInt(Math.max(0, now - (scope.startedAt ?? now)));
  return scope.spent[dimension];
}

function roomIn(scope: Scope, meter: Meter, fromReserve: boolean, pending: Balance): bigint {
  const limit = scope.limits[meter]!;
  const taken = scope.spent[meter] + pending[meter];
  const { reserve } = scope.limits;
  if (meter !== 'cost' || reserve === undefined) return limit - taken;
  const reserveLeft = reserve - scope.spent.reserve - pending.reserve;
  return fromReserve ? least(limit - taken, reserveLeft) : limit - taken - most(reserveLeft, 0n);
}

/** What is free in the tightest scope, or undefined when none limits this meter. */
export function freeRoom(
  from: Scope,
  meter: Meter,
  fromReserve: boolean,
  ignoring: 'nothing' | 'running',
): bigint | undefined {
  let room: bigint | undefined;
  for (let scope: Scope | undefined = from; scope; scope = scope.parent) {
    if (scope.limits[meter] === undefined) continue;
    const here = roomIn(scope, meter, fromReserve, ignoring === 'running' ? scope.stuck : scope.reserved);
    room = most(least(room ?? here, here), 0n);
  }
  return room;
}

export function sliceOf(meter: Meter, room: bigint | undefined): bigint {
  const bounds = SLICES[meter];
  return room === undefined ? bounds.most : least(room, least(bounds.most, most(bounds.least, room / 8n)));
}

export interface Shortfall {
  scope: Scope;
  dimension: Dimension;
}

export interface Fit {
  /** The limits that refuse the work for good. */
  refused: Shortfall[];
  /** A scope in which it fits only if running work gives some back. */
  crowded?: Scope;
}

/** Checks the least that some work needs against every ancestor. A limit that is reached refuses free work too. */
export function fit(from: Scope, need: Amounts, fromReserve: boolean, now: number): Fit {
  const result: Fit = { refused: [] };
  for (let scope: Scope | undefined = from; scope; scope = scope.parent) {
    for (const dimension of DIMENSIONS) {
      const limit = scope.limits[dimension];
      if (limit === undefined) continue;
      if (dimension === 'attempts' || dimension === 'elapsed') {
        if (usageOf(scope, dimension, now) >= limit) result.refused.push({ scope, dimension });
        continue;
      }
      const wanted = need[dimension];
      // Nearly always so, and it settles all that follows.
      if (roomIn(scope, dimension, fromReserve, scope.reserved) > wanted) continue;
      const reached = roomIn(scope, dimension, fromReserve, NOTHING) <= 0n;
      if (reached || (wanted > 0n && roomIn(scope, dimension, fromReserve, scope.stuck) < wanted)) {
        result.refused.push({ scope, dimension });
      } else if (wanted > 0n && roomIn(scope, dimension, fromReserve, scope.reserved) < wanted) {
        result.crowded ??= scope;
      }
    }
  }
  return result;
}

export function isHeldAtLimit(scope: Scope | undefined): boolean {
  return scope !== undefined && (Object.keys(scope.holds).length > 0 || isHeldAtLimit(scope.parent));
}

export function isPastDeadline(from: Scope, now: number): boolean {
  return fit(from, NOTHING, false, now).refused.some(({ dimension }) => dimension === 'elapsed');
}

/** Gives an attempt new totals, and moves the difference through every scope above it. */
export function account(attempt: Attempt, granted: Amounts, used: Amounts): void {
  const spent = minus(used, attempt.used);
  post(attempt, 'spent', spent);
  post(attempt, 'reserved', minus(unused(granted, used), unused(attempt.granted, attempt.used)));
  if (spent.cost !== 0n)
    for (let node: Node | undefined = attempt.node; node; node = node.parent) node.cost += spent.cost;
  attempt.granted = granted;
  attempt.used = used;
}

/** Swaps the reservation for the charge. */
export function settle(attempt: Attempt, charge: Amounts, isFinalFigure: boolean): void {
  const unmetered = isFinalFigure ? 0n : charge.cost - attempt.used.cost;
  account(attempt, NOTHING, charge);
  // Every limit bears what is charged in doubt, but `maxCost` does not, or no interrupted agent could go on.
  const { scope } = attempt.node;
  if (scope.kind === 'operation') scope.spent.cost -= unmetered;
}

export function markStuck(attempt: Attempt, sign: 1n | -1n): void {
  const reservation = unused(attempt.granted, attempt.used);
  post(attempt, 'stuck', sign === 1n ? reservation : minus(NOTHING, reservation));
}

export function countAttempt(from: Scope, sign: 1n | -1n): void {
  for (let scope: Scope | undefined = from; scope; scope = scope.parent) scope.attempts += sign;
}

function minus(a: Amounts, b: Amounts): Amounts {
  return { cost: a.cost - b.cost, tokens: a.tokens - b.tokens, active: a.active - b.active };
}

function unused(granted: Amounts, used: Amounts): Amounts {
  const { cost, tokens, active } = minus(granted, used);
  return { cost: most(cost, 0n), tokens: most(tokens, 0n), active: most(active, 0n) };
}

function post(
  { node, fromReserve }: Attempt,
  column: 'spent' | 'reserved' | 'stuck',
  { cost, tokens, active }: Amounts,
): void {
  if (cost === 0n && tokens === 0n && active === 0n) return;
  for (let scope: Scope | undefined = node.scope; scope; scope = scope.parent) {
    const balance = scope[column];
    balance.cost += cost;
    if (tokens !== 0n) balance.tokens += tokens;
    if (active !== 0n) balance.active += active;
    if (fromReserve) balance.reserve += cost;
  }
}
