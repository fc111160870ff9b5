// Whether a private clone has work that would be lost with it. Ignored files do not count.

import { existsSync, lstatSync } from 'node:fs';
import { join } from 'node:path';
import type { Place } from '../../protocol/executor.ts';
import type { Host } from '../attempt.ts';
import type { Clone } from './branch.ts';
import { headOf } from './repository.ts';
import { cloneGit, withSnapshot, workspaceGit, type Snapshot } from './snapshot.ts';
import { records } from './stage.ts';

/** Throws when git cannot tell. */
export async function unsavedWork(host: Host, place: Place): Promise<string | undefined> {
  const clone = place.workspace;
  if (clone.type !== 'branch') throw new Error('This workspace is not a private clone.');
  if (!existsSync(join(clone.path, '.git', 'HEAD'))) return 'it is no longer a git repository';
  if (existsSync(join(clone.path, '.git', 'worktrees'))) return 'it has linked worktrees';
  return withSnapshot(host, place, async (snapshot) => {
    if (snapshot.tree !== snapshot.headTree) return 'it has changes that are not committed';
    const lacking = `that ${snapshot.source.root} lacks`;
    if (!(await isDelivered(snapshot))) return `it has commits ${lacking}`;
    const ref = await ownRef(host, place, clone, snapshot);
    if (ref) return `its ${ref} has commits ${lacking}`;
    const nested = await nestedRepository(clone, snapshot);
    return nested && `it has another git repository in ${nested}`;
  });
}

/** A ref there has its HEAD, or merging it would change nothing, as after a squash or a rebase. */
async function isDelivered({ source, git, head }: Snapshot): Promise<boolean> {
  if (head === undefined) return false;
  if (await source.git.ask(['for-each-ref', '--count=1', '--contains', head])) return true;
  const theirs = await headOf(source.git);
  if (theirs === undefined) return false;
  const merged = await git.ask(['merge-tree', '--write-tree', theirs, head]);
  return merged === (await git.text(['rev-parse', `${theirs}^{tree}`]));
}

/** A branch, tag or stash that was made in the clone. Those that it copied name objects of the source. */
async function ownRef(
  host: Host,
  place: Place,
  clone: Clone,
  { source, head }: Snapshot,
): Promise<string | undefined> {
  const git = cloneGit(await workspaceGit(host, place, source, (mounts) => mounts.read(clone.path)), clone);
  const names = await git.text(['rev-parse', '--symbolic', '--exclude=refs/remotes/*', '--all']);
  const check = ['cat-file', '--batch-check=%(objectname) %(rest)'];
  const present = await git.text(check, { input: names.replace(/^.+$/gm, '$& $&') });
  // A copied ref loses its commit when the source deletes that branch and prunes.
  const refs = present.split('\n').filter((line) => /^[0-9a-f]+ refs\//.test(line));
  const inSource = (await source.git.text(check, { input: refs.join('\n') })).split('\n');
  const own = refs.find((line, at) => inSource[at] !== line && !line.startsWith(`${head} `));
  return own?.split(' ')[1];
}

/** Its files are in the tree, but its history is not. */
async function nestedRepository(clone: Clone, { git, tree }: Snapshot): Promise<string | undefined> {
  const folders = records(await git.bytes(['ls-tree', '-r', '-d', '--name-only', '-z', tree]));
  return folders
    .map((folder) => Buffer.from(folder, 'latin1'))
    .find((folder) =>
      lstatSync(Buffer.concat([Buffer.from(`${clone.path}/`), folder, Buffer.from('/.git')]), {
        throwIfNoEntry: false,
      }),
    )
    ?.toString();
}
