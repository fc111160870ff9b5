// Does the work of `git add -A` with plumbing. That command runs `git status` in nested repositories, under
// their own settings, and leaves their files out.

import type { Git } from './git.ts';

const MAX_NESTING = 16;

/**
 * Gives the tree of the files as they lie: those in `startTree`, and all others that are not ignored. The
 * folders in `passedOver` stay as `startTree` has them.
 */
export async function stageFiles(git: Git, startTree: string, passedOver: string[]): Promise<string> {
  await resetIndex(git, startTree);
  return restageFiles(git, startTree, passedOver);
}

/**
 * Starts the index afresh, and hashes every file to find those that match. Staging them would write each one's
 * object anew in a sandbox, where git cannot touch the borrowed copy.
 */
export async function resetIndex(git: Git, tree: string): Promise<void> {
  await git.bytes(['read-tree', tree]);
  await git.ask(['update-index', '-q', '--ignore-submodules', '--refresh']);
}

/** The same from the index as it is, which spares hashing the files that it takes for unchanged. */
export async function restageFiles(git: Git, anyObject: string, passedOver: string[]): Promise<string> {
  const scope = passedOver.map((folder) => `:(exclude,literal)${folder}`);
  const update = async (paths: string[], ...flags: string[]): Promise<void> => {
    if (paths.length > 0)
      await git.bytes(['update-index', ...flags, '-z', '--stdin'], { input: joined(paths) });
  };
  const deleted = await list(
    git,
    ['diff-files', '--name-only', '--diff-filter=D', '--ignore-submodules=dirty'],
    scope,
  );
  await update(deleted, '--force-remove');
  await update(await listFiles(git, anyObject, scope), '--add', '--remove', '--replace');
  return git.text(['write-tree']);
}

export async function differsFromIndex(git: Git): Promise<boolean> {
  return (await list(git, ['ls-files', '--modified', '--others', '--exclude-standard'], [])).length > 0;
}

async function listFiles(git: Git, anyObject: string, scope: string[]): Promise<string[]> {
  for (let depth = 0; depth < MAX_NESTING; depth++) {
    const paths = await list(git, ['ls-files', '--cached', '--others', '--exclude-standard'], scope);
    const repositories = paths.filter((path) => path.endsWith('/'));
    if (repositories.length === 0) return paths;
    // Git looks into a folder that has an entry in the index. No such file exists, so the entry goes again.
    const entries = repositories.map((folder) => `100644 ${anyObject}\t${folder}.praxis-nested`);
    await git.bytes(['update-index', '-z', '--index-info'], { input: joined(entries) });
  }
  throw new Error(`The workspace has repositories nested more than ${MAX_NESTING} deep.`);
}

async function list(git: Git, args: string[], scope: string[]): Promise<string[]> {
  return records(await git.bytes([...args, '-z', '--', ...scope]));
}

/** One character a byte, as a file's name need not be text. */
export function records(output: Buffer): string[] {
  return output.toString('latin1').split('\0').slice(0, -1);
}

export function joined(paths: string[]): Buffer {
  return Buffer.from(`${paths.join('\0')}\0`, 'latin1');
}
