import { existsSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { project } from '../support/cli.ts';
import { projectFile } from '../support/docs.ts';
import { archonFiles } from './archon-support.ts';

const PAGE = projectFile('docs/archon.md');
const [BEFORE, AFTER] = [...PAGE.matchAll(/^```yaml\n(.*?)^```/gms)].map(([, text]) => text!);

function archonProject(files: Record<string, string>) {
  const here = project(files);
  const run = (line: string) => here.praxis(line.split(' '), { env: { HOME: join(here.cwd, 'user') } });
  return { ...here, run, read: (path: string) => readFileSync(join(here.cwd, path), 'utf8') };
}

test("the page's example imports as it says, validates by name, and an edit is not lost to a second import", async () => {
  const { run, read, cwd, home } = archonProject({ '.archon/workflows/triage.yaml': BEFORE! });
  const line = 'import archon .archon --out .praxis/workflows';
  expect(await run(line)).toMatchObject({ code: 0, stdout: expect.stringContaining('Imported 1 of 1') });
  expect(read('.praxis/workflows/triage.yaml')).toContain(AFTER);
  expect(read('.praxis/workflows/reports/triage.md')).toMatch(
    /## Changed.*`model`.*`haiku`.*## Carried.*`when`/s,
  );
  expect([(await run('validate triage')).code, (await run(line)).code]).toEqual([0, 0]);

  writeFileSync(join(cwd, '.praxis/workflows/triage.yaml'), 'mine');
  expect(await run(line)).toMatchObject({ code: 2, stderr: expect.stringMatching(/triage\.yaml.*--force/) });
  expect(read('.praxis/workflows/triage.yaml')).toBe('mine');
  expect((await run(`${line} --force`)).code).toBe(0);
  expect(read('.praxis/workflows/triage.yaml')).toContain(AFTER);
  expect(existsSync(home)).toBe(false);
});

test("a refused workflow keeps no other back, and --defaults finds Archon's own commands", async () => {
  const { run, read } = archonProject({
    ...archonFiles({
      good: [{ id: 'a', command: 'mine' }],
      stock: { name: 'st\u001bock', nodes: [{ id: '<b>', command: 'archon-plan' }] },
    }),
    'user/.archon/commands/mine.md': 'Mine.',
    'checkout/.archon/commands/defaults/archon-plan.md': 'Plan.',
  });
  const first = await run('import archon . --out out');
  expect(first).toMatchObject({ code: 1, stdout: expect.stringMatching(/archon-plan.*Imported 1 of 2/s) });
  expect(first.stdout).not.toContain('\u001b');
  expect(read('out/reports/st_ock.md')).toMatch(/## What refuses the workflow.*`<b>`/s);
  const second = await run('import archon .archon/workflows/stock.yaml --out out --defaults checkout --json');
  expect(JSON.parse(second.stdout).files).toEqual([
    'prompts/archon-plan.md',
    'reports/st_ock.md',
    'st_ock.yaml',
  ]);
});

test("Archon's own workflows, imported from its checkout, take this project's settings and commands", async () => {
  const { run, read } = archonProject({
    '.archon/config.yaml': 'worktree: { baseBranch: trunk }',
    '.archon/commands/plan.md': 'My plan for $BASE_BRANCH.',
    'checkout/.archon/config.yaml': 'worktree: { baseBranch: dev }',
    'checkout/.archon/commands/defaults/plan.md': 'Plan.',
    'checkout/.archon/workflows/defaults/fix.yaml': 'name: fix\nnodes: [{ id: a, command: plan }]',
  });
  await run('import archon checkout/.archon/workflows/defaults --out out --defaults checkout');
  expect(read('out/fix.yaml')).toContain('default: trunk');
  expect(read('out/prompts/plan.md')).toContain('My plan');
});

test('nothing else in the folder is replaced or written through, and what a refusal leaves there is named', async () => {
  const { run, read, cwd } = archonProject({
    '.archon/workflows/triage.yaml': BEFORE!,
    'mine/reports/triage.md': 'Mine.',
    'blocked/reports': '',
    'linked/.keep': '',
  });
  symlinkSync('../elsewhere', join(cwd, 'linked/triage.yaml'));
  for (const [out, message] of [
    ['mine', 'other versions of reports/triage.md'],
    ['blocked --force', 'blocked/reports is in the way'],
    ['linked --force', 'linked/triage.yaml is in the way'],
  ])
    expect(await run(`import archon .archon --out ${out}`)).toMatchObject({
      code: 2,
      stderr: expect.stringContaining(message!),
    });
  expect([read('mine/reports/triage.md'), readdirSync(join(cwd, 'blocked'))]).toEqual(['Mine.', ['reports']]);

  await run('import archon .archon --out out');
  writeFileSync(join(cwd, '.archon/workflows/triage.yaml'), `${BEFORE}denied_tools: [Bash]`);
  expect(await run('import archon .archon --out out')).toMatchObject({
    code: 1,
    stdout: expect.stringContaining('out/triage.yaml is left as it was'),
  });
  expect(read('out/reports/triage.md')).toContain('is not imported');
});

test.for<[string, RegExp]>([
  ['nowhere --out out', /does not exist/],
  ['src --out out', /holds no workflow/],
  ['.archon --out src/file/below', /must name a folder/],
  ['.archon --out out --defaults src', /no \.archon folder/],
  ['.archon --out .archon/workflows --force', /among Archon's own files/],
  ['loose.yaml --out . --force', /among Archon's own files/],
])('"import archon %s" is bad usage', async ([line, message]) => {
  const loose = 'name: loose\nnodes: [{ id: a, bash: pwd }]';
  const { run } = archonProject({
    '.archon/workflows/triage.yaml': BEFORE!,
    'src/file': '',
    'loose.yaml': loose,
  });
  expect(await run(`import archon ${line}`)).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(message),
  });
});
