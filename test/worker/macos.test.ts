// What Praxis does on macOS, as far as another system can show it: the profile that the real library makes of
// a step's permissions, and the ending of processes through `ps`. A stand-in for `sandbox-exec` enforces nothing.

import { createServer } from 'node:http';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import type { AttemptResult } from '../../src/protocol/executor.ts';
import { Attempt } from '../../src/worker/attempt.ts';
import { execute } from '../../src/worker/execute.ts';
import { listening } from '../support/listening.ts';
import {
  Bench,
  errorOf,
  isTicking,
  read,
  shell,
  STUBBORN_TICKER,
  untilTicking,
  write,
  type TaskOptions,
} from './harness.ts';

class Mac extends Bench {
  constructor() {
    super({ confined: true, protect: ['golden'] });
    write(this.root, {
      // Only the step's own profile is kept: git, which looks at the workspace afterwards, has another.
      'bin/sandbox-exec': `#!/bin/sh\n[ -z "$PRAXIS_ARTIFACTS" ] || printf %s "$2" > '${this.root}/profile'\nshift 2; exec "$@"\n`,
    });
    this.place.env.PATH = `${this.root}/bin:${this.place.env.PATH}`;
    const platform = Object.getOwnPropertyDescriptor(process, 'platform')!;
    Object.defineProperty(process, 'platform', { value: 'darwin' });
    onTestFinished(() => void Object.defineProperty(process, 'platform', platform));
  }

  get profile(): string {
    return read(this.root, 'profile');
  }

  /** In this process, which alone takes itself for a Mac's. */
  attempt(command: string, options?: TaskOptions): Attempt {
    const host = { home: this.home, homeTag: 'mac', hidden: [], workerId: 'mac-1' };
    return new Attempt(host, this.task(shell(command), options), () => {});
  }

  override sh(command: string, options?: TaskOptions): Promise<AttemptResult> {
    return execute(this.attempt(command, options));
  }

  /** As Seatbelt decides: the last rule that covers the path wins. */
  may(operation: 'read' | 'write', path: string): boolean {
    const rules = this.profile.matchAll(
      new RegExp(`^\\((allow|deny) file-${operation}\\*(\\)|(?:\\n  .*)+)`, 'gm'),
    );
    const covers = (filters: string): boolean =>
      filters === ')' ||
      [...filters.matchAll(/\(subpath "(.*?)"\)/g)].some(([, folder]) => `${path}/`.startsWith(`${folder}/`));
    return [...rules].findLast(([, , filters]) => covers(filters!))?.[1] === 'allow';
  }

  rights(path: string): string {
    return (this.may('read', path) ? 'r' : '') + (this.may('write', path) ? 'w' : '');
  }
}

test('the profile opens the workspace and the step’s folders, and closes the rest', async () => {
  const mac = new Mac();
  mac.commitProject({ 'golden/a': 'one' });
  write(mac.userHome, { '.ssh/id': 'key', 'notes/a': '', '.npmrc': 'fund=false\n_authToken=secret\n' });
  await mac.useClone();
  const result = await mac.sh(
    'echo "$PRAXIS_ARTIFACTS|$TMPDIR|$npm_config_cache|$(cat "$npm_config_userconfig")"',
    {
      permissions: { write: ['~/notes'] },
    },
  );
  const [artifacts = '', temporary = '', cache = '', npmrc] = (result.output as string).split('|');
  expect(npmrc).toBe('fund=false');
  const expected = {
    [join(mac.workspace, 'a.txt')]: 'rw',
    [join(mac.workspace, '.git/index')]: 'rw',
    [join(mac.workspace, '.git/config')]: 'r',
    [join(mac.workspace, '.git/hooks/pre-commit')]: 'r',
    [join(mac.workspace, 'golden/a')]: 'r',
    [join(mac.workspace, '.praxis/a')]: 'r',
    [join(mac.project, '.git/objects')]: 'r',
    [join(mac.project, '.git/config')]: '',
    [join(mac.userHome, 'notes/a')]: 'rw',
    [join(mac.userHome, '.ssh/id')]: '',
    [mac.home.operatorToken]: '',
    [artifacts]: 'rw',
    [temporary]: 'rw',
    [cache]: 'rw',
    '/usr/bin/git': 'r',
  };
  expect(Object.fromEntries(Object.keys(expected).map((path) => [path, mac.rights(path)]))).toEqual(expected);
  expect(mac.profile).toContain('(deny default');

  for (const [access, rights] of [
    ['read', 'r'],
    ['none', ''],
  ] as const) {
    await mac.sh('true', { permissions: { access } });
    expect(mac.rights(join(mac.workspace, 'a.txt'))).toBe(rights);
  }
});

test('a layout that the profile cannot express is refused', async () => {
  const mac = new Mac();
  expect(errorOf(await mac.sh('true', { permissions: { write: [mac.root] } }))).toContain(
    'macOS cannot open',
  );
});

test('the profile opens only the proxy and the listed ports, and never every Unix socket', async () => {
  const mac = new Mac();
  const server = createServer((_, response) => response.end('reached'));
  const port = await listening(server);
  const remotes = (): string[] =>
    [...mac.profile.matchAll(/\(remote ip "(.*?)"/g)].map(([, remote]) => remote!);

  await mac.sh('true');
  expect(remotes()).toEqual([]);

  const get = `curl --silent --noproxy '' http://127.0.0.1:${port}/; echo " \${HTTPS_PROXY##*:}"`;
  const { output } = await mac.sh(get, { permissions: { network: [`localhost:${port}`] } });
  const [body, proxyPort] = (output as string).split(' ');
  expect(body).toBe('reached');
  expect(remotes()).toEqual([`localhost:${proxyPort}`, `localhost:${port}`]);

  await mac.sh('true', { permissions: { network: true } });
  expect(remotes()).toContain('*:*');
  expect(mac.profile).not.toMatch(/\(allow network\*\)|unix-socket \((path-regex|subpath "\/"\))/);
});

test.for(['exits', 'is stopped'])(
  'a grandchild in a session of its own ends when the step %s',
  async (end) => {
    const mac = new Mac();
    const wait = end === 'exits' ? 'until [ -s ticks ]; do sleep 0.02; done' : 'sleep 600';
    const attempt = mac.attempt(`(${STUBBORN_TICKER}); ${wait}`);
    const result = execute(attempt);
    await untilTicking(mac.project);
    if (end === 'is stopped') attempt.stop();
    expect((await result).end).toBe(end === 'exits' ? 'succeeded' : 'stopped');
    expect(await isTicking(mac.project)).toBe(false);
  },
);
