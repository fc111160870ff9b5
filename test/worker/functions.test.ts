import { existsSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import type { Job, Json } from '../../src/protocol/executor.ts';
import { needs } from '../support/needs.ts';
import {
  Bench,
  errorOf,
  handoff,
  isTicking,
  PATIENTLY,
  STUBBORN_TICKER,
  untilTicking,
  write,
} from './harness.ts';

const STEPS = `
import { exec, execSync } from 'node:child_process';
import { existsSync, readFileSync, writeFileSync, writeSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
export const echo = (input) => input;
export const nothing = () => {};
export const pid = () => process.pid;
export const notJson = () => ({ list: [new Map()] });
export const circular = () => { const a = {}; a.a = a; return a; };
export const boom = () => { throw new Error('boom ' + (process.env.TOKEN ?? '')); };
export const exit = () => process.exit(7);
export const garble = async () => { writeSync(4, 'nonsense\\n'); await sleep(60000); };
export const talk = async (name) => { console.log('one', name); await sleep(20); console.error('two', name); };
export const leak = (_, { secrets, log }) => { log(secrets.TOKEN); return { token: secrets.TOKEN }; };
export const describe = (_, { operationId, reportCost, artifacts }) => {
  reportCost('0.1'); reportCost(0.02);
  writeFileSync(artifacts + '/note', 'kept');
  return [operationId, execSync('printf %s $PRAXIS_OPERATION_ID').toString(), process.cwd()];
};
export const receive = (_, { handoffs }) => readFileSync(handoffs[0].artifacts[0].path, 'utf8');
export const polite = async (command, { signal }) => { execSync(command); exec(command); await sleep(60000, null, { signal }); };
export const deaf = async (_, { log }) => { log('deaf'); await sleep(600000); };
export const spin = (_, { log }) => { log('spinning'); for (;;); };
export const waitFor = async (file) => { while (!existsSync(file)) await sleep(20); return 'seen'; };
`;

function call(name: string, input: Json = null, module = 'steps.mjs'): Job {
  return { kind: 'call', module, export: name, input };
}

function benchWithSteps(confined: boolean): Bench {
  const bench = new Bench({ confined });
  bench.pin({ 'steps.mjs': STEPS });
  return bench;
}

describe.for([false, true])('a function (confined: %s)', (confined) => {
  test.beforeEach((context) => {
    if (confined) needs(context, 'bubblewrap');
  });

  test('returns JSON, with null for nothing', async () => {
    const bench = benchWithSteps(confined);
    expect(await bench.run(call('echo', { a: [1, 'é'] }))).toEqual({
      end: 'succeeded',
      output: { a: [1, 'é'] },
    });
    expect(await bench.run(call('nothing'))).toEqual({ end: 'succeeded', output: null });
  });

  test('fails clearly when it throws, is missing or returns something else', async () => {
    const bench = benchWithSteps(confined);
    const thrown = await bench.run(call('boom'));
    expect(errorOf(thrown)).toBe('exception: boom ');
    expect(thrown.log).toContain('steps.mjs');
    expect(errorOf(await bench.run(call('absent')))).toContain('exports no function named absent');
    expect(errorOf(await bench.run(call('notJson')))).toContain('result.list[0] is a Map');
    expect(errorOf(await bench.run(call('circular')))).toContain('circular');
    expect(errorOf(await bench.run(call('echo', 1), { schema: { type: 'string' } }))).toMatch(/^schema/);
  });

  test('runs from the pinned sources, with packages from the original place', async () => {
    const bench = new Bench({ confined });
    write(bench.project, {
      'lib/name.ts': 'export const name = "edited";',
      'node_modules/greeting/index.js': 'module.exports = "hello";',
    });
    bench.pin({
      'main.ts': `import greeting from 'greeting'; import { name } from './lib/name.ts';
        export default (mark: string): string => greeting + ' ' + name + mark;`,
      'lib/name.ts': 'export const name: string = "pinned";',
      'old.cjs': 'Object.assign(exports, { go: () => require("./lib/old") + require("greeting") });',
      'lib/old.js': 'module.exports = require("./data.json").word;',
      'lib/data.json': '{ "word": "required " }',
      'plain.js': 'export const go = async () => (await import("./lib/name.js")).name;',
    });
    expect(await bench.run(call('default', '!', 'main.ts'))).toMatchObject({ output: 'hello pinned!' });
    expect(await bench.run(call('go', null, 'old.cjs'))).toMatchObject({ output: 'required hello' });
    expect(await bench.run(call('go', null, 'plain.js'))).toMatchObject({ output: 'pinned' });
  });

  test('has its own log while others print', async () => {
    const bench = benchWithSteps(confined);
    const results = await Promise.all(['a', 'b'].map((name) => bench.run(call('talk', name))));
    expect(results.map(({ log }) => log)).toEqual(['one a\ntwo a\n', 'one b\ntwo b\n']);
  });

  test('reports cost and hands files to the next one', async () => {
    const bench = benchWithSteps(confined);
    const made = await bench.run(call('describe'), { operationId: 'op' });
    expect(made).toMatchObject({ output: ['op', 'op', bench.project], usage: { cost: '120000' } });
    expect(await bench.run(call('receive'), { handoffs: [handoff(made)] })).toMatchObject({ output: 'kept' });
  });

  test('has a large result stored', async () => {
    const bench = benchWithSteps(confined);
    const text = `${'é'.repeat(100_000)}\n`;
    const [plain, nested] = await Promise.all([
      bench.run(call('echo', text)),
      bench.run(call('echo', [text])),
    ]);
    expect([plain.stored?.format, nested.stored?.format]).toEqual(['text', 'json']);
    expect(bench.stored(plain.stored).toString()).toBe(text);
    expect(JSON.parse(bench.stored(nested.stored).toString())).toEqual([text]);
  });

  test('has its secrets masked, and unseen by functions that did not declare them', async () => {
    const bench = benchWithSteps(confined);
    const credentials = { TOKEN: 'hunter"2' };
    const options = { credentials, permissions: { secrets: ['TOKEN'] } };
    expect(await bench.run(call('leak'), options)).toMatchObject({ output: { token: '***' }, log: '***\n' });
    expect(errorOf(await bench.run(call('boom'), options))).toBe('exception: boom ***');
    expect(errorOf(await bench.run(call('boom'), { credentials }))).toBe('exception: boom ');
  });

  test.for(['exit', 'garble'])(
    'interrupts the calls of its worker by %s, and later ones run',
    async (name) => {
      const bench = benchWithSteps(confined);
      const results = await Promise.all([bench.run(call('waitFor', 'never')), bench.run(call(name))]);
      expect(results.map(({ end }) => end)).toEqual(['interrupted', 'interrupted']);
      expect(await bench.run(call('echo', 1))).toMatchObject({ output: 1 });
    },
  );

  test('is aborted by a stop, and the processes that it started end', async () => {
    const bench = benchWithSteps(confined);
    const step = bench.start(call('polite', STUBBORN_TICKER));
    await untilTicking(bench.project);
    expect(await step.stop()).toMatchObject({ end: 'stopped', midEffect: true });
    expect(await isTicking(bench.project)).toBe(false);
  });

  test('that ignores a stop is killed once its neighbours have finished', async () => {
    const bench = benchWithSteps(confined);
    const neighbour = bench.start(call('waitFor', 'go'));
    const deaf = bench.start(call('deaf'));
    await expect.poll(() => deaf.reports, PATIENTLY).toContainEqual({ type: 'activity', text: 'deaf' });
    const stopped = deaf.stop();
    await new Promise((resolve) => setTimeout(resolve, 3000));
    write(bench.project, { go: '' });
    expect(await neighbour.result).toMatchObject({ output: 'seen' });
    expect(await stopped).toMatchObject({ end: 'stopped', midEffect: true });
  });

  test('that never yields is killed by a stop', async () => {
    const bench = benchWithSteps(confined);
    const step = bench.start(call('spin'));
    await expect.poll(() => step.reports, PATIENTLY).toContainEqual({ type: 'activity', text: 'spinning' });
    expect(await step.stop()).toMatchObject({ end: 'stopped', midEffect: true });
  });

  test('does not start when its workspace is gone', async () => {
    const bench = benchWithSteps(confined);
    await bench.run(call('nothing'));
    rmSync(bench.project, { recursive: true });
    expect(await bench.run(call('nothing'))).toMatchObject({
      end: 'unstarted',
      obstacle: 'WORKSPACE_MISSING',
    });
  });
});

test('a thousand runs in one directory share a worker and touch no file', async () => {
  const bench = benchWithSteps(false);
  const results = await Promise.all(
    Array.from({ length: 1000 }, (_, index) =>
      bench.run(call('pid'), { place: { ...bench.place, folder: join(bench.home.runs, String(index)) } }),
    ),
  );
  expect(new Set(results.map(({ output }) => output)).size).toBe(1);
  expect(results[0]?.output).toBeTypeOf('number');
  expect(readdirSync(bench.home.root)).toEqual([]);
});

test('more kinds of call than there may be workers all run', async () => {
  const bench = benchWithSteps(false);
  const results = await Promise.all(
    Array.from({ length: 36 }, (_, index) =>
      bench.run(call('echo', index), { place: { ...bench.place, modulesDigest: String(index) } }),
    ),
  );
  expect(results.map(({ output }) => output)).toEqual([...Array(36).keys()]);
  expect(existsSync(bench.home.runs)).toBe(false);
});
