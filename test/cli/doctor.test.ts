// What the machine has, as `doctor` and the start of a run find it.

import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import type { Check } from '../../src/cli/render/checks.ts';
import { pathWith } from '../shipped/support.ts';
import { project, type CliResult } from '../support/cli.ts';
import { agentsBin, needs } from '../support/needs.ts';
import { configure as writeConfig } from '../support/stores.ts';
import { errorCode, parsed, PASSPHRASE } from './fixtures.ts';

const KEY = 'dummy-key-for-tests';
const FILES = {
  'boxed.yaml': 'sandbox: true\nsteps: { hello: { run: echo hi } }',
  'claude.yaml':
    'steps: { go: { ask: Go? }, read: { needs: go, agent: claude, access: read, prompt: Read } }',
  'own.yaml':
    'agents: { mine: { command: [my-agent] } }\nsteps: { read: { agent: mine, access: read, prompt: Read } }',
};

/** A machine with only these programs, and a user who has no logins. */
function machine(programs: string[], config?: string) {
  const here = project(FILES);
  const PATH = pathWith(join(here.cwd, '..', 'bin'), [process.execPath, 'sh', 'bash', 'true', ...programs]);
  const HOME = join(here.cwd, '..', 'user');
  mkdirSync(HOME);
  const configure = (text: string): void => writeConfig(here.home, text);
  if (config) configure(config);
  const praxis = (args: string[], env: Record<string, string> = {}): Promise<CliResult> =>
    here.praxis(args, { env: { PATH, HOME, ...env }, stdin: `${PASSPHRASE}\n` });
  const doctor = async (env?: Record<string, string>) => {
    const result = await praxis(['doctor', '--json'], env);
    const { checks } = parsed<{ checks: Check[] }>(result);
    return {
      ...result,
      ...Object.fromEntries(checks.map(({ name, state, detail }) => [name, `${state}: ${detail}`])),
    };
  };
  return { praxis, doctor, configure };
}

test('doctor gives versions and logins, and an agent that is absent or logged out breaks nothing', async (context) => {
  needs(context, 'bubblewrap');
  needs(context, 'claude');
  const { doctor } = machine(['git', 'bwrap', join(agentsBin, 'claude')]);
  const keyed = await doctor({ ANTHROPIC_API_KEY: KEY });
  expect(keyed).toMatchObject({
    code: 0,
    node: `ok: ${process.versions.node}`,
    git: expect.stringMatching(/^ok: .*\d\.\d/),
    sandbox: expect.stringMatching(/^ok/),
    owner: expect.stringMatching(/^absent: .*praxis enroll/),
    claude: expect.stringMatching(/^ok: .*\d+\.\d+\.\d+[^]*ANTHROPIC_API_KEY/),
    codex: expect.stringMatching(/^absent: .*@openai\/codex/),
    gemini: expect.stringMatching(/^absent: .*@google\/gemini-cli/),
    opencode: expect.stringMatching(/^absent: .*opencode-ai/),
  });
  expect(keyed.stdout).not.toContain(KEY);
  expect(await doctor()).toMatchObject({
    code: 0,
    claude: expect.stringMatching(/^warning: [^]*ANTHROPIC_API_KEY/),
  });
});

test('without a sandbox, runs are held until a human waives it, and again once that is withdrawn', async () => {
  const { praxis, doctor } = machine(['git']);
  const holds = async (): Promise<string[]> =>
    parsed(await praxis(['run', 'boxed.yaml', '--json'])).holds.map(({ reason }) => reason);
  expect(await doctor()).toMatchObject({
    code: 1,
    sandbox: expect.stringMatching(/^broken: .*bubblewrap[^]*--unconfined/),
  });
  expect(errorCode(await praxis(['doctor', '--unconfined', '--json']))).toBe('HUMAN_REQUIRED');
  expect(await holds()).toEqual(['SANDBOX_UNAVAILABLE']);

  expect(await praxis(['doctor', '--unconfined', '--passphrase-stdin'])).toMatchObject({ code: 0 });
  expect(await doctor()).toMatchObject({
    code: 0,
    owner: 'ok: owner',
    sandbox: expect.stringMatching(/^warning: [^]*--confined/),
  });
  expect(parsed(await praxis(['run', 'boxed.yaml', '--json']))).toMatchObject({
    disposition: 'COMPLETED',
    confined: false,
  });

  expect(await praxis(['doctor', '--confined'])).toMatchObject({ code: 0 });
  expect(await holds()).toEqual(['SANDBOX_UNAVAILABLE']);
});

test('doctor names a broken config, a secret source that fails, missing git and a config that is not in force', async () => {
  const { doctor, configure } = machine([], 'concurrency:\n  agnet: 2\n');
  expect(await doctor()).toMatchObject({
    code: 1,
    config: expect.stringMatching(/^broken: .*config\.yaml:2/),
  });

  configure('secrets:\n  GOOD: { command: echo hunter2-value }\n  BAD: { file: /no/such/file }\n');
  const sources = await doctor();
  expect(sources).toMatchObject({
    code: 1,
    config: expect.stringMatching(/^ok/),
    git: expect.stringMatching(/^broken: .*[Ii]nstall/),
    'secret GOOD': expect.stringMatching(/^ok/),
    'secret BAD': expect.stringMatching(/^broken: .*\/no\/such\/file/),
  });
  expect(sources.stdout).not.toContain('hunter2');

  configure('# Edited.\n');
  expect(await doctor()).toMatchObject({ config: expect.stringMatching(/^warning: .*praxis stop/) });
});

test('a run says which login its agent will use, and keeps that off a stdout that programs read', async (context) => {
  needs(context, 'claude');
  const { praxis } = machine([join(agentsBin, 'claude')]);
  const env = { ANTHROPIC_API_KEY: KEY };
  const login = expect.stringMatching(/^Login +claude: .*ANTHROPIC_API_KEY/);
  expect(await praxis(['run', 'claude.yaml'], env)).toEqual({ code: 3, stdout: login, stderr: '' });
  expect(await praxis(['run', 'claude.yaml', '--detach'], env)).toEqual({
    code: 0,
    stdout: expect.stringMatching(/^\S+\n$/),
    stderr: login,
  });
});

test.for([
  ['claude.yaml', /`claude` is not installed[^]*@anthropic-ai\/claude-code/],
  ['own.yaml', /`mine` is not installed[^]*my-agent/],
] as const)(
  '%s is refused when its agent is not installed, and nothing is stored',
  async ([file, message]) => {
    const { praxis } = machine(['git']);
    expect(await praxis(['run', file])).toEqual({
      code: 1,
      stdout: '',
      stderr: expect.stringMatching(message),
    });
    expect(parsed(await praxis(['list', '--json']))).toEqual({ workOrders: [] });
  },
);
