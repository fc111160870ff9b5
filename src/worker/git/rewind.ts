// Takes back what stale steps wrote in a private clone. Each stage can be done again after a crash.

import { lstatSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import type { JobOf } from '../../protocol/worker-messages.ts';
import type { Attempt } from '../attempt.ts';
import { removeTree } from '../store/step-files.ts';
import type { Clone } from './branch.ts';
import { checkpoint, writableClone } from './checkpoint.ts';
import type { Git } from './git.ts';
import type { Repository } from './repository.ts';
import { changesOf, filesOf, reverse, type Version } from './reversal.ts';
import { joined, resetIndex } from './stage.ts';
import { stretchesOf, WriteLog } from './write-log.ts';
import { closeBooks, openBooks } from './writes.ts';

const MAX_NAMED_FILES = 50;

type Undo = NonNullable<JobOf<'clone'>['undo']>;

export async function rewind(
  attempt: Attempt,
  source: Repository,
  clone: Clone,
  { operations, ref }: Undo,
): Promise<void> {
  const { host, task } = attempt;
  const present = (await checkpoint(attempt, 'Save the work before a change'))!.workspace;
  // A second try starts from what the first one saved, so that nothing is taken back twice.
  const saved = (await source.git.ask(['show-ref', '--verify', '--hash', ref])) ?? present.commit;
  await source.git.text(['update-ref', ref, saved]);
  // The clone's copy is a convenience, and a step may have left anything in its way.
  await (await writableClone(host, task.place, source, clone)).ask(['update-ref', '--no-deref', ref, saved]);
  attempt.log.line(`praxis: The work as it was is saved as ${ref}.`);

  const problem = await closeBooks(host, task);
  if (problem) attempt.log.line(problem);
  const log = new WriteLog(host.home, clone);
  const git = await openBooks(host, task.place, clone, 'write');
  const scratch = join(log.folder, 'scratch');
  await removeTree(scratch);
  mkdirSync(scratch);
  const { own, shared } = stretchesOf(log.entries(), operations);
  const { files, conflicts } = await reverse(git, scratch, saved, own);
  const blocked = await layOut(git, scratch, clone, present.tree, files);
  log.add({ type: 'undone', operations });
  const done = await checkpoint(attempt, `Take back stale work\n\nIt is saved as ${ref}.`);

  const unclear = new Set<string>();
  for (const stretch of shared) for (const { path } of await changesOf(git, stretch)) unclear.add(path);
  const taken = [...files.keys()].filter((path) => !blocked.has(path));
  tell(attempt, 'Taken back', taken);
  tell(attempt, 'Left as they are, because later work conflicts', [...conflicts, ...blocked]);
  tell(attempt, 'Changes left in place, because a kept step ran at the same time and may have made them', [
    ...unclear,
  ]);
  if (done?.problem) attempt.log.line(`praxis: ${done.problem}`);
}

/** Gives the files that could not be brought back, because something else is in their place. */
async function layOut(
  git: Git,
  scratch: string,
  clone: Clone,
  tree: string,
  files: Map<string, Version>,
): Promise<Set<string>> {
  const present = await filesOf(git, tree);
  await resetIndex(git, tree);
  const drafting = git.at(clone.path, { GIT_INDEX_FILE: join(scratch, 'index') });
  await drafting.bytes(['read-tree', tree]);
  const apply = async (changes: [string, Version][]): Promise<void> => {
    if (changes.length === 0) return;
    const entries = changes.map(([path, version]) => `${version ?? `0 ${tree}`}\t${path}`);
    await drafting.bytes(['update-index', '-z', '--index-info'], { input: joined(entries) });
    await git.bytes(['read-tree', '-m', '-u', await drafting.text(['write-tree'])]);
  };
  // Removals come first, since they can clear the way. Git would clear it of ignored files too.
  await apply([...files].filter(([path]) => present.has(path)));
  const missing = [...files].filter(([path, version]) => version !== undefined && !present.has(path));
  const blocked = new Set(missing.map(([path]) => path).filter((path) => isOccupied(clone, path)));
  await apply(missing.filter(([path]) => !blocked.has(path)));
  return blocked;
}

function isOccupied(clone: Clone, path: string): boolean {
  const names = path.split('/');
  for (let depth = 1; depth <= names.length; depth++) {
    const inside = Buffer.from(`/${names.slice(0, depth).join('/')}`, 'latin1');
    const found = lstatSync(Buffer.concat([Buffer.from(clone.path), inside]), { throwIfNoEntry: false });
    if (!found?.isDirectory()) return found !== undefined;
  }
  return true;
}

function tell({ log }: Attempt, what: string, paths: string[]): void {
  if (paths.length === 0) return;
  const names = paths.slice(0, MAX_NAMED_FILES).map((path) => Buffer.from(path, 'latin1').toString());
  const more = paths.length > names.length ? ` and ${paths.length - names.length} more` : '';
  log.line(`praxis: ${what}: ${names.join(', ')}${more}`);
}
