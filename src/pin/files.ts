// Finds and reads the files of a workflow.

import { readdirSync, readFileSync, realpathSync, statSync, type Stats } from 'node:fs';
import { basename, dirname, extname, join, resolve } from 'node:path';
import { PraxisError } from '../protocol/errors.ts';
import { PACKAGE_ROOT } from '../protocol/installation.ts';
import { formatBound, MAX_FILE_BYTES } from '../workflow/bounds.ts';
import { normalizeText } from '../workflow/json.ts';
import { quote, WorkflowError } from '../workflow/problems.ts';
import { advise, suggest } from '../workflow/suggest.ts';

/** The workflows of the package, which run by name in any repository. */
export const SHIPPED = ['fix', 'review', 'backlog'];
export const WORKFLOW_FOLDER = join('.praxis', 'workflows');
const EXTENSIONS = ['.yaml', '.yml', '.json'];
const utf8 = new TextDecoder('utf-8', { fatal: true });

/** `fault` completes a sentence that starts with the file's name. */
export type Reading = { text: string } | { fault: string };

export function readText(path: string): Reading {
  try {
    const stats = statSync(path);
    // Reading a pipe or a device might never end.
    if (!stats.isFile())
      return { fault: `is ${stats.isDirectory() ? 'a folder' : 'not a regular file'}. Name a file.` };
    if (stats.size > MAX_FILE_BYTES)
      return { fault: `is larger than ${formatBound(MAX_FILE_BYTES)}. Split it up.` };
    const text = utf8.decode(readFileSync(path));
    return text.includes('\0') ? { fault: NOT_TEXT } : { text: normalizeText(text) };
  } catch (error) {
    return { fault: describeFailure(error as NodeJS.ErrnoException, path) };
  }
}

const NOT_TEXT = 'is not UTF-8 text. Save it as UTF-8.';

function describeFailure({ code }: NodeJS.ErrnoException, path: string): string {
  if (code === 'ERR_ENCODING_INVALID_ENCODED_DATA') return NOT_TEXT;
  if (code !== 'ENOENT' && code !== 'ENOTDIR')
    return `cannot be read (${code}). Check its path and permissions.`;
  const name = basename(path);
  const siblings = listFolder(dirname(path));
  const likely = siblings.find((file) => file === name + extname(file)) ?? suggest(name, siblings);
  return `does not exist. ${likely ? `Did you mean ${quote(likely)}?` : 'Paths start from the file that names them.'}`;
}

export function shippedFile(name: string): string {
  return join(PACKAGE_ROOT, 'workflows', `${name}.yaml`);
}

/** The file of that name in the nearest `.praxis/workflows` that has one. */
export function findNamed(name: string, cwd: string): string | undefined {
  return workflowFolders(resolve(cwd))
    .flatMap((folder) => ['', ...EXTENSIONS].map((extension) => join(folder, name + extension)))
    .find((path) => statOf(path)?.isFile());
}

/** `source` is a path, a name in `.praxis/workflows`, or failing those the name of a shipped workflow. */
export function findWorkflow(source: string, cwd: string): { path: string } | { shipped: string } {
  const direct = resolve(cwd, source);
  const path = statOf(direct)?.isFile() ? direct : findNamed(source, cwd);
  if (path) return { path };
  if (SHIPPED.includes(source)) return { shipped: source };
  // Reading it will say what it is instead.
  if (statOf(direct)) return { path: direct };

  const sibling = suggest(basename(direct), listFolder(dirname(direct)).filter(isWorkflow));
  const remedy = sibling
    ? `Did you mean ${quote(join(dirname(source), sibling))}?`
    : advise(source, new Set([...namesIn(cwd), ...SHIPPED]), 'Check the path or the name.');
  const message = `There is no such file, and no workflow of that name in ${WORKFLOW_FOLDER}. ${remedy}`;
  throw new WorkflowError([{ file: source, path: [], message }]);
}

const isWorkflow = (file: string): boolean => EXTENSIONS.includes(extname(file));

/** Those in `.praxis/workflows`, here and above. */
export function namesIn(cwd: string): string[] {
  return workflowFolders(resolve(cwd))
    .flatMap(listFolder)
    .filter(isWorkflow)
    .map((file) => basename(file, extname(file)));
}

export function existingFolder(path: string): string {
  if (statOf(path)?.isDirectory()) return realpathSync.native(path);
  throw new PraxisError('INVALID_INPUT', `The folder ${path} does not exist. Give an existing one as cwd.`);
}

function workflowFolders(folder: string): string[] {
  const parent = dirname(folder);
  return [join(folder, WORKFLOW_FOLDER), ...(parent === folder ? [] : workflowFolders(parent))];
}

function statOf(path: string): Stats | undefined {
  try {
    return statSync(path);
  } catch {
    return undefined;
  }
}

export function listFolder(folder: string): string[] {
  try {
    return readdirSync(folder);
  } catch {
    return [];
  }
}
