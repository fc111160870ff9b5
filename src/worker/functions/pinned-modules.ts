// Loads called modules from the sources that the run pinned, under their original addresses, so that the
// packages they import are found where they always were.

import { registerHooks, stripTypeScriptTypes } from 'node:module';
import { extname, join, resolve } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { compileFunction } from 'node:vm';

const FORMATS: Record<string, string> = {
  '.mjs': 'module',
  '.cjs': 'commonjs',
  '.mts': 'module-typescript',
  '.cts': 'commonjs-typescript',
  '.json': 'json',
};
/** What `require` adds to a path. */
const ENDINGS = ['', '.js', '.cjs', '.json', '.ts', '/index.js'];

export type StepFunction = (input: unknown, context: unknown) => unknown;

export class PinnedModules {
  readonly #folder: string;
  readonly #sources = new Map<string, string>();
  readonly #functions = new Map<string, StepFunction>();

  constructor(folder: string, modules: Record<string, string>) {
    this.#folder = folder;
    for (const [key, source] of Object.entries(modules)) this.#sources.set(this.#urlOf(key), source);
    registerHooks({
      resolve: (specifier, context, next) => {
        const url = this.#find(specifier, context.parentURL);
        return url === undefined ? next(specifier, context) : { url, shortCircuit: true };
      },
      load: (url, context, next) => {
        const source = this.#sources.get(url);
        if (source === undefined) return next(url, context);
        return { source, format: formatOf(url, source), shortCircuit: true };
      },
    });
  }

  /** The function, if it has been loaded before. */
  loaded(module: string, name: string): StepFunction | undefined {
    return this.#functions.get(`${module}#${name}`);
  }

  async load(module: string, name: string): Promise<StepFunction> {
    const exports = (await import(this.#urlOf(module))) as Record<string, unknown>;
    // Node cannot always tell which names a CommonJS module exports.
    const found = exports[name] ?? (exports.default as Record<string, unknown> | undefined)?.[name];
    if (typeof found !== 'function') throw new Error(`${module} exports no function named ${name}.`);
    this.#functions.set(`${module}#${name}`, found as StepFunction);
    return found as StepFunction;
  }

  #urlOf(key: string): string {
    return pathToFileURL(resolve(this.#folder, key)).href;
  }

  #find(specifier: string, parent: string | undefined): string | undefined {
    if (this.#sources.has(specifier)) return specifier;
    const base = specifier.startsWith('/') ? 'file:///' : parent;
    if (!/^\.{0,2}\//.test(specifier) || !base?.startsWith('file:')) return undefined;
    const path = fileURLToPath(new URL(specifier, base));
    const candidates = [
      ...ENDINGS.map((ending) => join(path + ending)),
      path.replace(/\.([cm]?)js$/, '.$1ts'),
    ];
    return candidates.map((each) => pathToFileURL(each).href).find((url) => this.#sources.has(url));
  }
}

/** A `.js` or `.ts` file is judged by its syntax, as its `package.json` is not pinned. */
function formatOf(url: string, source: string): string {
  const extension = extname(url);
  const format = FORMATS[extension];
  if (format !== undefined) return format;
  const isTypeScript = extension === '.ts';
  const kind = compilesAsCommonJs(isTypeScript ? stripTypeScriptTypes(source) : source)
    ? 'commonjs'
    : 'module';
  return isTypeScript ? `${kind}-typescript` : kind;
}

function compilesAsCommonJs(source: string): boolean {
  try {
    compileFunction(source, ['exports', 'require', 'module', '__filename', '__dirname']);
    return true;
  } catch {
    return false;
  }
}
