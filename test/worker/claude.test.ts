// What is particular to Claude Code. The rest is in the conformance suite.

import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, test } from 'vitest';
import { CLAUDE, DUMMY_KEY, replies } from '../support/agent-programs.ts';
import type { ModelReply, ModelScript } from '../support/model-server.ts';
import { needs } from '../support/needs.ts';
import { agentRig, costs, type Rig } from './agent-rig.ts';
import { errorOf, isTicking, PATIENTLY, read, STUBBORN_TICKER, untilTicking, write } from './harness.ts';

const bash = CLAUDE.shell;

function rig(confined: boolean, script: ModelScript): Promise<Rig> {
  return agentRig(CLAUDE, script, { confined });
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
    expect(costs(step)).toEqual([4500, 9000, 17550]);
    expect(result.artifacts).toMatchObject([{ name: 'note' }]);
    expect(result.log).toContain('Bash: git add -A');
    expect(bench.git(['diff', '--name-only', 'main', 'praxis/work'])).toBe('b.txt');
    expect(bench.git(['show', 'praxis/work:b.txt'])).toBe('new\nmore');
    expect(readdirSync(bench.userHome)).toEqual(['.gitconfig']);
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
    await expect.poll(() => costs(step), PATIENTLY).toEqual([4500, 9000]);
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
});

describe('Claude Code', () => {
  test('is stopped by its ceiling', async () => {
    const { server, start } = await rig(false, () => bash('true'));
    expect(await start({}, { ceiling: '5000' }).result).toMatchObject({
      end: 'stopped',
      usage: { cost: '9000' },
    });
    expect(server.requests).toHaveLength(2);
  });

  test('goes on after a reply that broke off behind a tool call', async () => {
    const { start } = await rig(false, replies({ tool: 'Bash', input: { command: 'true' }, cut: true }));
    const result = await start().result;
    expect(result).toMatchObject({ end: 'succeeded', output: 'done' });
    expect(Number(result.usage?.cost)).toBeGreaterThan(4500);
  });

  test('prices its default model by its own list, and an unknown one high', async () => {
    const { start } = await rig(false, ({ index }) => (index % 2 === 0 ? bash('true') : { text: 'done' }));
    const byDefault = start({ model: undefined });
    const { usage, session = '' } = await byDefault.result;
    expect([costs(byDefault)[0], usage?.cost]).toEqual([6000, '12000']);
    const continued = start({ model: undefined, session: { id: session, mode: 'continue' } });
    expect([(await continued.result).usage?.cost, costs(continued)[0]]).toEqual(['12000', 6000]);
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
    const result = await start({}, { credentials: { ...routing, CLAUDE_CODE_OAUTH_TOKEN: DUMMY_KEY } })
      .result;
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
