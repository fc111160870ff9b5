// A home and its database share a mark, which changes whenever a coordinator starts or stops. So a database
// that is another home's, or a copy of either from another time, is noticed before anything is done twice.

import { randomUUID } from 'node:crypto';
import { appendFileSync, renameSync, writeFileSync } from 'node:fs';
import type { HomeLayout } from '../protocol/home.ts';
import type { Tie } from '../store/postgres-tenure.ts';
import { kept } from './system.ts';

/** Stands for a database that has no store yet. */
const UNMARKED = 'new';
const SYNCED = { mode: 0o600, flush: true };

/** There are several only if a coordinator died while it changed the mark. */
function marksOf(home: HomeLayout): string[] {
  return kept(home.databaseMark).match(/\S+/g) ?? [UNMARKED];
}

/** The home has kept its records in PostgreSQL. */
export function isTied(home: HomeLayout): boolean {
  return marksOf(home).some((mark) => mark !== UNMARKED);
}

function mismatch(home: HomeLayout, mark: string | undefined): string {
  if (mark === undefined)
    return 'it is empty, but this home already has its records in a database. Name that one in "database", or use a new home';
  const cause = isTied(home)
    ? "it is not as this home left it: it is another home's, or one of the two is an older copy"
    : 'it belongs to another home';
  return `${cause}. Give each home its own database. For a lost home or a copy, see "PostgreSQL" in docs/operations.md; this database's mark is ${mark}`;
}

export function tieOf(home: HomeLayout): Tie {
  const file = home.databaseMark;
  const earlier = marksOf(home);
  return {
    check(mark) {
      // A reader does not have the lock, so a coordinator may have started or stopped meanwhile.
      if (![...earlier, ...marksOf(home)].includes(mark ?? UNMARKED)) throw new Error(mismatch(home, mark));
    },
    async renew(write) {
      const mark = randomUUID();
      appendFileSync(file, `\n${isTied(home) ? '' : `${UNMARKED}\n`}${mark}\n`, SYNCED);
      await write(mark);
      writeFileSync(`${file}.new`, `${mark}\n`, SYNCED);
      renameSync(`${file}.new`, file);
    },
  };
}
