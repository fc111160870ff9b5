// Bundles the package, since Node takes longer to find and link a module than to run it.

import { isBuiltin } from 'node:module';
import { defineConfig, type Plugin } from 'vite';
import manifest from './package.json' with { type: 'json' };
import { PROGRAMS } from './src/protocol/installation.ts';

/** The tests start the built programs through `protocol/installation`. */
const ENTRIES = ['index', 'protocol/installation', ...PROGRAMS];

/** Each takes in all that these files import and no chunk above has, so that a command starts from a few files. */
const CHUNKS = {
  basics: [
    ...['installation', 'errors', 'home', 'environment', 'platform', 'version'].map(
      (name) => `src/protocol/${name}.ts`,
    ),
    ...['units', 'vocabulary', 'agent-programs', 'problems'].map((name) => `src/workflow/${name}.ts`),
    'node_modules/shlex/',
  ],
  client: ['src/client/client.ts'],
  cli: ['src/cli/main.ts', 'src/cli/commands/look.ts'],
};

/** Zod is installed for the package's types, and bundled too. What else is installed is large and seldom loaded. */
const INSTALLED = Object.keys({ ...manifest.dependencies, ...manifest.peerDependencies }).filter(
  (name) => name !== 'zod',
);

const BUILT_IN = '\0built-in:';

/** Importing one of Node's modules loads all that it would load on demand, such as `fetch` for `node:http`. */
const lazyBuiltIns: Plugin = {
  name: 'lazy-built-ins',
  enforce: 'pre',
  // The bundler's own helpers need `node:module`.
  resolveId: (id) => (isBuiltin(id) && id !== 'node:module' ? `${BUILT_IN}${id}` : undefined),
  load: (id) =>
    id.startsWith(BUILT_IN)
      ? `module.exports = process.getBuiltinModule('${id.slice(BUILT_IN.length)}');`
      : undefined,
};

export default defineConfig({
  plugins: [lazyBuiltIns],
  ssr: { noExternal: true, external: INSTALLED },
  build: {
    ssr: true,
    target: 'node24',
    emitAssets: true,
    license: { fileName: 'licenses.md' },
    reportCompressedSize: false,
    rolldownOptions: {
      input: Object.fromEntries(ENTRIES.map((name) => [name, `src/${name}.ts`])),
      output: {
        entryFileNames: '[name].js',
        chunkFileNames: 'chunks/[name]-[hash].js',
        codeSplitting: {
          groups: [
            { name: 'node', test: (id) => id.startsWith(BUILT_IN) },
            ...Object.entries(CHUNKS).map(([name, files]) => ({
              name,
              test: (id: string) => files.some((file) => id.includes(`/${file}`)),
            })),
          ],
        },
      },
    },
  },
});
