// What Praxis does on Windows, as far as another system can show it.

import { execFileSync } from 'node:child_process';
import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { describe, expect, test, vi } from 'vitest';
import { privacyCommand } from '../../src/host/private-home.ts';
import { isNamedPipe, socketsOf } from '../../src/host/sockets.ts';
import { detectCommands } from '../../src/pin/toolchains.ts';
import { inherited } from '../../src/protocol/environment.ts';
import { isPath, renameOver } from '../../src/protocol/platform.ts';
import { shellArgv } from '../../src/worker/command.ts';
import { isWithin } from '../../src/worker/process/programs.ts';
import { windowsLaunch } from '../../src/worker/process/windows-launch.ts';
import { orphansIn } from '../../src/worker/process/windows-trees.ts';
import { knownAgent } from '../../src/workflow/agent-programs.ts';
import { BIN, project, startProgram } from '../support/cli.ts';

const { raw } = String;
/** These need `/tmp` or signals themselves. */
const onPosix = test.skipIf(process.platform === 'win32');

describe('starting a program', () => {
  const GIT = raw`C:\Program Files\Git`;
  const FILES: Record<string, string> = {
    [raw`C:\Windows\System32\bash.exe`]: '',
    [raw`${GIT}\cmd\git.exe`]: '',
    [raw`${GIT}\mingw64\bin\git.exe`]: '',
    [raw`${GIT}\bin\bash.exe`]: '',
    [raw`${GIT}\bin\sh.exe`]: '',
    [raw`C:\npm\codex`]: '#!/bin/sh',
    [raw`C:\npm\codex.cmd`]: raw`IF EXIST "%dp0%\node.exe" (
"%_prog%"  "%dp0%\node_modules\codex\cli.js" %*`,
    [raw`C:\npm\pnpm-made.cmd`]: raw`"%~dp0\node.exe"  "%~dp0\..\tool\main.js" %*`,
    [raw`C:\npm\claude.cmd`]: raw`"%dp0%\node_modules\claude\claude.exe"   %*`,
    [raw`C:\npm\other.bat`]: 'java -jar other.jar %*',
    [raw`C:\work\planted.exe`]: '',
  };
  const disk = { has: (file: string) => file in FILES, read: (file: string) => FILES[file]! };
  const PATH = raw`C:\Windows\System32;.;"${GIT}\cmd";C:\npm`;
  const launch = (file: string, args: string[] = [], env = { PATH }) =>
    windowsLaunch({ file, args, env, cwd: raw`C:\work` }, disk);

  test("the shell is Git's, and never the one that enters WSL", () => {
    expect(launch('bash').file).toBe(raw`${GIT}\bin\bash.exe`);
    expect(launch('/bin/sh', [], { PATH: raw`${GIT}\mingw64\bin` }).file).toBe(raw`${GIT}\bin\sh.exe`);
    expect(() => launch('bash', [], { PATH: raw`C:\Windows\System32` })).toThrow('Git for Windows');
  });

  test('a script reaches that shell whole, outside its command line, and stops at a failing line', () => {
    const script = raw`# A comment
printf '%s|' 'a\\b' "%PATH% * é" "$1" "${'$'}{PRAXIS_SCRIPT-gone}"
false
echo too far`;
    const { args, env } = launch('bash', ['--norc', '-e', '-c', script, 'name', 'first']);
    expect(args.join()).not.toContain('printf');
    expect(() =>
      execFileSync('bash', args, { env: { ...env, PATH: process.env.PATH }, encoding: 'utf8' }),
    ).toThrow(expect.objectContaining({ status: 1, stdout: raw`a\\b|%PATH% * é|first|gone|` }));
  });

  test("a package manager's shim is passed over, so that its arguments stay data", () => {
    const args = ['a & calc', '{"x":"%PATH%"}\n'];
    expect(launch('codex', args)).toMatchObject({
      file: process.execPath,
      args: [raw`C:\npm\node_modules\codex\cli.js`, ...args],
    });
    expect(launch('pnpm-made').args).toEqual([raw`C:\tool\main.js`]);
    expect(launch(raw`C:\npm\claude.cmd`, args)).toMatchObject({
      file: raw`C:\npm\node_modules\claude\claude.exe`,
      args,
    });
  });

  test('other batch files, and cmd as a shell, are refused', async () => {
    expect(() => launch('other')).toThrow(raw`C:\npm\other.bat is a batch file`);
    await expect(shellArgv('dir', 'cmd.exe', {})).rejects.toThrow('shell: pwsh');
    expect(await shellArgv('1', 'node.exe', {})).toEqual(['node.exe', '-e', '1']);
  });

  test('the workspace is looked in only when a path names it', () => {
    expect(() => launch('planted')).toThrow('was not found');
    expect(launch('./planted').file).toBe(raw`C:\work\planted.exe`);
    expect([raw`.\a`, 'C:a', 'a'].map((name) => isPath(name, 'win32'))).toEqual([true, true, false]);
    expect(knownAgent({ type: 'acp', argv: [raw`C:\npm\gemini.cmd`] })).toBe('gemini');
  });
});

describe('what an ended process has left', () => {
  const orphans = (...rows: string[]) =>
    orphansIn(rows.join('\r\n'), { groups: [10], lived: { from: 1000, to: 2000 } });

  test('is its children and theirs', () => {
    expect(orphans('13 12 9000', '11 10 1500', '12 11 2500', '20 4 1500')).toEqual([11, 12, 13]);
  });

  test('is never the child of an earlier or a later holder of an id', () => {
    expect(orphans('21 10 500', '22 10 2001', '11 10 1500', '23 11 1400')).toEqual([11]);
    expect(orphans('10 4 1900', '24 10 1950', '11 10 1500')).toEqual([11]);
  });
});

test('the sockets are named pipes that cannot be foretold', () => {
  const pipes = [1, 2].flatMap(() => Object.values(socketsOf(raw`C:\home`, 'win32')).filter(isNamedPipe));
  expect(new Set(pipes).size).toBe(4);
  for (const pipe of pipes) expect(pipe).toMatch(/^\\\\\.\\pipe\\praxis-[0-9a-f]{32}$/);
});

onPosix('the sockets fit the limit of macOS', () => {
  const home = '/Users/me/Library/Application Support/praxis';
  expect(socketsOf(home, 'darwin').socket).toBe(`${home}/socket`);
  const { socketFolder, stepSocket } = socketsOf(`/Users/${'é'.repeat(48)}`, 'darwin');
  rmSync(socketFolder, { recursive: true });
  expect(Buffer.byteLength(stepSocket)).toBeLessThan(104);
});

test('steps inherit what Windows needs, under one spelling, and no secret', () => {
  const env = { Path: 'p', SystemRoot: 'r', USERPROFILE: 'u', TEMP: 't', API_KEY: 'k' };
  expect(inherited(env, 'win32')).toEqual({
    PATH: 'p',
    SYSTEMROOT: 'r',
    USERPROFILE: 'u',
    HOME: 'u',
    TEMP: 't',
  });
  expect(inherited(env, 'linux')).toEqual({});
});

test("git's paths and the system's name the same folders", () => {
  expect(isWithin(raw`C:\Work\repo\src`, 'c:/work/repo', 'win32')).toBe(true);
  expect(isWithin(raw`C:\work\repository`, 'C:/work/repo', 'win32')).toBe(false);
  expect(isWithin('/Work/repo', '/work', 'linux')).toBe(false);
});

test('a rename waits out a reader on Windows, for a bounded time', () => {
  const busy = (): never => {
    throw Object.assign(new Error('in use'), { code: 'EPERM' });
  };
  const brief = vi.fn().mockImplementationOnce(busy).mockImplementationOnce(busy);
  renameOver('a', 'b', 'win32', brief);
  expect(brief).toHaveBeenCalledTimes(3);
  expect(() => renameOver('a', 'b', 'win32', busy)).toThrow('in use');
  expect(() => renameOver('a', 'b', 'linux', vi.fn().mockImplementationOnce(busy))).toThrow('in use');
});

test("a Python project's commands use the layout of Windows", () => {
  const names = ['requirements.txt', 'pytest.ini', 'test_a.py'];
  const { install, test: tests } = detectCommands(
    { names, has: (name) => names.includes(name), read: () => '' },
    'win32',
  );
  expect(install).toMatch(/^python -m venv .*\.venv\/Scripts\/pip install/);
  expect(tests).toBe('.venv/Scripts/python -m pytest');
});

test('a home is left to its user and the system', () => {
  expect(
    privacyCommand(raw`D:\my home`, { USERDOMAIN: 'PC', USERNAME: 'a b', SystemRoot: raw`E:\Win` }),
  ).toEqual([
    raw`E:\Win\System32\icacls.exe`,
    raw`D:\my home`,
    '/inheritance:r',
    '/grant:r',
    raw`PC\a b:(OI)(CI)F`,
    '*S-1-5-18:(OI)(CI)F',
  ]);
});

onPosix(
  'where a process cannot be replaced, serve is the coordinator all the same, and Ctrl-C stops it cleanly',
  async () => {
    const { cwd, home } = project({ '../home/operator.token': 'known' });
    const pretence = join(cwd, 'windows.mjs');
    writeFileSync(pretence, "Object.defineProperty(process, 'platform', { value: 'win32' });");
    // The pipes' names are plain files in the current folder here.
    const serving = startProgram(
      process.execPath,
      ['--import', pathToFileURL(pretence).href, BIN, 'serve', '--json'],
      { home, cwd },
    );
    const [ready] = await serving.sees(/.*\n/);
    expect(JSON.parse(ready)).toMatchObject({
      pid: serving.child.pid,
      socket: expect.toSatisfy(isNamedPipe),
    });
    serving.child.kill('SIGINT');
    expect(await serving.ended).toMatchObject({ code: 0, stderr: expect.stringContaining('is stopping') });
  },
);
