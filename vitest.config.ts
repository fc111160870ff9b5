import { join } from 'node:path';
import { defineConfig } from 'vitest/config';

if (Number.parseInt(process.versions.node, 10) < 24) {
  throw new Error(
    'The tests need Node 24. Run "npm ci", which installs it for this checkout, and then "npm test".',
  );
}

const store = process.env.PRAXIS_TEST_STORE ?? 'sqlite';
if (!['sqlite', 'postgres'].includes(store)) throw new Error('PRAXIS_TEST_STORE is sqlite or postgres.');

export default defineConfig({
  // Every process that a test starts is a built one, as a user's is.
  resolve: {
    alias: [
      {
        find: /^.*\/installation\.ts$/,
        replacement: join(import.meta.dirname, 'dist/protocol/installation.js'),
      },
    ],
  },
  test: {
    projects: [
      { extends: true, test: { name: 'engine', include: ['test/**/*.test.ts'], exclude: ['test/web/**'] } },
      {
        extends: true,
        test: {
          name: 'web',
          include: ['test/web/*.test.ts'],
          globalSetup: 'test/web/build.ts',
          testTimeout: 300_000,
        },
      },
    ],
    globalSetup: [
      'test/support/build.ts',
      ...(store === 'postgres' ? ['test/support/postgres-setup.ts'] : []),
    ],
    server: { deps: { external: [/\/dist\//] } },
    testTimeout: 90_000,
    hookTimeout: 90_000,
    // Most tests wait for other processes, so even a small machine has room for two at once.
    maxWorkers: '100%',
  },
});
