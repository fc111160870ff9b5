import { existsSync, readdirSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { Praxis } from '../../src/index.ts';
import { praxis as cli } from '../support/cli.ts';
import { needs } from '../support/needs.ts';
import { gatesOf, git, holdsOf, World } from '../support/world.ts';

describe.for([false, true])('with sandbox %s', (sandbox) => {
  test.beforeEach((context) => {
    if (sandbox) needs(context, 'bubblewrap');
  });

  test('an untracked file, an edit and an unpushed commit all outlast the run and praxis gc', async () => {
    const world = await World.create({ git: true, files: { 'a.txt': 'one\n' } });
    const run =
      'echo kept > b.txt; git add b.txt; git commit -m Unpushed; echo two > a.txt; echo loose > c.txt';
    const { status } = await world.run({ sandbox, workspace: { branch: 'work' }, steps: { edit: { run } } });
    expect(status.state).toBe('CLOSED');
    expect(await cli(['gc', '--older-than', '0s'], world)).toMatchObject({ code: 0 });
    expect(readdirSync(join(world.home, 'workspaces'))).toEqual([]);
    git(world.cwd, 'gc', '--prune=now');
    const saved = ['a', 'b', 'c'].map((name) => git(world.cwd, 'show', `work:${name}.txt`));
    expect(saved).toEqual(['two', 'kept', 'loose']);
    expect(git(world.cwd, 'log', '--format=%s', 'work')).toContain('Unpushed');
    expect(git(world.cwd, 'status', '--porcelain')).toBe('');
  });

  test('a workspace deleted during a pause holds the run, which never uses the checkout instead', async () => {
    const files = {
      'mark.mjs': `import fs from 'node:fs'; export default () => fs.writeFileSync('mark', '');`,
    };
    const world = await World.create({ git: true, files });
    const work = await world.start({
      sandbox,
      workspace: 'branch',
      steps: {
        first: { run: 'true' },
        rest: { needs: 'first', wait: { signal: 'go' } },
        command: { needs: 'rest', run: 'touch mark' },
        call: { needs: 'rest', call: './mark.mjs' },
      },
    });
    await world.reaches(work, 'rest', 'waiting');
    await world.praxis.command({ type: 'pause', workOrderId: work.id });
    rmSync(join(world.home, 'workspaces'), { recursive: true });
    await world.praxis.command({ type: 'resume', workOrderId: work.id });
    await world.praxis.command({ type: 'signal', workOrderId: work.id, name: 'go' });
    expect(holdsOf(await work.wait())).toEqual(['WORKSPACE_MISSING call', 'WORKSPACE_MISSING command']);
    expect(existsSync(join(world.cwd, 'mark'))).toBe(false);
  });

  test.for([
    { name: 'with a remote', folder: 'project', hasRemote: true },
    { name: 'with no remote and a space in its path', folder: 'my project', hasRemote: false },
  ])(
    'twelve runs at once in a repository $name leave twelve branches',
    { timeout: 240_000 },
    async ({ folder, hasRemote }) => {
      const world = await World.create({ git: true, files: { 'a.txt': 'one\n' } });
      const cwd = join(world.root, folder);
      renameSync(world.cwd, cwd);
      if (hasRemote) {
        git(world.root, 'clone', '--bare', cwd, 'remote.git');
        git(cwd, 'remote', 'add', 'origin', '../remote.git');
      }
      const numbers = Array.from({ length: 12 }, (_, index) => String(index));
      const ended = await Promise.all(
        numbers.map(async (number) => {
          const run = `echo ${number} > a.txt; git commit -am Mine; echo ${number} > b.txt`;
          return (await world.run({ sandbox, workspace: 'branch', steps: { edit: { run } } }, { cwd }))
            .status;
        }),
      );
      expect(ended.flatMap(({ holds }) => holds)).toEqual([]);
      const branches = ended.map(({ workOrderId }) => `praxis/${workOrderId}`);
      expect(branches.map((branch) => git(cwd, 'show', `${branch}:a.txt`, `${branch}:b.txt`))).toEqual(
        numbers.map((number) => `${number}\n${number}`),
      );
      expect(git(cwd, 'for-each-ref', '--format=%(refname:short)').split('\n')).toEqual([
        'main',
        ...branches.toSorted(),
      ]);
      expect(git(cwd, 'status', '--porcelain', '--ignored') + git(cwd, 'fsck', '--no-dangling')).toBe('');
      const inGit = readdirSync(join(cwd, '.git'), { recursive: true, encoding: 'utf8' });
      expect(inGit.filter((name) => /\.lock$|tmp_|worktrees/.test(name))).toEqual([]);
      expect(readdirSync(join(world.home, 'workspaces'))).toHaveLength(12);
    },
  );

  test.for([
    { name: 'state', ignore: '' },
    { name: 'a [b]/state', ignore: '' },
    { name: 'state', ignore: '!*\n' },
  ])(
    'a gate in a checkout does not show a home at $name in it, under ignore rules $ignore',
    async ({ name, ignore }) => {
      const world = await World.create({ git: true, files: { '.gitignore': ignore } });
      const praxis = new Praxis({ home: join(world.cwd, name) });
      onTestFinished(async () => {
        await praxis.close();
        await praxis.stop({ force: true });
      });
      const steps = {
        edit: { run: 'echo new | tee new.txt' },
        review: { needs: 'edit', approve: 'Keep it?' },
      };
      const work = await praxis.run({ sandbox, workspace: 'directory', steps }, { cwd: world.cwd });
      expect(gatesOf(await work.wait())).toEqual(['review']);
      const shown = JSON.stringify(await praxis.challenge({ type: 'approve', workOrderId: work.id }));
      expect(shown.match(/diff --git [^\\]*/g)).toEqual(['diff --git a/new.txt b/new.txt']);
      const { tree } = (await praxis.query({ type: 'diff', workOrderId: work.id })) as { tree?: string };
      git(world.cwd, 'add', 'new.txt');
      expect(tree).toBe(git(world.cwd, 'write-tree'));
    },
  );
});
