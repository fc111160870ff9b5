// Finds and reads the files of a workflow.

import { readdirSync, readFileSync, statSync, type Stats } from 'node:fs';
import { basename, dirname, extname, join, resolve } from 'node:path';
import { formatBound, MAX_FILE_BYTES } from '../workflow/bounds.ts';
import { normalizeText } from '../workflow/json.ts';
import { quote, WorkflowError } from '../workflow/problems.ts';
import { advise, suggest } from '../workflow/suggest.ts';

const WORKFLOW_FOLDER = join('.praxis', 'workflows');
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

/** `source` is a path, or a name in the nearest `.praxis/workflows` that has it. */
export function findWorkflow(source: string, cwd: string): string {
  const direct = resolve(cwd, source);
  if (statOf(direct)?.isFile()) return direct;
  const folders = workflowFolders(resolve(cwd));
  const named = folders
    .flatMap((folder) => ['', ...EXTENSIONS].map((extension) => join(folder, source + extension)))
    .find((path) => statOf(path)?.isFile());
  if (named) return named;
  // Reading it will say what it is instead.
  if (statOf(direct)) return direct;

  const isWorkflow = (file: string): boolean => EXTENSIONS.includes(extname(file));
  const names = folders
    .flatMap(listFolder)
    .filter(isWorkflow)
    .map((file) => basename(file, extname(file)));
  const sibling = suggest(basename(direct), listFolder(dirname(direct)).filter(isWorkflow));
  const remedy = sibling
    ? `Did you mean ${quote(join(dirname(source), sibling))}?`
    : advise(source, names, 'Check the path, or create a workflow with `praxis init`.');
  const message = `There is no such file, and no workflow of that name in ${WORKFLOW_FOLDER}. ${remedy}`;
  throw new WorkflowError([{ file: source, path: [], message }]);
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

function listFolder(folder: string): string[] {
  try {
    return readdirSync(folder);
  } catch {
    return [];
  }
}
