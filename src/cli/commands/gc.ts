import { setTimeout as sleep } from 'node:timers/promises';
import type { Praxis } from '../../client/client.ts';
import { PraxisError } from '../../protocol/errors.ts';
import type { GcProgress, Reclaimed } from '../../protocol/retention.ts';
import { byteSize } from '../../workflow/units.ts';
import { isUnused, type Context } from '../context.ts';
import type { Outcome } from '../output.ts';
import { oneLine } from '../text/escape.ts';
import { count } from '../text/format.ts';
import { indent, lines, paragraphs } from '../text/layout.ts';
import { cyan, dim, yellow } from '../text/style.ts';
import { durationValue, flagValue } from '../values.ts';

const REDRAW_MS = 100;
const BAR_WIDTH = 24;
const MAX_NAMED = 10;

const PHASES: Record<GcProgress['phase'], string> = {
  waiting: 'Waiting for a backup, an export or a verification',
  reading: 'Reading open work',
  archiving: 'Archiving',
  folders: 'Clearing logs and run folders',
  workspaces: 'Clearing workspaces',
  references: 'Reading kept work',
  artifacts: 'Clearing artifacts',
};

export async function gc(
  { praxis }: Context,
  flags: { olderThan: string; dryRun?: boolean },
): Promise<Outcome> {
  const olderThanMs = flagValue('--older-than', flags.olderThan, durationValue)!;
  const dryRun = flags.dryRun ?? false;
  // A mistyped home must not pass for a tidy one.
  if (isUnused(praxis))
    throw new PraxisError(
      'NOT_FOUND',
      `There is nothing to reclaim: nothing has run in ${praxis.home.root}.`,
    );
  const pass = dryRun
    ? praxis.query({ type: 'gcPreview', olderThanMs })
    : praxis.command({ type: 'gc', olderThanMs }).then(({ reclaimed }) => reclaimed!);
  if (process.stderr.isTTY && process.env.TERM !== 'dumb') await showProgress(praxis, pass);
  const reclaimed = await pass;
  return { json: { dryRun, ...reclaimed }, text: () => render(reclaimed, dryRun, flags.olderThan) };
}

async function showProgress(praxis: Praxis, pass: Promise<unknown>): Promise<void> {
  const isOver = pass.then(
    () => true,
    () => true,
  );
  const screen = new (await import('../terminal/screen.ts')).Screen(process.stderr);
  do {
    const { progress } = await praxis.query({ type: 'gcProgress' }).catch(() => ({ progress: undefined }));
    if (progress) screen.draw(bar(progress));
  } while (!(await Promise.race([isOver, sleep(REDRAW_MS, false)])));
  screen.clear();
}

function bar({ phase, done, total }: GcProgress): string {
  const filled = Math.floor((BAR_WIDTH * done) / Math.max(total, 1));
  return `${cyan('█'.repeat(filled))}${dim('░'.repeat(BAR_WIDTH - filled))} ${PHASES[phase]}${total > 0 ? ` ${done}/${total}` : ''}`;
}

function render({ archived, kept, ...freed }: Reclaimed, dryRun: boolean, age: string): string {
  const nouns = {
    workspaces: 'workspace',
    runFolders: 'run folder',
    logs: 'log folder',
    artifacts: 'artifact',
  };
  const removed = Object.entries(freed)
    .filter(([, tally]) => tally.count > 0)
    .map(
      ([kind, tally]) =>
        `${count(tally.count, nouns[kind as keyof typeof freed])} (${byteSize(tally.bytes)})`,
    );
  const ids = `${archived.ids.slice(0, MAX_NAMED).join(', ')}${archived.count > MAX_NAMED ? ', …' : ''}`;
  const done = lines(
    archived.count > 0 &&
      `${dryRun ? 'Would archive' : 'Archived'} ${count(archived.count, 'work order')}: ${ids}`,
    removed.length > 0 && `${dryRun ? 'Would remove' : 'Removed'} ${removed.join(', ')}.`,
  );
  const unlisted = kept.count - kept.reasons.length;
  const reasons = kept.reasons.map(({ what, why }) => `${oneLine(what)}: ${oneLine(why)}`);
  return paragraphs(
    done || `Nothing older than ${oneLine(age)} is left to reclaim.`,
    kept.count > 0 &&
      lines(yellow('Kept:'), indent(lines(...reasons, unlisted > 0 && `and ${unlisted} more`))),
  );
}
