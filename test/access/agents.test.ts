// Work that an agent's token starts or proposes.

import { existsSync } from 'node:fs';
import { expect, test } from 'vitest';
import type { Command, Work } from '../../src/index.ts';
import { edit, hear, line } from '../support/changes.ts';
import { gatesOf, git, type World } from '../support/world.ts';
import { approval, DAY, refused, Team } from './team.ts';

const note = (world: World, text: string) => `echo ${text} >> '${world.cwd}/ledger'`;

async function withAgent(git = false) {
  const team = await Team.create({ git });
  return { team, world: team.world, agent: team.as(team.homeToken('agent')) };
}

async function expectNothingRan(world: World, work: Work) {
  await work.wait();
  expect(await world.history(work, 'attempt.started')).toEqual([]);
  expect([world.ledger(), existsSync(`${world.praxis.home.workspaces}/${work.id}`)]).toEqual([[], false]);
  expect(git(world.cwd, 'branch', '--list', 'praxis/*')).toBe('');
}

test('nothing of it runs before a human approves its contract, whatever an operator tries', async () => {
  const { team, world, agent } = await withAgent(true);
  const workflow = {
    workspace: 'branch',
    setup: note(world, 'setup'),
    steps: { a: { run: note(world, 'step') } },
  };
  const work = world.praxis.work((await team.run(agent, workflow)).id);
  const workOrderId = work.id;
  expect(await work.status()).toMatchObject({
    startedBy: 'agent',
    gates: [{ step: '@contract', kind: 'contract' }],
  });

  await work.pause();
  await work.resume();
  await work.signal('go');
  await world.restart();
  const other = { ...workflow, steps: { b: { run: note(world, 'other') } } };
  for (const command of [
    { type: 'rerun', workOrderId },
    { type: 'retry', workOrderId, step: '@contract' },
    { type: 'cancel', workOrderId, step: '@contract' },
    await edit(world, work, other, 'propose'),
  ] as Command[])
    await expect(world.praxis.command(command)).rejects.toMatchObject({
      code: expect.stringMatching(/WRONG_STATE|NOT_FOUND/),
    });
  await refused(agent.query({ type: 'diff', workOrderId }), 'WRONG_STATE', 'contract');
  await team.owner.decide({ type: 'limit', workOrderId, limits: { cost: '9' } });
  await expectNothingRan(world, work);

  const { material } = await world.praxis.challenge(approval(work));
  expect(material.sections.find(({ format }) => format === 'code')!.text).toContain(note(world, 'setup'));
  await team.owner.decide(approval(work));
  expect((await work.wait()).disposition).toBe('COMPLETED');
  expect(world.ledger()).toEqual(['setup', 'step']);
});

test('rejecting cancels it, and neither that nor running out of time opens a way through rerun', async () => {
  const { team, world, agent } = await withAgent(true);
  const steps = { a: { run: note(world, 'step') } };
  const [rejected, late] = [
    await team.run(agent, { steps }),
    await team.run(agent, { limits: { elapsed: '1h' }, steps }),
  ];
  await team.owner.decide({ type: 'reject', workOrderId: rejected.id, reason: 'No.' });
  expect((await rejected.wait()).disposition).toBe('CANCELED');
  await world.restart(DAY / 2);
  for (const work of [rejected, late]) {
    await refused(world.praxis.command({ type: 'rerun', workOrderId: work.id }), 'WRONG_STATE');
    await expectNothingRan(world, work);
  }
});

test("the agent's environment and credentials are ignored, and the approver's count", async () => {
  const { team, world } = await withAgent();
  const { praxis: agent } = await team.token({ kind: 'AGENT', name: 'assistant' });
  const show = { run: 'echo "$PATH" >> ledger; [ "$KEY" = human ] && echo lent >> ledger', secrets: ['KEY'] };
  const { definition, origin } = await world.prepared({ steps: { show } });
  const start = {
    type: 'start',
    definition,
    origin: { ...origin, env: { PATH: '/chosen' } },
    inputs: {},
  } as const;
  const started = async () =>
    world.praxis.work((await agent.command(start, { credentials: { KEY: 'agent' } })).workOrderId!);

  const unlent = await started();
  await team.owner.decide(approval(unlent));
  expect(await unlent.wait()).toMatchObject({
    startedBy: 'agent:assistant',
    holds: [{ reason: 'CREDENTIAL_REQUIRED' }],
  });

  const lent = await started();
  const { challengeId } = await world.praxis.challenge(approval(lent));
  const proof = { challengeId, session: await team.owner.session() };
  await world.praxis.command(approval(lent), { proof, credentials: { KEY: 'human' } });
  await lent.wait();
  expect(world.ledger()).toEqual([process.env.PATH, 'lent']);
});

test('its proposal waits for a human, even under a rule that lets steps add to a run', async () => {
  const { team, world, agent } = await withAgent();
  const workflow = {
    changes: { auto: 'true' },
    steps: { hear: hear(), last: line('last', { needs: 'hear' }) },
  };
  const { work } = await world.run(workflow);
  await agent.command(
    await edit(world, work, { ...workflow, steps: { ...workflow.steps, more: line('more') } }, 'propose'),
  );
  expect([gatesOf(await work.wait()), world.ledger()]).toEqual([['@change.1'], []]);
  await team.owner.decide(approval(work));
  await work.wait();
  expect(world.ledger()).toEqual(['more']);
});

test("twenty of an agent's refusals are recorded in a day", async () => {
  const { team, world, agent } = await withAgent();
  const { work } = await world.run({ steps: { hear: hear() } });
  const recorded = async () => (await team.audit()).filter(({ by }) => by === 'agent');
  for (let tries = 0; tries < 25; tries++)
    await refused(agent.work(work.id).cancel(), 'FORBIDDEN', 'Ask a human');
  const entry = { action: 'cancel', text: expect.stringContaining(work.id) };
  expect(await recorded()).toMatchObject(Array(20).fill(entry));
  world.moveClock(DAY);
  await refused(agent.command(approval(work)), 'FORBIDDEN');
  expect((await recorded())[0]).toMatchObject({ action: 'approve' });
});

test('only twenty of its work orders wait at a time, however quickly it asks', async () => {
  const { team, world, agent } = await withAgent();
  const start = () => team.run(agent, { steps: { a: line('a') } });
  const starts = await Promise.allSettled(Array.from({ length: 25 }, start));
  const started = starts.flatMap((one) => (one.status === 'fulfilled' ? [one.value] : []));
  expect(started).toHaveLength(20);
  await expect(start()).rejects.toMatchObject({ code: 'THROTTLED' });
  await world.praxis.work(started[0]!.id).cancel();
  await start();
});
