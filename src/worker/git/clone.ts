// Makes a run's private clone, and the fresh checkouts in which acceptance checks run.

import { appendFileSync, existsSync, mkdirSync } from 'node:fs';
import { join, relative } from 'node:path';
import type { AttemptResult, Place } from '../../protocol/executor.ts';
import { renameOver } from '../../protocol/platform.ts';
import type { JobOf } from '../../protocol/worker-messages.ts';
import type { Attempt } from '../attempt.ts';
import { requireWorkspace } from '../execute.ts';
import { GIT_CONTROLS, protectedPaths } from '../sandbox/protection.ts';
import { requireSandbox } from '../sandbox/sandbox.ts';
import { removeTree } from '../store/step-files.ts';
import { claimBranch, refOf, type Clone } from './branch.ts';
import type { Git } from './git.ts';
import { accessSettings, isAddress, remoteSettings, withoutLogin } from './remotes.ts';
import { identityOf, initBorrower, repositoryOf, type Repository } from './repository.ts';

const BASE_KEY = 'praxis.base';

export async function createClone(attempt: Attempt, { from, undo }: JobOf<'clone'>): Promise<AttemptResult> {
  const { place } = attempt.task;
  const clone = place.workspace;
  // What the clone's settings hold depends on whether it is confined, so that is settled first.
  if (place.confined) await requireSandbox(place);
  const source = await repositoryOf(place);
  if (clone.type !== 'branch' || !source) throw new Error('This workspace is not a private clone.');

  const settings = join(clone.path, '.git', 'config');
  // A new clone would lack whatever the kept steps had not committed.
  if (undo) requireWorkspace(place);
  const commit = existsSync(settings)
    ? await source.git.text(['config', '--file', settings, BASE_KEY])
    : await build(source, place, clone, from);
  if (undo) await (await import('./rewind.ts')).rewind(attempt, source, clone, undo);
  const tree = await source.git.text(['rev-parse', `${commit}^{tree}`]);
  return { end: 'succeeded', workspace: { commit, tree } };
}

/** The clone appears whole, by a rename, or not at all. */
async function build(source: Repository, place: Place, clone: Clone, from: string): Promise<string> {
  const start = await source.git.ask([
    'rev-parse',
    '--verify',
    '--quiet',
    '--end-of-options',
    `${from}^{commit}`,
  ]);
  if (start === undefined) {
    throw new Error(
      `"${from}" names no commit in ${source.root}. Commit something, or change \`workspace.from\`.`,
    );
  }
  const base = await claimBranch(source, clone, start);
  const draft = `${clone.path}.partial`;
  await removeTree(draft);
  const git = await checkOut(source, place, draft, base);
  await git.text(['update-ref', refOf(clone), base]);
  await git.text(['symbolic-ref', 'HEAD', refOf(clone)]);
  await git.text(['config', BASE_KEY, base]);
  renameOver(draft, clone.path);
  return base;
}

/** A repository in `folder` with the source's refs and remotes, and `commit` checked out on no branch. */
export async function checkOut(
  source: Repository,
  place: Place,
  folder: string,
  commit: string,
): Promise<Git> {
  const git = await initBorrower(source, folder, 'checkout');
  const gitFolder = join(folder, '.git');
  const refs = ['refs/heads', 'refs/remotes', 'refs/tags'];
  await source.git.bytes(['for-each-ref', '--format=%(objectname) %(refname)', ...refs], {
    outputFile: join(gitFolder, 'packed-refs'),
  });
  for (const [key, value] of settingsOfClone(source, place.confined))
    await git.text(['config', '--add', key, value]);
  await git.text(['update-ref', '--no-deref', 'HEAD', commit]);
  await git.text(['read-tree', '--reset', '-u', commit]);
  if (place.confined) prepareForSandbox(folder, place.protect);
  return git;
}

function settingsOfClone(source: Repository, confined: boolean): [string, string][] {
  const { name, email } = identityOf(source);
  // A confined clone holds no login. The `git` grant lends those to the steps that ask.
  const remotes = confined
    ? remoteSettings(source).map((each) =>
        isAddress(each) ? { ...each, value: withoutLogin(each.value) } : each,
      )
    : [...remoteSettings(source), ...accessSettings(source)];
  return [
    ['user.name', name],
    ['user.email', email],
    ['commit.gpgSign', 'false'],
    ['gc.auto', '0'],
    ['maintenance.auto', 'false'],
    ...remotes.map(({ key, value }): [string, string] => [key, value]),
  ];
}

function prepareForSandbox(folder: string, protect: string[]): void {
  for (const { name, content } of GIT_CONTROLS) {
    const path = join(folder, '.git', name);
    if (content === undefined) mkdirSync(path, { recursive: true });
    else appendFileSync(path, content);
  }
  // `git clean` and `git stash -u` would fail on the placeholders of protected paths.
  const missing = protectedPaths(folder, protect).filter((path) => !existsSync(path));
  const patterns = missing.map((path) => `/${relative(folder, path)}/\n`);
  appendFileSync(join(folder, '.git', 'info', 'exclude'), patterns.join(''));
}
