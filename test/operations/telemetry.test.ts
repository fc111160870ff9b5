import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { describe, expect, test } from 'vitest';
import type { Span } from '../../src/engine/observers/spans.ts';
import { readConfig } from '../../src/host/config.ts';
import { MAX_QUEUED_SPANS, SpanQueue } from '../../src/host/telemetry/span-queue.ts';
import { BIN, startProgram } from '../support/cli.ts';
import { projectFile } from '../support/docs.ts';
import { scriptedAgent } from '../support/scripted-agent.ts';
import { lockStore } from '../support/stores.ts';
import { eventually, untilFile, World } from '../support/world.ts';
import { Collector, metricsOf } from './telemetry-rig.ts';

const HELLO = { name: 'hello', steps: { greet: { run: 'echo hi' } } };
const millisecondsOf = (nanoseconds: string): number => Number(BigInt(nanoseconds) / 1_000_000n);

async function traced(options: Parameters<typeof World.create>[0] = {}) {
  const collector = await Collector.start();
  const world = await World.create({ ...options, config: collector.config + (options.config ?? '') });
  return { collector, world };
}

describe('traces', () => {
  test('a work order is one trace of its run, steps, attempts and children', async () => {
    const { collector, world } = await traced({ files: { 'child.json': JSON.stringify(HELLO) } });
    await world.run({
      name: 'ship',
      steps: {
        flaky: { run: '[ -e once ] || { touch once; exit 3; }', effect: 'none', retries: 1 },
        passes: { needs: 'flaky', loop: { max: 2, until: 'index == 1' }, steps: { go: { run: 'true' } } },
        child: { needs: 'passes', workflow: 'child.json' },
        never: { if: 'false', run: 'true' },
      },
    });
    await collector.has('work order ship');
    expect(collector.outline()).toMatchInlineSnapshot(`
      "work order ship: COMPLETED
        run ship: COMPLETED
          step flaky: succeeded
            attempt flaky: failed!
            attempt flaky: succeeded
          step passes: succeeded
            step passes: succeeded
              step passes.go: succeeded
                attempt passes.go: succeeded
            step passes: succeeded
              step passes.go: succeeded
                attempt passes.go: succeeded
          step child: succeeded
            work order hello: COMPLETED
              run hello: COMPLETED
                step greet: succeeded
                  attempt greet: succeeded"
    `);
    expect((await collector.has('attempt flaky')).attributes).toMatchObject({
      'error.type': 'exit',
      'process.exit.code': 3,
    });
    expect(collector.requests[0]!.request.url).toBe('/v1/traces');
  });

  test("an agent's usage is there, and no prompt, input, output, message or secret is", async () => {
    const { collector, world } = await traced({
      config: '  headers: { x-key: { file: key } }\nsecrets: { TOKEN: { command: echo private-secret } }',
      files: { '../home/key': 'open sesame\n' },
    });
    const work = await world.startUnconfined(
      {
        agents: {
          ...scriptedAgent(`await call('0.25', 1200); await call('0.05', 300); return 'private-output';`)
            .agents,
          absent: { acp: ['false'] },
        },
        name: 'think',
        workspace: 'directory',
        inputs: { topic: { type: 'string' } },
        steps: {
          plan: {
            agent: 'scripted',
            access: 'read',
            prompt: 'private-prompt ${{ inputs.topic }}',
          },
          other: {
            agent: 'absent',
            model: 'small',
            prompt: 'private',
            maxCost: '$1',
            effect: 'none',
            access: 'read',
            onFailure: 'continue',
          },
          fan: { each: '["private-item"]', steps: { one: { run: 'true' } } },
          leak: {
            needs: ['plan', 'other', 'fan'],
            run: 'echo $TOKEN private-log >&2; exit 1',
            secrets: ['TOKEN'],
            onFailure: 'fail',
          },
        },
      },
      { topic: 'private-input' },
    );
    const run = await collector.has('run think');
    const usage = { 'praxis.cost_usd': 0.3, 'praxis.tokens': 1500, 'praxis.work_order.id': work.id };
    expect(run).toMatchObject({ status: { code: 2 }, attributes: { 'praxis.tokens': 1500 } });
    expect((await collector.has('attempt plan')).attributes).toMatchObject({
      ...usage,
      'gen_ai.agent.name': 'scripted',
    });
    expect((await collector.has('attempt other')).attributes['gen_ai.request.model']).toBe('small');
    const sent = collector.requests.map(({ body }) => body).join();
    for (const word of ['private', 'exited', world.root, 'sesame']) expect(sent).not.toContain(word);
    expect(collector.requests[0]!.request.headers['x-key']).toBe('open sesame');
  });

  test('a trace stays whole across a kill, and the lost attempt keeps its start', async () => {
    const { collector, world } = await traced({ separate: true });
    const work = await world.start({
      name: 'slow',
      steps: { first: { run: 'true' }, second: { needs: 'first', run: untilFile('go'), effect: 'none' } },
    });
    await collector.has('step first');
    await world.reaches(work, 'second', 'running');
    await world.kill();
    await eventually(async () => expect(await world.history(work, 'attempt.started')).toHaveLength(3));
    const lost = await collector.has('attempt second');
    world.write('go', '');
    await work.wait();
    // The last spans leave as it stops.
    await world.praxis.stop();
    await collector.has('work order slow');
    expect(collector.outline()).toMatchInlineSnapshot(`
      "work order slow: COMPLETED
        run slow: COMPLETED
          step first: succeeded
            attempt first: succeeded
          step second: succeeded
            attempt second: interrupted!
            attempt second: succeeded"
    `);
    const second = await collector.has('step second');
    const startedAt = millisecondsOf(lost.startTimeUnixNano);
    expect(startedAt).toBeGreaterThanOrEqual(millisecondsOf(second.startTimeUnixNano));
    expect(startedAt).toBeLessThan(millisecondsOf(lost.endTimeUnixNano));
  });

  test('a step that a redo takes away still has its span', async () => {
    const { collector, world } = await traced();
    const { work } = await world.run({
      name: 'redo',
      steps: {
        draft: { run: 'true', effect: 'none' },
        review: { needs: 'draft', approve: 'Good?', redo: 'draft' },
      },
    });
    await world.decide({ type: 'reject', workOrderId: work.id, reason: 'No.' });
    await work.wait();
    await world.approve(work);
    await collector.has('work order redo');
    expect(collector.outline()).toMatchInlineSnapshot(`
      "work order redo: COMPLETED
        run redo: COMPLETED
          step draft: succeeded
            attempt draft: succeeded
          step review: stale
          step draft: succeeded
            attempt draft: succeeded
          step review: succeeded"
    `);
  });

  test('each tick of a schedule is a trace of its own', async () => {
    const { collector, world } = await traced();
    const schedule = { timing: { everyMs: 3_600_000 }, overlap: 'skip', catchUp: 'once' } as const;
    const source = await world.prepared({ ...HELLO, workspace: 'directory' });
    await world.decide({ type: 'schedule', ...source, inputs: {}, schedule, limits: {} });
    const ticks = () => collector.spans.filter(({ name }) => name === 'work order hello');
    for (const count of [1, 2]) {
      await world.restart(3_600_000);
      await eventually(() => expect(ticks()).toHaveLength(count));
    }
    expect(ticks().map(({ parentSpanId }) => parentSpanId)).toEqual([undefined, undefined]);
    expect(new Set(ticks().map(({ traceId }) => traceId)).size).toBe(2);
  });

  test('nothing is sent of an end that is not committed', async () => {
    const { collector, world } = await traced();
    const work = await world.start({ name: 'locked', steps: { slow: { run: untilFile('go') } } });
    await world.reaches(work, 'slow', 'running');
    const unlock = await lockStore(world.home);
    world.write('go', '');
    await eventually(async () =>
      expect(await metricsOf(world)).toMatchObject({
        'praxis_attempts_total{end="succeeded"}': 1,
        praxis_store_up: 0,
      }),
    );
    await new Promise((resume) => setTimeout(resume, 500));
    expect(collector.requests).toEqual([]);
    await unlock();
    await collector.has('work order locked');
  });

  test('runs end, and the coordinator stops and exits, while the collector has answered nothing', async () => {
    const { collector, world } = await traced({ separate: true });
    collector.answer = 'never';
    const serving = startProgram(process.execPath, [BIN, 'serve'], world);
    await serving.sees(/\n/);
    await world.run(HELLO);
    await collector.has('attempt greet');
    expect((await world.run(HELLO)).status.disposition).toBe('COMPLETED');
    serving.child.kill('SIGTERM');
    const { code, stderr } = await serving.ended;
    // The exporter's own timeout would have been logged.
    expect([code, stderr]).toEqual([0, expect.not.stringContaining('dropped')]);
  });

  test('a refusing collector is logged once, its losses are counted, and it is used again', async () => {
    const { collector, world } = await traced({ separate: true });
    collector.answer = 401;
    for (const dropped of [4, 8]) {
      await world.run(HELLO);
      await eventually(async () =>
        expect((await metricsOf(world))['praxis_spans_total{fate="dropped"}']).toBe(dropped),
      );
    }
    collector.answer = 200;
    await world.run(HELLO);
    await eventually(async () => expect((await metricsOf(world))['praxis_spans_total{fate="sent"}']).toBe(4));
    expect(readFileSync(world.praxis.home.coordinatorLog, 'utf8').match(/Spans are.*\./g)).toEqual([
      `Spans are being dropped: ${collector.url} did not take them (Unauthorized).`,
    ]);
  });

  test("the guide's config is valid", async () => {
    const guide = projectFile('docs/operations.md');
    const config = /```yaml\n([^`]*\ntraces:[^`]*)```/.exec(guide)![1];
    const world = await World.create({ config, separate: true });
    expect((await readConfig(world.praxis.home.config)).traces!.headers).toHaveProperty('authorization');
  });

  test('the queue is bounded', async () => {
    const thaw = Promise.withResolvers<void>();
    const queue = new SpanQueue(
      () => thaw.promise,
      () => {},
    );
    for (let count = 0; count < MAX_QUEUED_SPANS + 7; count++) queue.add({} as Span);
    thaw.resolve();
    await queue.close();
    expect(queue.counts).toEqual({ sent: MAX_QUEUED_SPANS, dropped: 7 });
  });

  test.for([
    ['traces: { url: "localhost:4318" }', "traces.url: Expected the collector's OTLP/HTTP address"],
    ['traces: { url: "https://me:pw@example.com" }', 'traces.url: A password does not belong here'],
    [
      'traces: { url: "https://example.com", headers: { key: value } }',
      'a value itself does not belong here',
    ],
  ])('%s is refused', async ([config, message]) => {
    const world = await World.create({ config, separate: true });
    await expect(readConfig(world.praxis.home.config)).rejects.toThrow(message);
  });
});

test('no telemetry library is loaded until metrics are asked for', async () => {
  const world = await World.create({ separate: true });
  const spy = join(world.root, 'spy.mjs');
  writeFileSync(
    spy,
    `process.getBuiltinModule('module').registerHooks({ load(url, context, next) {
      if (/opentelemetry|prom-client/.test(url)) console.log('loaded', url);
      return next(url, context);
    } });`,
  );
  const env = { NODE_OPTIONS: `--import=${pathToFileURL(spy).href}` };
  const serving = startProgram(process.execPath, [BIN, 'serve'], { home: world.home, env });
  let printed = '';
  serving.child.stdout.on('data', (text: string) => (printed += text));
  await serving.sees(/coordinating/);
  await world.run(HELLO);
  expect(printed).not.toContain('loaded');
  await metricsOf(world);
  await serving.sees(/loaded.*prom-client/);
});

test('the log is JSON lines, and names holds and failed runs without their messages', async () => {
  const world = await World.create({ separate: true });
  const held = await world.run({ steps: { a: { run: 'echo private; exit 1' } } });
  const failed = await world.run({ steps: { a: { run: 'exit 1', onFailure: 'fail' } } });
  await world.praxis.stop();
  const lines = readFileSync(world.praxis.home.coordinatorLog, 'utf8').trim().split('\n');
  const info = { time: expect.stringMatching(/^\d{4}-.*Z$/), level: 'info' };
  expect(lines.map((line) => JSON.parse(line))).toEqual([
    expect.objectContaining({ ...info, message: 'The coordinator has started.', home: world.home }),
    {
      ...info,
      message: 'A hold was raised.',
      workOrderId: held.work.id,
      holdId: `${held.work.id}.x1`,
      step: 'a',
      reason: 'STEP_FAILED',
    },
    { ...info, message: 'A run failed.', workOrderId: failed.work.id, kind: 'exit' },
    { ...info, message: 'The coordinator is stopping.' },
  ]);
});
