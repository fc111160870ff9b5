// A small repository with a failing test, and a real agent program against a scripted model.

import { mkdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { onTestFinished, type TestContext } from 'vitest';
import { CLAUDE, DUMMY_KEY, type RealProgram } from './agent-programs.ts';
import { praxis, type CliResult } from './cli.ts';
import { startModelServer, type ModelScript, type ModelServer } from './model-server.ts';
import { agentsBin, needs } from './needs.ts';
import { git, World } from './world.ts';

export const example = (name: string): string => join(import.meta.dirname, '..', '..', 'examples', name);

export const BROKEN_PROJECT = {
  'package.json': JSON.stringify({ name: 'sums', version: '1.0.0', scripts: { test: 'node check.mjs' } }),
  'package-lock.json': JSON.stringify({
    name: 'sums',
    version: '1.0.0',
    lockfileVersion: 3,
    packages: { '': { name: 'sums', version: '1.0.0' } },
  }),
  '.npmrc': 'audit=false\nfund=false\nupdate-notifier=false\noffline=true\n',
  'add.mjs': 'export const add = (a, b) => a - b;\n',
  'check.mjs': `import { add } from './add.mjs';\nif (add(2, 3) !== 5) throw new Error('2 + 3 gave ' + add(2, 3));\n`,
};

export interface Coding {
  world: World;
  model: ModelServer;
  remote: string;
  /** The command, with an empty environment but for a fresh home, a dummy key and the loopback model. */
  cli: (args: string[], stdin?: string, more?: Record<string, string>) => Promise<CliResult>;
}

export async function codingWorld(
  context: TestContext,
  script: ModelScript,
  agent: RealProgram = CLAUDE,
): Promise<Coding> {
  needs(context, 'bubblewrap');
  needs(context, agent.name);
  const model = await startModelServer(script);
  onTestFinished(() => model.close());
  const world = await World.create({ separate: true, git: true, files: BROKEN_PROJECT });
  const remote = join(world.root, 'remote.git');
  git(world.root, 'init', '-q', '--bare', remote);
  git(world.cwd, 'remote', 'add', 'origin', remote);
  const env = {
    HOME: join(world.root, 'user'),
    PATH: [agentsBin, dirname(process.execPath), process.env.PATH].join(':'),
    [agent.keyVariable]: DUMMY_KEY,
    [agent.urlVariable]: model.url,
  };
  mkdirSync(env.HOME);
  return {
    world,
    model,
    remote,
    cli: (args, stdin, more) =>
      praxis(args, { home: world.home, cwd: world.cwd, env: { ...env, ...more }, stdin }),
  };
}
