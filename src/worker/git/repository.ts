// The user's repository, and new repositories that borrow its objects.

import { copyFileSync, mkdirSync, readFileSync, realpathSync, statSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import type { Place } from '../../protocol/executor.ts';
import { unstarted } from '../failure.ts';
import { findProgram, isWithin } from '../process/programs.ts';
import { realPath } from '../sandbox/mounts.ts';
import { Git, ISOLATED } from './git.ts';

/** These outrank `.gitattributes`, through which a step could make a file differ from what a diff shows. */
const ATTRIBUTES = '* !diff -filter -ident -working-tree-encoding\n';

export interface Setting {
  /** `local`, `global` and so on. */
  scope: string;
  key: string;
  value: string;
}

export interface Repository {
  root: string;
  /** Holds the objects, refs and settings; in a linked worktree it is not `.git`. */
  commonFolder: string;
  objectFormat: string;
  settings: Setting[];
  env: Record<string, string>;
  /** Only for commands that leave the work tree alone and run nothing that the repository names. */
  git: Git;
}

export async function findRepository(
  folder: string,
  env: Record<string, string>,
): Promise<{ root: string; head?: string } | undefined> {
  const repository = await openRepository(folder, env, [folder]);
  return repository && { root: repository.root, head: await headOf(repository.git) };
}

export async function headOf(git: Git): Promise<string | undefined> {
  const head = await git.ask(['rev-parse', '--verify', '--quiet', 'HEAD^{commit}']);
  return head !== undefined && /^[0-9a-f]{40,64}$/.test(head) ? head : undefined;
}

/** The repository that a workspace lies in or was cloned from. */
export async function repositoryOf({ workspace, env, confined }: Place): Promise<Repository | undefined> {
  const untrusted = confined ? [workspace.path] : [];
  if (workspace.type === 'directory') return openRepository(workspace.path, env, untrusted);
  const repository = await openRepository(workspace.repository, env, untrusted);
  if (repository) return repository;
  throw unstarted('WORKSPACE_MISSING', `Git finds no repository at ${workspace.repository}.`);
}

async function openRepository(
  folder: string,
  env: Record<string, string>,
  untrusted: string[],
): Promise<Repository | undefined> {
  const cwd = realPath(folder);
  if (cwd === undefined || findProgram('git', env, untrusted) === undefined) return undefined;
  const git = Git.in(cwd, env, untrusted);
  const [facts, listing] = await Promise.all([
    git.ask(['rev-parse', '--show-toplevel', '--git-common-dir', '--show-object-format']),
    git.ask(['config', '--list', '--show-scope', '-z']),
  ]);
  const [root, common, objectFormat] = facts?.split('\n') ?? [];
  // `core.worktree` can name any folder at all.
  if (!root || !common || !objectFormat || !isWithin(cwd, root)) return undefined;
  const settings = [...(listing ?? '').matchAll(/([^\0]*)\0([^\0\n]*)(?:\n([^\0]*))?\0/g)].map(
    ([, scope = '', key = '', value = 'true']) => ({ scope, key, value }),
  );
  return {
    root: resolve(root),
    commonFolder: realpathSync(resolve(cwd, common)),
    objectFormat,
    settings,
    env,
    git: git.at(root),
  };
}

export function settingOf({ settings }: Repository, key: string): string | undefined {
  return settings.findLast((setting) => setting.key === key)?.value;
}

export function identityOf(repository: Repository): { name: string; email: string } {
  return {
    name: settingOf(repository, 'user.name') || 'Praxis',
    email: settingOf(repository, 'user.email') || 'praxis@localhost',
  };
}

/** Makes an empty repository in `folder` that can read all of the source's objects. */
export async function initBorrower(
  source: Repository,
  folder: string,
  kind: 'bare' | 'checkout',
): Promise<Git> {
  const gitFolder = kind === 'bare' ? folder : join(folder, '.git');
  mkdirSync(folder, { recursive: true });
  const git = source.git.at(folder, { ...ISOLATED, GIT_DEFAULT_REF_FORMAT: 'files' });
  const flags = ['--quiet', '--template=', `--object-format=${source.objectFormat}`];
  await git.text(['init', ...flags, ...(kind === 'bare' ? ['--bare'] : [])]);
  writeFileSync(
    join(gitFolder, 'objects', 'info', 'alternates'),
    `${join(source.commonFolder, 'objects')}\n`,
  );
  mkdirSync(join(gitFolder, 'info'), { recursive: true });
  writeFileSync(join(gitFolder, 'info', 'attributes'), ATTRIBUTES);
  writeFileSync(join(gitFolder, 'info', 'exclude'), personalIgnores(source));
  const shallow = join(source.commonFolder, 'shallow');
  if (isPlainFile(shallow)) copyFileSync(shallow, join(gitFolder, 'shallow'));
  return git.at(folder, { GIT_DIR: gitFolder });
}

function personalIgnores(source: Repository): string {
  const setting = settingOf(source, 'core.excludesfile') ?? '~/.config/git/ignore';
  const global = realPath(resolve(source.root, expandHome(setting, source.env)));
  const files = [global, join(source.commonFolder, 'info', 'exclude')];
  return files.map((path) => (path && isPlainFile(path) ? `${readFileSync(path, 'utf8')}\n` : '')).join('');
}

export function expandHome(path: string, env: Record<string, string>): string {
  return path.replace(/^~(?=\/)/, () => env.HOME ?? '~');
}

/** A step that works in the user's checkout could leave a link to a file that it may not read. */
function isPlainFile(path: string): boolean {
  return realPath(path) === path && statSync(path).isFile();
}
