// Commits what is unsaved in a private clone, and brings its branch back to the user's repository.

import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import type { AttemptResult, Place, TreeState } from '../../protocol/executor.ts';
import type { Attempt, Host } from '../attempt.ts';
import { failed } from '../failure.ts';
import { realPath } from '../sandbox/mounts.ts';
import { advanceBranch, refOf, type Clone } from './branch.ts';
import type { Git } from './git.ts';
import { identityOf, type Repository } from './repository.ts';
import { cloneGit, rangeOf, withSnapshot, workspaceGit, type Snapshot } from './snapshot.ts';

export interface Checkpoint {
  workspace: TreeState;
  /** Why the branch in the user's repository was left where it was. */
  problem?: string;
}

export async function saveResult(attempt: Attempt): Promise<AttemptResult> {
  const saved = await checkpoint(attempt, 'Save the remaining changes');
  if (saved?.problem) return { ...failed('other', saved.problem), workspace: saved.workspace };
  return { end: 'succeeded', workspace: saved?.workspace };
}

/** A directory is only read. Undefined outside a repository. */
export function checkpoint({ host, task }: Attempt, subject: string): Promise<Checkpoint | undefined> {
  const { place } = task;
  const clone = place.workspace;
  return withSnapshot(host, place, async (snapshot): Promise<Checkpoint> => {
    const { source, tree, head } = snapshot;
    if (clone.type === 'directory') return { workspace: { tree, commit: head ?? '' } };
    const commit = await commitOf(snapshot, `${subject}\n\nPraxis-Work-Order: ${task.workOrderId}\n`);
    await exportCommit(snapshot, clone, commit);
    const problem = await advanceBranch(source, clone, commit);

    const git = await writableClone(host, place, source, clone);
    await removeLocks(clone);
    await attachHead(git, clone, commit);
    await git.text(['read-tree', commit]);
    await git.ask(['update-index', '-q', '--ignore-submodules', '--refresh']);
    return { workspace: { tree, commit }, problem };
  });
}

async function commitOf(
  { source, git, folder, head, headTree, tree }: Snapshot,
  message: string,
): Promise<string> {
  if (head !== undefined && tree === headTree) return head;
  const { name, email } = identityOf(source);
  const author = {
    GIT_AUTHOR_NAME: name,
    GIT_AUTHOR_EMAIL: email,
    GIT_COMMITTER_NAME: name,
    GIT_COMMITTER_EMAIL: email,
  };
  const parents = head === undefined ? [] : ['-p', head];
  return git.at(folder, author).text(['commit-tree', ...parents, tree], { input: message });
}

/** As one pack, which arrives whole or not at all. The clone then reads the commit from the source. */
async function exportCommit({ source, git, folder }: Snapshot, clone: Clone, commit: string): Promise<void> {
  if ((await source.git.ask(['cat-file', '-e', commit])) !== undefined) return;
  const pack = join(folder, 'outgoing.pack');
  await git.bytes(['pack-objects', '--quiet', '--revs', '--local', '--stdout'], {
    input: rangeOf(commit, clone),
    outputFile: pack,
  });
  await source.git.text(['index-pack', '--stdin'], { inputFile: pack });
}

export async function writableClone(
  host: Host,
  place: Place,
  source: Repository,
  clone: Clone,
): Promise<Git> {
  const git = await workspaceGit(host, place, source, (mounts) => {
    mounts.read(clone.path);
    mounts.write(join(clone.path, '.git'));
  });
  return cloneGit(git, clone);
}

/** Puts the clone on its own branch, at `commit`, whichever branch a step left it on. */
export async function attachHead(git: Git, clone: Clone, commit: string): Promise<void> {
  await git.text(['update-ref', '--no-deref', refOf(clone), commit]);
  await git.text(['symbolic-ref', 'HEAD', refOf(clone)]);
}

/** An agent that was killed in the middle of a git command leaves these. */
async function removeLocks(clone: Clone): Promise<void> {
  const gitFolder = realPath(join(clone.path, '.git')) ?? '';
  for (const name of ['index', 'HEAD', 'packed-refs', refOf(clone)]) {
    const lock = join(gitFolder, `${name}.lock`);
    if (realPath(lock) === lock) await rm(lock, { force: true });
  }
}
