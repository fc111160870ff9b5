import { hash } from 'node:crypto';
import { globSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import type { Command } from '../../src/index.ts';
import { eventually, gatesOf, PASSPHRASE, World } from '../support/world.ts';
import { approval, DAY, decide, GATE, MINUTE, Person, refused, Team, whoIs } from './team.ts';

describe('what works once', () => {
  test('the setup challenge makes one owner, and only for the home', async () => {
    const world = await World.create();
    const team = new Team(world);
    await refused(team.nobody.signIn({ type: 'passphrase', passphrase: PASSPHRASE }), 'NOT_ENROLLED');
    await refused(team.as(team.homeToken('agent')).challenge({ type: 'enroll' }), 'FORBIDDEN');
    await refused(world.praxis.challenge({ type: 'enroll', name: 'Operator' }), 'INVALID_INPUT', 'taken');
    const invite = { type: 'user.invite', name: 'first', role: 'owner' } as const;
    await refused(decide(world.praxis, invite, { newPassphrase: PASSPHRASE }), 'NOT_ENROLLED');

    const page = team.as(await team.follow(world.praxis));
    const enroll = { type: 'enroll', name: 'lead' } as const;
    const proofs = [];
    for (const newPassphrase of ['the first phrase', 'the second phrase', 'the third phrase'])
      proofs.push({ challengeId: (await page.challenge(enroll)).challengeId, newPassphrase });
    const raced = await Promise.allSettled(
      proofs.slice(0, 2).map((proof) => page.command(enroll, { proof })),
    );
    expect(raced.map(({ status }) => status).toSorted()).toEqual(['fulfilled', 'rejected']);
    await refused(page.command(enroll, { proof: proofs[2] }), 'VERIFICATION_FAILED');
    const { newPassphrase: passphrase } = proofs[raced.findIndex(({ status }) => status === 'fulfilled')]!;
    expect((await team.nobody.signIn({ type: 'passphrase', passphrase })).principal.name).toBe('lead');
  });

  test('an invitation, also across a restart and when two bring it at once', async () => {
    const team = await Team.create();
    const code = await team.invitation('reviewer', 'approver');
    await refused(team.invitation('Reviewer', 'owner'), 'INVALID_INPUT', 'taken');
    await team.world.restart();
    const redeem = (newPassphrase: string) => team.nobody.signIn({ type: 'invitation', code, newPassphrase });
    await refused(redeem('short'), 'INVALID_INPUT');
    const raced = await Promise.allSettled([redeem('the first phrase'), redeem('the second phrase')]);
    expect(raced.toSorted((a, b) => a.status.localeCompare(b.status))).toMatchObject([
      { value: { principal: { name: 'reviewer', role: 'approver' } } },
      { reason: { code: 'VERIFICATION_FAILED' } },
    ]);
    await team.world.restart();
    await refused(redeem('the third phrase'), 'VERIFICATION_FAILED');
  });

  test('a link, which gives no more than its maker has, proves no human, and ends with its token', async () => {
    const team = await Team.create();
    const { nobody, owner } = team;
    const work = await team.run(owner.praxis, GATE);
    const link = { type: 'link', code: await team.linkCode(owner.praxis) } as const;
    await refused(owner.praxis.verify(link), 'INVALID_INPUT');
    const { token, session } = await nobody.signIn(link);
    expect(session).toBeUndefined();
    await refused(nobody.signIn(link), 'UNAUTHENTICATED', 'used or expired');
    await refused(team.as(token).command(approval(work)), 'HUMAN_REQUIRED');

    const service = await team.token({ role: 'viewer', onlyWorkOrder: work.id, lifeMs: 60 * MINUTE });
    const { tokenId, ...rights } = await whoIs(service.praxis);
    const first = team.as(await team.follow(service.praxis));
    const second = team.as(await team.follow(first));
    const code = await team.linkCode(second);
    expect(await whoIs(second)).toMatchObject(rights);
    await owner.praxis.command({ type: 'token.revoke', tokenId: tokenId! });
    for (const linked of [first, second]) await refused(whoIs(linked), 'UNAUTHENTICATED');
    await refused(nobody.signIn({ type: 'link', code }), 'UNAUTHENTICATED');

    let latest = '';
    for (let links = 0; links < 55; links++) latest = await team.follow(owner.praxis);
    expect((await whoIs(team.as(latest))).name).toBe('owner');
    expect((await team.as(latest).query({ type: 'tokens' })).tokens.length).toBeLessThanOrEqual(51);
  });
});

test('links, sessions, challenges, sign-ins, invitations and tokens each expire in their time', async () => {
  const team = await Team.create();
  const { nobody, owner, world } = team;
  const command = { type: 'user.recoveryCode' } as const;
  const [early, late] = [await team.invitation('early', 'viewer'), await team.invitation('late', 'viewer')];
  const { praxis: service } = await team.token();
  const link = { type: 'link', code: await team.linkCode(owner.praxis) } as const;
  const [session, { challengeId }] = [await owner.session(), await owner.praxis.challenge(command)];
  const reach = (ms: number) => world.moveClock(ms - world.offsetMs);

  reach(5 * MINUTE);
  await refused(nobody.signIn(link), 'UNAUTHENTICATED');
  await refused(decide(owner.praxis, command, { session }), 'VERIFICATION_FAILED');
  reach(DAY / 2);
  await refused(
    owner.praxis.command(command, { proof: { challengeId, session: await owner.session() } }),
    'CHALLENGE_INVALID',
  );
  await world.restart();
  expect((await whoIs(owner.praxis)).name).toBe('owner');
  reach(DAY);
  await refused(whoIs(owner.praxis), 'UNAUTHENTICATED');
  reach(6.9 * DAY);
  await new Person(team, 'early').redeem(early);
  reach(7 * DAY);
  await refused(new Person(team, 'late').redeem(late), 'VERIFICATION_FAILED', 'expired');
  reach(29.9 * DAY);
  expect((await whoIs(service)).name).toBe('service:ci');
  reach(30 * DAY);
  await refused(whoIs(service), 'UNAUTHENTICATED');
  expect((await world.praxis.query({ type: 'tokens' })).tokens).toEqual([]);
});

describe('managing users', () => {
  test.for<Command>([
    { type: 'user.remove', name: 'deputy' },
    { type: 'user.assign', name: 'deputy', role: 'viewer' },
    { type: 'user.reset', name: 'deputy' },
  ])('$type ends sign-ins, sessions, tokens and invitations at once, and for good', async (command) => {
    const team = await Team.create();
    const { world } = team;
    const deputy = await team.join('deputy', 'owner');
    const work = await team.run(world.praxis, GATE);
    const [made, other] = [await team.token({}, deputy), await team.token()];
    const code = await team.invitation('friend', 'owner', undefined, deputy);
    const session = await deputy.session();
    const { secret } = await team.owner.decide(command);

    await refused(decide(world.praxis, approval(work), { session }), 'VERIFICATION_FAILED');
    for (const _ of ['before a restart', 'after it']) {
      for (const { praxis } of [deputy, made]) await refused(whoIs(praxis), 'UNAUTHENTICATED');
      await refused(new Person(team, 'friend').redeem(code), 'VERIFICATION_FAILED');
      expect((await whoIs(other.praxis)).name).toBe('service:ci');
      await world.restart();
    }
    if (command.type === 'user.assign')
      await refused((await deputy.signIn()).decide(approval(work)), 'FORBIDDEN');
    else await refused(deputy.signIn(), 'VERIFICATION_FAILED');
    if (command.type === 'user.reset')
      expect((await whoIs((await new Person(team, 'deputy').redeem(secret!)).praxis)).role).toBe('owner');
  });

  test('the last owner who can decide stays, also when two step down at once', async () => {
    const team = await Team.create();
    const { owner } = team;
    const code = await team.invitation('deputy', 'owner');
    for (const command of [
      { type: 'user.remove' },
      { type: 'user.reset' },
      { type: 'user.assign', role: 'approver' },
    ] as const)
      await refused(owner.decide({ ...command, name: 'owner' }), 'WRONG_STATE', 'only owner');

    const deputy = await new Person(team, 'deputy').redeem(code);
    await Promise.allSettled(
      [owner, deputy].map((person) => person.decide({ type: 'user.remove', name: person.name })),
    );
    expect((await team.world.praxis.query({ type: 'users' })).users).toMatchObject([{ role: 'owner' }]);
  });

  test('each sees and ends only what is their own, and nobody takes another name', async () => {
    const team = await Team.create();
    const reader = await team.join('reader', 'viewer');
    const { praxis: first, token } = reader;
    await reader.signIn();
    await team.token();
    expect((await first.query({ type: 'users' })).users).toMatchObject([
      { name: 'reader', methods: ['passkey'] },
    ]);
    const { tokens } = await first.query({ type: 'tokens' });
    expect(tokens.map(({ name }) => name)).toEqual(['reader', 'reader', 'reader']);
    await reader.praxis.command({ type: 'token.revoke', tokenId: (await whoIs(team.as(token))).tokenId! });
    await refused(whoIs(first), 'UNAUTHENTICATED');
    for (const name of ['counsel', 'owner']) {
      const proof = { session: await reader.session(), newPassphrase: PASSPHRASE, user: 'reader' };
      await refused(decide(reader.praxis, { type: 'enroll', name }, proof), 'INVALID_INPUT', 'invitation');
    }
  });

  test('a challenge serves only the terms that it showed', async () => {
    const { owner } = await Team.create();
    const shown = {
      type: 'token.create',
      name: 'ci',
      kind: 'AGENT',
      role: 'viewer',
      lifeMs: DAY + 1,
    } as const;
    const proof = {
      challengeId: (await owner.praxis.challenge(shown)).challengeId,
      session: await owner.session(),
    };
    for (const other of [
      { name: 'cd' },
      { kind: 'SERVICE' },
      { role: 'operator' },
      { lifeMs: 2 * DAY },
    ] as const)
      await refused(owner.praxis.command({ ...shown, ...other }, { proof }), 'STALE_MATERIAL');
    expect((await owner.praxis.command(shown, { proof })).secret).toMatch(/^praxis_/);
    await refused(owner.praxis.command(shown, { proof }), 'CHALLENGE_INVALID');
  });
});

describe('a lost credential', () => {
  test('is replaced with the latest recovery code, once', async () => {
    const team = await Team.create();
    const { owner, nobody } = team;
    const make = async () => (await owner.decide({ type: 'user.recoveryCode' })).secret!;
    const [earlier, latest] = [await make(), await make()];
    await team.world.restart(400 * DAY);
    await refused(new Person(team, 'owner').redeem(earlier), 'VERIFICATION_FAILED');
    expect((await whoIs((await new Person(team, 'owner').redeem(latest)).praxis)).role).toBe('owner');
    await refused(new Person(team, 'owner').redeem(latest), 'VERIFICATION_FAILED');
    await refused(owner.signIn(), 'VERIFICATION_FAILED');
    await refused(nobody.signIn({ type: 'passphrase', passphrase: PASSPHRASE }), 'VERIFICATION_FAILED');
  });

  test('is replaced from the home after three announced days, unless its owner is verified first', async () => {
    const team = await Team.create({
      config: 'notify: cat >> ../project/notices; echo >> ../project/notices',
    });
    const { owner, world } = team;
    const ask = async () => (await world.praxis.command({ type: 'user.recover', name: 'owner' })).secret!;
    const voided = await ask();
    await eventually(() => expect(world.ledger('notices').join()).toContain('can be replaced from'));
    expect((await owner.praxis.query({ type: 'users' })).users[0]!.recoveryFrom).toBeGreaterThan(Date.now());
    await owner.session();
    await world.restart(3 * DAY);
    await refused(new Person(team, 'owner').redeem(voided), 'VERIFICATION_FAILED');

    const code = await ask();
    await world.restart(2.9 * DAY);
    await refused(new Person(team, 'owner').redeem(code), 'WRONG_STATE', 'works from');
    world.moveClock(0.1 * DAY);
    await new Person(team, 'owner').redeem(code);
    await refused(owner.signIn(), 'VERIFICATION_FAILED');
    expect((await team.audit()).map(({ by, action }) => `${by} ${action}`).slice(0, 4)).toEqual([
      'owner enroll',
      'operator user.recover',
      'owner user.recover',
      'operator user.recover',
    ]);
  });
});

test('any one of the approvers decides, and the record says who, how, through what and on what', async () => {
  const team = await Team.create({ git: true });
  const { owner, world } = team;
  const [counsel, auditor] = [await team.join('counsel', 'approver'), await team.join('auditor', 'approver')];
  const intern = await team.join('intern', 'operator');
  const gate = { needs: 'draft', approve: 'Sign?', approvers: ['counsel', 'auditor', 'intern'] };
  const draft = { run: 'echo the draft; echo private terms > terms' };
  const work = await team.run(intern.praxis, { workspace: 'branch', steps: { draft, a: gate, b: gate } });
  await refused(owner.decide(approval(work, 'a')), 'NOT_AN_APPROVER', 'counsel or auditor');
  await refused(decide(world.praxis, approval(work, 'a'), { passphrase: PASSPHRASE }), 'NOT_AN_APPROVER');
  await refused(intern.decide(approval(work, 'a')), 'FORBIDDEN', 'role: operator');
  expect(gatesOf(await work.status())).toEqual(['a', 'b']);

  const { material, materialDigest } = await counsel.praxis.challenge(approval(work, 'a'));
  await counsel.decide(approval(work, 'a'));
  await decide((await team.token()).praxis, approval(work, 'b'), { session: await auditor.session() });
  await work.wait();
  await world.restart();
  expect((await world.history(work, 'human.decided')).map(({ event }) => event)).toMatchObject([
    { by: 'counsel', via: 'counsel', method: 'passkey', command: 'approve', materialDigest },
    { by: 'auditor', via: 'service:ci', method: 'passkey', command: 'approve' },
  ]);
  const recorded = (workOrderId: string | undefined, digest: string, { praxis } = intern) =>
    praxis.query({ type: 'material', workOrderId, materialDigest: digest });
  expect(material.diffs[0]!.diff).toContain('+private terms');
  const sealed = hash('sha256', material.diffs[0]!.diff);
  expect(await recorded(work.id, materialDigest)).toEqual({
    ...material,
    diffs: [{ ...material.diffs[0], diff: sealed, uncommitted: sealed }],
  });
  await refused(recorded((await team.run(world.praxis, GATE)).id, materialDigest), 'NOT_FOUND');

  const invitation = (await team.audit()).find(({ text }) => text.startsWith('Invited intern'))!;
  expect(invitation).toMatchObject({ by: 'owner', action: 'user.invite', method: 'passkey' });
  expect((await recorded(undefined, invitation.materialDigest!, owner)).title).toBe(
    'Invite intern as operator?',
  );
  await refused(recorded('.', invitation.materialDigest!), 'NOT_FOUND');
});

test('no passphrase, token, code or session is in any file of the home, its log included', async () => {
  const team = await Team.create({ separate: true, database: false });
  const { owner, nobody, world } = team;
  const invitation = await team.invitation('reviewer', 'approver');
  const joined = await nobody.signIn({
    type: 'invitation',
    code: invitation,
    newPassphrase: 'another phrase',
  });
  const work = await team.run(owner.praxis, GATE);
  await refused(
    decide(world.praxis, approval(work), { passphrase: 'a wrong phrase' }),
    'VERIFICATION_FAILED',
  );
  const { token } = await team.token();
  const secrets = [
    PASSPHRASE,
    'another phrase',
    'a wrong phrase',
    invitation,
    joined.token,
    joined.session,
    owner.token,
    token,
    await team.linkCode(owner.praxis),
    await team.follow(world.praxis),
    (await decide(world.praxis, approval(work), { passphrase: PASSPHRASE })).session,
    (await owner.decide({ type: 'user.recoveryCode' })).secret,
    (await world.praxis.command({ type: 'user.recover', name: 'owner' })).secret,
  ];
  const files = globSync('**', { cwd: world.home }).filter((name) =>
    statSync(join(world.home, name)).isFile(),
  );
  expect(files).toEqual(expect.arrayContaining(['praxis.db-wal', 'coordinator.log']));
  const stored = files.map((name) => readFileSync(join(world.home, name), 'latin1')).join();
  expect(stored).toContain('Invited reviewer');
  expect(secrets.filter((secret) => stored.includes(secret ?? ''))).toEqual([]);

  await world.kill();
  await world.praxis.capabilities();
  expect((await whoIs(team.as(token))).name).toBe('service:ci');
});

test("only a gate's approvers may pass files that have changed since it", async () => {
  const team = await Team.create({ git: true });
  const other = await team.join('other', 'owner');
  const { world } = team;
  const { work } = await world.run({
    steps: {
      review: { approve: 'Good?', approvers: ['owner'] },
      edit: { needs: 'review', run: 'echo x > changed', effect: 'workspace' },
      ship: { needs: 'edit', run: 'echo posted >> ledger' },
    },
  });
  const approve = { type: 'approve', workOrderId: work.id } as const;
  await refused(other.decide(approve), 'NOT_AN_APPROVER');
  await team.owner.decide(approve);
  expect(gatesOf(await work.wait())).toEqual(['ship']);
  await refused(other.decide(approve), 'NOT_AN_APPROVER');
  await team.owner.decide(approve);
  await work.wait();
  expect(world.ledger()).toEqual(['posted']);
});

test("only a gate's approvers may pass files that have changed a second time", async () => {
  const team = await Team.create({ git: true });
  const other = await team.join('other', 'owner');
  const { work } = await team.world.run({
    steps: {
      review: { approve: 'Good?', approvers: ['owner'] },
      edit: { needs: 'review', run: 'echo x > changed', effect: 'workspace' },
      stage: { needs: 'edit', run: 'echo staged >> ledger' },
      ship: { needs: 'stage', run: 'echo shipped >> ledger' },
    },
  });
  const approve = { type: 'approve', workOrderId: work.id } as const;
  await team.owner.decide(approve);
  expect(gatesOf(await work.wait())).toEqual(['stage']);
  await team.owner.decide(approve);
  expect(gatesOf(await work.wait())).toEqual(['ship']);
  await refused(other.decide(approve), 'NOT_AN_APPROVER');
});
