// Fails if a folder under src, or the console, imports one that it may not, or if the pure folders reach for the outside world.

import { globSync, readFileSync } from 'node:fs';
import { dirname, join, relative, sep } from 'node:path';

const MAY_IMPORT: Record<string, string[]> = {
  workflow: [],
  core: ['workflow'],
  protocol: ['workflow'],
  store: [],
  access: ['protocol', 'store'],
  pin: ['protocol', 'workflow'],
  engine: ['workflow', 'core', 'protocol', 'store', 'access'],
  worker: ['protocol'],
  server: ['engine', 'access', 'protocol'],
  host: ['workflow', 'core', 'protocol', 'store', 'access', 'engine', 'worker', 'server', 'pin', 'import'],
  import: ['pin', 'protocol', 'workflow'],
  client: ['pin', 'protocol', 'workflow'],
  cli: ['client', 'import', 'pin', 'protocol', 'workflow'],
  'index.ts': ['client', 'protocol', 'workflow'],
};

const WEB_MAY_IMPORT = ['protocol', 'workflow'];

const PURE = ['workflow', 'core'];
const PURE_BUILT_INS = ['node:crypto', 'node:path/posix', 'node:querystring'];
const IMPURE =
  /\b(Date\.now|new Date\(\)|Math\.random|random(UUID|Bytes|Int)|performance\.|process\.\w|setTimeout|await )/;
const SPECIFIER = /\b(?:from|import)\s*\(?'([^']+)'/g;

function problemsOf(source: string, file: string): string[] {
  const layer = file.split(sep)[0]!;
  const allowed = MAY_IMPORT[layer];
  if (!allowed) return [`${file}: the folder ${layer} has no place in the order of imports`];
  const text = readFileSync(join(source, file), 'utf8');
  const problems = [...text.matchAll(SPECIFIER)].flatMap(([, specifier]) => {
    if (specifier!.startsWith('.')) {
      const target = relative('.', join(dirname(file), specifier!)).split(sep)[0]!;
      return target === layer || allowed.includes(target)
        ? []
        : [`${file}: ${layer} may not import ${target}`];
    }
    const isForbidden =
      PURE.includes(layer) && specifier!.startsWith('node:') && !PURE_BUILT_INS.includes(specifier!);
    return isForbidden ? [`${file}: ${layer} may not import ${specifier}`] : [];
  });
  const impurity = PURE.includes(layer) && IMPURE.exec(text);
  return impurity ? [...problems, `${file}: ${layer} may not use ${impurity[0].trim()}`] : problems;
}

function problemsOfWeb(source: string, file: string): string[] {
  return [...readFileSync(file, 'utf8').matchAll(SPECIFIER)].flatMap(([, specifier]) => {
    const target = relative(source, join(dirname(file), specifier!)).split(sep)[0]!;
    const isAllowed = target === '..' || WEB_MAY_IMPORT.includes(target);
    return isAllowed ? [] : [`${relative(dirname(source), file)}: web may not import ${target}`];
  });
}

const source = process.argv[2] ?? join(import.meta.dirname, '..', 'src');
const problems = [
  ...globSync('**/*.ts', { cwd: source }).flatMap((file) => problemsOf(source, file)),
  ...globSync(join(source, '..', 'web', 'src', '**', '*.{ts,tsx}')).flatMap((file) =>
    problemsOfWeb(source, file),
  ),
];
for (const problem of problems) console.error(problem);
process.exitCode = problems.length > 0 ? 1 : 0;
