// The coordinator runs in this process, so that a test can move its timers on and need not wait for them.

import { beforeEach, describe, expect, onTestFinished, test, vi } from 'vitest';
import { needs } from '../support/needs.ts';
import { eventually, holdsOf, stepOf, untilFile, World } from '../support/world.ts';
import { isAlive, sigkill, workersOf, type WorkerKind } from './support/processes.ts';

const files = {
  'steps.mjs': `import { appendFileSync, existsSync } from 'node:fs';
    import { setTimeout } from 'node:timers/promises';
    export const quick = () => 'done';
    export async function slow({ ledger }) {
      appendFileSync(ledger, process.pid + '\\n');
      while (!existsSync('go')) await setTimeout(20);
    }`,
};
const SLOW: Record<WorkerKind, (ledger: string) => object> = {
  runner: (ledger) => ({ run: `echo $$ >> ${ledger}; ${untilFile('go')}` }),
  functions: (ledger) => ({ call: './steps.mjs#slow', with: { ledger } }),
};
const LEDGERS = ['sent', 'built', 'other'];

beforeEach((context) => {
  needs(context, 'proc');
  vi.useFakeTimers({
    toFake: ['setTimeout', 'clearTimeout', 'setInterval', 'clearInterval'],
    shouldAdvanceTime: true,
  });
  onTestFinished(() => void vi.useRealTimers());
});

/** An external and an idempotent step in one worker, and a bystander in a worker of the other kind. */
async function busyWorker(kind: WorkerKind, keys: object = {}) {
  const world = await World.create({ files });
  const work = await world.start({
    steps: {
      send: { ...SLOW[kind]('sent'), ...keys },
      build: { ...SLOW[kind]('built'), effect: 'idempotent' },
      other: SLOW[kind === 'runner' ? 'functions' : 'runner']('other'),
    },
  });
  await eventually(() => expect(LEDGERS.flatMap((name) => world.ledger(name))).toHaveLength(3));
  const [worker] = workersOf(process.pid, kind);

  async function expectContained() {
    await world.reaches(work, 'send', 'held');
    expect([worker!, Number(world.ledger('sent')[0])].filter(isAlive)).toEqual([]);
    await eventually(() => expect(world.ledger('built')).toHaveLength(2));
    expect(isAlive(Number(world.ledger('built')[0]))).toBe(false);
    world.write('go', '');
    const status = await work.wait();
    expect(holdsOf(status)).toEqual(['UNKNOWN_EFFECT send']);
    expect(stepOf(status, 'build')).toMatchObject({ status: 'succeeded', attempts: 2 });
    expect(stepOf(status, 'other')).toMatchObject({ status: 'succeeded', attempts: 1 });
    expect(world.ledger('sent')).toHaveLength(1);
  }
  return { world, work, worker: worker!, expectContained };
}

/** In small strides, between which the workers that are well can answer. */
async function pass(seconds: number) {
  for (let second = 0; second < seconds; second++) await vi.advanceTimersByTimeAsync(1000);
}

test.for(['runner', 'functions'] as const)(
  'when the %s worker is killed, its steps are judged by their effect, and the other worker goes on',
  async (kind) => {
    const { worker, expectContained } = await busyWorker(kind);
    sigkill(worker);
    await expectContained();
  },
);

describe('a worker that hangs', () => {
  test('the runner is ended after a minute of silence, but not for running a long step', async () => {
    const { world, work, worker, expectContained } = await busyWorker('runner');
    for (let round = 0; round < 3; round++) {
      await pass(30);
      await world.run({ steps: { quick: { run: 'true' } } });
    }
    expect(stepOf(await work.status(), 'send').status).toBe('running');
    process.kill(worker, 'SIGSTOP');
    await pass(62);
    await expectContained();
  });

  test('a function worker gets no more calls, and is ended when one of its calls times out', async () => {
    const { world, worker, expectContained } = await busyWorker('functions', { timeout: '1m' });
    process.kill(worker, 'SIGSTOP');
    await pass(3);
    const { status } = await world.run({ steps: { quick: { call: './steps.mjs#quick', timeout: '20s' } } });
    expect(stepOf(status, 'quick')).toMatchObject({ output: 'done', attempts: 1 });
    for (const _ of [1, 2]) {
      await pass(31);
      await world.run({ steps: { quick: { run: 'true' } } });
    }
    await expectContained();
  });
});
