import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { everyStep } from '../../src/cli/plan-steps.ts';
import { AGENT_NAMES, AGENT_PROGRAMS } from '../../src/pin/agents.ts';
import { SHIPPED } from '../../src/pin/files.ts';
import { detectProject } from '../../src/pin/project.ts';
import { check, pin } from '../../src/pin/pin.ts';
import { folderWith } from '../support/files.ts';
import { git } from '../support/world.ts';

const NODE = { 'package.json': '{"scripts":{"test":"vitest"}}' };
const UNITTEST = 'import unittest\n';
const pip = (packages: string): string =>
  `python3 -m venv .venv && echo '*' > .venv/.gitignore && .venv/bin/pip install ${packages}`;

test.for<[string, Record<string, string>, string | undefined, string | undefined]>([
  ['npm', { ...NODE, 'package-lock.json': '' }, 'npm ci', 'npm test'],
  ['npm with no lockfile', NODE, 'npm install --no-package-lock', 'npm test'],
  ['pnpm', { ...NODE, 'pnpm-lock.yaml': '' }, 'pnpm install --frozen-lockfile', 'pnpm test'],
  ['classic yarn', { ...NODE, 'yarn.lock': '' }, 'yarn install --frozen-lockfile', 'yarn test'],
  [
    'a declared manager beside a stray lockfile',
    { 'package.json': '{"packageManager":"yarn@4.1.0"}', 'yarn.lock': '', 'pnpm-lock.yaml': '' },
    'yarn install --immutable',
    undefined,
  ],
  ['bun', { ...NODE, 'bun.lock': '' }, 'bun install --frozen-lockfile', 'bun run test'],
  [
    "npm's placeholder script",
    {
      'package.json': '{"scripts":{"test":"echo \\"Error: no test specified\\" && exit 1"}}',
      'package-lock.json': '',
    },
    'npm ci',
    undefined,
  ],
  ['a broken manifest', { 'package.json': '{' }, 'npm install --no-package-lock', undefined],
  [
    'uv',
    { 'pyproject.toml': '[dependency-groups]\ndev = ["pytest"]', 'uv.lock': '' },
    'uv sync --frozen',
    'uv run --no-sync python -m pytest',
  ],
  [
    'poetry',
    { 'pyproject.toml': '[tool.poetry]', 'tests/__init__.py': '', 'tests/test_a.py': UNITTEST },
    'poetry install --no-interaction',
    'poetry run python -m unittest discover',
  ],
  [
    'requirements',
    { 'requirements.txt': '', 'requirements-dev.txt': '', 'tests/test_a.py': 'def test_a(): pass' },
    pip('-r requirements-dev.txt -r requirements.txt pytest'),
    '.venv/bin/python -m pytest',
  ],
  [
    'a Python package with an extra for tests',
    {
      'pyproject.toml':
        '[project]\n[project.optional-dependencies]\ndocs = []\ntests = ["pytest"]\n[tool.x]\ntest = 1',
    },
    pip("-e '.[tests]' pytest"),
    '.venv/bin/python -m pytest',
  ],
  ['Python with nothing to install', { 'test_a.py': UNITTEST }, undefined, 'python3 -m unittest discover'],
  ['cargo', { 'Cargo.toml': '' }, 'cargo fetch', 'cargo test --offline'],
  [
    'go, with a package.json that has no tests',
    { 'go.mod': '', 'package.json': '{}' },
    'go mod download',
    'go test ./...',
  ],
  [
    'maven',
    { 'pom.xml': '' },
    'mvn --batch-mode --quiet --fail-never test',
    'mvn --batch-mode --offline test',
  ],
  [
    'a gradle wrapper',
    { 'build.gradle.kts': '', gradlew: '' },
    './gradlew --no-daemon --continue test || true',
    './gradlew --no-daemon --offline test',
  ],
  ['make', { Makefile: 'test := 1\ncheck: all\n' }, undefined, 'make check'],
  ['nothing', { 'README.md': '' }, undefined, undefined],
])('the commands of a project are detected: %s', ([, files, install, test]) => {
  const found = detectProject(folderWith(files));
  expect([found.install, found.test]).toEqual([install, test]);
});

test('in a repository, only what is committed at its top counts', () => {
  const folder = folderWith({ ...NODE, 'tools/go.mod': '' });
  git(folder, 'init', '-q');
  git(folder, 'add', '-A');
  git(folder, 'commit', '-q', '-m', 'Begin');
  writeFileSync(join(folder, 'package-lock.json'), '');
  expect(detectProject(join(folder, 'tools'))).toMatchObject({
    committed: true,
    install: 'npm install --no-package-lock',
    test: 'npm test',
  });
});

test.for(SHIPPED.flatMap((name) => AGENT_NAMES.map((agent) => [name, agent] as const)))(
  '%s compiles with %s in every agent step',
  async ([name, agent]) => {
    const plan = await check(await pin(name, folderWith(NODE), { agent, model: 'local/some-model' }));
    const agents = everyStep(plan.workflow.body).flatMap(({ step }) => (step.kind === 'agent' ? step : []));
    expect(agents).not.toEqual([]);
    for (const step of agents)
      expect(step).toMatchObject({ program: AGENT_PROGRAMS[agent], model: 'local/some-model' });
  },
);

test.for(['true', '1.10', '! grep -r TODO # none', 'a: "b" *c\n&d'])(
  'the override %j stays the command that it is',
  async (command) => {
    const plan = await check(await pin('fix', folderWith(NODE), { install: command, test: command }));
    const commands = everyStep(plan.workflow.body).flatMap(({ path, step }) =>
      'command' in step && step.command === command ? path : [],
    );
    expect(commands).toEqual(['@setup', 'fix.test', '@accept.tests']);
    expect(plan.workflow.inputs.test).toMatchObject({ const: command });
  },
);
