// How a workflow names files, and how its modules name each other. Pinning and compiling both go by this.

import { dirname, join } from 'node:path/posix';
import { unescape } from 'node:querystring';
import { parse, type Import } from 'es-module-lexer';
import { MAX_FILE_BYTES } from './bounds.ts';
import { memoize } from './memo.ts';

export const MODULE_EXTENSION = /\.[cm]?[jt]s$/;

interface ModuleImport {
  path: string;
  offset: number;
  /** A dynamic import may never be reached, so its file need not exist. */
  optional: boolean;
}

export interface ModuleOutline {
  /** By relative path only. Packages are not pinned. */
  imports: ModuleImport[];
  /** Absent where the source alone does not tell, as with `export *` and CommonJS. */
  exports?: string[];
  /** Where the source stops being JavaScript or TypeScript. */
  faultAt?: number;
}

/** The key in a definition of the file that `from` names as `path`. */
export function resolveFile(from: string, path: string): string {
  return join(dirname(from), path);
}

export function splitCall(call: string): { path: string; name: string } {
  const mark = call.lastIndexOf('#');
  return mark < 0
    ? { path: call, name: 'default' }
    : { path: call.slice(0, mark), name: call.slice(mark + 1) };
}

export function outlineModule(file: string, source: string): ModuleOutline {
  return file.endsWith('.json') ? { imports: [] } : lex(source);
}

const lex = memoize((source): ModuleOutline => {
  try {
    const [imports, exports] = parse(source);
    const names = exports.flatMap((entry) => (entry.type === 'reexport-all' ? [] : [entry.name]));
    const complete = names.length > 0 && names.length === exports.length;
    return { imports: imports.flatMap(relativeImport), ...(complete && { exports: names }) };
  } catch (error) {
    return { imports: [], faultAt: (error as { idx?: number }).idx ?? 0 };
  }
}, MAX_FILE_BYTES);

function relativeImport(entry: Import): ModuleImport[] {
  if (!entry.specifier || !/^\.\.?\//.test(entry.specifier)) return [];
  if (entry.type === 'dynamic' ? entry.glob || entry.probablyTypeOnly : entry.typeOnly) return [];
  // A specifier is a URL.
  const path = unescape(entry.specifier.replace(/[?#].*/s, ''));
  if (/\.(wasm|node)$/.test(path) || path.includes('/node_modules/')) return [];
  return [{ path, offset: entry.start, optional: entry.type === 'dynamic' }];
}
