import { existsSync, mkdirSync, readdirSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import type { AttemptResult } from '../../src/protocol/executor.ts';
import { needs } from '../support/needs.ts';
import { Bench, errorOf, read, write } from './harness.ts';

const GRANT = { permissions: { secrets: ['git'] } };

/** A writing agent that runs `script`. */
function agent(bench: Bench, script: string): Promise<AttemptResult> {
  const argv = ['sh', '-ec', `{ ${script}\n} >&2; echo '{"type":"result","output":"done"}'`];
  return bench.run({ kind: 'agent', program: { type: 'command', argv }, prompt: [] });
}

async function cloned(confined: boolean, files?: Record<string, string>): Promise<Bench> {
  const bench = new Bench({ confined });
  bench.commitProject(files);
  await bench.useClone();
  return bench;
}

async function clonedWithRemote(confined: boolean): Promise<{ bench: Bench; remote: string }> {
  const bench = new Bench({ confined });
  const remote = join(bench.root, 'the remote.git');
  bench.commitProject();
  bench.git(['init', '--bare', '-b', 'main', remote]);
  bench.git(['remote', 'add', 'origin', '../the remote.git']);
  bench.git(['push', 'origin', 'main']);
  await bench.useClone();
  return { bench, remote };
}

describe.for([false, true])('git (confined: %s)', (confined) => {
  test.beforeEach((context) => {
    if (confined) needs(context, 'bubblewrap');
  });

  test('a clone starts at the named ref, on its own branch, with the user’s identity', async () => {
    const bench = new Bench({ confined });
    const first = bench.commitProject();
    bench.git(['tag', 'v1']);
    bench.git(['commit', '--allow-empty', '-m', 'Later']);
    write(bench.project, { 'a.txt': 'unsaved\n' });
    const place = bench.branchPlace('work');

    const result = await bench.run({ kind: 'clone', from: 'v1' }, { place });
    expect(result.workspace).toEqual({ commit: first, tree: bench.git(['rev-parse', 'v1^{tree}']) });
    const seen = await bench.sh('cat a.txt; git status -sb; git config user.name; git remote', { place });
    expect(seen.output).toBe('one\n## praxis/work\nAda');
    expect(bench.git(['rev-parse', 'praxis/work'])).toBe(first);
    expect(bench.git(['status', '-sb'])).toBe('## main\n M a.txt');
  });

  test('a clone is kept when whole, and made again when it was cut short', async () => {
    const bench = await cloned(confined);
    const base = bench.git(['rev-parse', 'HEAD']);
    await agent(bench, 'echo two > a.txt');
    expect((await bench.run({ kind: 'clone', from: 'HEAD' })).workspace?.commit).toBe(base);
    expect(read(bench.workspace, 'a.txt')).toBe('two\n');

    const place = bench.branchPlace('second');
    await bench.run({ kind: 'clone', from: 'HEAD' }, { place });
    renameSync(place.workspace.path, `${place.workspace.path}.partial`);
    expect((await bench.run({ kind: 'clone', from: 'HEAD' }, { place })).workspace?.commit).toBe(base);
    expect(readdirSync(bench.home.workspaces)).toEqual(['second', 'work']);
  });

  test('a clone refuses a branch that is someone else’s, and a ref that is not there', async () => {
    const bench = new Bench({ confined });
    bench.commitProject();
    bench.git(['branch', 'praxis/taken']);
    const taken = await bench.run({ kind: 'clone', from: 'HEAD' }, { place: bench.branchPlace('taken') });
    expect(errorOf(taken)).toMatch(/already exists.*workspace\.branch/);
    const absent = await bench.run({ kind: 'clone', from: '--all' }, { place: bench.branchPlace('free') });
    expect(errorOf(absent)).toContain('names no commit');
  });

  test('twelve runs at once give twelve branches and nothing else', async () => {
    const bench = new Bench({ confined });
    const base = bench.commitProject();
    const names = Array.from({ length: 12 }, (_, index) => `run-${index}`).sort();
    await Promise.all(
      names.map(async (name) => {
        await bench.run({ kind: 'clone', from: 'HEAD' }, { place: bench.branchPlace(name) });
        const place = bench.branchPlace(name, base);
        await bench.sh(`echo ${name} > a.txt`, { place });
        expect(await bench.run({ kind: 'result' }, { place })).toMatchObject({ end: 'succeeded' });
      }),
    );
    expect(names.map((name) => bench.git(['show', `praxis/${name}:a.txt`]))).toEqual(names);
    expect(bench.git(['for-each-ref']).split('\n')).toHaveLength(13);
    expect(bench.git(['fsck', '--strict']) + bench.git(['status', '--porcelain'])).toBe('');
  });

  test('an agent’s commits, edits and new files come back, but not what is ignored', async () => {
    const files = {
      'a.txt': 'one\n',
      'to-folder': 'x',
      'to-link/x': 'x',
      gone: 'x',
      '.gitignore': '*.log\n',
    };
    const bench = await cloned(confined, files);
    const result = await agent(
      bench,
      `echo two > a.txt; git commit -qam Mine; git checkout -qb elsewhere
       rm -r gone to-folder to-link; mkdir to-folder; touch to-folder/y 'new é' debug.log; ln -s to-folder to-link
       git init -q nested; touch nested/z .git/index.lock`,
    );
    expect(result).toMatchObject({
      end: 'succeeded',
      workspace: { commit: bench.git(['rev-parse', 'praxis/work']) },
    });
    expect(bench.git(['log', '--format=%an %s', 'praxis/work'])).toBe(
      'Ada Checkpoint after step\nAda Mine\nAda Begin',
    );
    expect(bench.git(['ls-tree', '-rz', '--name-only', 'praxis/work']).split('\0')).toEqual([
      '.gitignore',
      'a.txt',
      'nested/z',
      'new é',
      'to-folder/y',
      'to-link',
      '',
    ]);
    expect((await bench.sh('git status -sb')).output).toBe('## praxis/work');
  });

  test('the work of an agent that failed is saved too', async () => {
    const bench = await cloned(confined);
    expect(await agent(bench, 'echo half > a.txt; exit 1')).toMatchObject({ end: 'failed' });
    expect(bench.git(['show', 'praxis/work:a.txt'])).toBe('half');
  });

  test('a branch that the user has checked out or added to is not moved', async () => {
    const bench = await cloned(confined);
    bench.git(['switch', 'praxis/work']);
    await agent(bench, 'echo two > a.txt');
    expect(errorOf(await bench.run({ kind: 'result' }))).toContain('is checked out');
    expect(bench.git(['status', '--porcelain'])).toBe('');
    expect(bench.git(['show', 'refs/praxis/aside/praxis/work:a.txt'])).toBe('two');

    bench.git(['commit', '--allow-empty', '-m', 'By hand']);
    bench.git(['switch', 'main']);
    expect(errorOf(await bench.run({ kind: 'result' }))).toContain('did not make');
    bench.git(['branch', '-m', 'praxis/work', 'mine']);
    expect(await bench.run({ kind: 'result' })).toMatchObject({ end: 'succeeded' });
    expect(bench.git(['for-each-ref', 'refs/praxis'])).toBe('');
  });

  test('attributes, index bits and replaced objects hide nothing from the diff', async () => {
    const bench = await cloned(confined, { 'a.txt': 'one\n', 'b.txt': '$Id$\n' });
    await bench.sh(`git update-index --assume-unchanged a.txt; echo hidden-one > a.txt
      printf '* -diff ident\\n' > .gitattributes; echo '$Id: hidden-two $' > b.txt
      echo c.txt >> .git/info/exclude; echo hidden-three > c.txt
      git replace $(git hash-object -w c.txt) $(git rev-parse HEAD:a.txt)`);
    const index = read(bench.workspace, '.git', 'index');
    const objects = bench.git(['count-objects', '-v']);

    const inspection = await bench.executor.inspect(bench.place);
    expect(inspection?.diff.match(/hidden-\w+/g)).toEqual(['hidden-one', 'hidden-two', 'hidden-three']);
    expect(inspection).toMatchObject({ uncommitted: inspection?.diff, truncated: false });
    expect([read(bench.workspace, '.git', 'index'), bench.git(['count-objects', '-v'])]).toEqual([
      index,
      objects,
    ]);
  });

  test('a directory is inspected as it lies, with or without commits or a repository', async () => {
    const bench = new Bench({ confined });
    const { executor, place, project } = bench;
    expect(await executor.inspect(place)).toBeUndefined();
    expect(await executor.findRepository(project, place.env)).toBeUndefined();

    bench.git(['init']);
    write(project, { 'sub/new.txt': 'fresh\n' });
    expect(await executor.findRepository(join(project, 'sub'), place.env)).toEqual({ root: project });
    expect((await executor.inspect(place))?.diff).toContain('+fresh');

    const head = bench.commitProject();
    write(project, { big: 'a line of text\n'.repeat(400_000) });
    expect(await executor.findRepository(project, place.env)).toEqual({ root: project, head });
    const inspection = await executor.inspect(place);
    expect(inspection).toMatchObject({ commit: head, truncated: true });
    expect(inspection?.diff.length).toBeLessThanOrEqual(4 * 1024 * 1024);
    expect((await bench.run({ kind: 'result' })).workspace).toEqual({ commit: head, tree: inspection?.tree });
    expect(bench.git(['status', '--porcelain'])).toBe('?? big');
  });

  test('an approved step starts only on the approved files', async () => {
    const bench = await cloned(confined);
    await bench.sh('echo two > a.txt');
    const approved = await bench.executor.inspect(bench.place);
    const changed = { end: 'unstarted', obstacle: 'TREE_CHANGED' };
    expect(await bench.sh('git commit -qam Approved', { approved })).toMatchObject({ end: 'succeeded' });
    expect(await bench.sh('echo other > a.txt', { approved })).toMatchObject({ end: 'succeeded' });
    expect(await bench.sh('true', { approved })).toMatchObject(changed);
    await bench.sh('git commit -qam Unseen; echo two > a.txt');
    expect(await bench.sh('true', { approved })).toMatchObject(changed);
  });

  test('a deleted clone holds its steps', async () => {
    const bench = await cloned(confined);
    rmSync(bench.workspace, { recursive: true });
    expect(await bench.run({ kind: 'result' })).toMatchObject({
      end: 'unstarted',
      obstacle: 'WORKSPACE_MISSING',
    });
    await expect(bench.executor.inspect(bench.place)).rejects.toThrow('is gone');
  });

  test('a check runs after setup in a fresh checkout, which is then removed', async () => {
    const bench = await cloned(confined, { 'a.txt': 'one\n', '.gitignore': 'built\n' });
    const commit = (await agent(bench, 'echo two > a.txt; echo stale > built')).workspace?.commit;
    const check = {
      kind: 'verify',
      commit,
      setup: 'echo fresh >> built',
      command: 'cat a.txt built; pwd',
    } as const;
    const [saved, built, folder = ''] = ((await bench.run(check)).output as string).split('\n');
    expect([saved, built, existsSync(folder)]).toEqual(['two', 'fresh', false]);
    expect(errorOf(await bench.run({ ...check, setup: 'exit 4' }))).toContain('`setup` failed');
    expect(await bench.run({ ...check, command: 'false' })).toMatchObject({ end: 'failed', exitCode: 1 });
    expect((await bench.run({ kind: 'verify', command: 'cat built' })).output).toBe('stale');
  });

  test('a step with the git grant pushes to a local remote', async () => {
    const { bench, remote } = await clonedWithRemote(confined);
    await agent(bench, 'echo two > a.txt');
    expect(await bench.sh('git push origin HEAD && git push origin HEAD:main', GRANT)).toMatchObject({
      exitCode: 0,
    });
    expect(['praxis/work', 'main'].map((ref) => bench.git(['show', `${ref}:a.txt`], remote))).toEqual([
      'two',
      'two',
    ]);
  });

  test('a shallow repository can be cloned and worked in', async () => {
    const bench = new Bench({ confined });
    bench.commitProject();
    bench.git(['commit', '--allow-empty', '-m', 'Later']);
    renameSync(bench.project, join(bench.root, 'full'));
    bench.git(['clone', '--depth=1', `file://${bench.root}/full`, bench.project], bench.root);
    await bench.useClone();
    await agent(bench, 'echo two > a.txt; git commit -qam Mine; git log');
    expect(bench.git(['log', '--format=%s', 'praxis/work'])).toBe('Mine\nLater');
  });
});

describe('the git grant in a sandbox', () => {
  test.beforeEach((context) => needs(context, 'bubblewrap'));

  test('is needed to push', async () => {
    const { bench, remote } = await clonedWithRemote(true);
    expect(await bench.sh('git push origin HEAD')).toMatchObject({ end: 'failed' });
    expect(bench.git(['branch', '--format=%(refname:short)'], remote)).toBe('main');
  });

  test('runs nothing that an earlier step left, and pushes only the workspace’s branch', async () => {
    const { bench, remote } = await clonedWithRemote(true);
    const main = bench.git(['rev-parse', 'main']);
    bench.git(['config', '--global', 'core.hooksPath', 'hooks']);
    write(bench.workspace, { 'hooks/pre-push': '#!/bin/sh\ntouch "$PRAXIS_SHARED/hook-ran"\n' });
    await agent(bench, 'echo two > a.txt');
    const tries = [
      'git config remote.origin.pushurl ./elsewhere',
      'cp hooks/pre-push .git/hooks/',
      'echo ../elsewhere > .git/commondir',
      'echo "URL: ./elsewhere" > .git/remotes/origin',
      'mv .git old.git',
    ];
    for (const attempt of tries) expect(await bench.sh(attempt), attempt).toMatchObject({ end: 'failed' });
    expect(await bench.sh('git checkout -qB main; git update-ref refs/heads/HEAD HEAD~')).toMatchObject({
      exitCode: 0,
    });

    expect(await bench.sh('git push origin HEAD', GRANT)).toMatchObject({ end: 'succeeded' });
    expect(bench.git(['branch', '--format=%(refname:short)'], remote)).toBe('main\npraxis/work');
    expect([
      bench.git(['rev-parse', 'main'], remote),
      bench.git(['show', 'praxis/work:a.txt'], remote),
    ]).toEqual([main, 'two']);
    expect(readdirSync(join(bench.place.folder, 'shared'))).toEqual([]);
  });

  test('does not take a folder in the workspace for a missing remote', async () => {
    const bench = await cloned(true);
    await bench.sh('git init -q --bare origin');
    expect((await bench.sh('git push origin HEAD', GRANT)).log).toContain('not allowed');
  });

  test('can push to a checkout, but not write its files', async () => {
    const bench = new Bench({ confined: true });
    bench.commitProject();
    bench.git(['remote', 'add', 'origin', '.']);
    await bench.useClone();
    expect(await bench.sh('git push origin HEAD:refs/heads/new', GRANT)).toMatchObject({ end: 'succeeded' });
    for (const path of ['a.txt', '.git/config', '.git/hooks/pre-commit']) {
      expect(await bench.sh(`echo >> '${bench.project}/${path}'`, GRANT)).toMatchObject({ end: 'failed' });
    }
  });

  test('alone lends SSH keys and the logins in remote addresses', async () => {
    const bench = new Bench({ confined: true });
    bench.commitProject();
    mkdirSync(join(bench.userHome, '.ssh'));
    write(bench.userHome, { '.ssh/id_test': 'key' });
    bench.git(['remote', 'add', 'origin', 'https://ada:swordfish@git.invalid/a.git']);
    await bench.useClone();
    const look = `git remote get-url origin; ls ~/.ssh; grep -c swordfish '${bench.project}/.git/config' || true`;
    expect((await bench.sh(look)).output).toBe('https://git.invalid/a.git\n0');
    expect((await bench.sh(look, GRANT)).output).toBe('https://ada:***@git.invalid/a.git\nid_test\n1');
  });
});
