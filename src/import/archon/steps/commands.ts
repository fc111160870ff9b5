// `bash` and `script` nodes, and the shell command of a loop's `until_bash`.

import { dirname, extname, join, relative } from 'node:path';
import { quote as shellWord } from 'shlex';
import { readText } from '../../../pin/files.ts';
import { outlineModule } from '../../../workflow/modules.ts';
import { quote } from '../../../workflow/problems.ts';
import { formatDuration } from '../../../workflow/units.ts';
import { embedded, escaped, joined, template } from '../cel.ts';
import type { Conversion, Draft } from '../conversion.ts';
import { missing, type Node } from '../graph.ts';
import type { Found } from '../library.ts';
import { variableName } from '../names.ts';
import { listed, type Ordering } from '../ordering.ts';
import { Reader, stateFolder, VARIABLES } from '../references.ts';
import { rewriteJavaScript, rewritePython, type Lookup } from '../scripts.ts';
import { rewriteShell } from '../shell.ts';

const EXTENSIONS = { bun: ['.ts', '.js'], uv: ['.py'] };
const AS_VARIABLES = 'It reads values from variables, where Archon pastes them into its text.';
const USES_GH = /\bgh\b|\b(GH|GITHUB)_TOKEN\b/;
const USES_REMOTE = /\b(push|pull|fetch|clone|ls-remote|submodule|pr (create|checkout))\b/;
const SWITCHES_BRANCH = /\bgh pr checkout\b|\bgit (checkout|switch) (?!--? |\.)/;
const STOPS_SERVER = /\b(p?kill|killall|fuser)\b/;

/** The variables through which one command gets its values. */
class Environment {
  readonly values: Record<string, string> = {};
  readonly #reader: Reader;
  /** The script's own variables. */
  readonly #assigned: Set<string>;

  constructor(reader: Reader, source: string) {
    this.#reader = reader;
    this.#assigned = new Set(source.match(/\b\w+(?==)|(?<=\b(?:for|read(?: -r)?) )\w+/g));
  }

  readonly lookUp: Lookup = (mention) => {
    if (mention.endsWith('{{')) return this.#add('DOLLAR_BRACES', escaped('${{'), false);
    const parts = this.#reader.resolve(mention);
    const { file } = joined(parts);
    let name = variableName(mention) + (file ? '_FILE' : '');
    while (mention.includes('.') && this.#assigned.has(name)) name += '_';
    return this.#add(name, file ? embedded(file) : template(parts), Boolean(file));
  };

  /** Archon sets all of its variables. Those that the code names are enough. */
  provide(code: string, allInputs: boolean): void {
    for (const name of new Set(code.match(VARIABLES))) this.values[name] = this.#reader.template(`$${name}`);
    for (const input of this.#reader.inputNames) {
      const name = `INPUTS_${input.replaceAll('-', '_').toUpperCase()}`;
      if (allInputs || code.includes(name)) this.values[name] = template(this.#reader.input(input));
    }
  }

  #add(wanted: string, value: string, isFile: boolean): ReturnType<Lookup> {
    let name = wanted;
    while ((this.values[name] ?? value) !== value) name += '_';
    this.values[name] = value;
    return { name, isFile };
  }
}

/** Reports what a prompt or a script expects of Archon's workspace and will not find. */
export function noteExpectations(conversion: Conversion, reader: Reader, text: string): void {
  if (conversion.inClone && SWITCHES_BRANCH.test(text))
    reader.note("It may check out another branch. Later steps have those files, on the run's own branch.");
  if (/ARTIFACTS_DIR[}"]*\/\.\./.test(text))
    reader.note('It looks above `$ARTIFACTS_DIR`, where it finds no other run and can keep nothing.');
}

/** `code` is all that is known of what the command runs. */
function surroundings(conversion: Conversion, reader: Reader, environment: Environment, code: string): Draft {
  const usesGit = /\b(git|gh)\b/.test(code) && USES_REMOTE.test(code);
  const secrets = [...(usesGit ? ['git'] : []), ...(USES_GH.test(code) ? ['gh'] : [])];
  noteExpectations(conversion, reader, code);
  return {
    secrets: secrets.length > 0 ? secrets : undefined,
    write: reader.usesState ? stateFolder(conversion) : undefined,
    env: Object.keys(environment.values).length > 0 ? environment.values : undefined,
  };
}

function textOfFile(path: string): string {
  const reading = readText(path);
  return 'text' in reading ? reading.text : '';
}

export function shellStep(
  conversion: Conversion,
  source: string,
  reader: Reader,
): { step: Draft; leavesProcesses: boolean } {
  const environment = new Environment(reader, source);
  const script = rewriteShell(source, (mention) => {
    const { name, isFile } = environment.lookUp(mention);
    return isFile ? `$(<"$${name}")` : `\${${name}}`;
  });
  if (!script)
    return { step: { run: reader.block('The script is nested too deep.').cel }, leavesProcesses: false };
  const { text, leavesProcesses, hasQuotedOutput, outputInProgram } = script;
  if (outputInProgram)
    reader.block(
      `${quote(outputInProgram)} stands in the text of another program, which would run it as code. Export it as a variable, and have that program read it.`,
    );
  if (/\$[\w.-]+\.output|\$INPUTS\./.test(source)) reader.note(AS_VARIABLES);
  if (hasQuotedOutput) reader.note('An output inside quotes no longer gets a second pair around it.');
  const called = [...source.matchAll(/\.archon\/scripts\/[\w./-]+/g)].map(([path]) => path);
  const code = [source, ...called.map((path) => textOfFile(join(conversion.library.root, path)))].join('\n');
  environment.provide(code, false);
  return {
    step: { '<<': 'command', ...surroundings(conversion, reader, environment, code), run: text },
    leavesProcesses,
  };
}

export function convertBash(conversion: Conversion, node: Node, ordering: Ordering): Draft {
  node.fields.carried('bash');
  const reader = new Reader(conversion, node, 'bash').bind();
  const { step, leavesProcesses } = shellStep(conversion, node.written.bash!, reader);
  const serves = leavesProcesses ? servedBy(node, ordering, reader) : undefined;
  return { '<<': 'command', ...policyOf(node), serves, ...step };
}

/** A server is kept up to the node that stops it, or else for all that follows. */
function servedBy(node: Node, ordering: Ordering, reader: Reader): string[] | undefined {
  const later = ordering.descendantsOf(node);
  const stopper = later.find(({ written }) => STOPS_SERVER.test(written.bash ?? ''));
  const beyond = new Set(stopper && ordering.descendantsOf(stopper));
  const served = later.filter((each) => !beyond.has(each));
  if (served.length === 0) return reader.note('What it leaves in the background ends with it.');
  reader.note(
    `What it leaves in the background is kept for ${listed(served)}. With \`effect: idempotent\`, it would be started again after a restart.`,
  );
  stopper?.fields.differs(
    'bash',
    `Its own \`kill\` cannot reach the server of ${listed([node])}, which Praxis ends.`,
  );
  return served.map(({ id }) => id);
}

function policyOf({ written: { timeout, retry, mutates_checkout: mutates }, fields }: Node): Draft {
  fields.carried('timeout', 'mutates_checkout');
  const repeats = retry?.on_error === 'all';
  if (retry) {
    const how = repeats
      ? 'It is declared safe to repeat, so it is also attempted again after a crash.'
      : 'Praxis cannot tell which failures of a command are transient, so it is repeated only on your word.';
    for (const key of ['max_attempts', 'on_error']) fields.changed(`retry.${key}`, how);
    fields.changed('retry.delay_ms', 'The wait starts at 1 s, and doubles.');
  }
  return {
    timeout: timeout && formatDuration(Math.ceil(timeout)),
    access: mutates === false ? 'read' : undefined,
    ...(repeats && { effect: 'idempotent', retries: retry.max_attempts }),
  };
}

export function convertScript(conversion: Conversion, node: Node): Draft {
  const { script, runtime, deps = [] } = node.written;
  const reader = new Reader(conversion, node, 'script').bind();
  node.fields.carried('script', 'runtime', ...(runtime === 'uv' ? ['deps'] : []));
  if (!runtime) return { run: reader.block('A script needs `runtime: bun` or `runtime: uv`.').cel };
  const environment = new Environment(reader, script!);
  const program =
    runtime === 'bun'
      ? 'bun --no-env-file'
      : ['uv run', ...deps.map((dep) => `--with ${shellWord(dep)}`)].join(' ');
  const { code, ...command } = /[\s;(){}&|<>$`"']/.test(script!)
    ? inline(script!, runtime, program, environment, reader)
    : named(conversion, node, runtime === 'bun' ? `${program} run` : program, reader);
  environment.provide(code, true);
  return {
    '<<': 'command',
    ...policyOf(node),
    ...surroundings(conversion, reader, environment, code),
    ...command,
  };
}

type Invocation = { code: string; shell?: string; run: string };

function inline(
  code: string,
  runtime: string,
  program: string,
  { lookUp }: Environment,
  reader: Reader,
): Invocation {
  const run = runtime === 'bun' ? rewriteJavaScript(code, lookUp) : rewritePython(code, lookUp);
  if (run === undefined)
    reader.block('A value stands in a regular expression. Build that with `new RegExp`.');
  else if (run.includes('${{'))
    reader.block('An inline script cannot hold `${{`. Move it to .archon/scripts.');
  else if (run !== code) reader.note(AS_VARIABLES);
  return { code, shell: runtime === 'bun' ? program : `${program} python`, run: run ?? '' };
}

function named(conversion: Conversion, node: Node, program: string, reader: Reader): Invocation {
  const { library, files, protect, stem } = conversion;
  const { script, runtime } = node.written;
  const found = library.script(script!, EXTENSIONS[runtime!], node.scope.file);
  if (!found) return { code: '', run: reader.block(missing(script!)).cel };
  const { sources, leavesFolder } = gather(found, reader);
  const code = [...sources.values()].join('\n');
  if (leavesFolder) {
    const path = relative(library.root, found.path);
    if (path.startsWith('..'))
      reader.block('It imports files from outside its folder, and is not in the project.');
    protect.add(relative(library.root, found.folder));
    reader.note(
      'It imports files from outside its folder, so it runs from the workspace, and must be committed.',
    );
    return { code, run: `${program} ${shellWord(path)}` };
  }
  const isProjects = found.folder === join(library.root, '.archon', 'scripts');
  const folder = isProjects ? 'scripts' : join('scripts', stem, node.id);
  for (const [path, text] of sources) files.set(join(folder, relative(found.folder, path)), text);
  const copy = join(folder, relative(found.folder, found.path));
  reader.note(`It is copied to \`${copy}\`, which a run does not pin.`);
  return { code, run: `${program} "$PRAXIS_WORKFLOW_DIR"/${shellWord(copy)}` };
}

/** The script, and those of its folder that it imports. */
function gather(
  { path: entry, folder }: Found,
  reader: Reader,
): { sources: Map<string, string>; leavesFolder: boolean } {
  const sources = new Map<string, string>();
  const paths = new Set([entry]);
  let leavesFolder = false;
  for (const path of paths) {
    const reading = readText(path);
    if ('fault' in reading) {
      if (path === entry) reader.block(`The script ${reading.fault}`);
      continue;
    }
    sources.set(path, reading.text);
    for (const name of importsOf(path, reading.text)) {
      const imported = join(dirname(path), name);
      if (relative(folder, imported).startsWith('..')) leavesFolder = true;
      else paths.add(imported);
    }
  }
  return { sources, leavesFolder };
}

/** The files that these may be. Those that do not exist are passed over. */
function importsOf(path: string, source: string): string[] {
  if (extname(path) === '.py') {
    const modules = [...source.matchAll(/^[ \t]*(?:from|import) +(\w[\w.]*)/gm)].map(([, name]) => name!);
    return modules.flatMap((name) => ['.py', '/__init__.py'].map((end) => name.replaceAll('.', '/') + end));
  }
  const { imports } = outlineModule(path, source);
  return imports.flatMap(({ path: name }) =>
    ['', '.ts', '.js', '/index.ts', '/index.js'].map((end) => name + end),
  );
}
