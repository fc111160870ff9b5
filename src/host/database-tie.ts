// A home and its database share a mark, which changes whenever a coordinator starts or stops, and the home notes
// each commit. So another home's database, or an older copy of either, is noticed before anything is done twice.

import { randomUUID } from 'node:crypto';
import { appendFileSync, closeSync, openSync, writeFileSync, writeSync } from 'node:fs';
import type { HomeLayout } from '../protocol/home.ts';
import { renameOver } from '../protocol/platform.ts';
import type { Tie } from '../store/postgres-tenure.ts';
import { kept } from './small-files.ts';

/** Stands for a database that has no store yet. */
const UNMARKED = 'new';
const SYNCED = { mode: 0o600, flush: true };
const COUNT_WIDTH = 16;

/** Each with the commits that it has had at least. There are several only if a coordinator died while changing it. */
function marksOf(home: HomeLayout): Map<string, number> {
  const lines = [...kept(home.databaseMark).matchAll(/(\S+) *(\d*)/g)];
  return new Map(
    lines.length > 0 ? lines.map(([, mark, commits]) => [mark!, Number(commits)]) : [[UNMARKED, 0]],
  );
}

/** The home has kept its records in PostgreSQL. */
export function isTied(home: HomeLayout): boolean {
  return marksOf(home)
    .keys()
    .some((mark) => mark !== UNMARKED);
}

const wayOut = (mark: string): string =>
  `To go on from a copy or a lost home, see "PostgreSQL" in docs/operations.md; this database's mark is ${mark}`;

function mismatch(home: HomeLayout, mark: string | undefined): string {
  if (mark === undefined)
    return 'it is empty, but this home already has its records in a database. Name that one in "database", or use a new home';
  const cause = isTied(home)
    ? "it is not as this home left it: it is another home's, or one of the two is an older copy"
    : 'it belongs to another home';
  return `${cause}. Give each home its own database. ${wayOut(mark)}`;
}

const line = (mark: string, commits: number): string =>
  `${mark} ${String(commits).padStart(COUNT_WIDTH, '0')}\n`;

/** `released` is called when the store closes. */
export function tieOf(home: HomeLayout, released?: () => void): Tie {
  const file = home.databaseMark;
  // A reader has no lock, so a coordinator may commit, start or stop between this and its check.
  const earlier = marksOf(home);
  let present = '';
  let descriptor: number | undefined;
  function closeFile(): void {
    if (descriptor !== undefined) closeSync(descriptor);
    descriptor = undefined;
  }
  return {
    check(mark, commits = Infinity) {
      const key = mark ?? UNMARKED;
      if (!earlier.has(key) && !marksOf(home).has(key)) throw new Error(mismatch(home, mark));
      const lacking = (earlier.get(key) ?? 0) - commits;
      if (lacking > 0)
        throw new Error(`it is an older copy, which lacks ${lacking} of this home's commits. ${wayOut(key)}`);
    },
    async renew(write) {
      const mark = randomUUID();
      closeFile();
      appendFileSync(file, `\n${isTied(home) ? '' : `${UNMARKED}\n`}${mark}\n`, SYNCED);
      await write(mark);
      writeFileSync(`${file}.new`, line((present = mark), 0), SYNCED);
      renameOver(`${file}.new`, file);
    },
    // Not synced: a count that a power cut has left too low refuses nothing.
    counted(commits) {
      writeSync((descriptor ??= openSync(file, 'r+')), line(present, commits), 0);
    },
    release() {
      closeFile();
      released?.();
    },
  };
}
