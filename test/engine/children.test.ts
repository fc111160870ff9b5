import { expect, test } from 'vitest';
import type { Command } from '../../src/index.ts';
import { hear, say } from '../support/changes.ts';
import { scriptedAgent } from '../support/scripted-agent.ts';
import { gatesOf, holdsOf, refusal, statuses, stepOf, World } from '../support/world.ts';

const files = {
  'greet.yaml': `
inputs: { name: { type: string } }
steps:
  say: { run: cat, stdin: 'hello \${{ inputs.name }}' }
  gate: { needs: say, approve: Fine? }
output: \${{ steps.say.output }}
`,
  'broken.yaml': 'steps: { check: { run: test -e fixed, effect: none, onFailure: fail } }',
};
const greet = { workflow: 'greet.yaml', with: { name: 'world' } };

test('a child is a work order of its own, decided through either id, that hands its output to its parent', async () => {
  const world = await World.create({ files });
  const { work, status } = await world.run({
    steps: { a: greet, b: greet },
    output: '${{ steps.a.output }}',
  });
  expect(gatesOf(status)).toEqual(['a.gate', 'b.gate']);
  const child = world.praxis.work(stepOf(status, 'a').childWorkOrderId!);
  expect(await child.status()).toMatchObject({
    parentWorkOrderId: work.id,
    name: 'greet',
    gates: [{ step: 'gate' }],
  });
  expect(await world.approve(child)).toMatchObject({ disposition: 'COMPLETED', output: 'hello world' });
  expect((await work.status()).state).toBe('OPEN');
  expect(await world.approve(work, 'b.gate')).toMatchObject({
    disposition: 'COMPLETED',
    output: 'hello world',
  });
  expect(statuses(await child.status())).toEqual({ say: 'succeeded', gate: 'succeeded' });
  expect((await world.history(child)).map(({ step }) => step)).not.toContain('b.gate');
  expect(await world.history(child, 'human.decided')).toMatchObject([{ event: { by: 'owner' } }]);
});

test('a failed child holds its step, and a retry gives the same child a linked run', async () => {
  const world = await World.create({ files });
  const { work, status } = await world.run({ steps: { sub: { workflow: 'broken.yaml' } } });
  expect(holdsOf(status)).toEqual(['STEP_FAILED sub']);
  const child = world.praxis.work(stepOf(status, 'sub').childWorkOrderId!);
  const { runId } = (await child.status()).run;
  world.write('fixed', '');
  await world.decide({ type: 'retry', workOrderId: work.id, step: 'sub' });
  expect((await work.wait()).disposition).toBe('COMPLETED');
  expect(await child.status()).toMatchObject({ disposition: 'COMPLETED', run: { predecessorRunId: runId } });
});

test('an optional child need not succeed, but is closed before its parent', async () => {
  const world = await World.create({ files });
  const { status } = await world.run({ steps: { sub: { workflow: 'broken.yaml', required: false } } });
  expect(status.disposition).toBe('COMPLETED');
  expect(await world.praxis.work(stepOf(status, 'sub').childWorkOrderId!).status()).toMatchObject({
    state: 'CLOSED',
    disposition: 'CANCELED',
  });
});

test('a required child does not become optional through "continue" or by being canceled', async () => {
  const world = await World.create({ files });
  const { status } = await world.run({ steps: { sub: { workflow: 'broken.yaml', onFailure: 'continue' } } });
  expect(status).toMatchObject({
    disposition: null,
    run: { state: 'FAILED', error: { message: expect.stringContaining('required child') } },
  });

  const second = await world.run({ steps: { all: { each: [1], steps: { sub: greet } } } });
  await second.work.cancel('all[0]');
  expect(await second.work.wait()).toMatchObject({ disposition: null, run: { state: 'FAILED' } });
});

test('pausing and canceling a parent reach its children', async () => {
  const world = await World.create({ files });
  const { work, status } = await world.run({ steps: { sub: greet } });
  const child = world.praxis.work(stepOf(status, 'sub').childWorkOrderId!);
  await work.pause();
  expect((await child.status()).state).toBe('SUSPENDED');
  await work.cancel();
  expect([(await work.wait()).disposition, (await child.status()).disposition]).toEqual([
    'CANCELED',
    'CANCELED',
  ]);
});

test('a child cannot be given a second parent, and a workflow cannot contain itself', async () => {
  const world = await World.create({
    files: { ...files, 'ring.yaml': 'steps: { again: { workflow: ring.yaml } }' },
  });
  const { work } = await world.run({ steps: { sub: greet } });
  const adopt = {
    type: 'start',
    ...(await world.prepared('broken.yaml')),
    inputs: {},
    parentWorkOrderId: work.id,
  };
  await expect(world.praxis.command(adopt as Command)).rejects.toMatchObject(
    refusal('BAD_REQUEST', 'parentWorkOrderId'),
  );
  await expect(world.start('ring.yaml')).rejects.toThrow(/itself/);
});

test('a dependency waits for another work order across a restart, and gives no say over it', async () => {
  const world = await World.create({ files });
  const { work: first } = await world.run('greet.yaml', { inputs: { name: 'first' } });
  const follow = { steps: { other: { wait: { workOrder: first.id } } }, output: '${{ steps.other.output }}' };
  const [patient, impatient] = [await world.start(follow), await world.start(follow)];
  await impatient.cancel();
  expect(await first.status()).toMatchObject({ state: 'OPEN', gates: [{ step: 'gate' }] });
  expect((await first.status()).parentWorkOrderId).toBeUndefined();
  await world.restart();
  await world.approve(first);
  expect((await patient.wait()).output).toBe('hello first');
  expect((await world.run(follow)).status.output).toBe('hello first');
  const onCanceled = await world.run({
    steps: { other: { wait: { workOrder: impatient.id } }, none: { wait: { workOrder: 'nobody' } } },
  });
  expect(holdsOf(onCanceled.status)).toEqual(['STEP_FAILED none', 'STEP_FAILED other']);
});

test.for([
  ['is canceled before it begins', {}],
  ['cannot be given its inputs', { with: { x: '${{ steps.hear.output.missing }}' } }],
] as const)('a required child that %s fails its parent, even under continue', async ([, rest]) => {
  const child = { inputs: { x: { default: 1 } }, steps: { check: say('ok') } };
  const world = await World.create({ files: { 'child.json': JSON.stringify(child) } });
  const { work } = await world.run({
    steps: { hear: hear(), child: { needs: 'hear', workflow: 'child.json', onFailure: 'continue', ...rest } },
  });
  if (!('with' in rest)) await work.cancel('child');
  await work.signal('go');
  const after = await work.wait();
  expect([after.run.state, after.disposition]).toEqual(['FAILED', null]);
});

test.for([
  ['rejected', ['@accept']],
  ['canceled', ['@accept']],
  ['accepted', []],
] as const)(
  "what an optional child's agent wrote in its parent's clone is seen by a human when it is %s",
  async ([how, gates]) => {
    const agent = scriptedAgent(`fs.writeFileSync('written', 'x'); return 'done';`);
    const child = { ...agent, steps: { code: { agent: 'scripted', prompt: 'Go' } } };
    const world = await World.create({ git: true, files: { 'child.json': JSON.stringify(child) } });
    const work = await world.startUnconfined({
      steps: { child: { workflow: 'child.json', required: false } },
    });
    expect(gatesOf(await work.wait())).toEqual(['child.@accept']);
    if (how === 'canceled') await work.cancel('child');
    else if (how === 'accepted') await world.approve(work);
    else await world.decide({ type: 'reject', workOrderId: work.id, reason: 'no' });
    const after = await work.wait();
    expect([gatesOf(after), after.disposition]).toEqual([gates, how === 'accepted' ? 'COMPLETED' : null]);
  },
);

test('a loop may complete a required child at a later try', async () => {
  const child = {
    inputs: { n: {} },
    steps: { check: { run: 'false', if: 'inputs.n == 0', onFailure: 'fail' } },
  };
  const world = await World.create({ files: { 'child.json': JSON.stringify(child) } });
  const steps = { child: { workflow: 'child.json', with: { n: '${{ index }}' }, onFailure: 'continue' } };
  const { status } = await world.run({ steps: { twice: { loop: { max: 2 }, steps } } });
  expect([statuses(status)['twice[0].child'], status.disposition]).toEqual(['failed', 'COMPLETED']);
});

test("a required child's rejected work is not accepted because the loop's last pass skips the child", async () => {
  const world = await World.create({
    git: true,
    files: {
      'child.json': JSON.stringify({
        ...scriptedAgent(`fs.writeFileSync('written', 'x'); return 'done';`),
        steps: { code: { agent: 'scripted', prompt: 'Go' } },
      }),
    },
  });
  const work = await world.startUnconfined({
    steps: {
      fix: {
        loop: { max: 3, until: 'steps.test.exitCode == 0' },
        steps: {
          test: { run: 'test -e written', effect: 'none', onFailure: 'continue' },
          mend: {
            needs: 'test',
            if: 'steps.test.exitCode != 0',
            workflow: 'child.json',
            onFailure: 'continue',
          },
        },
      },
    },
  });
  expect(gatesOf(await work.wait())).toEqual(['fix[0].mend.@accept']);
  await world.decide({ type: 'reject', workOrderId: work.id, reason: 'no' });
  const { run } = await work.wait();
  expect(run).toMatchObject({
    state: 'FAILED',
    error: { message: expect.stringContaining('required child') },
  });
});
