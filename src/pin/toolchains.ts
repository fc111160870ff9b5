// How each kind of project is installed and tested. Only installing has the network, so it must fetch all that the
// tests need.

export interface Commands {
  install?: string;
  test?: string;
}

/** The top of a project, and what is directly in its test folders. */
export interface Files {
  names: string[];
  has(name: string): boolean;
  /** Empty for a file that is absent. */
  read(name: string): string;
}

export const TEST_FOLDERS = ['tests', 'test'];

type Toolchain = (files: Files, platform: NodeJS.Platform) => Commands | undefined;

const TOOLCHAINS: Toolchain[] = [node, python, cargo, go, maven, gradle];

/** Of several toolchains, the first that has tests wins, since a `package.json` often serves only a formatter. */
export function detectCommands(files: Files, platform = process.platform): Commands {
  const found = TOOLCHAINS.flatMap((toolchain) => toolchain(files, platform) ?? []);
  return found.find(({ test }) => test) ?? { install: found[0]?.install, test: makeTest(files) };
}

interface Manifest {
  packageManager?: unknown;
  scripts?: { test?: unknown };
}

const LOCKFILES = {
  pnpm: ['pnpm-lock.yaml'],
  yarn: ['yarn.lock'],
  bun: ['bun.lock', 'bun.lockb'],
  npm: ['package-lock.json', 'npm-shrinkwrap.json'],
};

function node(files: Files): Commands | undefined {
  if (!files.has('package.json')) return undefined;
  const { packageManager, scripts } = parseManifest(files.read('package.json'));
  const declared = typeof packageManager === 'string' ? packageManager : '';
  const managers = Object.keys(LOCKFILES) as (keyof typeof LOCKFILES)[];
  const isLocked = (name: keyof typeof LOCKFILES): boolean => LOCKFILES[name].some((file) => files.has(file));
  const manager =
    managers.find((name) => declared.startsWith(`${name}@`)) ?? managers.find(isLocked) ?? 'npm';
  const isNewYarn = files.has('.yarnrc.yml') || /^yarn@(?!1\.)/.test(declared);
  // Without a lockfile none is written, because it would become a part of the agent's change.
  const [locked, unlocked] = {
    npm: ['npm ci', 'npm install --no-package-lock'],
    pnpm: ['pnpm install --frozen-lockfile', 'pnpm install --no-lockfile'],
    yarn: isNewYarn
      ? ['yarn install --immutable', 'yarn install']
      : ['yarn install --frozen-lockfile', 'yarn install --no-lockfile'],
    bun: ['bun install --frozen-lockfile', 'bun install --no-save'],
  }[manager];
  // `npm init` writes a script that only says this. `bun test` would ignore the script.
  const hasTests = typeof scripts?.test === 'string' && !scripts.test.includes('no test specified');
  const test = manager === 'bun' ? 'bun run test' : `${manager} test`;
  return { install: isLocked(manager) ? locked : unlocked, test: hasTests ? test : undefined };
}

function parseManifest(text: string): Manifest {
  try {
    return (JSON.parse(text) as Manifest | null) ?? {};
  } catch {
    return {};
  }
}

const REQUIREMENTS = /^(requirements([-_](dev|tests?))?|(dev|test)[-_]requirements)\.txt$/;
const PYTHON_SETTINGS = ['pyproject.toml', 'setup.py', 'setup.cfg', 'tox.ini'];
const PYTHON_TEST = /(^|\/)(test_[^/]*|[^/]*_test|conftest)\.py$/;
/** The second command keeps the environment out of the agent's commits, whatever the project ignores. */
const VENV = "-m venv .venv && echo '*' > .venv/.gitignore";

function python(files: Files, platform: NodeJS.Platform): Commands | undefined {
  const requirements = files.names.filter((name) => REQUIREMENTS.test(name));
  const settings = [...PYTHON_SETTINGS.filter((name) => files.has(name)), ...requirements];
  const testFiles = files.names.filter((name) => PYTHON_TEST.test(name));
  if (settings.length + testFiles.length === 0) return undefined;
  const runner = pythonRunner(files, settings, testFiles);
  const tested = (interpreter: string): string | undefined => runner && `${interpreter} -m ${runner}`;
  const project = files.read('pyproject.toml');
  const extra = testExtra(project);
  if (files.has('uv.lock')) {
    const install = `uv sync --frozen${extra ? ` --extra ${extra}` : ''}`;
    return { install, test: tested('uv run --no-sync python') };
  }
  if (files.has('poetry.lock') || /^\[tool\.poetry[\].]/m.test(project))
    return { install: 'poetry install --no-interaction', test: tested('poetry run python') };
  const isPackage = files.has('setup.py') || /^\[(project|build-system)\]/m.test(project);
  const packages = [
    ...requirements.map((name) => `-r ${name}`),
    ...(isPackage ? [extra ? `-e '.[${extra}]'` : '-e .'] : []),
    ...(runner === 'pytest' ? ['pytest'] : []),
  ];
  const [interpreter, bin] = platform === 'win32' ? ['python', '.venv/Scripts'] : ['python3', '.venv/bin'];
  if (packages.length === 0) return { test: tested(interpreter) };
  return {
    install: `${interpreter} ${VENV} && ${bin}/pip install ${packages.join(' ')}`,
    test: tested(`${bin}/python`),
  };
}

/** The module that runs the tests. pytest can run any, so unittest is chosen only when nothing needs more. */
function pythonRunner(files: Files, settings: string[], testFiles: string[]): string | undefined {
  if (files.has('pytest.ini') || settings.some((name) => files.read(name).includes('pytest')))
    return 'pytest';
  if (testFiles.length === 0) return undefined;
  const [folder, ...others] = new Set(testFiles.map((name) => name.split('/').slice(0, -1).join('/')));
  const needsOnlyUnittest = (name: string): boolean =>
    /(^|\/)test_/.test(name) && files.read(name).includes('unittest') && !files.read(name).includes('pytest');
  if (others.length > 0 || !testFiles.every(needsOnlyUnittest)) return 'pytest';
  return folder && !files.has(`${folder}/__init__.py`)
    ? `unittest discover -s ${folder}`
    : 'unittest discover';
}

function testExtra(project: string): string | undefined {
  const extras = /^\[project\.optional-dependencies\]([^]*?)(?=^\[|(?![^]))/m.exec(project)?.[1] ?? '';
  return ['test', 'tests', 'testing', 'dev'].find((name) => new RegExp(`^${name} *=`, 'm').test(extras));
}

function cargo(files: Files): Commands | undefined {
  return files.has('Cargo.toml') ? { install: 'cargo fetch', test: 'cargo test --offline' } : undefined;
}

function go(files: Files): Commands | undefined {
  return files.has('go.mod') ? { install: 'go mod download', test: 'go test ./...' } : undefined;
}

// Maven and Gradle fetch their test runners only when they run tests, which may be red before the work begins.

function maven(files: Files): Commands | undefined {
  if (!files.has('pom.xml')) return undefined;
  const program = `${files.has('mvnw') ? './mvnw' : 'mvn'} --batch-mode`;
  return { install: `${program} --quiet --fail-never test`, test: `${program} --offline test` };
}

function gradle(files: Files): Commands | undefined {
  if (!files.names.some((name) => /^(build|settings)\.gradle(\.kts)?$/.test(name))) return undefined;
  const program = `${files.has('gradlew') ? './gradlew' : 'gradle'} --no-daemon`;
  return { install: `${program} --continue test || true`, test: `${program} --offline test` };
}

function makeTest(files: Files): string | undefined {
  const rules = ['GNUmakefile', 'makefile', 'Makefile'].map((name) => files.read(name)).find(Boolean) ?? '';
  const target = ['test', 'check'].find((name) => new RegExp(`^${name} *:(?!:?=)`, 'm').test(rules));
  return target && `make ${target}`;
}
