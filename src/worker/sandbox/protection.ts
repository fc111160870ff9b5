// Paths that stay read-only inside a writable folder. Only what exists can be mounted, so a missing one gets
// a placeholder for as long as some sandbox needs it.

import {
  existsSync,
  globSync,
  lstatSync,
  mkdirSync,
  rmdirSync,
  statSync,
  unlinkSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { isWithin } from '../process/programs.ts';
import { realPath, type Mounts } from './mounts.ts';

/** What git runs, or takes its settings and remotes from. A `commondir` of `.` names the folder itself. */
export const GIT_CONTROLS: { name: string; content?: string }[] = [
  { name: 'config', content: '' },
  { name: 'config.worktree', content: '' },
  { name: 'commondir', content: '.\n' },
  { name: 'hooks' },
  { name: 'remotes' },
  { name: 'branches' },
];

/** How many sandboxes use each placeholder. */
const placeholders = new Map<string, { users: number; isFile: boolean }>();

function removePlaceholder(path: string): void {
  try {
    if (placeholders.get(path)?.isFile) unlinkSync(path);
    else rmdirSync(path);
  } catch {
    // It has been put to use, or has gone with its workspace.
  }
  placeholders.delete(path);
}

process.on('exit', () => [...placeholders.keys()].reverse().forEach(removePlaceholder));

export class Protection {
  readonly #mounts: Mounts;
  readonly #held: string[] = [];

  constructor(mounts: Mounts) {
    this.#mounts = mounts;
  }

  workspace(root: string, patterns: string[]): void {
    for (const path of protectedPaths(root, patterns)) this.#protect(path);
    const gitFolder = join(root, '.git');
    // Where there is no repository, none may appear: its settings would be the step's.
    if (!existsSync(join(gitFolder, 'HEAD'))) return this.#protect(gitFolder);
    for (const { name, content } of GIT_CONTROLS) this.#protect(join(gitFolder, name), content);
    // Submodules and other worktrees have settings of their own.
    for (const name of ['modules', 'worktrees']) this.#mounts.protect(join(gitFolder, name));
  }

  readonly release = (): void => {
    for (const path of this.#held.splice(0).reverse()) {
      const placeholder = placeholders.get(path);
      if (placeholder && --placeholder.users === 0) removePlaceholder(path);
    }
  };

  #protect(path: string, content?: string): void {
    if (this.#mounts.isWritable(path)) this.#hold(path, content);
    this.#mounts.protect(path);
  }

  /** An empty folder serves for any path in the work tree, because git does not see it. */
  #hold(path: string, content?: string): void {
    const parent = dirname(path);
    if (placeholders.has(parent) || realPath(parent) === undefined) this.#hold(parent);
    let placeholder = placeholders.get(path);
    if (!placeholder) {
      if (!this.#mounts.isWritable(realPath(parent) ?? '/') || !statSync(parent).isDirectory()) return;
      if (lstatSync(path, { throwIfNoEntry: false })) return;
      if (content === undefined) mkdirSync(path);
      else writeFileSync(path, content, { flag: 'wx' });
      placeholders.set(path, (placeholder = { users: 0, isFile: content !== undefined }));
    }
    placeholder.users++;
    this.#held.push(path);
  }
}

/** A pattern covers the files that match it now; `folder/**` covers the whole folder. */
export function protectedPaths(root: string, patterns: string[]): string[] {
  return ['.praxis', ...patterns]
    .map((pattern) => pattern.replace(/(\/\*\*)?(\/\*)?\/?$/, ''))
    .flatMap((pattern) => (/[*?[{]/.test(pattern) ? [...globSync(pattern, { cwd: root })] : [pattern]))
    .map((path) => resolve(root, path))
    .filter((path) => isWithin(path, root));
}
