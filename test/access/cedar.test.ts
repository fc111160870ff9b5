import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { startHost } from '../../src/host/host.ts';
import { open, send } from '../api/http.ts';
import { projectFile } from '../support/docs.ts';
import { configure } from '../support/stores.ts';
import { gatesOf, PASSPHRASE, stepOf, World } from '../support/world.ts';
import { approval, decide, GATE, refused, Team } from './team.ts';

const guide = projectFile('docs/teams.md');
const [ROLES, NARROWING] = Array.from(guide.matchAll(/```cedar\n(.*?)```/gs), ([, text]) => text!) as [
  string,
  string,
];

function setPolicy({ home }: World, text: string | Uint8Array): void {
  writeFileSync(join(home, 'policy.cedar'), text);
  configure(home, 'policy: { cedar: policy.cedar }');
}

async function enforce({ world }: Team, text: string): Promise<void> {
  setPolicy(world, text);
  await world.restart();
}

test("the guide's rules, saved with a BOM and CRLF: four eyes, one step's decider, and a hidden work order", async () => {
  const team = await Team.create({ files: { 'child.yaml': 'steps: { go: { approve: "?" } }' } });
  const { owner, world } = team;
  const [manager, reader] = [
    await team.join('release-manager', 'approver'),
    await team.join('reader', 'viewer'),
  ];
  await enforce(team, `\uFEFF${ROLES}${NARROWING}`.replaceAll('\n', '\r\n'));

  const own = await team.run(owner.praxis, GATE);
  await refused(owner.decide(approval(own)), 'FORBIDDEN', 'Cedar policy does not allow that decision');
  await refused(decide(world.praxis, approval(own), { passphrase: PASSPHRASE }), 'FORBIDDEN');
  await refused(reader.praxis.work(own.id).pause(), 'FORBIDDEN');
  await own.pause();
  await own.resume();
  await manager.decide(approval(own));

  const started = (steps: object) => team.run(world.praxis, { steps });
  const gate = { approve: '?' };
  const [alone, members, parent] = [
    await started({ deploy: gate }),
    await started({ deploy: { each: '[1]', limits: { cost: '$1' }, steps: { go: gate } } }),
    await started({ deploy: { workflow: 'child.yaml' } }),
  ];
  const child = world.praxis.work(stepOf(await parent.status(), 'deploy').childWorkOrderId!);
  const lost = await started({ other: { run: 'exit 137' }, deploy: { run: 'exit 137' } });
  const limits = { cost: '5' };
  const reconcile = {
    type: 'reconcile',
    workOrderId: lost.id,
    steps: ['other', 'deploy'],
    applied: true,
    note: 'Seen.',
  } as const;
  for (const command of [
    approval(alone),
    approval(alone, 'deploy'),
    { type: 'reject', workOrderId: alone.id, reason: 'No.' } as const,
    approval(members, 'deploy[0].go'),
    approval(parent),
    approval(child, 'go'),
    { type: 'limit', workOrderId: members.id, step: 'deploy[0]', limits } as const,
    { type: 'limit', workOrderId: child.id, limits } as const,
    reconcile,
  ])
    await refused(owner.decide(command), 'FORBIDDEN');
  await owner.decide({ ...reconcile, steps: ['other'] });
  for (const work of [alone, members, child]) await manager.decide(approval(work));

  const sending = { at: team.url, token: reader.token };
  const changes = await open(sending, '/events');
  const payroll = await team.run(world.praxis, { name: 'payroll', steps: { sum: { run: 'echo 7' } } });
  const shown = await team.run(world.praxis, GATE);
  let heard = '';
  for await (const chunk of changes) if ((heard += chunk).includes(shown.id)) break;
  expect(heard).not.toContain(payroll.id);
  const listed = async ({ praxis } = reader) =>
    (await praxis.query({ type: 'list', filter: 'all', limit: 2 })).workOrders.map(
      ({ workOrderId }) => workOrderId,
    );
  expect([await listed(manager), await listed()]).toEqual([[shown.id, payroll.id], [shown.id]]);
  await refused(reader.praxis.work(payroll.id).status(), 'FORBIDDEN');
  const [{ attemptId }] = (await world.praxis.query({ type: 'logs', workOrderId: payroll.id })).logs;
  for (const path of [`/logs/${attemptId}`, `/events?workOrderId=${payroll.id}`])
    expect((await send(sending, path)).code).toBe('FORBIDDEN');
  await refused(reader.praxis.work('absent').status(), 'NOT_FOUND');
});

test('permitting all waives no decision, approver, scope or limit on agents', async () => {
  const team = await Team.create();
  const { owner, world } = team;
  const work = await team.run(world.praxis, {
    steps: { ...GATE.steps, legal: { approve: '?', approvers: ['counsel'] } },
  });
  const scoped = await team.token({ onlyWorkOrder: (await team.run(world.praxis, GATE)).id });
  const viewer = await team.token({ role: 'viewer' });
  await enforce(team, 'permit (principal, action, resource);');
  const agent = team.as(team.homeToken('agent'));
  const command = approval(work, 'gate');
  const proof = { challengeId: (await world.praxis.challenge(command)).challengeId, passphrase: PASSPHRASE };

  for (const praxis of [world.praxis, owner.praxis, viewer.praxis]) {
    await refused(praxis.command(command), 'HUMAN_REQUIRED');
    await refused(praxis.command({ type: 'user.invite', name: 'friend', role: 'owner' }), 'HUMAN_REQUIRED');
  }
  for (const praxis of [agent, scoped.praxis]) await refused(praxis.command(command, { proof }), 'FORBIDDEN');
  await refused(owner.decide(approval(work, 'legal')), 'NOT_AN_APPROVER');
  await refused(viewer.praxis.command({ type: 'user.recover', name: 'owner' }), 'FORBIDDEN');
  expect(gatesOf(await work.status())).toEqual(['gate', 'legal']);
  expect(gatesOf(await (await team.run(agent, GATE)).status())).toEqual(['@contract']);
  expect((await viewer.praxis.work(work.id).pause()).message).toContain('Paused');
});

test('a rule that fails denies, and is logged once; an empty policy leaves the home its way back', async () => {
  const team = await Team.create();
  const { world } = team;
  const work = await team.run(world.praxis, GATE);
  await enforce(
    team,
    `${ROLES} forbid (principal, action == Action::"pause", resource) when { 9223372036854775807 + 1 < 0 };`,
  );
  using logged = vi.spyOn(console, 'error').mockReturnValue();
  for (const _ of [1, 2]) await refused(work.pause(), 'FORBIDDEN', 'failed, which counts as a no');
  expect(logged.mock.calls.map(String)).toEqual([expect.stringContaining('overflow')]);
  expect((await work.status()).run.state).toBe('WAITING');

  const odd = await team.run(world.praxis, { name: 'a "quote" \\ 😀', ...GATE });
  await expect(world.praxis.work('\ud800').status()).rejects.toMatchObject({ code: 'NOT_FOUND' });
  expect((await odd.status()).name).toContain('quote');

  await enforce(team, '');
  await refused(work.status(), 'FORBIDDEN');
  expect(await team.audit()).not.toEqual([]);
  expect(await world.praxis.stop()).toBe(true);
});

test('a bad policy file is named with its line, and nothing starts', async () => {
  const world = await World.create({ separate: true });
  for (const [text, message] of [
    ['forbid (principal, action, resource) when { ; };', /policy\.cedar:3: /],
    ['forbid (principal, action == Action::"aprove", resource);', /policy\.cedar:3: .*aprove/],
    ['forbid (principal, action, resource) when { context.decison };', /policy\.cedar:3: .*decison/],
  ] as const) {
    setPolicy(
      world,
      `\uFEFF// 四つの目で見る、四つの目で見る、四つの目で見る、四つの目で見る\r\n${ROLES}${text}\n\n\n`,
    );
    await refused(startHost(world.home), 'INVALID_CONFIG', message);
  }
  setPolicy(world, Buffer.from(`${ROLES} // Gehälter`, 'latin1'));
  await refused(startHost(world.home), 'INVALID_CONFIG', 'utf-8');
  configure(world.home, 'policy: { cedar: absent.cedar }');
  await refused(startHost(world.home), 'INVALID_CONFIG', 'absent.cedar');
});
