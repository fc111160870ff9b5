import { resolve } from 'node:path';
import { runChore } from '../../client/chores.ts';
import type { Backup, BackupNotes, Restoration } from '../../protocol/chores.ts';
import { byteSize } from '../../workflow/units.ts';
import type { Context } from '../context.ts';
import { badUsage } from '../failure.ts';
import { EXIT, type Outcome } from '../output.ts';
import { oneLine } from '../text/escape.ts';
import { count, localTime } from '../text/format.ts';
import { addressed } from '../text/hints.ts';
import { lines, paragraphs } from '../text/layout.ts';
import { green, red, yellow } from '../text/style.ts';

const MOST_LISTED = 20;

function folderOf(given: string): string {
  // An unset shell variable arrives as this.
  if (given === '') throw badUsage("The backup's folder is empty text. Name a folder.");
  return resolve(given);
}

export async function backup({ praxis }: Context, folder: string): Promise<Outcome> {
  const made = await runChore({ type: 'backup', home: praxis.home.root, folder: folderOf(folder) });
  const isWhole = made.problems.length + made.leftOut.length === 0;
  return { json: made, text: () => renderBackup(made), exitCode: isWhole ? EXIT.done : EXIT.refused };
}

export async function restore(
  { praxis }: Context,
  folder: string,
  { digest }: { digest?: string },
): Promise<Outcome> {
  const done = await runChore({ type: 'restore', home: praxis.home.root, folder: folderOf(folder), digest });
  return { json: done, text: () => renderRestoration(done, praxis.home.root) };
}

export async function migrate({ praxis }: Context, flags: { backup?: string }): Promise<Outcome> {
  const folder = flags.backup === undefined ? undefined : folderOf(flags.backup);
  const done = await runChore({ type: 'migrate', home: praxis.home.root, folder });
  const text = (): string =>
    done.backup
      ? lines(
          renderBackup(done.backup),
          `${green('✓')} Migrated from format ${done.from} to ${done.to}, and verified.`,
        )
      : `Nothing to migrate. This Praxis reads format ${done.to}.`;
  return { json: done, text };
}

function listed(items: string[]): string[] {
  const more = items.length - MOST_LISTED;
  return more > 0 ? [...items.slice(0, MOST_LISTED), `and ${more} more, which --json lists`] : items;
}

function renderNotes({ problems, ahead, leftOut }: BackupNotes): string {
  const [fault, warning] = [red('✗'), yellow('!')];
  return lines(
    ...listed(
      problems.map(
        ({ workOrderId, text }) =>
          `${fault} The home was damaged already. ${oneLine(workOrderId ? `${workOrderId}: ${text}` : text)}`,
      ),
    ),
    ...listed(
      leftOut.map((path) => `${fault} ${oneLine(path)} could not be read, and is not in the backup.`),
    ),
    ...listed(
      ahead.map(
        ({ workOrderId, steps }) =>
          `${warning} ${oneLine(workOrderId)} went on while its files were copied, so they may hold work of ${oneLine(listed(steps).join(', '))}.`,
      ),
    ),
  );
}

function renderBackup({ folder, digest, bytes, checked, ...notes }: Backup): string {
  return lines(
    `${green('✓')} Backed up ${count(checked.workOrders, 'work order')} to ${oneLine(folder)} (${byteSize(bytes)}).`,
    `Digest ${digest}`,
    renderNotes(notes),
  );
}

function renderRestoration(
  { takenAt, checked, held, users, missingFolders, ...notes }: Restoration,
  home: string,
): string {
  const people = listed(users.map(({ name, role }) => oneLine(`${name} (${role})`)));
  return paragraphs(
    lines(
      `${green('✓')} Restored ${count(checked.workOrders, 'work order')} into ${oneLine(home)}, as of ${localTime(takenAt)}.`,
      renderNotes(notes),
      ...listed(
        missingFolders.map(
          (folder) => `${yellow('!')} Open work needs the folder ${oneLine(folder)}, which is not here.`,
        ),
      ),
    ),
    users.length > 0
      ? `Users, with the credentials that they had then: ${people.join(', ')}.\nTokens, invitations and recovery codes have ended.`
      : addressed('Nobody had enrolled. Do so now: praxis enroll'),
    held.length > 0 &&
      lines(
        'Held until you say what happened after the backup:',
        ...listed(held.map(({ workOrderId, name }) => oneLine(`${workOrderId} (${name})`))).map(
          (line) => `  ${line}`,
        ),
        addressed('Make sure that the old home runs no more, then: praxis inbox'),
      ),
  );
}
