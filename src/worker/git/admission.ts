// Checks on the workspace before a step that was approved, or that has the user's git logins.

import type { Task } from '../../protocol/executor.ts';
import type { Host } from '../attempt.ts';
import { unstarted } from '../failure.ts';
import { refOf, type Clone } from './branch.ts';
import { attachHead, writableClone } from './checkpoint.ts';
import type { Git } from './git.ts';
import { headOf, repositoryOf } from './repository.ts';
import { withSnapshot } from './snapshot.ts';

/** `git push origin HEAD` would take any of these in place of HEAD. */
const HEAD_IMPOSTORS = ['refs/HEAD', 'refs/tags/HEAD', 'refs/heads/HEAD', 'refs/remotes/HEAD'];

export async function admit(host: Host, { place, permissions, approved }: Task): Promise<void> {
  if (approved) {
    const holds = await withSnapshot(
      host,
      place,
      ({ tree, head = '', headTree }) =>
        tree === approved.tree && (head === approved.commit || headTree === tree),
    );
    if (!holds) throw unstarted('TREE_CHANGED', 'The workspace has changed since it was approved.');
  }
  const clone = place.workspace;
  if (clone.type !== 'branch' || !place.confined || !permissions.secrets.includes('git')) return;
  const source = await repositoryOf(place);
  if (source) await makeHeadPlain(await writableClone(host, place, source, clone), clone);
}

/** Sees to it that HEAD means the workspace's branch, so that no earlier step chooses what is pushed where. */
async function makeHeadPlain(git: Git, clone: Clone): Promise<void> {
  const head = await headOf(git);
  if (head === undefined) throw new Error(`The workspace ${clone.path} has no commit checked out.`);
  if ((await git.ask(['symbolic-ref', 'HEAD'])) !== refOf(clone)) await attachHead(git, clone, head);
  const impostors = await git.text(['for-each-ref', '--format=delete %(refname)', ...HEAD_IMPOSTORS]);
  if (impostors !== '') await git.text(['update-ref', '--no-deref', '--stdin'], { input: `${impostors}\n` });
}
