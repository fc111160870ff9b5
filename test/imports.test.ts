import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { project } from './support/cli.ts';

const SCRIPT = join(import.meta.dirname, '..', 'scripts', 'check-imports.ts');

test('the import check names each import that runs the wrong way, and each impurity in the core', () => {
  const { cwd } = project({
    'core/a.ts':
      "import type { Store } from '../store/store.ts';\nimport 'node:fs';\nexport const at = Date.now();",
    'worker/deep/b.ts': "import '../store/own.ts';\nawait import('../../engine/engine.ts');",
    'cli/c.ts': "import '../client/client.ts';",
  });
  const { status, stderr } = spawnSync(process.execPath, [SCRIPT, cwd], { encoding: 'utf8' });
  expect(stderr.trim().split('\n').toSorted()).toEqual([
    'core/a.ts: core may not import node:fs',
    'core/a.ts: core may not import store',
    'core/a.ts: core may not use Date.now',
    'worker/deep/b.ts: worker may not import engine',
  ]);
  expect(status).toBe(1);
});
