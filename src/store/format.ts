// The store's format, and the way from an older one to the present one.

import { FORMAT_VERSION } from './sqlite-schema.ts';
import type { Rows } from './tables.ts';

/** Gives a store's rows as the next format has them. The tables themselves are made afresh. */
export type Migration = (rows: Rows) => Rows;

/** By the format that each takes. */
export type Migrations = Record<number, Migration | undefined>;

export const MIGRATIONS: Migrations = {};

const mismatch = (format: number): string =>
  `it has format ${format}, and this Praxis reads ${FORMAT_VERSION}`;

export function refuseNewer(format: number): void {
  if (format > FORMAT_VERSION) throw new Error(`${mismatch(format)}; upgrade Praxis`);
}

export function requirePresent(format: number): void {
  refuseNewer(format);
  if (format < FORMAT_VERSION) throw new Error(`${mismatch(format)}; run "praxis migrate"`);
}

/** All the steps from `format` to the present one. */
export function migrationFrom(format: number, migrations: Migrations): Migration {
  refuseNewer(format);
  const steps: Migration[] = [];
  for (let at = format; at < FORMAT_VERSION; at++) {
    const step = migrations[at];
    if (!step)
      throw new Error(`${mismatch(format)}, with no migration from ${at}; use the release that wrote it`);
    steps.push(step);
  }
  return (rows) => steps.reduce((earlier, step) => step(earlier), rows);
}
