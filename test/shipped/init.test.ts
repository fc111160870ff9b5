import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { parsed } from '../cli/fixtures.ts';
import { project, type Project } from '../support/cli.ts';
import { codingWorld, type Coding } from '../support/coding.ts';
import { needs } from '../support/needs.ts';
import { git, PASSPHRASE, statuses, stepOf } from '../support/world.ts';
import { editingModel, MODEL, pathWith } from './support.ts';

const SLOW = { timeout: 240_000 };

function commitAll(cwd: string): void {
  git(cwd, 'init', '-q');
  git(cwd, 'add', '-A');
  git(cwd, 'commit', '-q', '--allow-empty', '-m', 'Change');
}

/** Writes the workflow, runs it and approves it. Gives the status, and the files that its branch changes. */
async function initAndRun({ world, cli }: Coding) {
  const written = await cli(['init', ...MODEL]);
  expect(written.stdout).toContain('praxis run task -i task=');
  const first = parsed(await cli(['run', 'task', '-i', 'task=Make add() add', '--json']));
  expect(first).toMatchObject({ confined: true, holds: [], gates: [{ step: 'review' }] });
  await cli(['approve', first.workOrderId, '--passphrase-stdin'], PASSPHRASE);
  const done = parsed(await cli(['wait', first.workOrderId, '--json']));
  expect(done.disposition).toBe('COMPLETED');
  return {
    written,
    done,
    changed: git(world.cwd, 'diff', '--name-only', 'main', `praxis/${first.workOrderId}`),
  };
}

test('what init writes for a Node repository runs', SLOW, async (context) => {
  const coding = await codingWorld(
    context,
    editingModel(() => "sed -i 's/a - b/a + b/' add.mjs"),
  );
  const { written, done, changed } = await initAndRun(coding);
  expect(written.stdout).toMatch(/Install +npm ci\n +Test +npm test\n +Agent +claude/);
  expect(statuses(done)).toMatchObject({ 'work[0].test': 'succeeded', '@accept.tests': 'succeeded' });
  expect(changed).toBe('add.mjs');
});

test('what init writes for a Python repository installs its requirements and runs', SLOW, async (context) => {
  needs(context, 'python');
  const coding = await codingWorld(
    context,
    editingModel((prompt) =>
      prompt.includes('AssertionError') ? "sed -i 's/a - b/a  + b/' sums.py" : 'true',
    ),
  );
  const { world } = coding;
  git(world.cwd, 'rm', '-q', '-r', '.');
  const about = '../wheel/five-1.0.dist-info';
  const files = {
    '.gitignore': '__pycache__\n',
    'requirements.txt': '--no-index\n./five-1.0-py3-none-any.whl\n',
    'sums.py': 'def add(a, b):\n    return a - b\n',
    'tests/test_sums.py':
      'import unittest, five, sums\nclass Sums(unittest.TestCase):\n    def test_add(self):\n        self.assertEqual(sums.add(2, 3), five.FIVE)\n',
    '../wheel/five.py': 'FIVE = 5\n',
    [`${about}/METADATA`]: 'Metadata-Version: 2.1\nName: five\nVersion: 1.0\n',
    [`${about}/WHEEL`]: 'Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n',
    [`${about}/RECORD`]: '',
  };
  for (const [name, content] of Object.entries(files)) world.write(name, content);
  const wheel = ['five-1.0-py3-none-any.whl', '../wheel/five.py', about];
  execFileSync('python3', ['-m', 'zipfile', '-c', ...wheel], { cwd: world.cwd });
  commitAll(world.cwd);

  const { done, changed } = await initAndRun(coding);
  expect(statuses(done)).toMatchObject({
    'work[0].test': 'failed',
    'work[1].test': 'succeeded',
    '@accept.tests': 'succeeded',
  });
  expect(changed).toBe('sums.py');
});

test('with no tests, it says so, still runs, and records no check', SLOW, async (context) => {
  const coding = await codingWorld(
    context,
    editingModel(() => "sed -i 's/a - b/a + b/' add.mjs"),
  );
  git(coding.world.cwd, 'rm', '-q', 'package.json');
  commitAll(coding.world.cwd);
  const { written, done, changed } = await initAndRun(coding);
  expect(written.stdout).toMatch(/Test +none, so nothing is tested/);
  expect(stepOf(done, 'work[0].test').output).toContain('nothing was tested');
  expect(statuses(done)).not.toHaveProperty(['@accept.tests']);
  expect(changed).toBe('add.mjs');
});

function withoutAgents(here: Project): Project['praxis'] {
  const env = { PATH: pathWith(join(here.cwd, '..', 'bin'), ['git', 'bash', 'sh']) };
  return (args, options) => here.praxis(args, { env, ...options });
}

test('with no agent and no repository, it writes a workflow that runs, and says what is missing', async () => {
  const praxis = withoutAgents(project());
  const { stdout } = await praxis(['init']);
  expect(stdout).toMatch(/check\.yaml[^]*nothing is tested[^]*No coding agent[^]*git init/);
  expect(parsed(await praxis(['run', 'check', '--json']))).toMatchObject({ disposition: 'COMPLETED' });
});

test('with no agent, it runs the tests of the whole repository, from any folder in it', async () => {
  const here = project({ 'top.txt': 'at the top', 'src/inner.txt': '' });
  commitAll(here.cwd);
  const praxis = withoutAgents(here);
  const cwd = join(here.cwd, 'src');
  await praxis(['init', '-i', 'test=echo "$(<top.txt)": #1'], { cwd });
  expect(existsSync(join(here.cwd, '.praxis/workflows/check.yaml'))).toBe(true);
  expect(stepOf(parsed(await praxis(['run', 'check', '--json'], { cwd })), 'test').output).toBe(
    'at the top:',
  );
});

test.for([
  ['check', [], /test +run[^]*review +approve/],
  ['task', ['-i', 'agent=claude'], /code +agent[^]*publish +run +external/],
] as const)(
  'init never overwrites %s, and the steps that it leaves commented out are valid',
  async ([name, flags, steps]) => {
    const here = project();
    commitAll(here.cwd);
    const praxis = withoutAgents(here);
    const { path } = parsed<{ path: string }>(await praxis(['init', ...flags, '--json']));
    const file = join(here.cwd, path);
    const edited = readFileSync(file, 'utf8').replace(/^ {2}# (?=\w+: \{)/gm, '  ');
    writeFileSync(file, edited);
    expect(parsed(await praxis(['init', ...flags, '--json']))).toEqual({ path, name, created: false });
    expect(readFileSync(file, 'utf8')).toBe(edited);
    expect((await praxis(['validate', name])).stdout).toMatch(steps);
  },
);

test('a copy takes the place of the shipped workflow, and one in another spelling is not hidden', async () => {
  const here = project({
    '.praxis/workflows/review.yml': 'steps: { mine: { run: echo } }',
    'backlog/notes': '',
  });
  expect(parsed(await here.praxis(['init', 'review', '--json']))).toMatchObject({ created: false });
  expect((await here.praxis(['validate', 'review'])).stdout).toMatch(/mine +run/);
  expect((await here.praxis(['validate', 'backlog'])).stdout).toMatch(/tickets +each \(3 at a time\)/);

  await here.praxis(['init', 'fix', '-i', 'test=make one']);
  const file = join(here.cwd, '.praxis/workflows/fix.yaml');
  writeFileSync(file, readFileSync(file, 'utf8').replace('make one', 'make two'));
  expect(await here.praxis(['run', 'fix', '-i', 'issue=x', '-i', 'test=make three'])).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(/`test` at `make two`\. Edit the file/),
  });
  const { stdout } = await here.praxis(['run', 'fix', '-i', 'issue=x', '--dry-run']);
  expect(stdout).toMatch(/fix\[0\]\.test.*\n +make two[^]*@accept\.tests.*\n +make two/);
});

test('a rerun of a shipped workflow keeps the settings that it is not given anew', async (context) => {
  const { world, cli } = await codingWorld(context, () => ({ text: 'Unused.' }));
  world.write('add.mjs', '// edited\n');
  const first = parsed(
    await cli(['run', 'fix', '-i', 'issue=x', '-i', 'install=exit 3', '-i', 'test=make mine', '--json']),
  );
  await cli(['cancel', first.workOrderId, '@setup']);
  await cli(['wait', first.workOrderId]);
  const again = await cli(
    ['rerun', first.workOrderId, 'fix', '-i', 'install=exit 4', '--passphrase-stdin', '--json'],
    PASSPHRASE,
  );
  expect(again.stderr).toMatch(/Install +exit 4\nTest +make mine[^]*uncommitted edits are left out/);
  expect(stepOf(parsed(again), '@setup').error?.message).toContain('4');
});
