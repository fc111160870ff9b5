// What a first job meets on its way from a file to a merged branch.

import { execSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { BIN, project, startProgram, type CliResult, type Project } from '../support/cli.ts';
import { needs } from '../support/needs.ts';
import { git } from '../support/world.ts';
import { parsed } from './fixtures.ts';
import { needsTerminal, onTerminal } from './terminal.ts';

function repository(files: Record<string, string>): Project {
  const here = project({ 'notes.txt': 'one\n', ...files });
  git(here.cwd, 'init');
  git(here.cwd, 'config', 'user.name', 'Test');
  git(here.cwd, 'config', 'user.email', 'test@example.com');
  git(here.cwd, 'add', '.');
  git(here.cwd, 'commit', '-m', 'First');
  return here;
}

test('a run in a clone says what it leaves out, and ends with the command that takes its work', async () => {
  const here = repository({
    'edit.yaml': 'workspace: branch\nsteps: { a: { run: echo new > new.txt } }',
    'look.yaml': 'workspace: branch\nsteps: { a: { run: ls } }',
  });
  const looked = await here.praxis(['run', 'look.yaml']);
  expect(looked.stdout).toContain('It changed no file.');
  expect(looked.stdout).not.toContain('uncommitted');

  writeFileSync(join(here.cwd, 'notes.txt'), 'two\n');
  const { stdout } = await here.praxis(['run', 'edit.yaml']);
  expect(stdout).toContain('Your uncommitted edits are left out');
  execSync(`${/git merge .*/.exec(stdout)![0]} -m Taken`, { cwd: here.cwd, stdio: 'pipe' });
  expect(git(here.cwd, 'show', '--name-only', '--format=%s')).toBe('Taken\n\nnew.txt');
  expect(readFileSync(join(here.cwd, 'notes.txt'), 'utf8')).toBe('two\n');
});

test("diff points to the members' branches beside your own edits, and logs take a path without indices", async () => {
  const here = repository({
    'each.yaml': `
      output: ''
      steps:
        all:
          each: [x, y]
          parallel: 1
          workspace: branch
          steps: { say: { run: 'echo $ITEM | tee item', env: { ITEM: '\${{ item }}' } } }`,
  });
  writeFileSync(join(here.cwd, 'notes.txt'), 'two\n');
  const id = parsed(await here.praxis(['run', 'each.yaml', '--json'])).workOrderId;
  expect((await here.praxis(['diff', id])).stderr).toContain(`praxis diff ${id} 'all[1]'`);
  expect((await here.praxis(['logs', id, 'all.say'])).stdout).toBe('x\ny\n');
  expect((await here.praxis(['report', id])).stdout).not.toContain('## Output');
});

test('a push that lacks its remote says so, and succeeds once that is added', async (context) => {
  needs(context, 'bubblewrap');
  const here = repository({
    'push.yaml': `
      sandbox: true
      workspace: { branch: work }
      steps: { push: { run: git push origin HEAD, secrets: git, effect: idempotent } }`,
  });
  const { workOrderId, holds } = parsed(await here.praxis(['run', 'push.yaml', '--json']));
  expect(holds[0]!.message).toContain('git remote add');

  const remote = join(here.cwd, '..', 'remote.git');
  git(here.cwd, 'init', '--bare', remote);
  git(here.cwd, 'remote', 'add', 'origin', remote);
  await here.praxis(['retry', workOrderId, 'push']);
  expect(await here.praxis(['wait', workOrderId])).toMatchObject({ code: 0 });
  expect(git(remote, 'branch', '--format=%(refname:short)')).toBe('work');
});

test.each([
  [['run', 'fix', 'add() subtracts'], 'An input is written -i KEY='],
  [['run', 'fix', '--issue=x'], 'An input is written -i KEY='],
  [['validate', 'w.yaml', '-i', 'cuont=1'], 'Did you mean `count`?'],
])('%j is refused with the right form', async (args, message) => {
  const here = project({ 'w.yaml': 'inputs: { count: {} }\nsteps: { a: { run: ls } }' });
  expect(await here.praxis(args)).toMatchObject({ code: 2, stderr: expect.stringContaining(message) });
});

const SLOW = { 'w.yaml': 'steps: { slow: { run: sleep 600, effect: none } }' };

async function expectPaused(here: Project, { code, stdout }: CliResult): Promise<void> {
  expect(code, stdout).toBe(3);
  const id = /praxis resume (\w+)/.exec(stdout)![1]!;
  expect(parsed(await here.praxis(['wait', id, '--json'])).run.state).toBe('PAUSED');
}

test('Ctrl-C on a terminal pauses the work', async (context) => {
  needsTerminal(context);
  const here = project(SLOW);
  const terminal = onTerminal(here, ['run', 'w.yaml']);
  await terminal.answer(/slow +running/, '\u0003');
  await expectPaused(here, await terminal.ended);
});

test('a Ctrl-C that comes twice at once, as under npx, still pauses', async () => {
  const here = project({
    ...SLOW,
    'echo.mjs': `process.once('SIGINT', () => setImmediate(() => process.kill(process.pid, 'SIGINT')));`,
  });
  const run = startProgram(process.execPath, ['--import', './echo.mjs', BIN, 'run', 'w.yaml'], here);
  await run.sees(/slow/);
  run.child.kill('SIGINT');
  await expectPaused(here, await run.ended);
});
