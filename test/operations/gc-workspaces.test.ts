import { existsSync, readdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { needs } from '../support/needs.ts';
import { git, World } from '../support/world.ts';
import { gc } from './gc-support.ts';

const COMMIT = 'echo new > new.txt; git add -A; git commit -m New';

/** What a step does, and why its workspace must then stay. */
const CASES: Record<string, [run: string, why?: string]> = {
  delivered: [`${COMMIT}; mkdir ignored; touch ignored/file; chmod -w ignored`],
  squashed: ['echo squashed > squashed.txt'],
  dropped: [COMMIT, 'it has commits that'],
  edited: ['true', 'it has changes that are not committed'],
  branched: [`git switch -c side; ${COMMIT}; git switch -`, 'its refs/heads/side has commits that'],
  stashed: ['echo two > a.txt; git stash', 'its refs/stash has commits that'],
  nested: ['git init inner; touch inner/file', 'it has another git repository in inner'],
  gutted: ['true', 'it is no longer a git repository'],
};

test.for([false, true])(
  'with sandbox %s, a workspace goes only if it has no unsaved work',
  { timeout: 240_000 },
  async (sandbox, context) => {
    if (sandbox) needs(context, 'bubblewrap');
    const world = await World.create({ git: true, files: { 'a.txt': 'one\n', '.gitignore': 'ignored\n' } });
    git(world.cwd, 'switch', '-qc', 'pruned');
    git(world.cwd, 'commit', '--allow-empty', '-m', 'Soon gone');
    git(world.cwd, 'switch', '-q', 'main');
    // A sandbox changes how git is run, and not what it is asked.
    const cases = Object.entries(CASES).filter(
      ([name]) => !sandbox || ['delivered', 'edited', 'stashed'].includes(name),
    );
    const steps = Object.fromEntries(
      cases.map(([name, [run]]) => [
        name,
        {
          workspace: { branch: name },
          steps: { act: { run: `set -e; ${run}; : ${name}`.replace('-m New', `-m ${name}`) } },
        },
      ]),
    );
    const { work, status } = await world.run({ sandbox, workspace: 'directory', steps });
    expect(status.disposition).toBe('COMPLETED');
    const clone = (name: string): string => join(world.home, 'workspaces', `${work.id}.${name}`);
    writeFileSync(join(clone('edited'), 'by-hand.txt'), 'mine');
    if (!sandbox) {
      rmSync(join(clone('gutted'), '.git'), { recursive: true });
      git(world.cwd, 'merge', '--squash', 'squashed');
      git(world.cwd, 'commit', '-m', 'All in one');
      git(world.cwd, 'branch', '-D', 'squashed', 'dropped');
    }
    const pruned = git(world.cwd, 'rev-parse', 'pruned');
    git(world.cwd, 'branch', '-D', 'pruned');
    rmSync(join(world.cwd, '.git', 'objects', pruned.slice(0, 2), pruned.slice(2)));
    // Whatever the clone's own settings name must not be run.
    const trap = `touch ${join(world.root, 'sprung')}`;
    for (const key of ['core.fsmonitor', 'filter.trap.clean']) git(clone('delivered'), 'config', key, trap);
    writeFileSync(join(clone('delivered'), '.git', 'info', 'attributes'), '* filter=trap\n');

    const unsaved = cases.filter(([, [, why]]) => why).toSorted(([a], [b]) => a.localeCompare(b));
    const { kept, workspaces } = await gc(world);
    expect(kept.reasons.toSorted((a, b) => a.what.localeCompare(b.what))).toEqual(
      unsaved.map(([name, [, why]]) => ({ what: clone(name), why: expect.stringContaining(why!) })),
    );
    expect(workspaces.count).toBe(cases.length - unsaved.length);
    for (const kind of ['workspaces', 'writes'])
      expect(readdirSync(join(world.home, kind))).toEqual(unsaved.map(([name]) => `${work.id}.${name}`));
    expect(existsSync(join(world.root, 'sprung'))).toBe(false);
    expect(git(world.cwd, 'show', 'delivered:new.txt')).toBe('new');
  },
);

test('a canceled run keeps its edits until they are dealt with, also while its repository is away', async () => {
  const world = await World.create({ git: true });
  const steps = { edit: { run: 'echo mine > draft.txt' }, hear: { needs: 'edit', wait: { signal: 'go' } } };
  const { work } = await world.run({ workspace: 'branch', steps });
  await world.praxis.command({ type: 'cancel', workOrderId: work.id });
  const { path } = (await work.wait()).workspace!;
  expect(await gc(world)).toMatchObject({ archived: { count: 1 }, kept: { reasons: [{ what: path }] } });
  expect((await world.praxis.query({ type: 'diff', workOrderId: work.id })).diff).toContain('+mine');

  rmSync(join(path, 'draft.txt'));
  renameSync(world.cwd, `${world.cwd}.away`);
  expect((await gc(world)).kept.reasons).toEqual([
    { what: path, why: expect.stringContaining('no repository') },
  ]);
  renameSync(`${world.cwd}.away`, world.cwd);
  expect(await gc(world)).toMatchObject({ workspaces: { count: 1 }, kept: { count: 0 } });
  expect(existsSync(path)).toBe(false);
});
