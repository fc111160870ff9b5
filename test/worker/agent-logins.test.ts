// Which login each program gets, and what is particular to Codex, Gemini CLI and OpenCode.

import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import type { ProbeRequest } from '../../src/protocol/probe.ts';
import { CODEX, DUMMY_KEY, GEMINI, OPENCODE, REAL_PROGRAMS, replies } from '../support/agent-programs.ts';
import { agentsBin, needs } from '../support/needs.ts';
import { agentRig, stepSocket } from './agent-rig.ts';
import { Bench, errorOf, write } from './harness.ts';

test.beforeEach((context) => needs(context, 'bubblewrap'));

describe('a probe', () => {
  const agents = REAL_PROGRAMS.map(({ program }) => program) as ProbeRequest['agents'];

  test('names each program’s version and login, and never a key', async (context) => {
    for (const { name } of REAL_PROGRAMS) needs(context, name);
    const bench = new Bench();
    write(bench.userHome, { '.codex/auth.json': '{"tokens":{}}', '.gemini/oauth_creds.json': '{}' });
    const env = { ...bench.place.env, PATH: `${agentsBin}:${bench.place.env.PATH}` };
    const probe = await bench.executor.probe({
      agents,
      env,
      credentials: { ANTHROPIC_API_KEY: DUMMY_KEY },
      thorough: true,
    });
    expect(
      probe.agents.map(({ name, program, login }) => [
        name,
        /[\d.]{5,}/.exec(program.detail)?.[0],
        login.detail,
      ]),
    ).toEqual([
      ['claude', '2.1.358', 'ANTHROPIC_API_KEY'],
      ['codex', '0.177.4', join(bench.userHome, '.codex/auth.json')],
      ['gemini', '0.72.0', join(bench.userHome, '.gemini/oauth_creds.json')],
      ['opencode', '1.19.5', 'ANTHROPIC_API_KEY'],
    ]);
    expect(JSON.stringify(probe)).not.toContain(DUMMY_KEY);
  });

  test('names the fix for a missing program and login', async () => {
    const bench = new Bench();
    const env = { HOME: bench.userHome, PATH: bench.userHome };
    const probe = await bench.executor.probe({ agents, env, credentials: {}, thorough: false });
    const missing = (fix: RegExp): object => ({ ok: false, detail: expect.stringMatching(fix) });
    expect(probe.agents).toMatchObject(
      agents.map(() => ({ program: missing(/npm install/), login: missing(/^Set /) })),
    );
  });
});

describe.for([CODEX, GEMINI, OPENCODE])('$name', { timeout: 240_000 }, (agent) => {
  test.beforeEach((context) => needs(context, agent.name));

  test('does not start without a login', async () => {
    const { routing, start } = await agentRig(agent, replies());
    expect(await start({}, { credentials: routing }).result).toMatchObject({
      end: 'unstarted',
      obstacle: 'CREDENTIAL_REQUIRED',
    });
  });

  test('runs unconfined, where a reader still writes nothing', async () => {
    const { bench, start } = await agentRig(agent, replies(agent.shell('touch written')), {
      confined: false,
    });
    const result = await start({}, { permissions: { access: 'read' } }).result;
    expect(result).toMatchObject({ end: 'succeeded', usage: { cost: String(2 * agent.callCost) } });
    expect(readdirSync(bench.project)).toEqual([]);
  });
});

test.for([GEMINI, OPENCODE])(
  '$name is refused unconfined in a repository whose code it would run',
  async (agent, context) => {
    needs(context, agent.name);
    const { bench, start } = await agentRig(agent, replies(), { confined: false });
    write(bench.project, agent.ambient);
    expect(errorOf(await start().result)).toContain('`trust: repository`');
  },
);

describe('Codex', () => {
  test.beforeEach((context) => needs(context, 'codex'));

  test('uses a ChatGPT login, sees nothing beside it, and is metered', async () => {
    const script = replies(CODEX.shell('ls -A ~/.codex'), { text: 'dummy-access' });
    const { bench, server, routing, start } = await agentRig(CODEX, script);
    const claims = {
      'https://api.openai.com/auth': { chatgpt_plan_type: 'plus', chatgpt_account_id: 'account' },
    };
    const tokens = {
      id_token: `e30.${Buffer.from(JSON.stringify(claims)).toString('base64url')}.c2ln`,
      access_token: 'dummy-access',
      refresh_token: 'dummy-refresh',
      account_id: 'account',
    };
    const login = JSON.stringify({ OPENAI_API_KEY: null, tokens, last_refresh: new Date() });
    write(bench.userHome, { '.codex/auth.json': login, '.codex/history.jsonl': '' });
    const result = await start({}, { credentials: routing }).result;
    expect(result).toMatchObject({ end: 'succeeded', output: '***', usage: { cost: '4500' } });
    expect(server.requests[0]?.headers.authorization).toBe('Bearer dummy-access');
    expect(server.requests[1]?.toolResults[0]).toMatch(/\nauth\.json\n$/);
  });

  test('works with its default model, and reaches the tools of Praxis', async () => {
    const { bench, server, start } = await agentRig(CODEX, replies(CODEX.mcp('praxis', 'read_budget', {})));
    const { engine } = await stepSocket(bench);
    expect(await start({ model: undefined }, { engine }).result).toMatchObject({
      end: 'succeeded',
      output: 'done',
    });
    expect(server.requests[1]?.toolResults[0]).toContain('$1.75');
  });
});

test(
  'Gemini CLI is metered for the call that chooses its model too',
  { timeout: 240_000 },
  async (context) => {
    needs(context, 'gemini');
    const route = JSON.stringify({
      complexity_reasoning: 'Easy.',
      complexity_score: 1,
      reasoning: 'Easy.',
      model_choice: 'flash',
    });
    const { server, start } = await agentRig(GEMINI, ({ tools }) => ({
      text: tools.length > 0 ? 'done' : route,
    }));
    const result = await start({ model: 'auto' }).result;
    expect(server.requests.length).toBeGreaterThan(1);
    expect(result).toMatchObject({
      output: 'done',
      usage: { tokens: String(1100 * server.requests.length) },
    });
  },
);

describe('OpenCode', { timeout: 240_000 }, () => {
  test.beforeEach((context) => needs(context, 'opencode'));

  test.for([
    ['openai', CODEX],
    ['google', GEMINI],
  ] as const)(
    'is metered with %s, under that provider’s stored key alone',
    async ([provider, { model, urlVariable }]) => {
      const script = replies(OPENCODE.shell('env; cat ~/.local/share/opencode/auth.json'));
      const { bench, server, routing, start } = await agentRig({ ...OPENCODE, urlVariable }, script);
      const logins = {
        [provider]: { type: 'api', key: DUMMY_KEY },
        anthropic: { type: 'api', key: 'another-key' },
      };
      write(bench.userHome, { '.local/share/opencode/auth.json': JSON.stringify(logins) });
      const result = await start({ model: `${provider}/${model}` }, { credentials: routing }).result;
      expect(result).toMatchObject({ end: 'succeeded', output: 'done', usage: { cost: '4500' } });
      expect(JSON.stringify(server.requests[1]?.headers)).toContain(DUMMY_KEY);
      expect(server.requests[1]?.toolResults[0]).toContain('No such file');
      expect(server.requests[1]?.toolResults[0]).not.toMatch(/dummy-key|another-key/);
    },
  );
});
