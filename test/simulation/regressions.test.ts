// Faults that the simulator has found, other than in changes.

import { expect } from 'vitest';
import { standingOrder } from './people/commands.ts';
import { failsAfter, slow, story } from './story.ts';
import type { Blueprint, StepSpec } from './workflows/blueprint.ts';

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

story('a closed child stays confined when its parent is waived', async (it) => {
  await it.start({ sandbox: true, steps: [{ ...childWithGate, timeoutMs: 1000 }] });
  await it.sleep(3000);
  await it.give({ type: 'resume', workOrderId: it.id, unconfined: true });
  const answer = await it.simulation.client.query({ type: 'status', workOrderId: `${it.id}-1` });
  expect(answer).toMatchObject({ result: { state: 'CLOSED', confined: true } });
});

story('a schedule has one run, so that no tick of it fires again', async (it) => {
  const child: Blueprint = { steps: [slow('work', 10)] };
  it.id = await it.give({
    type: 'schedule',
    ...it.simulation.scene.files(child, standingOrder(child, {}, false)),
    inputs: {},
    schedule: { timing: { everyMs: 25_000 }, overlap: 'skip', catchUp: 'once' },
    limits: {},
  });
  await it.sleep(30_000);
  await expect(it.give({ type: 'cancel', workOrderId: it.id, step: 'tick' })).rejects.toThrow(
    `praxis schedule remove ${it.id}`,
  );
  await expect(it.give({ type: 'rerun', workOrderId: it.id })).rejects.toThrow('is a schedule');
  await it.give({ type: 'unschedule', workOrderId: it.id });
  await it.sleep(1000);
  expect(await it.status()).toMatchObject({ state: 'CLOSED', schedule: { ticks: 1 } });
});

story('an approval holds for what comes after a branch with a clone and a gate of its own', async (it) => {
  const apart: StepSpec = {
    kind: 'branch',
    id: 'apart',
    needs: ['gate'],
    clone: true,
    steps: [{ kind: 'approve', id: 'inner' }],
  };
  await it.start({
    steps: [{ kind: 'approve', id: 'gate' }, apart, { kind: 'run', id: 'publish', needs: ['apart'] }],
  });
  await it.give({ type: 'approve', workOrderId: it.id, step: 'gate' });
  await it.sleep(1000);
  it.simulation.machine.outside.edit('/repositories/0');
  await it.give({ type: 'approve', workOrderId: it.id, step: 'apart.inner' });
  await it.sleep(1000);
  expect((await it.status()).gates).toMatchObject([{ step: 'publish' }]);
});

story(
  'a coordinator that loses its store while it fetches a secret does not start the step',
  async (it) => {
    await it.start({
      steps: [{ kind: 'run', id: 'publish', secret: true, check: true, script: { workMs: 1000 } }],
    });
    it.simulation.machine.usurp();
    await it.sleep(5000);
  },
  // Only some coordinators have a source of secrets.
  Array.from({ length: 30 }, (_, seed) => seed),
);

story('a run saves its work and ends when it fails while a rejected gate waits to redo', async (it) => {
  await it.start({
    workspace: 'branch',
    steps: [
      slow('first', 10),
      { kind: 'approve', id: 'gate', needs: ['first'], redo: 'first' },
      { ...slow('lasting', 5000), needs: ['first'], stop: 'finish' },
      failsAfter(3000),
    ],
  });
  await it.sleep(1000);
  await it.give({ type: 'reject', workOrderId: it.id, step: 'gate', reason: 'again' });
  await it.sleep(15_000);
  expect((await it.status()).run.state).toBe('FAILED');
});

story('a rerun from a file that renames a finished external step needs a yes to repeating it', async (it) => {
  const soon = failsAfter(3000);
  await it.start({ steps: [{ kind: 'run', id: 'publish' }, soon] });
  await it.sleep(4000);
  const replacement = it.simulation.scene.files({
    steps: [{ kind: 'run', id: 'release', formerly: 'publish' }, soon],
  });
  await it.give({ type: 'rerun', workOrderId: it.id, replacement, reuse: true });
  await it.sleep(1000);
});

story('only an approver releases restored work, though no step is named', async (it) => {
  const { client, machine, scene } = it.simulation;
  await it.give({ type: 'user.invite', name: 'bob', role: 'operator' });
  await it.start({ steps: [childWithGate] });
  machine.restore();
  const release = { workOrderId: it.id, steps: [], applied: false, note: 'I looked' };
  const reply = await client.as(scene.team[0]!).give({ type: 'reconcile', ...release });
  expect(reply).toMatchObject({ refusal: 'FORBIDDEN' });
});
