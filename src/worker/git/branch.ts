// A workspace's branch in the user's repository. Its reflog says whose it is, so nothing else need be stored.

import { hash } from 'node:crypto';
import type { Workspace } from '../../protocol/executor.ts';
import type { Repository } from './repository.ts';

export type Clone = Extract<Workspace, { type: 'branch' }>;

export function refOf(clone: Clone): string {
  return `refs/heads/${clone.branch}`;
}

function signatureOf(clone: Clone): string {
  return `praxis: workspace ${hash('sha256', clone.path).slice(0, 16)}`;
}

export function tipOf({ git }: Repository, clone: Clone): Promise<string | undefined> {
  return git.ask(['show-ref', '--verify', '--hash', refOf(clone)]);
}

async function wasLastMovedByUs({ git }: Repository, clone: Clone): Promise<boolean> {
  const last = await git.ask([
    'log',
    '--walk-reflogs',
    '-1',
    '--no-show-signature',
    '--format=%gs',
    refOf(clone),
    '--',
  ]);
  return last === signatureOf(clone);
}

function move({ git }: Repository, clone: Clone, commit: string, from: string | undefined): Promise<string> {
  const flags = ['--no-deref', '--create-reflog', '-m', signatureOf(clone)];
  return git.text(['update-ref', ...flags, refOf(clone), commit, from ?? '']);
}

/** Creates the branch, or finds it as an interrupted attempt left it. Gives the commit that it is at. */
export async function claimBranch(source: Repository, clone: Clone, commit: string): Promise<string> {
  if ((await source.git.ask(['check-ref-format', refOf(clone)])) === undefined) {
    throw new Error(`"${clone.branch}" is not a valid name for a branch. Change \`workspace.branch\`.`);
  }
  const tip = await tipOf(source, clone);
  if (tip === undefined) await move(source, clone, commit, undefined);
  else if (!(await wasLastMovedByUs(source, clone))) {
    throw new Error(
      `The branch ${clone.branch} already exists in ${source.root}. ` +
        `Rename it (\`git branch -m\`) and retry, or choose another \`workspace.branch\`.`,
    );
  }
  return tip ?? commit;
}

/** Moves the branch to `commit`. Where that would disturb the user, it keeps the commit aside and says why. */
export async function advanceBranch(
  source: Repository,
  clone: Clone,
  commit: string,
): Promise<string | undefined> {
  const aside = `refs/praxis/aside/${clone.branch}`;
  const tip = await tipOf(source, clone);
  if (tip === commit) return undefined;
  const obstacle = tip === undefined ? undefined : await obstacleToMoving(source, clone, tip, commit);
  if (obstacle !== undefined) {
    await source.git.text(['update-ref', aside, commit]);
    return `The branch ${clone.branch} ${obstacle} The work is kept as ${aside}.`;
  }
  await move(source, clone, commit, tip);
  if (await source.git.ask(['show-ref', '--verify', aside]))
    await source.git.text(['update-ref', '-d', aside]);
  return undefined;
}

async function obstacleToMoving(
  source: Repository,
  clone: Clone,
  tip: string,
  commit: string,
): Promise<string | undefined> {
  const worktrees = await source.git.text(['worktree', 'list', '--porcelain']);
  if (worktrees.split('\n').includes(`branch ${refOf(clone)}`)) {
    return 'is checked out, so it was not moved. Switch to another branch, or `git switch --detach`.';
  }
  if (await wasLastMovedByUs(source, clone)) return undefined;
  if ((await source.git.ask(['merge-base', '--is-ancestor', tip, commit])) !== undefined) return undefined;
  return 'has commits that this run did not make, so it was not moved. Rename it with `git branch -m`.';
}
