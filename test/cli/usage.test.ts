// All that the command does without a coordinator.

import { existsSync } from 'node:fs';
import type { Command } from 'commander';
import { expect, test } from 'vitest';
import { buildProgram } from '../../src/cli/program.ts';
import { BIN, homelessProject, project, startProgram } from '../support/cli.ts';
import { projectFile } from '../support/docs.ts';
import { errorCode, HELLO, parsed } from './fixtures.ts';

const FILES = {
  'hello.yaml': HELLO,
  'typo.yaml': 'steps:\n  a:\n    run: echo\n    neds: b\n',
  'inputs.yaml': `inputs: { count: { type: integer } }\n${HELLO}`,
};

test.for<[string, RegExp]>([
  ['stauts x', /Did you mean status/],
  ['schedule add', /praxis schedule add --help/],
  ['run typo.yaml', /typo\.yaml:4:5.*needs/],
  ['run absent.yaml', /absent\.yaml/],
  ['run inputs.yaml', /-i count=/],
  ['run inputs.yaml -i count=many', /count.*schema/],
  ['run inputs.yaml -i count=1 -i cuont=2', /Unknown input/],
  ['run inputs.yaml -i count', /-i issue=42/],
  ['run hello.yaml --show', /--unconfined/],
  ['limit w1', /Name a limit/],
  ['limit w1 --cost lots', /--cost: `lots`/],
  ['retry w1 a --passes 0', /--passes/],
  ['signal w1 go --data {', /--data.*JSON/],
  ['reject w1', /--reason/],
  ['reconcile w1 a --note x', /--applied or --not-applied/],
  ['schedule add hello.yaml', /Say when/],
  ['schedule add hello.yaml --cron @daily --tz Mars/Olympus', /not a time zone/],
  ['demo', /--yes/],
  ['wait ', /id .* is empty/],
  ['run fxi', /Did you mean `fix`/],
  ['run fix', /-i issue=/],
  ['run fix -i issue=x -i agent=cluade', /Did you mean `claude`/],
  ['run fix -i issue=x -i tests=make', /Did you mean `test`/],
  ['run fix -i issue=x -i test=${{inputs.issue}}', /cannot hold/],
  ['run hello.yaml --stand-ins hello.yaml', /--dry-run/],
  ['run hello.yaml --dry-run --detach', /cannot be used with/],
  ['init fixx', /Did you mean `fix`/],
  ['init review -i test=make', /no setting `test`/],
  ['doctor --confined --unconfined', /cannot be used with/],
  ['list --state stuck', /running, waiting/],
  ['list --url nonsense', /https:\/\//],
  ['list --url ', /https:\/\//],
  ['list --token=hush', /^(?!.*hush).*PRAXIS_TOKEN/],
  ['approve w1 --as ', /--as cannot be empty/],
  ['run hello.yaml --lend KEY=hush', /^(?!.*hush).*name of a variable/],
  ['run hello.yaml --lend UNSET', /not set/],
  ['run hello.yaml --cwd /srv', /goes with --url/],
  ['login', /--url/],
  ['logout', /--url/],
  ['login --oidc --code', /cannot be used with/],
  ['user invite lead --role boss', /viewer, operator, approver, owner/],
  ['user assign lead', /--role or --email/],
  ['token create ci --role owner', /viewer, operator/],
  ['token create ci --expires 400d', /366d/],
  ['token create ci --expires soon', /--expires.*duration/],
])('"praxis %s" is bad usage, says what to do, and stores nothing', async ([line, remedy]) => {
  const here = homelessProject(FILES);
  const result = await here.praxis(line.split(' '));
  expect(result).toEqual({ code: 2, stdout: '', stderr: expect.stringMatching(remedy) });
  expect(existsSync(here.home)).toBe(false);
});

test('the docs name every command and every flag', () => {
  const page = projectFile('docs/cli.md');
  const missing = (command: Command, words: string[]): string[] => [
    ...(words.length === 0 ||
    command.commands.length > 0 ||
    new RegExp(`\`${words.join(' ')}[ \`]`).test(page)
      ? []
      : [words.join(' ')]),
    ...command.options
      .filter(
        ({ hidden, long, short }) => !hidden && !new RegExp(`[\`[| ](${long}|${short})[^\\w-]`).test(page),
      )
      .map(({ long }) => `${words.join(' ')} ${long}`),
    ...command.commands.flatMap((inner) => missing(inner, [...words, inner.name()])),
  ];
  expect(
    missing(
      buildProgram(() => {}),
      [],
    ),
  ).toEqual([]);
});

test('with --json a refusal is the one value on stdout', async () => {
  const here = project(FILES);
  const broken = await here.praxis(['validate', 'typo.yaml', '--json']);
  expect(broken).toMatchObject({ code: 2, stderr: '' });
  expect(parsed(broken)).toMatchObject({
    error: { code: 'INVALID_WORKFLOW', problems: [{ file: 'typo.yaml', line: 4 }] },
  });
  expect(errorCode(await here.praxis(['--json', 'status', '--nope']))).toBe('BAD_REQUEST');
});

test('looking at a home that does not exist leaves it so', async () => {
  const here = homelessProject();
  for (const args of [['list'], ['inbox'], ['schedule', 'list']]) {
    expect(parsed(await here.praxis([...args, '--json']))).toEqual({ workOrders: [] });
  }
  expect(parsed(await here.praxis(['user', 'list', '--json']))).toEqual({ users: [] });
  expect(parsed(await here.praxis(['token', 'list', '--json']))).toEqual({ tokens: [] });
  expect(parsed(await here.praxis(['audit', '--json']))).toEqual({ entries: [] });
  expect(await here.praxis(['status', 'w1'])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('w1'),
  });
  expect(parsed(await here.praxis(['stop', '--json']))).toEqual({ stopped: false });
  expect(existsSync(here.home)).toBe(false);
});

test('validate shows what each step may do', async () => {
  const here = project({
    'fix.yaml': `
      agents: { mine: { command: [my-agent] } }
      steps:
        plan: { agent: mine, access: read, prompt: Plan it }
        publish: { needs: plan, run: git push, secrets: [git] }`,
  });
  const { code, stdout } = await here.praxis(['validate', 'fix.yaml']);
  expect(code).toBe(0);
  expect(stdout).toMatch(/plan +agent \(mine\) +none +read the workspace/);
  expect(stdout).toMatch(/publish +run +external .*borrow git/);
  expect(stdout).toMatch(/cost \$10\.00[^]*confined[^]*Digest +\S+/);
});

test('validate says that only time bounds an agent that cannot be metered', async () => {
  const here = project({
    'w.yaml': `
      agents: { other: { acp: [some-agent] } }
      steps:
        metered: { agent: claude, prompt: Go }
        work: { steps: { blind: { agent: other, prompt: Go, maxCost: $2, timeout: 10m } } }`,
  });
  const { stdout } = await here.praxis(['validate', 'w.yaml']);
  expect(stdout.match(/Only time bounds.*/g)).toEqual([expect.stringMatching(/work\.blind.*\$2\.00.*10m/)]);
});

test('an old Node is told what it needs, before anything else is loaded', async () => {
  // The rest of the package cannot load without this function, which that Node lacks.
  const here = project({
    'old.cjs':
      "Object.defineProperty(process.versions, 'node', { value: '20.11.0' }); delete process.getBuiltinModule;",
  });
  const result = await startProgram(process.execPath, ['--require', './old.cjs', BIN, 'demo'], here).ended;
  expect(result).toEqual({
    code: 1,
    stdout: '',
    stderr: expect.stringMatching(/Node 24.*20\.11\.0[^]*npx -p node@24/),
  });
});

test('a reader that has gone is no error', async () => {
  const { child, ended } = startProgram(process.execPath, [BIN, '--help'], project());
  child.stdout.destroy();
  expect(await ended).toMatchObject({ code: 0, stderr: '' });
});
