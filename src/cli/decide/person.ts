// The human at the other end: how they are shown things, asked things, and verified.

import type { Praxis } from '../../client/client.ts';
import type { Command, CommandResult } from '../../protocol/commands.ts';
import { hasCode, PraxisError } from '../../protocol/errors.ts';
import type { Credential, Proof } from '../../protocol/identity.ts';
import type { Challenge } from '../../protocol/views.ts';
import type { Context } from '../context.ts';
import { Abandoned } from '../failure.ts';
import { print } from '../output.ts';
import { readable } from '../text/escape.ts';
import { red } from '../text/style.ts';
import { methodOf } from './methods.ts';
import { noPassphrases, pipedPassphrases, typedPassphrases, type Passphrases } from './passphrases.ts';
import type { Prompts } from './prompts.ts';

const MAX_TRIES = 3;
const FIRST_DECISION =
  '\nThis is your first decision here. Choose a passphrase: Praxis asks for it\n' +
  'whenever a human must decide, so that no agent can decide in your name.';

type Credentials = Record<string, string> | undefined;
type Evidence = Pick<Proof, 'passphrase' | 'session'>;

export class Person {
  /** Absent when nothing may be asked. */
  readonly prompts: Prompts | undefined;
  readonly passphrases: Passphrases;
  readonly #praxis: Praxis;
  readonly #output: NodeJS.WriteStream;
  readonly #name: string | undefined;
  #session: string | undefined;

  constructor(context: Context, passphrases: Passphrases, output: NodeJS.WriteStream, prompts?: Prompts) {
    this.#praxis = context.praxis;
    this.#name = context.as;
    this.#session = context.session;
    this.passphrases = passphrases;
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
  async enroll(): Promise<CommandResult> {
    const command: Command = { type: 'enroll', name: this.#name };
    if (this.#praxis.isInStep) return this.#praxis.command(command);
    const { enrolled } = await this.#praxis.challenge(command);
    // A name that nobody has is the one that a sole owner wants to take.
    const existing = enrolled
      ? await this.#evidence().catch((error: unknown) => {
          if (!hasCode(error, 'NOT_FOUND')) throw error;
          return this.#evidence(false);
        })
      : {};
    return this.#setPassphrase(await this.passphrases.fresh(), existing);
  }

  /** Shows the coordinator the person's credential, and decides nothing. */
  async verify(): Promise<void> {
    const user = this.#name;
    if (await this.#usesProvider(user)) await this.#praxis.verify(await this.throughProvider(true));
    else
      await this.withPassphrase((passphrase) =>
        this.#praxis.verify({ type: 'passphrase', user, passphrase }),
      );
  }

  /** Asks again, where it can, if `use` finds the passphrase wrong. */
  async withPassphrase<Result>(use: (passphrase: string) => Promise<Result>): Promise<Result> {
    for (let tries = 1; ; tries++) {
      try {
        return await use(await this.passphrases.existing());
      } catch (error) {
        if (tries > MAX_TRIES || !this.#canMend(error, false)) throw error;
      }
    }
  }

  async throughProvider(fresh: boolean): Promise<Credential> {
    return (await import('../sign-in/browser.ts')).throughProvider(this.#praxis, this, fresh);
  }

  /** Sends `command` as this person's decision on the material of `shown`, and on no other. */
  async submit(
    command: Command,
    shown: Challenge,
    asked: Command,
    credentials: Credentials,
  ): Promise<CommandResult> {
    let evidence: Evidence | undefined = shown.enrolled ? undefined : await this.#enrollOwner();
    for (let tries = 1, challenge = shown; ; tries++) {
      evidence ??= await this.#evidence();
      const proof: Proof = { challengeId: challenge.challengeId, user: this.#name, ...evidence };
      try {
        const { session: earned, ...result } = await this.#praxis.command(command, { proof, credentials });
        this.#session = earned ?? evidence.session;
        return result;
      } catch (error) {
        if (tries > MAX_TRIES || !this.#canMend(error, evidence.session !== undefined)) throw error;
        if (error.code !== 'CHALLENGE_INVALID') evidence = this.#session = undefined;
        challenge = await this.#renew(asked, shown);
      }
    }
  }

  async #evidence(byName = true): Promise<Evidence> {
    if (this.#session !== undefined) return { session: this.#session };
    if (!(await this.#usesProvider(byName ? this.#name : undefined)))
      return { passphrase: await this.passphrases.existing() };
    // A browser that opened at once would cover the material.
    if (!(await this.prompts!.confirm('Go ahead, and confirm it by logging in?'))) throw new Abandoned(false);
    return { session: (await this.#praxis.verify(await this.throughProvider(true))).session };
  }

  async #usesProvider(name: string | undefined): Promise<boolean> {
    if ((await methodOf(this.#praxis, name)) === 'passphrase') return false;
    // Otherwise a program could pass the link to a human, who has not seen what the login decides.
    if (this.prompts) return true;
    const message =
      'This user is verified in a browser, and has no passphrase. Run this in a terminal, without --passphrase-stdin.';
    throw new PraxisError('HUMAN_REQUIRED', message);
  }

  #canMend(error: unknown, usedSession: boolean): error is PraxisError {
    // A challenge lapses while a long diff is read, and with its coordinator.
    if (hasCode(error, 'CHALLENGE_INVALID')) return true;
    if (!hasCode(error, 'VERIFICATION_FAILED')) return false;
    // A session that has merely grown old needs no word.
    if (!(usedSession && this.verified) && this.passphrases.canRetry)
      this.tell(`${red('✗')} ${readable(error.message)}`);
    return usedSession || this.passphrases.canRetry;
  }

  async #renew(asked: Command, shown: Challenge): Promise<Challenge> {
    const renewed = await this.#praxis.challenge(asked);
    if (renewed.materialDigest === shown.materialDigest) return renewed;
    throw new PraxisError('STALE_MATERIAL', 'The material has changed since it was shown. Look at it again.');
  }

  async #enrollOwner(): Promise<Evidence> {
    if (this.passphrases.canRetry) this.tell(FIRST_DECISION);
    const passphrase = await this.passphrases.fresh();
    await this.#setPassphrase(passphrase, {});
    return { passphrase };
  }

  async #setPassphrase(newPassphrase: string, existing: Evidence): Promise<CommandResult> {
    const command: Command = { type: 'enroll', name: this.#name };
    const { challengeId } = await this.#praxis.challenge(command);
    const proof: Proof = { challengeId, ...existing, newPassphrase };
    const { session, ...result } = await this.#praxis.command(command, { proof });
    this.#session = session;
    return result;
  }
}

interface Asking {
  passphraseStdin?: boolean;
}

/** Talks on stdout where it can, and on stderr where stdout carries JSON or only stderr is a terminal. */
export function findPerson(context: Context, flags: Asking = {}, known?: Passphrases): Promise<Person> {
  return personOn(context.json ? process.stderr : process.stdout, context, flags, known);
}

/** Talks on stderr, for commands whose stdout a program may take. */
export function findAsker(context: Context, flags: Asking): Promise<Person> {
  return personOn(process.stderr, context, flags);
}

async function personOn(
  plain: NodeJS.WriteStream,
  context: Context,
  flags: Asking,
  known?: Passphrases,
): Promise<Person> {
  if (flags.passphraseStdin) return new Person(context, pipedPassphrases(), plain);
  const terminal = [plain, process.stderr].find((stream) => stream.isTTY);
  if (!terminal || !process.stdin.isTTY) return new Person(context, known ?? noPassphrases(), plain);
  const prompts = new (await import('./prompts.ts')).Prompts(terminal);
  return new Person(context, known ?? typedPassphrases(prompts), terminal, prompts);
}
