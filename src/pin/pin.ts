// Gathers a workflow and every file that it names, so that a run depends on none of them afterwards.
// Programs call this for every start, so the YAML parser and the compiler are loaded only when needed.

import { basename, dirname, isAbsolute, join, relative, resolve, sep } from 'node:path';
import { formatBound, MAX_FILES, MAX_PROBLEMS, MAX_TOTAL_BYTES } from '../workflow/bounds.ts';
import { isMap, measureDocument } from '../workflow/json.ts';
import { MODULE_EXTENSION, outlineModule, resolveFile, splitCall } from '../workflow/modules.ts';
import type { Definition, Plan } from '../workflow/plan.ts';
import { positionIn, quote, WorkflowError, type Path, type Problem } from '../workflow/problems.ts';
import type { Json } from '../workflow/vocabulary.ts';
import { findWorkflow, readText } from './files.ts';
import type { Settings } from './shipped.ts';
import type { YamlFile } from './yaml.ts';

/** The name of a workflow that is given as an object. */
const OBJECT_ENTRY = 'workflow';

export interface Pinned {
  definition: Definition;
  /** The folder that the definition's paths start from. */
  folder: string;
  /** What a shipped workflow was filled in with. */
  settings?: Settings;
  /** Gives each problem its line, and its file as the user would name it. */
  locate(error: WorkflowError): WorkflowError;
}

/** `source` is a path, a name or the workflow itself. Only a shipped workflow depends on the `inputs`. */
export async function pin(
  source: string | object,
  cwd: string,
  inputs: Record<string, Json> = {},
): Promise<Pinned> {
  const found = typeof source === 'string' ? findWorkflow(source, cwd) : undefined;
  if (found && 'shipped' in found) return pinShipped(found.shipped, cwd, inputs);
  if (!found)
    return gather(new Pinner(resolve(cwd), cwd), OBJECT_ENTRY, (pinner) => pinner.addObject(source));
  const entry = basename(found.path);
  return gather(new Pinner(dirname(found.path), cwd), entry, (pinner) => pinner.addWorkflowFile(entry));
}

async function pinShipped(name: string, cwd: string, inputs: Record<string, Json>): Promise<Pinned> {
  const [{ Shipped }, { detectProject }] = await Promise.all([
    import('./shipped.ts'),
    import('./project.ts'),
  ]);
  const shipped = new Shipped(name, detectProject(cwd), inputs);
  const entry = `${name}.yaml`;
  const pinned = await gather(new Pinner(resolve(cwd), cwd), entry, (pinner) =>
    pinner.addWorkflowText(entry, shipped.pinned()),
  );
  return { ...pinned, settings: shipped.settings };
}

async function gather(
  pinner: Pinner,
  entry: string,
  add: (pinner: Pinner) => Promise<void>,
): Promise<Pinned> {
  const locate = (error: WorkflowError): WorkflowError => pinner.locate(error);
  try {
    await add(pinner);
    return { definition: pinner.finish(entry), folder: pinner.folder, locate };
  } catch (error) {
    throw error instanceof WorkflowError ? locate(error) : error;
  }
}

/** Compiles as the coordinator will, so that problems are shown with their lines before anything is sent. */
export async function check(pinned: Pinned): Promise<Plan> {
  const { compile } = await import('../workflow/compile.ts');
  try {
    return compile(pinned.definition);
  } catch (error) {
    throw error instanceof WorkflowError ? pinned.locate(error) : error;
  }
}

/** The place that names a file. It is worked out only if the file turns out to be faulty. */
type Mention = () => Omit<Problem, 'message'>;

class Pinner {
  readonly folder: string;
  readonly #cwd: string;
  readonly #workflows = new Map<string, Json>();
  readonly #files = new Map<string, string>();
  readonly #modules = new Set<string>();
  readonly #yaml = new Map<string, YamlFile>();
  readonly #problems: Problem[] = [];
  #bytes = 0;

  constructor(folder: string, cwd: string) {
    this.folder = folder;
    this.#cwd = cwd;
  }

  async addObject(source: unknown): Promise<void> {
    measureDocument(source, OBJECT_ENTRY);
    // A copy, since its caller may go on changing the object.
    await this.#addWorkflow(OBJECT_ENTRY, JSON.parse(JSON.stringify(source)) as Json);
  }

  async addWorkflowFile(file: string, mention?: Mention): Promise<void> {
    const text = this.#workflows.has(file) ? undefined : this.#read(file, mention);
    if (text !== undefined) await this.addWorkflowText(file, text);
  }

  async addWorkflowText(file: string, text: string): Promise<void> {
    const { YamlFile } = await import('./yaml.ts');
    const yaml = new YamlFile(file, text);
    this.#yaml.set(file, yaml);
    measureDocument(yaml.value, file);
    await this.#addWorkflow(file, yaml.value);
  }

  finish(entry: string): Definition {
    if (this.#problems.length > 0) throw new WorkflowError(this.#problems);
    return { entry, workflows: Object.fromEntries(this.#workflows), files: Object.fromEntries(this.#files) };
  }

  locate(error: WorkflowError): WorkflowError {
    const located = error.problems.map((problem) => ({
      ...problem,
      ...(problem.line === undefined && this.#yaml.get(problem.file)?.positionOf(problem.path)),
      file: this.#display(problem.file),
    }));
    const byFile = [...Map.groupBy(located, ({ file }) => file).values()];
    return new WorkflowError(
      byFile.flatMap((problems) => problems.sort((a, b) => (a.line ?? 0) - (b.line ?? 0))),
    );
  }

  #display(file: string): string {
    const path = join(this.folder, file);
    const fromCwd = relative(this.#cwd, path) || '.';
    return fromCwd.startsWith(`..${sep}..${sep}..`) ? path : fromCwd;
  }

  async #addWorkflow(file: string, document: Json): Promise<void> {
    this.#workflows.set(file, document);
    const children: [string, Mention][] = [];
    forEachStep(document, [], (step, path) => {
      const mention =
        (key: string): Mention =>
        () => ({ file, path: [...path, key] });
      const prompt = this.#named(step, 'promptFile', file);
      if (prompt) this.#addFile(resolveFile(file, prompt), mention('promptFile'));
      const module = splitCall(this.#named(step, 'call', file) ?? '').path;
      if (MODULE_EXTENSION.test(module)) this.#addModule(resolveFile(file, module), mention('call'));
      const child = this.#named(step, 'workflow', file);
      if (child) children.push([resolveFile(file, child), mention('workflow')]);
    });
    for (const [child, mention] of children) await this.addWorkflowFile(child, mention);
  }

  /** The path under `key`, made relative in the step too. What is not a path is left for the compiler to report. */
  #named(step: Record<string, Json>, key: string, from: string): string | undefined {
    const path = step[key];
    if (typeof path !== 'string' || path.trim() === '' || path.includes('${{')) return undefined;
    if (!isAbsolute(path)) return path;
    return (step[key] = relative(dirname(join(this.folder, from)), path).replaceAll(sep, '/'));
  }

  #addFile(file: string, mention: Mention, optional = false): string | undefined {
    const text = this.#files.get(file) ?? this.#read(file, mention, optional);
    if (text !== undefined) this.#files.set(file, text);
    return text;
  }

  #addModule(entry: string, entryMention: Mention): void {
    const pending: [string, Mention, boolean][] = [[entry, entryMention, false]];
    for (const [file, mention, optional] of pending) {
      const source = this.#modules.has(file) ? undefined : this.#addFile(file, mention, optional);
      if (source === undefined) continue;
      this.#modules.add(file);
      for (const { path, offset, optional } of outlineModule(file, source).imports) {
        pending.push([
          resolveFile(file, path),
          () => ({ file, path: [], ...positionIn(source, offset) }),
          optional,
        ]);
      }
    }
  }

  #read(file: string, mention?: Mention, optional = false): string | undefined {
    const reading = readText(join(this.folder, file));
    const place = (): Omit<Problem, 'message'> => mention?.() ?? { file, path: [] };
    if ('fault' in reading) {
      if (!optional)
        this.#problems.push({ ...place(), message: `${quote(this.#display(file))} ${reading.fault}` });
      if (this.#problems.length >= MAX_PROBLEMS) throw new WorkflowError(this.#problems);
      return undefined;
    }
    this.#bytes += reading.text.length;
    if (this.#bytes > MAX_TOTAL_BYTES || this.#files.size + this.#workflows.size >= MAX_FILES) {
      const bounds = `${formatBound(MAX_FILES)} files or ${formatBound(MAX_TOTAL_BYTES)}`;
      const message = `The workflow names more than ${bounds}. Import large code as a package, which is not pinned.`;
      throw new WorkflowError([{ ...place(), message }]);
    }
    return reading.text;
  }
}

function forEachStep(owner: Json, path: Path, visit: (step: Record<string, Json>, path: Path) => void): void {
  if (!isMap(owner) || !isMap(owner.steps)) return;
  for (const [id, step] of Object.entries(owner.steps)) {
    if (!isMap(step)) continue;
    const stepPath = [...path, 'steps', id];
    visit(step, stepPath);
    forEachStep(step, stepPath, visit);
  }
}
