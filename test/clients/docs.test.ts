import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { blockIn, projectFile } from '../support/docs.ts';
import { PASSPHRASE, World } from '../support/world.ts';
import { build, CLIENTS, exec, PYTHON, rustExample, WITH_BUILD } from './clients.ts';

const page = projectFile('docs/clients.md');

async function expectWhatItSays(source: string, program: string, args: string[] = []): Promise<void> {
  const world = await World.create();
  await world.enroll();
  const env = { PATH: process.env.PATH, PRAXIS_HOME: world.home };
  const running = exec(program, args, { env, cwd: world.cwd });
  running.child.stdin!.end(`${PASSPHRASE}\n`);
  const { stdout, stderr } = await running;
  expect(stdout).toBe(`${/(?:#|\/\/) (\w+)$/m.exec(source)![1]}\n`);
  expect(stderr).toContain('Publish?');
}

describe("the clients' examples", WITH_BUILD, () => {
  test("Python's prints what it says", async (context) => {
    await build(context, 'Python');
    // Then getpass reads stdin.
    const withoutTerminal = 'import os; os.setsid()\n';
    await expectWhatItSays(blockIn(page, 'python'), PYTHON, [
      '-c',
      withoutTerminal + blockIn(page, 'python'),
    ]);
  });

  test("Rust's prints what it says", async (context) => {
    expect(blockIn(page, 'rust')).toBe(readFileSync(join(CLIENTS, 'rust/examples/review.rs'), 'utf8'));
    await build(context, 'Rust');
    await expectWhatItSays(blockIn(page, 'rust'), rustExample('review'));
  });
});
