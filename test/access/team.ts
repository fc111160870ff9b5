// A coordinator with an owner, and the people and programs that share it over loopback.

import { readFileSync } from 'node:fs';
import { expect, onTestFinished } from 'vitest';
import { Praxis, type Command, type Role, type Work } from '../../src/index.ts';
import type { CommandOf } from '../../src/protocol/commands.ts';
import { addressIn } from '../support/files.ts';
import { PASSPHRASE, refusal, World, type WorldOptions } from '../support/world.ts';
import { Authenticator } from './authenticator.ts';

export const MINUTE = 60_000;
export const DAY = 24 * 60 * MINUTE;

export const GATE = { steps: { gate: { approve: 'Go?' } } };

export const refused = (promise: Promise<unknown>, code: string, message?: string | RegExp) =>
  expect(promise).rejects.toMatchObject(refusal(code, message));

export const whoIs = async (praxis: Praxis) => (await praxis.query({ type: 'whoami' })).principal;

export const approval = (work: Work, step?: string) =>
  ({ type: 'approve', workOrderId: work.id, step }) as const;

export async function decide(praxis: Praxis, command: Command, proof: object) {
  const { challengeId } = await praxis.challenge(command);
  return praxis.command(command, { proof: { challengeId, ...proof } });
}

export function clientAt(url: string, token?: string, ca?: string): Praxis {
  const praxis = new Praxis({ url, token, ca });
  onTestFinished(() => praxis.close());
  return praxis;
}

/** A user with a passkey, which is much quicker to check than a passphrase. */
export class Person {
  readonly passkey = new Authenticator();
  readonly name: string;
  readonly #team: Team;
  token!: string;
  praxis!: Praxis;

  constructor(team: Team, name: string) {
    this.#team = team;
    this.name = name;
  }

  async signIn(): Promise<this> {
    const { nobody } = this.#team;
    this.token = (await nobody.signIn(await this.passkey.get(nobody))).token;
    this.praxis = this.#team.as(this.token);
    return this;
  }

  async redeem(code: string): Promise<this> {
    const { nobody } = this.#team;
    await nobody.signIn({
      type: 'invitation',
      code,
      newPasskey: await this.passkey.create(nobody, this.name),
    });
    return this.signIn();
  }

  async session(): Promise<string> {
    return (await this.praxis.verify(await this.passkey.get(this.praxis))).session;
  }

  async decide(command: Command) {
    return decide(this.praxis, command, { session: await this.session() });
  }
}

export class Team {
  readonly world: World;
  readonly url: string;
  readonly nobody: Praxis;
  /** Also has the passphrase. */
  readonly owner = new Person(this, 'owner');

  constructor(world: World) {
    this.world = world;
    this.url = addressIn(world.home).url;
    this.nobody = this.as(undefined);
  }

  static async create(options?: WorldOptions): Promise<Team> {
    const world = await World.create(options);
    await world.praxis.capabilities();
    const team = new Team(world);
    const newPasskey = await team.owner.passkey.create(team.nobody, 'owner');
    await decide(world.praxis, { type: 'enroll' }, { newPassphrase: PASSPHRASE, newPasskey });
    await team.owner.signIn();
    return team;
  }

  as(token: string | undefined): Praxis {
    return clientAt(this.url, token);
  }

  homeToken(which: 'operator' | 'agent'): string {
    return readFileSync(this.world.praxis.home[`${which}Token`], 'utf8');
  }

  async invitation(name: string, role: Role, email?: string, by = this.owner): Promise<string> {
    return (await by.decide({ type: 'user.invite', name, role, email })).secret!;
  }

  async join(name: string, role: Role): Promise<Person> {
    return new Person(this, name).redeem(await this.invitation(name, role));
  }

  async token(terms: Partial<CommandOf<'token.create'>> = {}, by = this.owner) {
    const command = {
      type: 'token.create',
      name: 'ci',
      kind: 'SERVICE',
      role: 'operator',
      ...terms,
    } as const;
    const { secret, tokenId } = await by.decide(command);
    return { token: secret!, tokenId: tokenId!, praxis: this.as(secret) };
  }

  async linkCode(from: Praxis): Promise<string> {
    return new URL((await from.link()).url).hash.slice('#link='.length);
  }

  async follow(from: Praxis): Promise<string> {
    return (await this.nobody.signIn({ type: 'link', code: await this.linkCode(from) })).token;
  }

  /** Started by `praxis`, and settled. */
  async run(praxis: Praxis, workflow: object): Promise<Work> {
    const work = await praxis.run(workflow, { cwd: this.world.cwd });
    await work.wait();
    return work;
  }

  async audit() {
    return (await this.world.praxis.query({ type: 'audit', limit: 10_000 })).entries;
  }
}
