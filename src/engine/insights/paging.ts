// Pages of a list in memory. A cursor is a position, so it holds while the list grows at its end.

import { PraxisError } from '../../protocol/errors.ts';

const ITEMS_PER_PAGE = 200;

export interface Paged {
  cursor?: string;
  limit?: number;
  skip?: number;
}

export function badCursor(): PraxisError {
  return new PraxisError('BAD_REQUEST', 'That is not a cursor. Pass one from an earlier answer, or none.');
}

export function positionOf(cursor: string): number {
  if (/^\d{1,15}$/.test(cursor)) return Number(cursor);
  throw badCursor();
}

export function oldestFirst<Item>(
  all: readonly Item[],
  { cursor, limit = ITEMS_PER_PAGE, skip = 0 }: Paged,
): { items: Item[]; nextCursor?: string } {
  const start = cursor ? positionOf(cursor) : skip;
  const end = start + limit;
  return { items: all.slice(start, end), nextCursor: end < all.length ? String(end) : undefined };
}

export function newestFirst<Item>(
  all: readonly Item[],
  { cursor, limit = ITEMS_PER_PAGE }: Paged,
): { items: Item[]; nextCursor?: string } {
  const end = Math.min(cursor ? positionOf(cursor) : Infinity, all.length);
  const start = Math.max(0, end - limit);
  return { items: all.slice(start, end).reverse(), nextCursor: start > 0 ? String(start) : undefined };
}
