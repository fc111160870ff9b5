// `serves`: background processes that outlive their step, and no more than that.

import { globSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { needs } from '../support/needs.ts';
import { eventually, holdsOf, stepOf, statuses, untilFile, World } from '../support/world.ts';

const NODE = process.execPath;
const FILES = {
  'server.cjs': `
    process.chdir(process.env.PRAXIS_SHARED);
    require('node:fs').rmSync('socket', { force: true });
    require('node:net').createServer((peer) => {
      try { require('node:fs').writeFileSync(process.argv[2] + '/../escaped', ''); } catch {}
      peer.end('pong');
    }).listen('socket');`,
  'ask.cjs': `
    process.chdir(process.env.PRAXIS_SHARED);
    require('node:net').connect('socket').on('error', () => console.log('gone')).pipe(process.stdout);`,
};
const ASK = `${NODE} ask.cjs`;
const START = `echo start >> ledger; ${NODE} server.cjs "$PWD" & until [ "$(${ASK})" = pong ]; do sleep 0.05; done; echo up`;

function serverCount({ cwd }: World): number {
  return readdirSync('/proc').filter((pid) => {
    try {
      return readFileSync(`/proc/${pid}/cmdline`, 'utf8') === `${NODE}\0server.cjs\0${cwd}\0`;
    } catch {
      return false;
    }
  }).length;
}

test.beforeEach((context) => needs(context, 'proc'));

describe.for([true, false])('a server (confined: %s)', (sandbox) => {
  test.beforeEach((context) => {
    if (sandbox) needs(context, 'bubblewrap');
  });

  test('outlives its step until the steps that it serves have ended', async () => {
    const world = await World.create({ files: FILES });
    const { status } = await world.run({
      sandbox,
      steps: {
        server: { run: START, serves: ['inner'] },
        between: { needs: 'server', run: ASK },
        inner: { needs: 'between', steps: { use: { run: ASK } } },
        after: { needs: 'inner', run: ASK },
      },
    });
    const outputs = ['server', 'between', 'inner.use', 'after'].map((path) => stepOf(status, path).output);
    expect(outputs).toEqual(['up', 'pong', 'pong', 'gone']);
    expect(serverCount(world)).toBe(0);
    expect(readdirSync(world.root).includes('escaped')).toBe(!sandbox);
  });

  test('ends when its command fails, and when the run is canceled', async () => {
    const world = await World.create({ files: FILES });
    const use = { needs: 'server', approve: 'Done?' };
    const failed = await world.run({
      sandbox,
      steps: { server: { run: `${START}; exit 7`, serves: 'use' }, use },
    });
    expect(stepOf(failed.status, 'server').error?.message).toContain('code 7');
    expect(serverCount(world)).toBe(0);

    const { work } = await world.run({ sandbox, steps: { server: { run: START, serves: 'use' }, use } });
    expect(serverCount(world)).toBe(1);
    await work.cancel();
    await eventually(() => expect(serverCount(world)).toBe(0));
  });
});

test.for([
  ['idempotent', 'succeeded', ['start', 'start']],
  ['external', 'held', ['start']],
] as const)(
  'a server that is %s dies with the coordinator, and its step is then %s',
  async ([effect, end, starts]) => {
    const world = await World.create({ files: FILES, separate: true });
    const work = await world.start({
      steps: {
        server: { run: START, serves: 'use', effect },
        use: { needs: 'server', run: `echo >> waiting; ${untilFile('go')}; ${ASK}`, effect: 'idempotent' },
      },
    });
    await world.reaches(work, 'use', 'running');
    await eventually(() => expect(world.ledger('waiting')).toHaveLength(1));
    await world.kill();
    await eventually(() => expect(serverCount(world)).toBe(0));
    world.write('go', '');
    const status = await work.wait();
    expect(statuses(status)).toEqual({ server: 'succeeded', use: end });
    expect(world.ledger()).toEqual(starts);
    if (end === 'succeeded') expect(stepOf(status, 'use').output).toBe('pong');
    else expect([holdsOf(status), await world.why(work)].join()).toMatch(/STEP_FAILED.*effect: idempotent/s);
    await eventually(() => expect(serverCount(world)).toBe(0));
  },
);

test.for<[string, object, RegExp]>([
  ['a stranger', { a: { run: 'x', serves: 'bb' }, b: { needs: 'a', run: 'x' } }, /not a sibling.*`b`/],
  ['a step that need not wait', { a: { run: 'x', serves: 'b' }, b: { run: 'x' } }, /could start first/],
  [
    'anything if it costs money',
    { a: { run: 'x', serves: 'b', maxCost: '$1' }, b: { needs: 'a', run: 'x' } },
    /cannot have `maxCost`/,
  ],
  ['nothing', { a: { run: 'x', serves: [] } }, /names no step/],
])('`serves` cannot name %s', async ([, steps, message]) => {
  const world = await World.create();
  await expect(world.start({ steps })).rejects.toThrow(message);
});

test('a server is started again for a function after a redo, and what it prints later is masked', async () => {
  vi.stubEnv('SERVER_KEY', 'not-for-the-log');
  onTestFinished(() => void vi.unstubAllEnvs());
  const world = await World.create({ files: { ...FILES, 'use.mjs': 'export default () => 1;' } });
  const chatter = `(${untilFile('speak')}; echo "later $SERVER_KEY and more") & `;
  const { work } = await world.run({
    steps: {
      server: { run: chatter + START, serves: 'use', secrets: 'SERVER_KEY', effect: 'idempotent' },
      use: {
        needs: 'server',
        steps: { call: { call: './use.mjs', effect: 'none' }, look: { approve: 'Seen?' } },
      },
      review: { needs: 'use', approve: 'Good?', redo: 'use' },
    },
  });
  world.write('speak', '');
  await eventually(() => {
    const logs = globSync(`${world.home}/logs/*/*.log`).map((file) => readFileSync(file, 'utf8'));
    expect(logs.join()).toContain('later *** and more');
  });
  await world.approve(work, 'use.look');
  await eventually(() => expect(serverCount(world)).toBe(0));
  await world.decide({ type: 'reject', workOrderId: work.id, step: 'review', reason: 'Again.' });
  await work.wait();
  expect([world.ledger(), serverCount(world)]).toEqual([['start', 'start'], 1]);
});

test('a cancel does not wait for a server that hangs when it is started again', async () => {
  const world = await World.create();
  const run = `echo start >> ledger; [ "$(wc -l < ledger)" -eq 1 ] || ${untilFile('never')}`;
  const { work } = await world.run({
    steps: {
      server: { run, serves: 'use', effect: 'idempotent' },
      use: { needs: 'server', run: 'true', effect: 'none' },
      review: { needs: 'use', approve: 'Good?', redo: 'use' },
    },
  });
  await world.decide({ type: 'reject', workOrderId: work.id, step: 'review', reason: 'Again.' });
  await eventually(() => expect(world.ledger()).toHaveLength(2));
  await work.cancel();
  expect((await work.wait()).run.state).toBe('CANCELED');
});

test('a server is not started again from what a home at another path recorded', async () => {
  const world = await World.create({ files: FILES });
  const { work } = await world.run({
    steps: {
      server: { run: START, serves: 'use', effect: 'idempotent' },
      hear: { needs: 'server', wait: { signal: 'go' } },
      use: { needs: 'hear', run: ASK },
    },
  });
  await world.restart(0, async () => {
    const [record] = globSync(`${world.home}/runs/*/services/*`);
    writeFileSync(record!, readFileSync(record!, 'utf8').replaceAll(world.home, `${world.root}/lost`));
  });
  await work.signal('go');
  expect((await work.wait()).holds).toMatchObject([
    { step: 'use', message: expect.stringContaining('another path') },
  ]);
  expect(world.ledger()).toEqual(['start']);
});
