// No test here reaches this machine's own service manager: each has a fresh HOME and stand-ins on its PATH.

import { execFileSync, spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { split } from 'shlex';
import { describe, expect, test } from 'vitest';
import type { Subject } from '../../src/cli/service/definition.ts';
import { launchAgent } from '../../src/cli/service/launchd.ts';
import { systemdUnit } from '../../src/cli/service/systemd.ts';
import { scheduledTask } from '../../src/cli/service/windows-task.ts';
import { BIN, project, startProgram } from '../support/cli.ts';
import { needs } from '../support/needs.ts';
import { eventually, statuses, untilFile, World } from '../support/world.ts';

const ODD = `a b %h 100% $HOME \${X} "q" 'r' & <é> \\n;`;

const subject = (folder: string, node = join(folder, 'node')): Subject => ({
  name: 'praxis-test',
  argv: [node, join(folder, 'main.js'), join(folder, 'home\nExecStartPre=x'), '--service'],
  home: folder,
  log: join(folder, 'log'),
  userHome: folder,
  uid: 501,
  env: { PATH: `${folder}:/bin` },
});

const python = (program: string, input: string | Buffer): unknown =>
  JSON.parse(execFileSync('python3', ['-c', `import json, sys\n${program}`], { input, encoding: 'utf8' }));

describe('the files', () => {
  test.for(['plain', 'a b %h & c', ODD])(
    'systemd reads the unit as it is meant, under %j',
    (name, context) => {
      needs(context, 'systemd');
      const { cwd } = project();
      const folder = join(cwd, name);
      mkdirSync(folder);
      symlinkSync(process.execPath, join(folder, 'node'));
      const { argv } = subject(folder);
      const file = join(cwd, 'praxis-test.service');
      writeFileSync(file, systemdUnit(subject(folder)).content);
      const verify = (env = {}) =>
        spawnSync('systemd-analyze', ['--user', 'verify', file], {
          env: { PATH: process.env.PATH, HOME: cwd, XDG_RUNTIME_DIR: cwd, ...env },
          encoding: 'utf8',
        });
      expect(verify()).toMatchObject({ status: 0, stderr: '' });
      const dump = verify({ SYSTEMD_LOG_LEVEL: 'debug' }).stdout;
      const setting = (key: string): string => new RegExp(`^\\s*${key}: (.*)$`, 'm').exec(dump)![1]!;
      // It shows the words as a shell would quote them, and turns $$ into $ only when it starts them.
      const words = setting('Command Line')
        .match(/"(\\.|[^"\\])*"|\S+/g)!
        .map((word) => (word.startsWith('"') ? (JSON.parse(word.replaceAll('\\$', '$')) as string) : word));
      expect(words.slice(-argv.length)).toEqual(argv.map((word) => word.replaceAll('$', () => '$$')));
      expect(['Environment', 'KillMode', 'TimeoutStopSec', 'Restart'].map(setting)).toEqual([
        `PATH=${folder}:/bin`,
        'mixed',
        'infinity',
        'on-failure',
      ]);
    },
  );

  test('a plist parser reads the launch agent as it is meant', (context) => {
    needs(context, 'python');
    const odd = subject(`/Users/${ODD}`);
    const read = 'import plistlib; print(json.dumps(plistlib.loads(sys.stdin.buffer.read())))';
    expect(python(read, launchAgent(odd).content)).toEqual({
      Label: 'praxis-test',
      ProgramArguments: odd.argv,
      EnvironmentVariables: odd.env,
      StandardErrorPath: odd.log,
      RunAtLoad: true,
      KeepAlive: { SuccessfulExit: false },
      ExitTimeOut: 86_400,
    });
  });

  const onWindows = (home: string): Subject => ({
    ...subject(''),
    argv: ['C:\\Program Files\\nodejs\\node.exe', 'main.js', home],
    home,
    log: 'D:\\log',
    env: { USERDOMAIN: 'R&D', USERNAME: "o'neil", Temp: 'x' },
  });

  test('an XML parser reads the scheduled task as it is meant', (context) => {
    needs(context, 'python');
    const read = `import xml.etree.ElementTree as X
print(json.dumps({e.tag.split('}')[1]: e.text for e in X.fromstring(sys.stdin.buffer.read()).iter()}))`;
    expect(python(read, scheduledTask(onWindows("D:\\é & 100% $x 'y'\\")).content)).toMatchObject({
      Arguments: String.raw`--headless "C:\Program Files\nodejs\node.exe" "main.js" "D:\é & 100% $x 'y'\\" "--log" "D:\log"`,
      UserId: "R&D\\o'neil",
      ExecutionTimeLimit: 'PT0S',
      AllowHardTerminate: 'false',
    });
  });

  test('a path that Windows would fill in is refused', () => {
    expect(() => scheduledTask(onWindows('D:\\%TEMP%'))).toThrow(
      'would read %Temp% in D:\\%TEMP% as a variable',
    );
  });
});

/** Records its arguments, and starts the coordinator when it is told to start the service. */
const MANAGER = `#!/bin/sh
echo "$*" >> "$HOME/calls"
[ -z "$REFUSAL" ] || { echo "$REFUSAL" >&2; exit 1; }
case "$*" in *restart*|kickstart*) "$NODE" "$PROGRAM" "$PRAXIS_HOME" --service --log "$HOME/log" >/dev/null 2>&1 & esac
`;

function machine(platform = 'linux') {
  const { cwd, home } = project({
    'platform.mjs': `Object.defineProperty(process, 'platform', { value: '${platform}' });`,
  });
  mkdirSync(join(cwd, 'bin'));
  for (const name of ['systemctl', 'launchctl'])
    writeFileSync(join(cwd, 'bin', name), MANAGER, { mode: 0o755 });
  const own = {
    HOME: cwd,
    PATH: join(cwd, 'bin'),
    NODE: process.execPath,
    PROGRAM: join(dirname(BIN), '../host/main.js'),
  };
  const node = ['--import', pathToFileURL(join(cwd, 'platform.mjs')).href, BIN];
  return {
    cwd,
    home,
    calls: () => readFileSync(join(cwd, 'calls'), 'utf8').trim().split('\n'),
    serve: (flags: string, env = {}) =>
      startProgram(process.execPath, [...node, 'serve', ...split(flags)], { home, env: { ...own, ...env } })
        .ended,
  };
}

describe('serve --install', () => {
  test.for([
    [
      'linux',
      '.config/systemd/user/NAME.service',
      ['--user daemon-reload', '--user enable NAME.service', '--user restart NAME.service'],
      '--user disable --now NAME.service',
    ],
    [
      'darwin',
      'Library/LaunchAgents/NAME.plist',
      ['bootstrap gui/UID FILE', 'kickstart gui/UID/NAME'],
      'bootout gui/UID/NAME',
    ],
  ] as const)(
    'on %s, it hands the home over, can be repeated, and can be undone',
    async ([platform, path, install, remove]) => {
      const { cwd, home, calls, serve } = machine(platform);
      const { name, file, pid } = JSON.parse((await serve('--install --json')).stdout);
      const fill = (text: string): string =>
        text.replace('NAME', name).replace('FILE', file).replace('UID', String(process.getuid!()));
      expect(file).toBe(join(cwd, fill(path)));
      expect(readFileSync(file, 'utf8')).toContain(home);
      await eventually(() =>
        expect(JSON.parse(readFileSync(join(cwd, 'log'), 'utf8'))).toMatchObject({
          message: 'The coordinator has started.',
          pid,
        }),
      );
      expect((await serve('--install')).stdout).toContain(`The service ${name} coordinates ${home}`);
      expect(JSON.parse((await serve('--uninstall --json')).stdout)).toEqual({ removed: true, name, file });
      expect(calls()).toEqual([...install, remove, ...install, remove].map(fill));
      expect([file, join(home, 'coordinator.json')].filter(existsSync)).toEqual([]);
      expect(await serve('--uninstall')).toMatchObject({ code: 0, stdout: 'This home has no service.\n' });
    },
  );

  test('a manager that refuses or is absent leaves no file, and its reason is told', async () => {
    const { cwd, serve } = machine();
    for (const [env, reason] of [
      [{ REFUSAL: 'No bus' }, 'No bus'],
      [{ PATH: cwd }, 'it is not installed'],
    ] as const) {
      expect(await serve('--install', env)).toMatchObject({
        code: 1,
        stderr: expect.stringContaining(
          `"systemctl --user daemon-reload" failed (${reason}). Without a service`,
        ),
      });
      expect(readdirSync(join(cwd, '.config/systemd/user'))).toEqual([]);
    }
  });

  test('a bad config installs nothing', async () => {
    const { cwd, home, serve } = machine();
    mkdirSync(home, { recursive: true });
    writeFileSync(join(home, 'config.yaml'), 'port: many');
    expect(await serve('--install')).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('config.yaml:1'),
    });
    expect(await serve('--install --uninstall')).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('cannot be used with'),
    });
    expect(['calls', '.config'].filter((name) => existsSync(join(cwd, name)))).toEqual([]);
  });
});

describe('a signal to the coordinator', () => {
  async function busy() {
    const world = await World.create({ separate: true });
    const serving = startProgram(process.execPath, [BIN, 'serve'], world);
    await serving.sees(/\n/);
    const work = await world.start({
      steps: {
        publish: { run: `echo publish >> ledger; ${untilFile('go')}` },
        build: {
          run: `trap 'echo cut >> ledger; exit 143' TERM; echo build >> ledger; ${untilFile('go')}`,
          effect: 'none',
        },
        after: { needs: 'publish', run: 'echo after >> ledger' },
      },
    });
    await eventually(() => expect(world.ledger()).toHaveLength(2));
    return { world, serving, work };
  }

  test.for(['SIGTERM', 'SIGHUP'] as const)(
    '%s interrupts one step, lets the other finish, and starts none',
    async (signal) => {
      const { world, serving, work } = await busy();
      serving.child.kill(signal);
      await eventually(() => expect(world.ledger()).toContain('cut'));
      await eventually(async () => expect(await world.history(work, 'attempt.ended')).toHaveLength(1));
      world.write('go', '');
      expect((await serving.ended).code).toBe(0);
      expect(world.ledger().toSorted()).toEqual(['build', 'cut', 'publish']);
      expect((await work.wait()).disposition).toBe('COMPLETED');
      expect(world.ledger().toSorted()).toEqual(['after', 'build', 'build', 'cut', 'publish']);
    },
  );

  test('a Ctrl-C that comes twice at once, as under npx, counts as one', async () => {
    const { world, serving, work } = await busy();
    serving.child.kill('SIGINT');
    // Two that are pending together would be delivered as one.
    await new Promise((resolve) => setTimeout(resolve, 20));
    serving.child.kill('SIGINT');
    await eventually(async () => expect(await world.history(work, 'attempt.ended')).toHaveLength(1));
    world.write('go', '');
    expect((await serving.ended).code).toBe(0);
    expect((await work.wait()).disposition).toBe('COMPLETED');
  });

  test('a second one does not wait, and the external step is then held', async () => {
    const { world, serving, work } = await busy();
    serving.child.kill('SIGTERM');
    await eventually(() => expect(world.ledger()).toContain('cut'));
    serving.child.kill('SIGTERM');
    expect((await serving.ended).code).toBe(0);
    world.write('go', '');
    const status = await work.wait();
    expect(statuses(status)).toEqual({ publish: 'held', build: 'succeeded', after: 'pending' });
    expect(status.holds[0]!.reason).toBe('UNKNOWN_EFFECT');
  });
});
