// Looks at the project that a command was given in.

import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import type { KnownAgent } from '../workflow/agent-programs.ts';
import { installedAgents } from './agents.ts';
import { listFolder, readText } from './files.ts';
import { detectCommands, TEST_FOLDERS, type Commands } from './toolchains.ts';

export interface Project extends Commands {
  /** The top of the repository, where a private clone's steps run. Outside one, the folder itself. */
  root: string;
  /** It is a repository with a commit, so it can be cloned. */
  committed: boolean;
  agents: KnownAgent[];
}

export function detectProject(cwd: string): Project {
  const root = git(cwd, 'rev-parse', '--show-toplevel')?.replace(/\n$/, '') ?? cwd;
  // A clone has only what is committed: a lockfile that git ignores would not be there.
  const inHead = git(root, 'ls-tree', '-z', '--name-only', 'HEAD', '.', ...TEST_FOLDERS.map(asFolder));
  const names = inHead?.split('\0') ?? namesOnDisk(root);
  const read = (name: string): string => {
    const reading = names.includes(name) ? readText(join(root, name)) : undefined;
    return reading && 'text' in reading ? reading.text : '';
  };
  return {
    root,
    committed: inHead !== undefined,
    agents: installedAgents(),
    ...detectCommands({ names, has: (name) => names.includes(name), read }),
  };
}

/** Whether tracked files differ from the last commit, which is where a clone starts. */
export function hasUncommittedEdits(cwd: string): boolean {
  return Boolean(git(cwd, '--no-optional-locks', 'status', '--porcelain', '--untracked-files=no'));
}

function asFolder(name: string): string {
  return `${name}/`;
}

function namesOnDisk(root: string): string[] {
  const inside = (folder: string): string[] =>
    listFolder(join(root, folder)).map((name) => asFolder(folder) + name);
  return [...listFolder(root), ...TEST_FOLDERS.flatMap(inside)];
}

function git(cwd: string, ...args: string[]): string | undefined {
  const { status, stdout } = spawnSync('git', args, {
    cwd,
    encoding: 'utf8',
    maxBuffer: Infinity,
    windowsHide: true,
  });
  return status === 0 ? stdout : undefined;
}
