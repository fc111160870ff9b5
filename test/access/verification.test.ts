import { writeFileSync } from 'node:fs';
import { createServer } from 'node:https';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import type { PraxisError } from '../../src/index.ts';
import { certificate } from '../api/certificate.ts';
import { send } from '../api/http.ts';
import { listening } from '../support/listening.ts';
import { logIn, startProvider } from '../support/oidc.ts';
import { freePort } from '../support/ports.ts';
import { configure } from '../support/stores.ts';
import { PASSPHRASE } from '../support/world.ts';
import { Authenticator } from './authenticator.ts';
import { approval, clientAt, DAY, decide, GATE, MINUTE, Person, refused, Team, whoIs } from './team.ts';

const passphrase = (text: string, user?: string) => ({ type: 'passphrase', passphrase: text, user }) as const;

describe('a passphrase', () => {
  test('is guessed ever more slowly, and one who guesses locks out no other caller', async () => {
    const team = await Team.create();
    const { nobody, owner, world } = team;
    const { praxis: service } = await team.token();
    const guess = (text: string) => nobody.signIn(passphrase(text));
    const codes = await Promise.all(
      Array.from({ length: 8 }, (_, at) => guess(`guess ${at}`).catch((error: PraxisError) => error.code)),
    );
    expect(codes.map(String).toSorted()).toEqual([
      ...Array(3).fill('THROTTLED'),
      ...Array(5).fill('VERIFICATION_FAILED'),
    ]);
    world.moveClock(10_000);
    await refused(guess('one more'), 'VERIFICATION_FAILED');
    world.moveClock(20_000);
    await refused(guess('and another'), 'VERIFICATION_FAILED');
    await refused(guess(PASSPHRASE), 'THROTTLED', /in [1-4]\d seconds/);

    for (const caller of [world.praxis, service, owner.praxis])
      expect(await caller.verify(passphrase(PASSPHRASE))).toMatchObject({ user: 'owner' });
    world.moveClock(40_000);
    expect((await guess(PASSPHRASE)).principal).toMatchObject({
      kind: 'HUMAN',
      name: 'owner',
      role: 'owner',
    });
  });

  test('tells nothing about who exists, or about a guess at another user', async () => {
    const team = await Team.create();
    const viewer = await team.join('reader', 'viewer');
    for (const user of ['owner', 'reader', 'absent'])
      await refused(
        team.nobody.signIn(passphrase('a guess', user)),
        'VERIFICATION_FAILED',
        `not the passphrase of ${user}.`,
      );
    for (const text of ['a guess', PASSPHRASE])
      await refused(
        viewer.praxis.verify(passphrase(text, 'owner')),
        'VERIFICATION_FAILED',
        'reader is signed in',
      );
  });

  test('is replaced under the old one, which ends other sign-ins; accents may be composed either way', async () => {
    const { nobody, owner, ...team } = await Team.create();
    const other = clientAt(team.url, (await nobody.signIn(passphrase(PASSPHRASE))).token);
    const session = await owner.session();
    const enroll = (newPassphrase: string) =>
      decide(owner.praxis, { type: 'enroll' }, { session, newPassphrase });
    await refused(enroll('short'), 'INVALID_INPUT', '8 characters');
    await enroll('caf\u00e9 au lait');
    await refused(enroll('a third phrase'), 'VERIFICATION_FAILED', 'Verify again');
    await refused(whoIs(other), 'UNAUTHENTICATED');
    await refused(nobody.signIn(passphrase(PASSPHRASE)), 'VERIFICATION_FAILED');
    expect(await owner.praxis.verify(passphrase('cafe\u0301 au lait'))).toMatchObject({ user: 'owner' });
  });
});

describe('a passkey', () => {
  test('needs user verification, this origin, a new attempt, its own key and a counter that goes on', async () => {
    const team = await Team.create();
    const { nobody, world } = team;
    const { passkey } = team.owner;
    const used = await passkey.get(nobody);
    await nobody.signIn(used);
    const { attempt } = await nobody.attempt({ type: 'passkey' });
    const late = await passkey.get(nobody);
    const cases = [
      [await passkey.get(nobody, { unverified: true }), /verification/],
      [await passkey.get(nobody, { origin: 'https://example.com' }), /origin/],
      [await passkey.get(nobody, { counter: 1 }), /counter/],
      [used, /used or expired/],
      [{ ...used, attempt }, /challenge/],
      [await new Authenticator().get(nobody), /no user/],
      [await new Authenticator(passkey.id).get(nobody, { counter: 99 }), /signature/],
      [{ ...(await passkey.get(nobody)), response: { id: passkey.id } }, /not accepted/],
    ] as const;
    for (const [credential, cause] of cases)
      await refused(nobody.signIn(credential), 'VERIFICATION_FAILED', cause);
    world.moveClock(10 * MINUTE);
    await refused(nobody.signIn(late), 'VERIFICATION_FAILED', 'expired');

    await world.restart();
    await refused(nobody.signIn(await passkey.get(nobody, { counter: 2 })), 'VERIFICATION_FAILED', /counter/);
    expect((await nobody.signIn(await passkey.get(nobody))).principal.name).toBe('owner');
  });

  test("is made under the same checks, and cannot be another's or stand in for another", async () => {
    const team = await Team.create();
    const { nobody, owner } = team;
    const code = await team.invitation('reader', 'viewer');
    for (const [newPasskey, cause] of [
      [await new Authenticator().create(nobody, 'reader', { unverified: true }), /verif/],
      [await new Authenticator().create(nobody, 'reader', { origin: 'https://example.com' }), /origin/],
      [await new Authenticator(owner.passkey.id).create(nobody, 'reader'), /in use/],
    ] as const)
      await refused(nobody.signIn({ type: 'invitation', code, newPasskey }), 'VERIFICATION_FAILED', cause);

    const reader = await new Person(team, 'reader').redeem(code);
    await refused(
      reader.praxis.verify(await owner.passkey.get(nobody)),
      'VERIFICATION_FAILED',
      'reader is signed in',
    );
    const session = await owner.session();
    await refused(decide(reader.praxis, { type: 'user.recoveryCode' }, { session }), 'VERIFICATION_FAILED');
    await refused(reader.decide({ type: 'passkey.remove', passkeyId: owner.passkey.id }), 'NOT_FOUND');
    await refused(
      reader.decide({ type: 'passkey.remove', passkeyId: reader.passkey.id }),
      'WRONG_STATE',
      'last',
    );
    const byNumber = clientAt(team.url.replace('localhost', '127.0.0.1'));
    await refused(byNumber.attempt({ type: 'passkey' }), 'WRONG_ORIGIN', team.url);

    await owner.decide({ type: 'passkey.remove', passkeyId: owner.passkey.id });
    await refused(whoIs(owner.praxis), 'UNAUTHENTICATED');
    await refused(owner.signIn(), 'VERIFICATION_FAILED', 'no user');
  });
});

describe('OIDC', () => {
  async function withProvider() {
    const port = await freePort();
    const provider = await startProvider(`http://localhost:${port}`);
    const team = await Team.create({ config: `port: ${port}\n${provider.config}` });
    const begin = (fresh = false) =>
      team.nobody.attempt({ type: 'oidc', returnTo: `${team.url}/inbox`, fresh });
    /** The browser's way from the provider, through the redirect URI, to `returnTo`. */
    async function as(login: string, fresh = false) {
      const { attempt, url } = await begin(fresh);
      const { headers } = await send(
        { at: team.url },
        `/sign-in/callback${new URL(await logIn(url!, login)).search}`,
      );
      expect(headers.location).toMatch(`${team.url}/inbox?`);
      return { type: 'oidc', attempt, callback: new URL(headers.location!).search } as const;
    }
    const signIn = async (login: string, fresh?: boolean) => team.nobody.signIn(await as(login, fresh));
    async function restartWith(oidc: object) {
      const identity = { oidc: { issuer: provider.issuer, clientId: 'praxis', ...oidc } };
      configure(team.world.home, `port: ${port}\nidentity: ${JSON.stringify(identity)}\n`);
      await team.world.restart();
    }
    return { team, provider, begin, as, signIn, restartWith };
  }

  test('says what is wrong with an issuer', async () => {
    const { provider, begin, restartWith } = await withProvider();
    for (const [issuer, cause] of [
      [`${provider.issuer}/realm`, '/realm/.well-known/openid-configuration answers with HTTP status 404'],
      [provider.issuer.replace('127.0.0.1', 'localhost'), `it calls itself ${provider.issuer}.`],
      [`http://127.0.0.1:${await freePort()}`, 'ECONNREFUSED'],
      [`https://127.0.0.1:${await listening(createServer(await certificate()))}`, 'NODE_EXTRA_CA_CERTS'],
    ]) {
      await restartWith({ issuer });
      await refused(begin(), 'UNAVAILABLE', cause);
    }
  });

  test('names a missing or wrong client secret, and reads a mended one without a restart', async () => {
    const { team, provider, signIn, restartWith } = await withProvider();
    await team.invitation('reviewer', 'approver', 'reviewer@example.com');
    const file = join(team.world.home, 'oidc-secret');
    writeFileSync(file, 'another secret');
    for (const clientSecret of [undefined, { file }]) {
      await restartWith({ clientSecret });
      await refused(signIn('reviewer'), 'VERIFICATION_FAILED', 'clientSecret is wrong or missing');
    }
    writeFileSync(file, provider.secret);
    expect((await signIn('reviewer')).principal.name).toBe('reviewer');
  });

  test("passes on the provider's reason for turning a person away", async () => {
    const { team, as } = await withProvider();
    const login = await as('reviewer');
    const callback = login.callback.replace(
      /code=[^&]*/,
      'error=access_denied&error_description=Not+assigned',
    );
    await refused(
      team.nobody.signIn({ ...login, callback }),
      'VERIFICATION_FAILED',
      'access_denied: Not assigned',
    );
  });

  test("a verified address binds once, and from then on the provider's id counts", async () => {
    const { team, provider, signIn } = await withProvider();
    const code = await team.invitation('reviewer', 'approver', 'Reviewer@Example.com');
    await refused(signIn('stranger'), 'VERIFICATION_FAILED', 'No user here waits for stranger@example.com');
    provider.addresses.set('unverified', 'reviewer@example.com');
    await refused(signIn('unverified'), 'VERIFICATION_FAILED', 'no verified address');
    expect((await signIn('reviewer')).principal).toMatchObject({
      kind: 'HUMAN',
      name: 'reviewer',
      role: 'approver',
    });
    await refused(new Person(team, 'reviewer').redeem(code), 'VERIFICATION_FAILED');

    await team.world.restart();
    provider.addresses.set('reviewer', 'renamed@example.com').set('heir', 'reviewer@example.com');
    expect((await signIn('reviewer')).principal.name).toBe('reviewer');
    await refused(signIn('heir'), 'VERIFICATION_FAILED', 'No user here waits');

    await team.owner.decide({ type: 'user.assign', name: 'reviewer', email: 'successor@example.com' });
    await refused(signIn('reviewer'), 'VERIFICATION_FAILED');
    expect((await signIn('successor')).principal).toMatchObject({ name: 'reviewer', role: 'approver' });
  });

  test('an address waits no longer than its invitation, nor outlasts the owner who gave it', async () => {
    const { team, signIn } = await withProvider();
    const leaver = await team.join('leaver', 'owner');
    await team.invitation('spare', 'owner', 'spare@example.com', leaver);
    await team.owner.decide({ type: 'user.remove', name: 'leaver' });
    await refused(signIn('spare'), 'VERIFICATION_FAILED', 'No user here waits');

    await team.invitation('late', 'viewer', 'late@example.com');
    team.world.moveClock(7 * DAY);
    await refused(signIn('late'), 'VERIFICATION_FAILED', 'No user here waits');
  });

  test('only a fresh login verifies', async () => {
    const { team, as, signIn } = await withProvider();
    await team.invitation('reviewer', 'approver', 'reviewer@example.com');
    const work = await team.run(team.world.praxis, GATE);
    const { token, session: none } = await signIn('reviewer');
    const reviewer = team.as(token);
    expect(none).toBeUndefined();
    await refused(reviewer.verify(await as('reviewer')), 'VERIFICATION_FAILED', 'fresh');

    const { session } = await reviewer.verify(await as('reviewer', true));
    await decide(reviewer, approval(work), { session });
    expect((await team.world.history(work, 'human.decided'))[0]!.event).toMatchObject({
      by: 'reviewer',
      method: 'oidc',
    });
    const stale = await as('reviewer', true);
    team.world.moveClock(6 * MINUTE);
    await refused(reviewer.verify(stale), 'VERIFICATION_FAILED', 'last five minutes');
  });

  test('a code serves once, with its own attempt, state and verifier, and goes to no other site', async () => {
    const { team, provider, begin, as } = await withProvider();
    const { nobody } = team;
    await team.invitation('reviewer', 'approver', 'reviewer@example.com');
    const asked = async () => {
      const { attempt, url } = await begin();
      return { attempt, search: new URL(url!).searchParams };
    };
    const [first, second] = [await asked(), await asked()];
    expect(first.search.get('code_challenge_method')).toBe('S256');
    const good = await as('reviewer');
    await refused(nobody.signIn({ ...good, attempt: first.attempt }), 'VERIFICATION_FAILED', 'state');
    const callback = good.callback.replace(/state=[^&]*/, `state=${second.search.get('state')}`);
    await refused(
      nobody.signIn({ ...good, attempt: second.attempt, callback }),
      'VERIFICATION_FAILED',
      'invalid_grant',
    );

    const once = await as('reviewer');
    await nobody.signIn(once);
    await refused(nobody.signIn(once), 'VERIFICATION_FAILED', 'used or expired');
    expect((await send({ at: team.url }, `/sign-in/callback${once.callback}`)).code).toBe(
      'VERIFICATION_FAILED',
    );
    for (const returnTo of [
      'https://example.com/',
      `${team.url}@example.com/`,
      'http://127.0.0.1.example.com/',
      'javascript:1',
    ])
      await refused(nobody.attempt({ type: 'oidc', returnTo }), 'INVALID_INPUT', 'returnTo');

    const unfinished = await as('reviewer');
    provider.stop();
    await refused(nobody.signIn(unfinished), 'UNAVAILABLE', 'does not answer');
    await team.world.restart();
    await refused(begin(), 'UNAVAILABLE', provider.issuer);
    expect((await whoIs((await team.owner.signIn()).praxis)).name).toBe('owner');
  });
});
