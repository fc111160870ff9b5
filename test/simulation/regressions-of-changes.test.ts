// Faults that the simulator has found in changes to a running workflow.

import { expect } from 'vitest';
import { status } from '../../src/protocol/views.ts';
import { failsAfter, looping, slow, story } from './story.ts';
import type { Blueprint, BranchSpec, StepSpec } from './workflows/blueprint.ts';
import { NO_TROUBLES } from './world/climate.ts';

story('a hold at a limit can be resolved once a change has replaced the step with that limit', async (it) => {
  const limited = { ...slow('work', 10), limits: { attempts: 1 } };
  await it.start({ steps: [looping(limited)] });
  await it.sleep(1000);
  await it.change({ steps: [slow('first', 10), looping(limited, { needs: ['first'] })] });
});

story('a run ends when its rewind has failed and is given up', async (it) => {
  const gate: StepSpec = { kind: 'approve', id: 'gate', needs: ['work'] };
  await it.start({ workspace: 'branch', setup: true, steps: [slow('kept', 10), slow('work', 10), gate] });
  await it.sleep(1000);
  it.simulation.climate.troubles = { ...NO_TROUBLES, stepFails: 1 };
  const steps = [slow('kept', 10), { ...slow('work', 10), input: 'better' }, gate];
  await it.change({ workspace: 'branch', setup: true, steps });
  await it.sleep(1000);
  expect((await it.status()).holds).toMatchObject([{ step: '@workspace' }]);
  await it.give({ type: 'cancel', workOrderId: it.id, step: '@workspace' });
});

story('a pass that timed out runs again when a step in it is changed', async (it) => {
  const timed = { timeoutMs: 1000, onFailure: 'continue' } as const;
  const gate: StepSpec = { kind: 'approve', id: 'gate' };
  await it.start({ steps: [looping(slow('work', 5000), timed), gate] });
  await it.sleep(3000);
  await it.change({ steps: [looping({ ...slow('work', 10), input: 'faster' }, timed), gate] });
  await it.sleep(3000);
  expect((await it.status()).steps).toContainEqual(
    expect.objectContaining({ path: 'again', status: 'succeeded' }),
  );
});

story(
  'a branch that a change has reopened, and that has yet to start, shows no empty handoff',
  async (it) => {
    const gate: StepSpec = { kind: 'approve', id: 'gate' };
    await it.start({ steps: [looping(slow('work', 10)), gate] });
    await it.sleep(1000);
    await it.give({ type: 'pause', workOrderId: it.id });
    await it.change({ steps: [looping({ ...slow('work', 10), input: 'better' }), gate] });
    await it.change({ steps: [gate] });
    expect(status.safeParse(await it.status()).error).toBeUndefined();
  },
);

story('renaming a step that a rerun was going to reuse needs a yes to repeating it', async (it) => {
  const gate: StepSpec = { kind: 'approve', id: 'gate' };
  const publish: StepSpec = { kind: 'run', id: 'publish', needs: ['gate'] };
  const last = failsAfter(5000);
  await it.start({ steps: [gate, publish, last] });
  await it.give({ type: 'approve', workOrderId: it.id, step: 'gate' });
  await it.sleep(6000);
  await it.give({ type: 'rerun', workOrderId: it.id, reuse: true });
  await it.change({ steps: [gate, { ...publish, id: 'release', formerly: 'publish' }, last] });
  await it.give({ type: 'approve', workOrderId: it.id, step: 'gate' });
  await it.sleep(1000);
});

story('a second change leaves a member to the fan-out that has yet to open it', async (it) => {
  const each = { members: 2, parallel: 1 };
  const pause: StepSpec = { kind: 'wait', id: 'pause', needs: ['work'] };
  const version = (input: string, gate: string): Blueprint => ({
    steps: [
      { kind: 'branch', id: 'all', each, steps: [{ ...slow('work', 500), input }, pause] },
      { kind: 'approve', id: 'gate', keys: { approve: gate } },
    ],
  });
  await it.start(version('first', 'Go on?'));
  await it.sleep(6000);
  await it.change(version('second', 'Go on?'));
  await it.change(version('second', 'Sure?'));
  await it.sleep(6000);
});

story('a run that fails while an approved change is waiting saves its work and ends', async (it) => {
  const version = (input: string): Blueprint => ({
    workspace: 'branch',
    steps: [
      { ...slow('work', 5000), stop: 'finish', input },
      {
        kind: 'wait',
        id: 'soon',
        needs: [],
        timeoutMs: 2000,
        onFailure: 'fail',
        keys: { wait: { signal: 'go' } },
      },
    ],
  });
  await it.start(version('first'));
  await it.sleep(1000);
  await it.change(version('second'));
  expect((await it.status()).run.pendingChange).toBe('@change.1');
  await it.sleep(10_000);
  expect((await it.status()).run).toMatchObject({ state: 'FAILED', revision: 1 });
});

const openGate: StepSpec = { kind: 'approve', id: 'open' };
const failsSoon = failsAfter(5000);
const branch = (steps: StepSpec[], more: Partial<BranchSpec> = {}): StepSpec => ({
  kind: 'branch',
  id: 'part',
  steps,
  ...more,
});

story(
  'an external step that failed and was canceled waits for a human when its branch opens again',
  async (it) => {
    const version = (...more: StepSpec[]): Blueprint => ({
      steps: [
        branch([{ kind: 'run', id: 'publish', onFailure: 'hold' }, ...more], {
          timeoutMs: 3000,
          onFailure: 'continue',
        }),
        openGate,
      ],
    });
    it.simulation.climate.troubles = { ...NO_TROUBLES, stepFails: 1 };
    await it.start(version());
    await it.sleep(4000);
    it.simulation.climate.troubles = NO_TROUBLES;
    for (const added of [['one'], ['one', 'two']]) {
      await it.change(version(...added.map((id) => slow(id, 10))));
      await it.sleep(1000);
      expect((await it.status()).holds).toMatchObject([
        { step: 'part.publish', commands: [expect.stringContaining('--repeat'), expect.anything()] },
      ]);
      await it.sleep(4000);
    }
  },
);

story(
  'removing a finished external step, and later adding it under another name, needs a yes',
  async (it) => {
    const rest = [slow('other', 10), openGate];
    await it.start({ steps: [{ kind: 'run', id: 'publish' }, ...rest] });
    await it.sleep(1000);
    await it.change({ steps: rest });
    await it.change({ steps: [{ kind: 'run', id: 'release', formerly: 'publish' }, ...rest] });
    await it.sleep(1000);
  },
);

story('a rerun does not reuse the result of a step that a change has affected', async (it) => {
  const gate: StepSpec = { kind: 'approve', id: 'gate' };
  const rest = [{ ...slow('work', 10), needs: ['gate'] }, failsSoon];
  await it.start({ workspace: 'branch', steps: [gate, ...rest] });
  await it.sleep(500);
  await it.give({ type: 'approve', workOrderId: it.id, step: 'gate' });
  await it.sleep(6000);
  await it.give({ type: 'rerun', workOrderId: it.id, reuse: true });
  await it.change({ workspace: 'branch', steps: [{ ...gate, keys: { approve: 'Sure?' } }, ...rest] });
  await it.sleep(500);
  await it.give({ type: 'approve', workOrderId: it.id, step: 'gate' });
  await it.sleep(1000);
  expect((await it.status()).steps.find(({ path }) => path === 'work')).toMatchObject({
    attempts: 1,
    reusedFrom: undefined,
  });
});

story(
  'a step that a rerun inserts does not share the results of one that the run before inserted',
  async (it) => {
    const first = slow('first', 10);
    const rest = [failsSoon, slow('other', 10)];
    await it.start({ steps: rest });
    await it.change({ steps: [first, ...rest] });
    await it.sleep(6000);
    await it.give({ type: 'rerun', workOrderId: it.id });
    await it.sleep(1000);
    await it.change({ steps: [slow('second', 10), first, ...rest] });
    await it.sleep(1000);
    expect((await it.status()).steps.map(({ path }) => path).sort()).toEqual([
      'first',
      'other',
      'second',
      'soon',
    ]);
  },
);

story('a member that ended while paused is still paused when a change opens it again', async (it) => {
  const version = (...more: StepSpec[]): Blueprint => ({
    steps: [
      branch([{ ...slow('work', 1000), stop: 'finish' }, ...more], { each: { members: 2, parallel: 1 } }),
    ],
  });
  await it.start(version());
  await it.give({ type: 'pause', workOrderId: it.id, step: 'part[0]' });
  await it.sleep(2500);
  await it.change(version(slow('more', 10)));
  await it.sleep(5000);
  expect((await it.status()).steps).toContainEqual(
    expect.objectContaining({ path: 'part[0]', activity: 'paused' }),
  );
});

story('a branch that is held starts no rewind until it is retried', async (it) => {
  const version = (input: string, text: string): Blueprint => ({
    steps: [
      branch([{ ...slow('work', 10), input }], { clone: true, timeoutMs: 2000 }),
      { ...openGate, keys: { approve: text } },
    ],
  });
  await it.start(version('first', 'Go on?'));
  await it.sleep(1000);
  it.simulation.climate.troubles = { ...NO_TROUBLES, stepFails: 1 };
  await it.change(version('second', 'Go on?'));
  await it.sleep(3000);
  it.simulation.climate.troubles = NO_TROUBLES;
  expect((await it.status()).holds).toMatchObject([{ step: 'part' }]);
  await it.change(version('second', 'Sure?'));
  await it.sleep(1000);
});

story('what a replaced child wrote in the clone around it is taken back', async (it) => {
  const version = (input: string): Blueprint => ({
    workspace: 'branch',
    steps: [{ kind: 'workflow', id: 'child', child: { steps: [{ ...slow('work', 10), input }] } }, openGate],
  });
  await it.start(version('first'));
  await it.sleep(1000);
  await it.change(version('second'));
  await it.sleep(1000);
  expect((await it.status()).steps).toContainEqual(
    expect.objectContaining({ path: '@workspace', attempts: 2 }),
  );
});

story('a run that is failing offers no proposal to approve', async (it) => {
  const version = (input: string): Blueprint => ({
    steps: [{ ...slow('work', 10_000), stop: 'finish', input }, failsSoon],
  });
  await it.start(version('first'));
  await it.give({
    type: 'propose',
    workOrderId: it.id,
    ...it.simulation.scene.editedFiles(version('second')),
  });
  await it.sleep(6000);
  expect((await it.status()).gates).toEqual([]);
});

story(
  'a limit that a human has set on an agent which has yet to start outlasts a change elsewhere',
  async (it) => {
    const code: StepSpec = {
      kind: 'agent',
      id: 'code',
      needs: ['gate'],
      maxCost: 900_000,
      script: { calls: 8 },
    };
    const version = (input: string): Blueprint => ({
      steps: [{ kind: 'approve', id: 'gate' }, code, { ...slow('other', 10), input }],
    });
    await it.start(version('first'));
    await it.sleep(1000);
    await it.give({ type: 'limit', workOrderId: it.id, step: 'code', limits: { tokens: '100' } });
    await it.change(version('second'));
    await it.give({ type: 'approve', workOrderId: it.id, step: 'gate' });
    await it.sleep(5000);
    expect((await it.status()).holds).toMatchObject([{ reason: 'LIMIT', limit: { dimension: 'tokens' } }]);
  },
);

story(
  'renaming a step of a child that a rerun was going to reuse needs a yes to repeating it',
  async (it) => {
    const version = (step: StepSpec): Blueprint => ({
      steps: [
        openGate,
        { kind: 'workflow', id: 'child', needs: ['open'], child: { steps: [step] } },
        failsSoon,
      ],
    });
    await it.start(version({ kind: 'run', id: 'publish' }));
    await it.give({ type: 'approve', workOrderId: it.id, step: 'open' });
    await it.sleep(6000);
    await it.give({ type: 'rerun', workOrderId: it.id, reuse: true });
    await it.change(version({ kind: 'run', id: 'release', formerly: 'publish' }));
    await it.give({ type: 'approve', workOrderId: it.id, step: 'open' });
    await it.sleep(1000);
  },
);

story('a check that has yet to run is dropped when a change removes it', async (it) => {
  const version = (check: boolean): Blueprint => ({
    steps: [{ kind: 'run', id: 'publish', check, stop: 'interrupt', script: { workMs: 1000 } }],
  });
  await it.start(version(true));
  await it.sleep(1500);
  await it.give({ type: 'pause', workOrderId: it.id });
  await it.sleep(1000);
  await it.change(version(false));
  await it.give({ type: 'resume', workOrderId: it.id });
  await it.sleep(3000);
  expect((await it.status()).holds).toMatchObject([{ reason: 'UNKNOWN_EFFECT', evidence: undefined }]);
});

story("an agent's proposal does not keep open a branch that outlasts the run's failure", async (it) => {
  it.simulation.climate.troubles = { ...NO_TROUBLES, agentProposes: 1 };
  const code: StepSpec = { kind: 'agent', id: 'code', script: { calls: 1 } };
  await it.start({
    steps: [slow('first', 10), branch([code], { needs: ['first'], join: 'always' }), failsSoon],
  });
  await it.sleep(2000);
  expect((await it.status()).gates).toHaveLength(1);
  await it.sleep(6000);
  expect((await it.status()).run.state).toBe('FAILED');
});

story('a canceled child that a change starts again keeps its work, and saves its clone anew', async (it) => {
  const child: Blueprint = { workspace: 'branch', accept: { by: 'human' }, steps: [slow('work', 10)] };
  const version = (input: string): Blueprint => ({
    steps: [
      {
        kind: 'branch',
        id: 'outer',
        steps: [
          { kind: 'workflow', id: 'child', child },
          { ...slow('beside', 10), input },
        ],
      },
      openGate,
    ],
  });
  await it.start(version('first'));
  await it.sleep(1000);
  const operationOf = async (id: string): Promise<string> =>
    (await it.status()).steps.find(({ path }) => path === `outer.child.${id}`)!.operationId!;
  const [work, saving] = [await operationOf('work'), await operationOf('@result')];
  await it.give({ type: 'cancel', workOrderId: it.id, step: 'outer' });
  await it.sleep(1000);
  await it.change(version('second'));
  await it.sleep(1000);
  expect(await operationOf('work')).toBe(work);
  expect(await operationOf('@result')).not.toBe(saving);
});
