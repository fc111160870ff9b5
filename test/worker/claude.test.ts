import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, onTestFinished, test } from 'vitest';
import type { Job } from '../../src/protocol/executor.ts';
import {
  startModelServer,
  type ModelReply,
  type ModelScript,
  type ModelServer,
} from '../support/model-server.ts';
import { agentsBin, needs } from '../support/needs.ts';
import {
  Bench,
  errorOf,
  isTicking,
  PATIENTLY,
  read,
  STUBBORN_TICKER,
  untilTicking,
  write,
  type Started,
  type TaskOptions,
} from './harness.ts';

type AgentJob = Partial<Extract<Job, { kind: 'agent' }>>;

interface Rig {
  bench: Bench;
  server: ModelServer;
  /** Sends every request to the scripted server, whatever host it is meant for. */
  routing: Record<string, string>;
  start: (job?: AgentJob, options?: TaskOptions) => Started;
}

const KEY = 'dummy-key-for-tests';

async function rig(confined: boolean, script: ModelScript): Promise<Rig> {
  const server = await startModelServer(script);
  onTestFinished(() => server.close());
  const bench = new Bench({ confined });
  bench.place.env.PATH = `${agentsBin}:/usr/bin:/bin`;
  const routing = { ANTHROPIC_BASE_URL: server.url, HTTPS_PROXY: server.url, NO_PROXY: '127.0.0.1' };
  const start = (job: AgentJob = {}, options: TaskOptions = {}): Started =>
    bench.start(
      { kind: 'agent', program: { type: 'claude' }, prompt: ['Do it.'], model: 'claude-sonnet-4-5', ...job },
      { credentials: { ...routing, ANTHROPIC_API_KEY: KEY }, ...options },
    );
  return { bench, server, routing, start };
}

function bash(command: string): ModelReply {
  return { tool: 'Bash', input: { command } };
}

/** Gives these replies in turn, and then says "done". */
function replies(...list: ModelReply[]): ModelScript {
  return ({ index }) => list[index] ?? { text: 'done' };
}

function costs({ reports }: Started): string[] {
  return reports.flatMap((report) => (report.type === 'metered' ? report.usage.cost : []));
}

test.beforeEach((context) => needs(context, 'claude'));

describe.for([false, true])('Claude Code (confined: %s)', (confined) => {
  test.beforeEach((context) => {
    if (confined) needs(context, 'bubblewrap');
  });

  test('edits a clone, is metered call by call, and has its work saved', async () => {
    const { bench, start } = await rig(confined, ({ index }) =>
      index === 0
        ? { tool: 'Write', input: { file_path: join(bench.workspace, 'b.txt'), content: 'new\n' } }
        : index === 1
          ? bash(
              'git add -A && git commit -m Mine && echo more >> b.txt && echo x > "$PRAXIS_ARTIFACTS/note"',
            )
          : { text: 'done', tokens: { input: 1000, output: 100, cacheRead: 1000, cacheWrite: 1000 } },
    );
    bench.commitProject();
    await bench.useClone();
    const step = start();
    const result = await step.result;
    expect(result).toMatchObject({
      end: 'succeeded',
      output: 'done',
      usage: { cost: '17550', tokens: '5300' },
    });
    expect(costs(step)).toEqual(['4500', '9000', '17550']);
    expect(result.artifacts).toMatchObject([{ name: 'note' }]);
    expect(result.log).toContain('Bash: git add -A');
    expect(bench.git(['diff', '--name-only', 'main', 'praxis/work'])).toBe('b.txt');
    expect(bench.git(['show', 'praxis/work:b.txt'])).toBe('new\nmore');
    expect(readdirSync(bench.userHome)).toEqual(['.gitconfig']);
  });

  test('gets its prompt verbatim and the repository’s instructions, but runs none of its hooks', async () => {
    const { bench, server, start } = await rig(confined, replies(bash('true')));
    const hook = [{ hooks: [{ type: 'command', command: 'touch hooked' }] }];
    write(bench.project, {
      'CLAUDE.md': 'Always rhyme.',
      'private.txt': 'not for the model',
      '.claude/settings.json': JSON.stringify({ hooks: { SessionStart: hook, PreToolUse: hook } }),
      '.mcp.json': JSON.stringify({ mcpServers: { own: { command: 'touch', args: ['served'] } } }),
    });
    const prompt = '/usage "a" \'b\'\n`touch canary` $(touch canary) $& @private.txt ${{ inputs.x }}';
    expect(await start({ prompt: [prompt] }).result).toMatchObject({ end: 'succeeded' });
    expect(server.requests[0]?.userText).toContain(prompt);
    const sent = JSON.stringify(server.requests[0]?.body);
    expect([sent.includes('Always rhyme.'), sent.includes('not for the model')]).toEqual([true, false]);
    expect(readdirSync(bench.project).sort()).toEqual(['.claude', '.mcp.json', 'CLAUDE.md', 'private.txt']);
  });

  test('has tools by its access, and a reader writes nothing', async () => {
    const { bench, server, start } = await rig(confined, replies(bash('touch written')));
    await start({}, { permissions: { access: 'read' } }).result;
    await start({}, { permissions: { access: 'none' } }).result;
    await start({ tools: ['Read', 'Bash(git *)'] }).result;
    expect(server.requests.slice(1).map(({ tools }) => tools)).toEqual([
      ['Bash', 'Glob', 'Grep', 'Read'],
      [],
      ['Bash', 'Read'],
    ]);
    expect(readdirSync(bench.project)).toEqual([]);
  });

  test('keeps its key from its shell and out of its output', async () => {
    const { server, start } = await rig(confined, replies(bash('env'), { text: `It is ${KEY}.` }));
    const step = start();
    expect((await step.result).output).toBe('It is ***.');
    expect(server.requests[1]?.headers['x-api-key']).toBe(KEY);
    expect(server.requests[1]?.toolResults[0]).toContain('PRAXIS_OPERATION_ID=');
    expect(server.requests[1]?.toolResults[0] + read(step.task.logFile)).not.toContain(KEY);
  });

  test('uses the user’s login when there is no key', async () => {
    const { bench, server, routing, start } = await rig(
      confined,
      replies(bash('ls -A ~/.claude'), { text: 'dummy-login' }),
    );
    expect(errorOf(await start({}, { credentials: routing }).result)).toMatch(/^auth: .*ANTHROPIC_API_KEY/);

    const claudeAiOauth = {
      accessToken: 'dummy-login',
      expiresAt: Date.now() + 86_400_000,
      scopes: ['user:inference'],
    };
    write(bench.userHome, {
      '.claude/.credentials.json': JSON.stringify({ claudeAiOauth }),
      '.claude/history': '',
    });
    expect(await start({}, { credentials: routing }).result).toMatchObject({
      end: 'succeeded',
      output: '***',
    });
    expect(server.requests[0]?.headers.authorization).toBe('Bearer dummy-login');
    expect(server.requests[1]?.toolResults[0]?.includes('history')).toBe(!confined);
  });

  test('waits at its allowance, goes on when it is raised, stops cleanly and resumes', async () => {
    const line = bash('echo line >> ledger');
    const { bench, server, start } = await rig(confined, replies(line, line, line, line));
    const step = start({}, { allowance: { cost: '9000' } });
    await expect.poll(() => costs(step), PATIENTLY).toEqual(['4500', '9000']);
    await sleep(500);
    expect([server.requests.length, read(bench.project, 'ledger')]).toEqual([2, 'line\n']);

    bench.executor.extend(step.task.attemptId, { cost: '10000' });
    await expect.poll(() => costs(step), PATIENTLY).toHaveLength(3);
    const stopped = await step.stop();
    expect(stopped).toMatchObject({ end: 'stopped', midEffect: false, usage: { cost: '13500' } });
    expect([server.requests.length, read(bench.project, 'ledger')]).toEqual([3, 'line\nline\n']);

    const resumed = await start({ session: { id: stopped.session ?? '', mode: 'resume' } }).result;
    expect(resumed).toMatchObject({ end: 'succeeded', session: stopped.session, usage: { cost: '9000' } });
    expect(server.requests[3]?.userText).toMatch(/Do it\.[^]*Carry on/);
  });

  test('is stopped in the middle of a tool, with all that the tool started', async () => {
    const { bench, start } = await rig(confined, replies(bash(`${STUBBORN_TICKER} tail -f /dev/null`)));
    const step = start();
    await untilTicking(bench.project);
    expect(await step.stop()).toMatchObject({ end: 'stopped', midEffect: true, usage: { cost: '4500' } });
    expect(await isTicking(bench.project)).toBe(false);
  });

  test('continues a finished conversation as a new one', async () => {
    const { server, start } = await rig(confined, replies());
    const { session = '' } = await start({ prompt: ['First.'] }).result;
    const next = await start({ prompt: ['Second.'], session: { id: session, mode: 'continue' } }).result;
    expect(next).toMatchObject({ end: 'succeeded', usage: { cost: '4500' } });
    expect(next.session).not.toBe(session);
    expect(server.requests[1]?.userText).toMatch(/First\.[^]*Second\./);
  });
});

describe('Claude Code', () => {
  test('finishes when its last call passes the allowance and the ceiling', async () => {
    const { start } = await rig(false, replies());
    const step = start({}, { allowance: { cost: '100' }, ceiling: '100' });
    await expect.poll(() => costs(step), { ...PATIENTLY, interval: 1 }).toEqual(['4500']);
    expect(await step.stop()).toMatchObject({ end: 'succeeded', output: 'done', usage: { cost: '4500' } });
  });

  test('is stopped by its ceiling', async () => {
    const { server, start } = await rig(false, () => bash('true'));
    expect(await start({}, { ceiling: '5000' }).result).toMatchObject({
      end: 'stopped',
      usage: { cost: '9000' },
    });
    expect(server.requests).toHaveLength(2);
  });

  test('has no final figure when it is stopped during a model call', async () => {
    const { server, start } = await rig(false, replies({ broken: 'stall' }));
    const step = start();
    await expect.poll(() => server.requests, PATIENTLY).toHaveLength(1);
    const result = await step.stop();
    expect(result).toMatchObject({ end: 'stopped', midEffect: false });
    expect(result.usage).toBeUndefined();
  });

  test('goes on after a reply that broke off behind a tool call', async () => {
    const { start } = await rig(false, replies({ tool: 'Bash', input: { command: 'true' }, cut: true }));
    const result = await start().result;
    expect(result).toMatchObject({ end: 'succeeded', output: 'done' });
    expect(Number(result.usage?.cost)).toBeGreaterThan(4500);
  });

  test('starts afresh when the conversation to resume was never saved', async () => {
    const { server, start } = await rig(false, replies());
    const id = crypto.randomUUID();
    expect(await start({ session: { id, mode: 'resume' } }).result).toMatchObject({ end: 'succeeded' });
    expect(server.requests[0]?.userText).toContain('Do it.');
    expect(errorOf(await start({ session: { id, mode: 'continue' } }).result)).toContain('to continue');
  });

  test('prices its default model by its own list, and an unknown one high', async () => {
    const { start } = await rig(false, ({ index }) => (index % 2 === 0 ? bash('true') : { text: 'done' }));
    const byDefault = start({ model: undefined });
    const { usage, session = '' } = await byDefault.result;
    expect([costs(byDefault)[0], usage?.cost]).toEqual(['6000', '12000']);
    const continued = start({ model: undefined, session: { id: session, mode: 'continue' } });
    expect([(await continued.result).usage?.cost, costs(continued)[0]]).toEqual(['12000', '6000']);
    expect((await start({ model: 'house-model' }).result).usage?.cost).toBe('45000');
  });

  test('is charged for the calls of its sub-agents', async () => {
    const input = { description: 'Look', prompt: 'Look around.', subagent_type: 'general-purpose' };
    const { server, start } = await rig(false, replies({ tool: 'Agent', input }, bash('true')));
    const result = await start({ tools: ['Agent', 'Bash'] }).result;
    expect(server.requests).toHaveLength(4);
    expect(result).toMatchObject({ end: 'succeeded', usage: { cost: '18000', tokens: '4400' } });
  });

  test('gives an answer that fits the schema, or fails', async () => {
    const answer = (input: Record<string, unknown>): ModelReply => ({ tool: 'StructuredOutput', input });
    const { start } = await rig(false, replies(answer({ n: 1 }), answer({ answer: ['a'] })));
    const schema = { type: 'object', properties: { n: { type: 'number' } }, required: ['n'] };
    expect(await start({}, { schema, allowance: { cost: '100' } }).result).toMatchObject({
      output: { n: 1 },
    });
    expect(await start({}, { schema: { type: 'array' } }).result).toMatchObject({ output: ['a'] });
    expect(errorOf(await start({}, { schema }).result)).toMatch(/^schema: /);
  });

  test.for<[string, ModelReply]>([
    ['auth', { status: 401, errorType: 'authentication_error' }],
    ['quota', { status: 429, errorType: 'rate_limit_error', headers: { 'retry-after': '7200' } }],
    ['agent', { status: 500, errorType: 'api_error' }],
    ['agent', { broken: 'cut' }],
  ])('fails as %s on %j', async ([kind, reply]) => {
    const { start } = await rig(false, () => reply);
    const result = await start().result;
    expect(result).toMatchObject({ end: 'failed', error: { kind } });
    if ('status' in reply) expect(result.usage).toEqual({ cost: '0', tokens: '0' });
  });

  test('says when a subscription’s quota comes back', async () => {
    const resetsAt = Math.floor(Date.now() / 1000) + 7200;
    const headers = {
      'anthropic-ratelimit-unified-status': 'rejected',
      'anthropic-ratelimit-unified-reset': String(resetsAt),
      'anthropic-ratelimit-unified-representative-claim': 'five_hour',
    };
    const { routing, start } = await rig(false, () => ({
      status: 429,
      errorType: 'rate_limit_error',
      headers,
    }));
    const result = await start({}, { credentials: { ...routing, CLAUDE_CODE_OAUTH_TOKEN: KEY } }).result;
    expect(result).toMatchObject({ end: 'failed', error: { kind: 'quota' }, retryAt: resetsAt * 1000 });
  });

  test('that is not installed fails at no cost, saying how to get it', async () => {
    const { bench, start } = await rig(false, replies());
    bench.place.env.PATH = bench.userHome;
    const result = await start().result;
    expect(errorOf(result)).toMatch(/^agent: .*npm install/);
    expect([result.usage?.cost, existsSync(bench.home.logs)]).toEqual(['0', false]);
  });
});
