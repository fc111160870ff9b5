// Finds Archon's files: the project's, then the user's, then the defaults of a checkout.

import { existsSync, globSync, statSync } from 'node:fs';
import { basename, dirname, extname, join, relative, resolve, sep } from 'node:path';
import { readText } from '../../pin/files.ts';
import { YamlFile } from '../../pin/yaml.ts';
import { PraxisError } from '../../protocol/errors.ts';
import { isMap } from '../../workflow/json.ts';
import { WorkflowError } from '../../workflow/problems.ts';
import type { Json } from '../../workflow/vocabulary.ts';
import { describeIssue, SCHEMAS, type ArchonConfig } from './format.ts';
import { validName } from './names.ts';

export interface WorkflowFile {
  path: string;
  /** As the file gives it, or else the file's own. */
  name: string;
  document: Json;
  /** Why it could not be read. */
  fault?: string;
}

export interface Found {
  path: string;
  /** The `commands` or `scripts` folder that it was found in. */
  folder: string;
  /** It belongs to one workflow of a pack. */
  isPrivate: boolean;
}

export interface Sources {
  /** A workflow file, a `.archon` folder, or a folder that has one. */
  path: string;
  /** A checkout of Archon, for the commands and workflows that are built into it. */
  defaults?: string;
  /** The user's own `.archon`. */
  userFolder?: string;
}

const WORKFLOW_FILES = ['*', '*/*', '*/*/*'].map((depth) => `${depth}.{yaml,yml}`);
const NOT_WORKFLOWS = /(^|\/)(fixtures|commands|scripts)\/|\.stubs\.ya?ml$/;
const isFolder = (path: string): boolean => statSync(path, { throwIfNoEntry: false })?.isDirectory() === true;

function badPath(message: string): PraxisError {
  return new PraxisError('BAD_REQUEST', message);
}

function archonFolderAt(path: string): string | undefined {
  return [join(path, '.archon'), path].find(
    (folder) => isFolder(folder) && (basename(folder) === '.archon' || isFolder(join(folder, 'workflows'))),
  );
}

function archonFolderAround(path: string): string | undefined {
  const parts = path.split(sep);
  const depth = parts.lastIndexOf('.archon');
  return depth < 0 ? undefined : parts.slice(0, depth + 1).join(sep);
}

function readDocument(path: string): { document: Json; fault?: string } {
  const reading = readText(path);
  if ('fault' in reading) return { document: null, fault: `${basename(path)} ${reading.fault}` };
  try {
    return { document: new YamlFile(basename(path), reading.text).value };
  } catch (error) {
    if (!(error instanceof WorkflowError)) throw error;
    return { document: null, fault: error.message };
  }
}

/** A key whose members are all commented out has no value. */
function withoutEmptyKeys(value: Json): Json {
  if (!isMap(value)) return value;
  const entries = Object.entries(value).filter(([, member]) => member !== null);
  return Object.fromEntries(entries.map(([key, member]) => [key, withoutEmptyKeys(member)]));
}

export class Library {
  /** The workflows that were asked for. */
  readonly chosen: WorkflowFile[];
  /** The repository that the project's `.archon` is in. */
  readonly root: string;
  readonly config: ArchonConfig = {};
  readonly configFiles: { path: string; document: Json }[] = [];
  readonly #folders: string[];
  readonly #files = new Map<string, WorkflowFile>();
  /** By workflow name. */
  readonly #stems = new Map<string, string>();
  readonly #listings = new Map<string, string[]>();

  constructor({ path: given, defaults, userFolder }: Sources) {
    const path = resolve(given);
    if (!existsSync(path))
      throw badPath(`${given} does not exist. Name a workflow file or a .archon folder.`);
    const own = isFolder(path) ? archonFolderAt(path) : undefined;
    const bundled = defaults === undefined ? undefined : archonFolderAt(resolve(defaults));
    const around = own ?? archonFolderAround(path);
    // Archon's own workflows take the settings of the project that they are for, and not those of its checkout.
    const project = bundled && around === bundled ? resolve('.archon') : around;
    if (defaults !== undefined && !bundled)
      throw badPath(`${defaults} has no .archon folder. Give --defaults a checkout of Archon.`);
    this.root = dirname(project ?? path);
    this.#folders = [project, userFolder, bundled].filter((folder) => folder !== undefined);
    for (const folder of new Set([userFolder, project])) if (folder) this.#readConfig(folder);

    const paths = isFolder(path) ? this.#workflowsIn(own ? join(own, 'workflows') : path) : [path];
    if (paths.length === 0)
      throw badPath(`${given} holds no workflow. Archon keeps them in .archon/workflows.`);
    this.chosen = paths.map((file) => this.#load(file));
    for (const file of this.chosen) if (validName(file.name) === file.name) this.stemOf(file);
  }

  /** What a workflow's files are named after. No other name has it, even where a file system ignores case. */
  stemOf({ name, path }: WorkflowFile): string {
    const known = this.#stems.get(name);
    if (known) return known;
    const base = validName(/^\p{ASCII}+$/u.test(name) ? name : basename(path, extname(path)));
    const taken = new Set(this.#stems.values().map((stem) => stem.toLowerCase()));
    let stem = base;
    for (let number = 2; taken.has(stem.toLowerCase()); number++) stem = `${base}_${number}`;
    this.#stems.set(name, stem);
    return stem;
  }

  workflow(name: string): WorkflowFile | undefined {
    const known = this.#folders.values().flatMap((folder) => this.#workflowsIn(join(folder, 'workflows')));
    return (
      this.chosen.find((file) => file.name === name) ??
      known.map((path) => this.#load(path)).find((file) => file.name === name)
    );
  }

  command(name: string, owner: WorkflowFile): Found | undefined {
    const extra = this.config.commands?.folder;
    return this.#find('commands', name, ['.md'], owner, extra ? [resolve(this.root, extra)] : []);
  }

  script(name: string, extensions: string[], owner: WorkflowFile): Found | undefined {
    return this.#find('scripts', name, extensions, owner, []);
  }

  /** A path as the report shows it. */
  shown(path: string): string {
    const inside = relative(this.root, path);
    return inside.startsWith('..') ? path : inside;
  }

  #find(
    kind: string,
    name: string,
    extensions: string[],
    owner: WorkflowFile,
    extra: string[],
  ): Found | undefined {
    const shared = this.#folders.map((folder) => join(folder, kind));
    for (const folder of [
      join(dirname(owner.path), kind),
      ...shared.slice(0, 1),
      ...extra,
      ...shared.slice(1),
    ]) {
      const path = this.#list(folder, ['*', '*/*']).find(
        (file) => extensions.includes(extname(file)) && basename(file, extname(file)) === name,
      );
      if (path) return { path, folder, isPrivate: ![...shared, ...extra].includes(folder) };
    }
    return undefined;
  }

  #workflowsIn(folder: string): string[] {
    return this.#list(folder, WORKFLOW_FILES).filter((path) => !NOT_WORKFLOWS.test(relative(folder, path)));
  }

  /** The nearest come first, so that a project's own file wins over its copy of a default. */
  #list(folder: string, patterns: string[]): string[] {
    const listing =
      this.#listings.get(folder) ??
      patterns
        .flatMap((pattern) => globSync(pattern, { cwd: folder }).sort())
        .map((file) => join(folder, file));
    this.#listings.set(folder, listing);
    return listing;
  }

  #load(path: string): WorkflowFile {
    const known = this.#files.get(path);
    if (known) return known;
    const reading = readDocument(path);
    const named = isMap(reading.document) ? reading.document.name : undefined;
    const file = {
      path,
      name: typeof named === 'string' ? named : basename(path, extname(path)),
      ...reading,
    };
    this.#files.set(path, file);
    return file;
  }

  #readConfig(folder: string): void {
    const path = join(folder, 'config.yaml');
    if (!existsSync(path)) return;
    const { document, fault } = readDocument(path);
    if (fault) throw badPath(`${dirname(path)}/${fault}`);
    const { data, error } = SCHEMAS.config.safeParse(withoutEmptyKeys(document ?? {}));
    if (error) {
      const { field, why } = describeIssue(error, document);
      throw badPath(`${path}: ${field}: ${why} Mend it, and import again.`);
    }
    this.configFiles.push({ path, document });
    for (const [key, value] of Object.entries(data)) {
      const earlier = this.config[key];
      this.config[key] = isMap(earlier) && isMap(value) ? { ...earlier, ...value } : value;
    }
  }
}
