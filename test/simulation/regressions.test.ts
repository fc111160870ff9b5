// Faults that the simulator has found, each told as a short story, since a seed's meaning changes with the generator.
// The oracles judge these as they do any history, and each has to end with every work order closed.

import { expect, test } from 'vitest';
import type { Command } from '../../src/protocol/commands.ts';
import { status, type Status } from '../../src/protocol/views.ts';
import { standingOrder } from './people/commands.ts';
import { simulate, type Simulation } from './simulation.ts';
import type { Blueprint, BranchSpec, StepSpec } from './workflows/blueprint.ts';
import { NO_TROUBLES, type Climate } from './world/climate.ts';

/** Chance still decides the small delays. */
const SEEDS = [1, 2, 3, 4, 5];

class Story {
  readonly simulation: Simulation;
  id = '';

  constructor(simulation: Simulation) {
    this.simulation = simulation;
  }

  async give(command: Command): Promise<string> {
    const reply = await this.simulation.client.give(command);
    if ('refusal' in reply) throw new Error(reply.message);
    return reply.result.workOrderId!;
  }

  async start(blueprint: Blueprint): Promise<void> {
    this.id = await this.give({ type: 'start', ...this.simulation.scene.files(blueprint), inputs: {} });
  }

  async change(blueprint: Blueprint): Promise<void> {
    await this.give({
      type: 'change',
      workOrderId: this.id,
      ...this.simulation.scene.editedFiles(blueprint),
    });
  }

  async status(): Promise<Status> {
    const answer = await this.simulation.client.query({ type: 'status', workOrderId: this.id });
    if ('refusal' in answer) throw new Error(answer.message);
    return answer.result;
  }

  sleep(ms: number): Promise<void> {
    return this.simulation.timeline.sleep(ms);
  }
}

function story(title: string, tell: (story: Story) => Promise<void>): void {
  test(title, async () => {
    for (const seed of SEEDS) {
      const climate: Climate = {
        troubles: NO_TROUBLES,
        storeLatencyMs: 0,
        workMs: 50,
        concurrency: { agent: 4, run: 4, call: 4 },
        notifies: false,
        snapshotAfterBytes: 0,
      };
      const { objections } = await simulate(seed, {
        climate,
        plot: (simulation) => tell(new Story(simulation)),
      });
      expect(objections).toEqual([]);
    }
  });
}

const slow = (id: string, workMs: number): StepSpec & { kind: 'run' } => ({
  kind: 'run',
  id,
  effect: 'idempotent',
  script: { workMs },
});
const childWithGate: StepSpec = {
  kind: 'workflow',
  id: 'child',
  child: { steps: [{ kind: 'approve', id: 'gate' }] },
};

story('a restart on a clock that has gone back raises two holds, and one resume lifts both', async (it) => {
  await it.start({ restart: 'human', steps: [slow('work', 5000)] });
  it.simulation.machine.crash();
  it.simulation.machine.jumpClock(-180_000);
  const { holds } = await it.status();
  expect(holds.map(({ reason }) => reason).sort()).toEqual(['CLOCK_UNCERTAIN', 'RESTART']);
  await it.give({ type: 'resume', workOrderId: it.id });
  expect((await it.status()).run.state).toBe('RUNNING');
});

story("a parent's explanation leads to a child that is paused", async (it) => {
  await it.start({ steps: [{ kind: 'workflow', id: 'child', child: { steps: [slow('work', 1000)] } }] });
  await it.give({ type: 'pause', workOrderId: `${it.id}-1` });
});

story(
  'a step that was admitted confined stays so, when a waiver comes before its commit lands',
  async (it) => {
    await it.start({
      sandbox: true,
      steps: [slow('first', 1000), { kind: 'run', id: 'second', needs: ['first'] }],
    });
    const command = { type: 'resume', workOrderId: it.id, unconfined: true } as const;
    await it.sleep(1500);
    it.simulation.machine.failCommitsFor(1000);
    // The human looks before the store fails, and decides while the admission of `second` is being tried again.
    await it.simulation.client.give(command, () => it.sleep(700));
  },
);

story('a step that is stopping asks for no more time under an "active" limit', async (it) => {
  await it.start({
    limits: { active: 800 },
    steps: [{ ...slow('work', 5000), script: { workMs: 5000, stopMs: 1000 } }],
  });
  await it.give({ type: 'cancel', workOrderId: it.id });
  await it.sleep(2000);
  expect(it.simulation.witness.commits).toBeLessThan(10);
});

story('resuming a parent writes nothing into a child that closed while paused', async (it) => {
  await it.start({ steps: [{ ...childWithGate, timeoutMs: 1000 }] });
  await it.give({ type: 'pause', workOrderId: `${it.id}-1` });
  await it.sleep(3000);
  await it.give({ type: 'resume', workOrderId: it.id });
});

story('a limit on tokens binds an agent that was running when it was set', async (it) => {
  await it.start({ steps: [{ kind: 'agent', id: 'code', script: { calls: 30, workMs: 1000 } }] });
  await it.sleep(500);
  await it.give({ type: 'limit', workOrderId: it.id, limits: { tokens: '3000' } });
  await it.sleep(40_000);
  expect((await it.status()).holds).toMatchObject([{ reason: 'LIMIT', limit: { dimension: 'tokens' } }]);
});

story("a superseded coordinator does not spin on its successor's timer", async (it) => {
  const { machine } = it.simulation;
  await it.start({ steps: [{ kind: 'approve', id: 'gate', timeoutMs: 5000 }] });
  const other = it.id;
  await it.start({ steps: [{ kind: 'approve', id: 'gate', timeoutMs: 1000 }] });
  await it.sleep(2000);
  machine.usurp();
  await it.give({ type: 'cancel', workOrderId: other });
  await it.give({ type: 'retry', workOrderId: it.id, step: 'gate' });
  machine.failCommitsFor(6000);
  await it.sleep(10_000);
});

story('the engine is not idle while the commit of its last result is being tried again', async (it) => {
  const { machine } = it.simulation;
  await it.start({ steps: [slow('work', 500)] });
  machine.failCommitsFor(10_000);
  await it.sleep(5000);
  expect(await machine.call((engine) => engine.isIdle())).toBe(false);
});

story('a rerun on a clock that has gone back is held before it times anything', async (it) => {
  const { machine } = it.simulation;
  await it.start({ steps: [{ kind: 'approve', id: 'gate', timeoutMs: 1000, onFailure: 'fail' }] });
  await it.sleep(3000);
  machine.jumpClock(-180_000);
  await it.give({ type: 'rerun', workOrderId: it.id });
  machine.jumpClock(180_000);
  expect(await it.status()).toMatchObject({ gates: [], holds: [{ reason: 'CLOCK_UNCERTAIN' }] });
});

const looping = (step: StepSpec, more: Partial<BranchSpec> = {}): StepSpec => ({
  kind: 'branch',
  id: 'again',
  loop: { max: 2 },
  steps: [step],
  ...more,
});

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

story('a closed child stays confined when its parent is waived', async (it) => {
  await it.start({ sandbox: true, steps: [{ ...childWithGate, timeoutMs: 1000 }] });
  await it.sleep(3000);
  await it.give({ type: 'resume', workOrderId: it.id, unconfined: true });
  const answer = await it.simulation.client.query({ type: 'status', workOrderId: `${it.id}-1` });
  expect(answer).toMatchObject({ result: { state: 'CLOSED', confined: true } });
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
  const last: StepSpec = {
    kind: 'wait',
    id: 'last',
    timeoutMs: 5000,
    onFailure: 'fail',
    keys: { wait: { signal: 'go' } },
  };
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

story('a schedule can be removed while a hold keeps it from starting', async (it) => {
  const child: Blueprint = { steps: [slow('work', 10)] };
  it.id = await it.give({
    type: 'schedule',
    ...it.simulation.scene.files(child, standingOrder(child, {}, false)),
    inputs: {},
    schedule: { timing: { everyMs: 25_000 }, overlap: 'skip', catchUp: 'once' },
    limits: {},
  });
  await it.give({ type: 'cancel', workOrderId: it.id, step: 'tick' });
  it.simulation.machine.jumpClock(-180_000);
  await it.give({ type: 'rerun', workOrderId: it.id });
  await it.give({ type: 'unschedule', workOrderId: it.id });
  await it.give({ type: 'resume', workOrderId: it.id });
  await it.sleep(1000);
  expect(await it.status()).toMatchObject({ state: 'CLOSED', schedule: { ticks: 0 } });
});
