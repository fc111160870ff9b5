import { chmodSync, existsSync, writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { artifactPath, homeLayout } from '../../src/protocol/home.ts';
import { homelessProject } from '../support/cli.ts';
import { errorCode, HELLO, parsed } from './fixtures.ts';

test('verify says what it checked, and exits 1 with each problem', async () => {
  const here = homelessProject({ 'hello.yaml': HELLO, 'big.yaml': 'steps: { big: { run: seq 100000 } }' });
  expect(errorCode(await here.praxis(['verify', '--json']))).toBe('NOT_FOUND');
  expect(existsSync(here.home)).toBe(false);

  const sound = parsed(await here.praxis(['run', 'hello.yaml', '--json']));
  const damaged = parsed(await here.praxis(['run', 'big.yaml', '--json']));
  expect(await here.praxis(['verify'])).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(
      /^Checked 2 work orders, \d+ journal rows and 1 stored file\.\n✓ No problems/,
    ),
  });

  const file = artifactPath(homeLayout(here.home), damaged.steps[0]!.stored!.digest);
  chmodSync(file, 0o600);
  writeFileSync(file, 'altered');
  expect(await here.praxis(['verify'])).toMatchObject({
    code: 1,
    stdout: expect.stringMatching(new RegExp(`✗ ${damaged.workOrderId} .*\n1 problem\\.`)),
  });
  expect(await here.praxis(['verify', sound.workOrderId])).toMatchObject({ code: 0 });
  expect(errorCode(await here.praxis(['verify', 'nothing', '--json']))).toBe('NOT_FOUND');
});
