import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, test } from 'vitest';
import type { Job } from '../../src/protocol/executor.ts';
import { needs } from '../support/needs.ts';
import { Bench, errorOf, PATIENTLY, read, shell, untilTicking, write } from './harness.ts';

const USAGE = `echo '{"type":"usage","cost":"0.30","tokens":1200}'`;
const RESULT = `echo '{"type":"result","output":"done"}'`;

function agent(script: string): Job & { kind: 'agent' } {
  return { kind: 'agent', program: { type: 'command', argv: ['sh', '-c', script] }, prompt: ['Do it.'] };
}

function print(event: object): string {
  return `echo '${JSON.stringify(event)}'`;
}

describe.for([false, true])('a command agent (confined: %s)', (confined) => {
  test.beforeEach((context) => {
    if (confined) needs(context, 'bubblewrap');
  });

  test('is found beside its workflow, and reads its request', async () => {
    const bench = new Bench({ confined });
    bench.place.moduleFolder = `${bench.root}/workflows`;
    write(bench.place.moduleFolder, {
      'echo.mjs': `import { json } from 'node:stream/consumers';
        const { prompt, ...rest } = await json(process.stdin);
        const output = { ...rest, start: prompt.slice(0, 12), length: prompt.length, cwd: process.cwd() };
        console.log(JSON.stringify({ type: 'session', id: 'talk-2' }));
        process.stdout.write(JSON.stringify({ type: 'result', output }));`,
    });
    const { stored } = await bench.run({ ...shell(`console.log('é'.repeat(100001))`), shell: 'node' });
    const schema = { type: 'object' };
    const result = await bench.run(
      {
        kind: 'agent',
        program: { type: 'command', argv: ['node', './echo.mjs'] },
        prompt: ['"a"\n$(b)\\', stored ?? ''],
        session: { id: 'talk-1', mode: 'continue' },
      },
      { schema },
    );
    expect(result).toMatchObject({ end: 'succeeded', session: 'talk-2', usage: { cost: '0', tokens: '0' } });
    const start = '"a"\n$(b)\\ééé';
    expect(result.output).toEqual({ schema, session: 'talk-1', start, length: 100_010, cwd: bench.project });
  });

  test('is metered call by call', async () => {
    const inexact = print({ type: 'usage', cost: 0.1 + 0.2 });
    const text = print({ type: 'text', text: 'Thinking' });
    const step = new Bench({ confined }).start(agent([text, USAGE, inexact, RESULT].join('\n')));
    expect(await step.result).toMatchObject({ output: 'done', log: 'Thinking\n', usage: { cost: '600000' } });
    expect(step.reports).toContainEqual({ type: 'metered', usage: { cost: '300000', tokens: '1200' } });
  });

  test.for([
    ['says nothing', 'true', 'without a result line'],
    ['is cut off', `${USAGE}; printf '{"type":"res'`, 'not a JSON object'],
    ['prints garbage', `echo hello; ${RESULT}`, 'not a JSON object'],
    ['leaves out its output', print({ type: 'result' }), 'without an output'],
    ['claims a refund', `${print({ type: 'usage', cost: '-1' })}; ${RESULT}`, 'without a cost'],
    ['goes on after its result', `${RESULT}; ${USAGE}`, 'after its result'],
    ['exits with an error', `${RESULT}; exit 2`, 'exited with code 2'],
  ])('fails, with no final figure, when it %s', async ([, script = '', reason = '']) => {
    const result = await new Bench({ confined }).run(agent(script));
    expect(errorOf(result)).toMatch(new RegExp(`^agent: .*${reason}`));
    expect(result.usage).toBeUndefined();
  });

  test('reports a quota, with the time that it comes back', async () => {
    const retryAt = '2030-01-01T00:00:00Z';
    const error = { type: 'error', kind: 'quota', message: 'Later.', retryAt };
    expect(await new Bench({ confined }).run(agent(`${USAGE}; ${print(error)}`))).toMatchObject({
      end: 'failed',
      error: { kind: 'quota', message: 'Later.' },
      retryAt: Date.parse(retryAt),
      usage: { cost: '300000' },
    });
  });

  test('has a secret masked that it prints in two events', async () => {
    const pieces = ['a hunt', 'er2 b h', 'c'].map((text) => print({ type: 'text', text }));
    const result = await new Bench({ confined }).run(agent([...pieces, RESULT].join('\n')), {
      credentials: { TOKEN: 'hunter2' },
      permissions: { secrets: ['TOKEN'] },
    });
    expect(result.log).toBe('a *** b h\nc\n');
  });

  test('stands still at its allowance until that is raised, and stops there cleanly', async () => {
    const bench = new Bench({ confined });
    const script = `while :; do echo call >> ledger; ${USAGE}; sleep 1; done`;
    const step = bench.start(agent(script), { allowance: { cost: '300000' } });
    await expect.poll(() => step.reports, PATIENTLY).toHaveLength(1);
    await sleep(1500);
    expect(read(bench.project, 'ledger')).toBe('call\n');

    bench.executor.extend(step.task.attemptId, { cost: '9000000', tokens: '2000' });
    await expect.poll(() => step.reports, PATIENTLY).toHaveLength(2);
    expect(await step.stop()).toMatchObject({ end: 'stopped', midEffect: false, usage: { cost: '600000' } });
    expect(read(bench.project, 'ledger')).toBe('call\ncall\n');
  });

  test('finishes when its last call passes its allowance', async () => {
    const script = `printf '%s\\n' "$(${USAGE})" "$(${RESULT})" | cat; sleep 0.3`;
    const step = new Bench({ confined }).start(agent(script), { allowance: { cost: '1' } });
    await expect.poll(() => step.reports, PATIENTLY).not.toEqual([]);
    expect(await step.stop()).toMatchObject({ end: 'succeeded', usage: { cost: '300000' } });
  });

  test('that is stopped at work may be in the middle of anything', async () => {
    const bench = new Bench({ confined });
    const step = bench.start(agent(`${USAGE}; echo > ticks; while :; do echo >> ticks; sleep 0.02; done`));
    await untilTicking(bench.project);
    const result = await step.stop();
    expect(result).toMatchObject({ end: 'stopped', midEffect: true });
    expect(result.usage).toBeUndefined();
  });
});
