// The real package managers, confined, against registries that the test serves.

import { execFileSync } from 'node:child_process';
import { hash } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { needs } from '../support/needs.ts';
import { git, statuses } from '../support/world.ts';
import { write } from '../worker/harness.ts';
import { errorOf, Machine, serve, userProxy } from './machine.ts';

interface Registry {
  url: string;
  network: string[];
  /** What came through the sandbox's proxy, and then the user's. */
  proxied: string[];
}

test.beforeEach((context) => {
  needs(context, 'bubblewrap');
  needs(context, 'tmpfs');
});

async function registry(machine: Machine, files: Record<string, Buffer | string>): Promise<Registry> {
  await machine.knows('registry.test');
  const { port } = await serve(({ url = '' }, response) => {
    const type = url.endsWith('/') ? 'text/html' : 'application/octet-stream';
    response.writeHead(url in files ? 200 : 404, { 'content-type': type }).end(files[url]);
  });
  const proxy = await userProxy(port);
  Object.assign(machine.env, { HTTP_PROXY: proxy.url, HTTPS_PROXY: proxy.url });
  const network = ['registry.test', `127.0.0.1:${port}`];
  return { url: `http://registry.test:${port}`, network, proxied: proxy.seen };
}

function tarball({ world }: Machine, top: string, files: Record<string, string>): Buffer {
  write(join(world.root, top), files);
  return execFileSync('tar', ['-cz', top], { cwd: world.root });
}

function commit({ world }: Machine, files: Record<string, string>): void {
  write(world.cwd, files);
  git(world.cwd, 'add', '-A');
  git(world.cwd, 'commit', '-m', 'Add the project');
}

test('npm ci, a test that serves on its own loopback, and git commit', async () => {
  const machine = await Machine.create({ git: true });
  const dep = tarball(machine, 'package', {
    'package.json': '{ "name": "dep", "version": "1.0.0" }',
    'index.js': 'module.exports = "forty-two";',
  });
  const { url, network, proxied } = await registry(machine, { '/dep.tgz': dep });
  const app = { name: 'app', dependencies: { dep: '1.0.0' } };
  const locked = {
    version: '1.0.0',
    resolved: `${url}/dep.tgz`,
    integrity: `sha512-${hash('sha512', dep, 'base64')}`,
  };
  commit(machine, {
    'package.json': JSON.stringify({ ...app, scripts: { test: 'node check.js' } }),
    'package-lock.json': JSON.stringify({
      lockfileVersion: 3,
      packages: { '': app, 'node_modules/dep': locked },
    }),
    '.npmrc': `registry=${url}\naudit=false\nfund=false\nupdate-notifier=false\n`,
    '.gitignore': 'node_modules\n',
    'check.js': `const server = require('http').createServer((_, response) => response.end(require('dep')));
      server.listen(0, 'localhost', async () => {
        console.log(await (await fetch('http://localhost:' + server.address().port)).text());
        server.close();
      });`,
  });
  const outputs = await machine.outputs({
    workspace: { branch: 'built' },
    steps: {
      install: { run: 'npm ci', network },
      offline: { needs: 'install', run: 'npm test --silent' },
      online: { needs: 'install', run: 'npm test --silent', network },
      save: { needs: ['offline', 'online'], run: 'echo new > new.txt; git add -A; git commit -m Mine' },
    },
  });
  expect(outputs).toMatchObject({ offline: 'forty-two', online: 'forty-two' });
  expect(proxied).toHaveLength(1);
  expect(git(machine.world.cwd, 'show', '--name-only', '--format=%s', 'built')).toBe('Mine\n\nnew.txt');
  expect(readdirSync(machine.userHome)).toEqual([]);
});

test('pip install into a venv', async (context) => {
  needs(context, 'python');
  const machine = await Machine.create();
  const [source, wheel] = [join(machine.world.root, 'wheel'), 'dep-1.0-py3-none-any.whl'];
  write(source, {
    'dep.py': 'answer = 42\n',
    'dep-1.0.dist-info/METADATA': 'Metadata-Version: 2.1\nName: dep\nVersion: 1.0\n',
    'dep-1.0.dist-info/WHEEL': 'Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n',
    'dep-1.0.dist-info/RECORD': '',
  });
  execFileSync('python3', ['-m', 'zipfile', '-c', wheel, 'dep.py', 'dep-1.0.dist-info'], { cwd: source });
  const { url, network, proxied } = await registry(machine, {
    '/simple/dep/': `<!DOCTYPE html><a href="/${wheel}">${wheel}</a>`,
    [`/${wheel}`]: readFileSync(join(source, wheel)),
  });
  const outputs = await machine.outputs({
    steps: {
      install: {
        run: `python3 -m venv .venv; .venv/bin/pip install --index-url ${url}/simple --trusted-host registry.test dep`,
        env: { PIP_CONFIG_FILE: '/dev/null', PIP_DISABLE_PIP_VERSION_CHECK: '1' },
        network,
      },
      use: { needs: 'install', run: `.venv/bin/python -c 'import dep; print(dep.answer)'` },
    },
  });
  expect(outputs.use).toBe('42');
  expect(proxied).toEqual([`${url}/simple/dep/`, `${url}/${wheel}`]);
});

test('cargo build, and again offline from the run’s cache', async (context) => {
  needs(context, 'cargo');
  const machine = await Machine.create({ git: true });
  // The fresh home has no rustup settings, so the toolchain is named directly.
  const toolchain = execFileSync('rustc', ['--print', 'sysroot'], { encoding: 'utf8' }).trim();
  machine.env.PATH = `${toolchain}/bin:${machine.env.PATH}`;
  const crate = tarball(machine, 'answer-1.0.0', {
    'Cargo.toml': '[package]\nname = "answer"\nversion = "1.0.0"\n',
    'src/lib.rs': 'pub const ANSWER: u8 = 42;\n',
  });
  const { url, network, proxied } = await registry(machine, { '/answer/1.0.0/download': crate });
  const index = join(machine.world.root, 'index');
  const entry = { name: 'answer', vers: '1.0.0', deps: [], features: {}, cksum: hash('sha256', crate) };
  write(index, { 'config.json': JSON.stringify({ dl: url }), 'an/sw/answer': JSON.stringify(entry) });
  git(index, 'init');
  git(index, 'add', '-A');
  git(index, 'commit', '-m', 'Publish');
  write(machine.userHome, { '.cargo/config.toml': `[registries.own]\nindex = "file://${index}"\n` });
  commit(machine, {
    'Cargo.toml': `[package]\nname = "app"\nversion = "1.0.0"\nedition = "2021"
      [dependencies]\nanswer = { version = "1", registry = "own" }\n`,
    'src/main.rs': 'fn main() { println!("{}", answer::ANSWER); }\n',
    '.gitignore': 'target\n',
  });
  const outputs = await machine.outputs({
    workspace: 'branch',
    steps: {
      build: { run: 'cargo build', network, read: [index] },
      again: { needs: 'build', run: 'rm -r target; cargo run --quiet --offline' },
    },
  });
  expect(outputs.again).toBe('42');
  expect(proxied).toEqual([`${url}/answer/1.0.0/download`]);
  expect(readdirSync(join(machine.userHome, '.cargo'))).toEqual(['config.toml']);
});

test('`protect` keeps paths of a private clone as they are, for commands, functions and setup', async () => {
  const machine = await Machine.create({
    git: true,
    files: {
      'golden/a': 'one',
      'edit.mjs': `import fs from 'node:fs'; export default () => fs.writeFileSync('golden/a', 'two');`,
    },
  });
  const status = await machine.run({
    workspace: { branch: 'work' },
    protect: ['golden/**'],
    setup: 'rm -rf golden || echo kept > note',
    steps: {
      command: { run: 'echo two > golden/a', onFailure: 'continue' },
      call: { call: './project/edit.mjs', onFailure: 'continue' },
    },
  });
  expect(statuses(status)).toMatchObject({ command: 'failed', call: 'failed' });
  for (const step of ['command', 'call'])
    expect(errorOf(status, step)).toContain('protected paths stay read-only');
  expect(git(machine.world.cwd, 'diff', '--name-only', 'main', 'work')).toBe('note');
});
