import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { scrubFiles } from '../../src/worker/store/scrub.ts';
import { Bench, read, write } from './harness.ts';

test('a secret is overwritten in place, also across a block’s edge, but not through a link', async () => {
  const { project, userHome } = new Bench();
  const secret = 'a "quoted" secret';
  const padding = 'x'.repeat(1024 * 1024 - 5);
  write(project, { 'deep/large': `${padding}${secret}!`, 'line.json': JSON.stringify({ secret, count: 1 }) });
  write(userHome, { login: secret });
  symlinkSync(join(userHome, 'login'), join(project, 'file'));
  symlinkSync(userHome, join(project, 'folder'));

  await scrubFiles(project, [secret, '1'], 0);
  expect(read(project, 'deep/large').slice(padding.length)).toBe(`${'*'.repeat(secret.length)}!`);
  expect(JSON.parse(read(project, 'line.json'))).toEqual({ secret: '*'.repeat(secret.length + 2), count: 1 });
  expect(read(userHome, 'login')).toBe(secret);
});
