import { execFile } from 'node:child_process';
import { existsSync, globSync, readdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { readConfig } from '../src/host/config.ts';
import { command } from '../src/protocol/commands.ts';
import { ERRORS } from '../src/protocol/errors.ts';
import { query } from '../src/protocol/queries.ts';
import { ROUTES } from '../src/protocol/routes.ts';
import { HOLD_REASONS } from '../src/workflow/vocabulary.ts';
import { blockIn, projectFile, ROOT } from './support/docs.ts';
import { World } from './support/world.ts';

test("the README's workflow is the example that the tests run", () => {
  expect(projectFile('examples/fix.yaml').replace(/^#.*\n/gm, '')).toBe(
    blockIn(projectFile('README.md'), 'yaml'),
  );
});

test("the library's example prints what it says", async () => {
  const world = await World.create();
  const source = blockIn(projectFile('docs/api.md'), 'js').replace(
    'praxis-engine',
    pathToFileURL(join(ROOT, 'src/index.ts')).href,
  );
  const env = { PATH: process.env.PATH, PRAXIS_HOME: world.home };
  const { stdout } = await promisify(execFile)(process.execPath, ['--input-type=module', '-e', source], {
    env,
    cwd: world.cwd,
  });
  expect(stdout).toBe(`${/\/\/ (.*)/.exec(blockIn(projectFile('docs/api.md'), 'js'))![1]}\n`);
});

test("the config's example is valid, and shows the defaults", async () => {
  const world = await World.create({
    config: blockIn(projectFile('docs/work-orders.md'), 'yaml'),
    separate: true,
  });
  const [shown, defaults] = await Promise.all(
    ['config.yaml', 'absent'].map((name) => readConfig(join(world.home, name))),
  );
  expect(shown!.concurrency).toEqual(defaults!.concurrency);
});

test('every hold is documented', () => {
  for (const reason of HOLD_REASONS) expect(projectFile('docs/work-orders.md')).toContain(`| \`${reason}\``);
});

test('the API page has every route, command and query, and every error code with its remedy', () => {
  const rowsUnder = (heading: string): string[][] =>
    projectFile('docs/api.md')
      .split(/^#+ /m)
      .find((section) => section.startsWith(`${heading}\n`))!
      .split('\n')
      .filter((line) => line.startsWith('| `'))
      .map((line) =>
        line
          .replaceAll('`', '')
          .split(/ *\| */)
          .slice(1, -1),
      );
  const named = (heading: string) => new Set(rowsUnder(heading).flatMap(([names]) => names!.split(', ')));
  const routes = Object.values(ROUTES).map(({ method, path }) => `${method.toUpperCase()} ${path}`);
  expect(named('The wire')).toEqual(new Set(routes));
  for (const [heading, { options }] of Object.entries({ Commands: command, Queries: query }))
    expect(named(heading)).toEqual(new Set(options.map(({ shape }) => shape.type.value)));
  expect(rowsUnder('Errors')).toEqual(
    Object.entries(ERRORS).map(([code, { status, remedy }]) => [code, String(status), remedy]),
  );
});

test('every work-order rule names tests that exist', () => {
  const rows = [...projectFile('docs/rules.md').matchAll(/^\| (WO-\d+) .*\| `([\w-]+)` +\| (.*?) +\|$/gm)];
  expect(new Set(rows.map(([, rule]) => rule)).size).toBe(7);
  for (const [, , file, title] of rows)
    expect(projectFile(`test/engine/${file}.test.ts`).replaceAll('test("', "test('")).toContain(
      `test('${title}`,
    );
});

test.each(['guarantees', 'architecture'])('the %s page names files that exist', (page) => {
  const text = projectFile(`docs/${page}.md`);
  const named = [...text.matchAll(/`((?:src|test|web)\/[^`]+)`/g)].map(([, path]) => path!);
  expect(named.length).toBeGreaterThan(8);
  expect(named.filter((path) => !existsSync(join(ROOT, path)))).toEqual([]);
});

test('the architecture page has every folder of the source', () => {
  const listed = [...projectFile('docs/architecture.md').matchAll(/^\| `src\/(\w+)` /gm)].map(
    ([, name]) => name,
  );
  const folders = readdirSync(join(ROOT, 'src')).filter((name) => !name.includes('.'));
  expect(new Set(listed)).toEqual(new Set(folders));
});

test('every link between pages leads somewhere', () => {
  for (const page of ['README.md', ...globSync('docs/*.md', { cwd: ROOT })]) {
    for (const [, target] of projectFile(page).matchAll(/\]\((?!https?:|#)([^)#]+)/g)) {
      expect(existsSync(join(ROOT, dirname(page), target!)), `${page} links to ${target}`).toBe(true);
    }
  }
});
