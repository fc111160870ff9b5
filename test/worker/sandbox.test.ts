import { once } from 'node:events';
import { existsSync, mkdirSync, readdirSync, symlinkSync } from 'node:fs';
import { createServer, type AddressInfo, type ListenOptions, type Server } from 'node:net';
import { dirname, join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import type { AttemptResult, Json } from '../../src/protocol/executor.ts';
import { needs } from '../support/needs.ts';
import { Bench, errorOf, read, shell, write, type TaskOptions } from './harness.ts';

async function listen(options: ListenOptions): Promise<Server> {
  const server = createServer((socket) => socket.end('reached'));
  await once(server.listen(options), 'listening');
  onTestFinished(() => void server.close());
  return server;
}

function connect(bench: Bench, address: Json, options?: TaskOptions): Promise<AttemptResult> {
  const source = `require('net').connect(${JSON.stringify(address)}).pipe(process.stdout)`;
  return bench.run({ ...shell(source), shell: 'node' }, options);
}

/** Those of `commands` that succeed, each as a step of its own. */
async function allowed(bench: Bench, commands: string[], options?: TaskOptions): Promise<string[]> {
  const passed: string[] = [];
  for (const command of commands)
    if ((await bench.sh(command, options)).end === 'succeeded') passed.push(command);
  return passed;
}

describe('without a usable bubblewrap', () => {
  test('nothing starts, and the fix is named', async () => {
    const bench = new Bench({ confined: true });
    const bin = join(bench.root, 'bin');
    bench.place.env.PATH = bin;
    const unavailable = (text: RegExp): object => ({
      end: 'unstarted',
      obstacle: 'SANDBOX_UNAVAILABLE',
      message: expect.stringMatching(process.platform === 'linux' ? text : /only on Linux/) as string,
    });
    expect(await bench.sh('true')).toMatchObject(unavailable(/install bubblewrap.*--unconfined/));
    expect(await bench.run({ kind: 'call', module: 'a.mjs', export: 'a', input: null })).toMatchObject(
      unavailable(/install/),
    );

    write(bin, { bwrap: '#!/bin/sh\necho "bwrap: setting up uid map: Permission denied" >&2; exit 1\n' });
    expect(await bench.sh('true')).toMatchObject(unavailable(/uid map.*(sudo|--security-opt).*--unconfined/));
  });
});

describe('a confined step', () => {
  test.beforeEach((context) => needs(context, 'bubblewrap'));

  test('writes its workspace by its access', async () => {
    const bench = new Bench({ confined: true });
    write(bench.project, { 'a.txt': 'one' });
    const commands = ['cat a.txt', 'echo two > a.txt'];
    expect(await allowed(bench, commands, { permissions: { access: 'read' } })).toEqual(['cat a.txt']);
    expect((await bench.sh('ls -A; echo two > a.txt', { permissions: { access: 'none' } })).output).toBe('');
    expect(read(bench.project, 'a.txt')).toBe('one');
    expect(await allowed(bench, commands)).toEqual(commands);
    expect(errorOf(await bench.sh('touch b', { permissions: { access: 'read' } }))).toContain(
      '`access: write`',
    );
  });

  test('writes elsewhere only where it declares, and is told so', async () => {
    const bench = new Bench({ confined: true });
    write(bench.userHome, { 'notes/a': 'old', '.profile': 'old' });
    expect(errorOf(await bench.sh('echo new > ~/notes/a'))).toContain('`write: [PATH]`');
    expect(
      await allowed(bench, ['echo new > ~/.profile', 'echo x > ~/.new; echo x > /tmp/mine']),
    ).toHaveLength(1);
    expect(readdirSync(bench.userHome)).toEqual(['.profile', 'notes']);

    const permissions = { write: ['~/notes', '../out', '../ledger.txt'] };
    await bench.sh('echo new | tee ~/notes/a ../out/b ../ledger.txt', { permissions });
    expect(['user/notes/a', 'out/b', 'ledger.txt'].map((path) => read(bench.root, path))).toEqual(
      Array(3).fill('new\n'),
    );
  });

  test('sees neither the Praxis home nor the user’s credentials, unless it names the credentials', async () => {
    const bench = new Bench({ confined: true });
    // In a folder that the step can otherwise read, so that the private /tmp is not what hides it.
    const options = { permissions: { read: [bench.root] } };
    write(bench.home.root, { 'operator.token': 'secret-1' });
    write(bench.userHome, {
      '.aws/credentials': 'secret-2',
      '.netrc': 'secret-3',
      'sockets/note': 'secret-4',
      '.npmrc': 'fund=false\n//registry.invalid/:_authToken=secret-5\n',
    });
    const search = `grep -rsh -e secret- -e fund '${bench.root}' || true`;
    expect((await bench.sh(search, options)).output).toBe('fund=false');
    expect((await bench.sh(search)).output).toBe('fund=false');
    expect((await bench.sh('cat ~/.aws/credentials', { permissions: { read: ['~/.aws'] } })).output).toBe(
      'secret-2',
    );
    expect(errorOf(await bench.sh('true', { permissions: { read: [bench.home.operatorToken] } }))).toContain(
      'Praxis home',
    );
  });

  test('is not given a path that an earlier step turned into a link', async () => {
    const bench = new Bench({ confined: true });
    write(bench.userHome, { '.ssh/id': 'key' });
    symlinkSync(join(bench.userHome, '.ssh'), join(bench.project, 'dist'));
    const result = await bench.sh('cat dist/id', { permissions: { access: 'read', write: ['dist'] } });
    expect(errorOf(result)).toContain('leads out of the workspace');
  });

  test('reads the files that it is handed, and cannot alter them', async () => {
    const bench = new Bench({ confined: true });
    const path = join(bench.place.folder, 'inputs', 'note');
    const commands = [`grep hello '${path}'`, `chmod +w '${path}'`, `rm -f '${path}'`];
    expect(await allowed(bench, commands, { files: [{ path, content: ['hello'] }] })).toEqual([commands[0]]);
  });

  test('has a network only when it asks, and reaches no socket of the host’s', async () => {
    const bench = new Bench({ confined: true });
    const { port } = (await listen({ host: '127.0.0.1', port: 0 })).address() as AddressInfo;
    const network = { permissions: { network: true } };
    expect(errorOf(await connect(bench, { host: '127.0.0.1', port }))).toContain('`network: true`');
    expect((await connect(bench, { host: '127.0.0.1', port }, network)).output).toBe('reached');

    mkdirSync(join(bench.userHome, 'sockets'));
    for (const path of [join(bench.root, 'a.sock'), join(bench.userHome, 'sockets', 'b.sock')]) {
      await listen({ path });
      expect((await connect(bench, { path }, network)).log).toContain('ENOENT');
    }
  });

  test('is lent the SSH agent only with the git grant', async () => {
    const bench = new Bench({ confined: true });
    const path = join(bench.root, 'agent.sock');
    await listen({ path });
    const credentials = { SSH_AUTH_SOCK: path };
    expect(await connect(bench, { path }, { credentials })).toMatchObject({ end: 'failed' });
    expect((await connect(bench, { path }, { credentials, permissions: { secrets: ['git'] } })).output).toBe(
      'reached',
    );
  });

  test('cannot alter protected paths or git’s controls, present or not, and leaves no trace of that', async () => {
    const bench = new Bench({ confined: true, protect: ['test/golden', 'ci/jobs/main.yml', '*.lock'] });
    bench.commitProject({ 'test/golden/a': 'one', 'deps.lock': 'one' });
    const gitFiles = readdirSync(join(bench.project, '.git'));
    const forbidden = [
      'echo two > test/golden/a',
      'mv test moved',
      'echo two > deps.lock',
      'mkdir -p .praxis/workflows',
      'mkdir -p ci/jobs; echo two > ci/jobs/main.yml',
      'git config core.fsmonitor ./evil',
      'touch .git/hooks/pre-commit',
      'echo ../evil > .git/commondir',
      'mv .git moved',
    ];
    expect(await allowed(bench, forbidden)).toEqual([]);
    expect(await bench.sh('echo new > test/b; git add -A; git commit -m Mine')).toMatchObject({
      end: 'succeeded',
    });
    expect(bench.git(['show', '--name-only', '--format=%s'])).toBe('Mine\n\ntest/b');
    expect(readdirSync(bench.project)).toEqual(['.git', 'deps.lock', 'test']);
    expect(readdirSync(join(bench.project, '.git'))).toEqual(gitFiles);
  });

  test('cannot make its directory a repository', async () => {
    const bench = new Bench({ confined: true });
    expect(await allowed(bench, ['git init', 'git init sub'])).toEqual(['git init sub']);
    expect(readdirSync(bench.project)).toEqual(['sub']);
  });

  test('keeps a protected path closed when a neighbour ends first', async () => {
    const bench = new Bench({ confined: true });
    const slow = bench.start(
      shell('touch ready; while [ ! -e go ]; do sleep 0.02; done; mkdir -p .praxis/a'),
    );
    await bench.sh('while [ ! -e ready ]; do sleep 0.02; done');
    write(bench.project, { go: '' });
    expect(await slow.result).toMatchObject({ end: 'failed' });
  });

  test('installs, tests, stashes and commits in a clone, with a cache that lasts for the run', async () => {
    const bench = new Bench({ confined: true });
    bench.place.env.PATH = `${dirname(process.execPath)}:${process.env.PATH}`;
    const manifest = {
      name: 'app',
      scripts: { test: 'node --test' },
      dependencies: { dep: 'file:dep-1.0.0.tgz' },
    };
    bench.commitProject({
      'package.json': JSON.stringify(manifest),
      '.npmrc': 'offline=true\naudit=false\nfund=false\nupdate-notifier=false\n',
      '.gitignore': 'node_modules\n',
      'dep/package.json': '{ "name": "dep", "version": "1.0.0" }',
      'dep/index.js': 'module.exports = 42;',
      'a.test.js': `require('assert').equal(require('dep'), 42);
        const server = require('net').createServer().listen(0, '127.0.0.1', () => server.close());`,
    });
    await bench.useClone();
    const build = 'npm pack ./dep; npm install; git stash -u; git stash pop; git add -A; git commit -m Lock';
    expect(await bench.sh(build)).toMatchObject({ end: 'succeeded' });
    expect(await bench.sh('test -d ~/.npm/_cacache; npm ci; npm test')).toMatchObject({ end: 'succeeded' });
    expect(existsSync(join(bench.userHome, '.npm'))).toBe(false);
  });

  test('runs a program from a PATH folder in the temporary directory, and sees only its own processes', async () => {
    const bench = new Bench({ confined: true });
    write(bench.root, { 'tools/greet': '#!/bin/sh\necho hello\n' });
    bench.place.env.PATH += `:${bench.root}/tools`;
    expect((await bench.sh('greet; echo /proc/[0-9]*')).output).toBe('hello\n/proc/1 /proc/2');
  });

  test('that is a function is held to the same rules', async () => {
    const bench = new Bench({ confined: true });
    write(bench.home.root, { 'operator.token': 'secret' });
    bench.pin({
      'fs.mjs': `import fs from 'node:fs'; export default ([name, ...args]) => String(fs[name](...args));`,
    });
    const call = (...input: string[]): Promise<AttemptResult> =>
      bench.run({ kind: 'call', module: 'fs.mjs', export: 'default', input });
    expect(errorOf(await call('readFileSync', bench.home.operatorToken))).toContain('ENOENT');
    expect(errorOf(await call('writeFileSync', '.praxis/a', ''))).toContain('EROFS');
    expect(await call('writeFileSync', 'a', '')).toMatchObject({ end: 'succeeded' });
    await bench.executor.close();
    expect(readdirSync(bench.project)).toEqual(['a']);
  });
});
