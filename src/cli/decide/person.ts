// The human at the other end: how they are shown things, asked things, and verified.

import type { Praxis } from '../../client/client.ts';
import type { Command, CommandResult } from '../../protocol/commands.ts';
import { PraxisError } from '../../protocol/errors.ts';
import type { Proof } from '../../protocol/identity.ts';
import type { Challenge } from '../../protocol/views.ts';
import type { Context } from '../context.ts';
import { hasCode } from '../failure.ts';
import { print } from '../output.ts';
import { readable } from '../text/escape.ts';
import { red } from '../text/style.ts';
import { noPassphrases, pipedPassphrases, typedPassphrases, type Passphrases } from './passphrases.ts';
import type { Prompts } from './prompts.ts';

const MAX_TRIES = 3;
const OWNER = 'owner';
const FIRST_DECISION =
  '\nThis is your first decision here. Choose a passphrase: Praxis asks for it whenever\n' +
  'a human must decide, so that no agent can decide in your name.';

type Credentials = Record<string, string> | undefined;

export class Person {
  /** Absent when nothing may be asked. */
  readonly prompts: Prompts | undefined;
  readonly #praxis: Praxis;
  readonly #passphrases: Passphrases;
  readonly #output: NodeJS.WriteStream;
  #session: string | undefined;

  constructor(praxis: Praxis, passphrases: Passphrases, output: NodeJS.WriteStream, prompts?: Prompts) {
    this.#praxis = praxis;
    this.#passphrases = passphrases;
    this.#output = output;
    this.prompts = prompts;
  }

  /** True when the next decision may go through with no passphrase typed. */
  get verified(): boolean {
    return this.#session !== undefined;
  }

  tell(text: string): void {
    print(text, this.#output);
  }

  /** Sets the first passphrase, or replaces the existing one. */
  async enroll(name: string): Promise<CommandResult> {
    const command: Command = { type: 'enroll', name };
    if (this.#praxis.isInStep) return this.#praxis.command(command);
    const { enrolled } = await this.#praxis.challenge(command);
    const passphrase = enrolled ? await this.#passphrases.existing() : undefined;
    return this.#setPassphrase(name, await this.#passphrases.fresh(), passphrase);
  }

  /** Sends `command` as this person's decision on the material of `shown`, and on no other. */
  async submit(
    command: Command,
    shown: Challenge,
    asked: Command,
    credentials: Credentials,
  ): Promise<CommandResult> {
    let passphrase = shown.enrolled ? undefined : await this.#enrollOwner();
    for (let tries = 1, challenge = shown; ; tries++) {
      const session = passphrase === undefined ? this.#session : undefined;
      if (session === undefined) passphrase ??= await this.#passphrases.existing();
      const proof: Proof = { challengeId: challenge.challengeId, passphrase, session };
      try {
        const { session: earned, ...result } = await this.#praxis.command(command, { proof, credentials });
        this.#session = earned ?? session;
        return result;
      } catch (error) {
        if (tries > MAX_TRIES || !this.#canMend(error, session !== undefined)) throw error;
        if (error.code !== 'CHALLENGE_INVALID') passphrase = this.#session = undefined;
        challenge = await this.#renew(asked, shown);
      }
    }
  }

  #canMend(error: unknown, usedSession: boolean): error is PraxisError {
    // A challenge lapses while a long diff is read, and with its coordinator.
    if (hasCode(error, 'CHALLENGE_INVALID')) return true;
    if (!hasCode(error, 'VERIFICATION_FAILED', 'UNAUTHENTICATED')) return false;
    if (!usedSession && this.#passphrases.canRetry) this.tell(`${red('✗')} ${readable(error.message)}`);
    return usedSession || this.#passphrases.canRetry;
  }

  async #renew(asked: Command, shown: Challenge): Promise<Challenge> {
    const renewed = await this.#praxis.challenge(asked);
    if (renewed.materialDigest === shown.materialDigest) return renewed;
    throw new PraxisError('STALE_MATERIAL', 'The material has changed since it was shown. Look at it again.');
  }

  async #enrollOwner(): Promise<string> {
    if (this.#passphrases.canRetry) this.tell(FIRST_DECISION);
    const passphrase = await this.#passphrases.fresh();
    await this.#setPassphrase(OWNER, passphrase);
    return passphrase;
  }

  async #setPassphrase(name: string, newPassphrase: string, passphrase?: string): Promise<CommandResult> {
    const command: Command = { type: 'enroll', name };
    const { challengeId } = await this.#praxis.challenge(command);
    const proof: Proof = { challengeId, passphrase, newPassphrase };
    const { session, ...result } = await this.#praxis.command(command, { proof });
    this.#session = session;
    return result;
  }
}

/** Talks on stdout where it can, and on stderr where stdout carries JSON or only stderr is a terminal. */
export async function findPerson(
  { praxis, json }: Context,
  flags: { passphraseStdin?: boolean } = {},
  known?: Passphrases,
): Promise<Person> {
  const plain = json ? process.stderr : process.stdout;
  if (flags.passphraseStdin) return new Person(praxis, pipedPassphrases(), plain);
  const terminal = [plain, process.stderr].find((stream) => stream.isTTY);
  if (!terminal || !process.stdin.isTTY) return new Person(praxis, known ?? noPassphrases(), plain);
  const prompts = new (await import('./prompts.ts')).Prompts(terminal);
  return new Person(praxis, known ?? typedPassphrases(prompts), terminal, prompts);
}
