// What a workspace holds, read into a repository of the engine's own. Nothing that a step can write is
// believed: the files are hashed afresh, and the clone's commits are taken as a pack that is checked.

import { randomUUID } from 'node:crypto';
import { join, relative, sep } from 'node:path';
import type { Place } from '../../protocol/executor.ts';
import type { Host } from '../attempt.ts';
import { isWithin } from '../process/programs.ts';
import { baseMounts, revealPrograms, revealRepository } from '../sandbox/base.ts';
import { realPath, type Mounts } from '../sandbox/mounts.ts';
import { requireSandbox } from '../sandbox/sandbox.ts';
import { removeTree } from '../store/step-files.ts';
import { tipOf, type Clone } from './branch.ts';
import { ISOLATED, type Git } from './git.ts';
import { headOf, initBorrower, repositoryOf, settingOf, type Repository } from './repository.ts';
import { stageFiles } from './stage.ts';

/** How the user's own checkout maps files to blobs. */
const CHECKOUT_SETTINGS = ['core.autocrlf', 'core.eol', 'core.filemode', 'core.symlinks'];

export interface Snapshot {
  source: Repository;
  /** The engine's repository, which has every object named here until the snapshot is dropped. */
  git: Git;
  folder: string;
  /** Undefined before the first commit. */
  head: string | undefined;
  headTree: string;
  tree: string;
}

/** Undefined outside a repository. */
export async function withSnapshot<Value>(
  host: Host,
  place: Place,
  use: (snapshot: Snapshot) => Value | Promise<Value>,
): Promise<Value | undefined> {
  const source = await repositoryOf(place);
  if (!source) return undefined;
  const folder = join(place.folder, 'snapshots', randomUUID());
  try {
    return await use(await takeSnapshot(host, place, source, folder));
  } finally {
    await removeTree(folder);
  }
}

async function takeSnapshot(host: Host, place: Place, source: Repository, folder: string): Promise<Snapshot> {
  const { workspace } = place;
  const git = await initBorrower(source, folder, 'bare');
  const root = workspace.type === 'branch' ? workspace.path : source.root;
  const reader = await workspaceGit(host, place, source, (mounts) => {
    mounts.read(root);
    mounts.write(folder);
  });
  let head: string | undefined;
  if (workspace.type === 'branch') {
    head = await importHead(cloneGit(reader, workspace), git, folder, workspace);
    head ??= (await tipOf(source, workspace)) ?? workspace.base;
  } else {
    head = await headOf(source.git);
    await adoptCheckoutRules(source, git);
  }
  const headTree = await (head ? git.text(['rev-parse', `${head}^{tree}`]) : git.text(['mktree']));
  const files = reader.at(root, { GIT_DIR: folder, GIT_WORK_TREE: root });
  const tree = await stageFiles(files, headTree, praxisFoldersIn(host, root));
  return { source, git, folder, head, headTree, tree };
}

/** Git for whatever a step could have written. It is confined when the steps are. */
export async function workspaceGit(
  host: Host,
  place: Place,
  source: Repository,
  mount: (mounts: Mounts) => void,
): Promise<Git> {
  if (!place.confined) return source.git.at(source.root, ISOLATED);
  const sandbox = await requireSandbox(place);
  const mounts = baseMounts(host, place, []);
  mount(mounts);
  revealRepository(mounts, source.root);
  revealPrograms(mounts, place.env);
  return source.git.at(source.root, ISOLATED, sandbox.wrapper(mounts, false));
}

export function cloneGit(git: Git, { path }: Clone): Git {
  return git.at(path, { GIT_DIR: join(path, '.git'), GIT_WORK_TREE: path });
}

export function rangeOf(commit: string, { base }: Clone): string {
  return base === undefined ? `${commit}\n` : `${commit}\n^${base}\n`;
}

async function importHead(from: Git, into: Git, folder: string, clone: Clone): Promise<string | undefined> {
  const head = await headOf(from);
  if (head === undefined || (await into.ask(['cat-file', '-e', head])) !== undefined) return head;
  const pack = join(folder, 'incoming.pack');
  await from.bytes(['pack-objects', '--quiet', '--revs', '--stdout'], {
    input: rangeOf(head, clone),
    outputFile: pack,
  });
  await into.text(['index-pack', '--stdin', '--strict'], { inputFile: pack });
  return head;
}

async function adoptCheckoutRules(source: Repository, git: Git): Promise<void> {
  for (const key of CHECKOUT_SETTINGS) {
    const value = settingOf(source, key);
    if (value !== undefined) await git.text(['config', key, value]);
  }
}

/** The home can lie in the user's checkout. An ignore rule would not do, as `.gitignore` outranks it. */
function praxisFoldersIn({ home, hidden }: Host, root: string): string[] {
  return [home.root, ...hidden]
    .flatMap((folder) => realPath(folder) ?? [])
    .filter((folder) => isWithin(folder, root))
    .map((folder) => relative(root, folder).replaceAll(sep, '/') || '.');
}
