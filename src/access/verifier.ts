// Finds the user behind a credential, by passphrase, passkey or OIDC. A verification lives in memory only.

import { PraxisError } from '../protocol/errors.ts';
import type {
  Credential,
  PasskeyAnswer,
  Principal,
  Verification,
  VerificationMethod,
} from '../protocol/identity.ts';
import type { Directory, User } from './directory.ts';
import { Expiring } from './expiring.ts';
import { Oidc, type OidcSettings } from './oidc.ts';
import { Passkeys } from './passkey.ts';
import { hashPassphrase, matches } from './passphrase.ts';
import { Throttle } from './throttle.ts';

const SESSION_MS = 5 * 60_000;
const MIN_PASSPHRASE_LENGTH = 8;

export interface Identified extends Pick<User, 'name' | 'role' | 'standing'> {
  method: VerificationMethod;
  /** When the human last showed the credential. */
  at: number;
}

export type NewCredentials = Pick<User, 'passphrase' | 'passkeys'>;

const failed = (message: string): PraxisError => new PraxisError('VERIFICATION_FAILED', message);

export function notEnrolled(): PraxisError {
  return new PraxisError(
    'NOT_ENROLLED',
    'Nobody can decide here yet. Choose a passphrase with "praxis enroll".',
  );
}

/** A signed-in human cannot pass on another's word. */
function requireOwn(name: string, caller: Principal | undefined): void {
  if (caller?.kind === 'HUMAN' && caller.name !== name)
    throw failed(`That is for ${name}, but ${caller.name} is signed in. Sign in as ${name} first.`);
}

export class Verifier {
  readonly passkeys: Passkeys;
  readonly #oidc: Oidc | undefined;
  readonly #directory: Directory;
  readonly #sessions: Expiring<Identified>;
  /** By caller, so that one who guesses cannot lock the others out. */
  readonly #throttles = new Map<string, Throttle>();

  constructor(directory: Directory, oidc: OidcSettings | undefined) {
    const { means } = directory;
    this.#directory = directory;
    this.passkeys = new Passkeys(means);
    this.#oidc = oidc && new Oidc(oidc, means);
    this.#sessions = new Expiring(SESSION_MS, means);
  }

  get methods(): VerificationMethod[] {
    return this.#oidc ? ['passphrase', 'passkey', 'oidc'] : ['passphrase', 'passkey'];
  }

  get oidc(): Oidc {
    if (this.#oidc) return this.#oidc;
    throw new PraxisError(
      'UNSUPPORTED',
      'There is no OIDC provider here. Name one under "identity" in config.yaml.',
    );
  }

  /** Whom a passphrase without a name is taken for. */
  usualUser(caller: Principal | undefined): User | undefined {
    return caller?.kind === 'HUMAN' ? this.#directory.user(caller.name) : this.#directory.firstOwner();
  }

  /** `caller` is undefined for someone who is signing in. */
  async identify(
    credential: Extract<Credential, { type: VerificationMethod }>,
    caller: Principal | undefined,
  ): Promise<Identified> {
    const directory = this.#directory;
    if (!directory.firstOwner()) throw notEnrolled();
    const found = await (credential.type === 'passphrase'
      ? this.#byPassphrase(credential, caller)
      : credential.type === 'passkey'
        ? this.#byPasskey(credential)
        : this.#byOidc(credential));
    const { name, role, standing } = found.user;
    const identified = {
      name,
      role,
      standing,
      method: credential.type,
      at: found.at ?? directory.means.now(),
    };
    const user = this.standing(identified, caller);
    if (user.codes.recovery) {
      directory.save({ ...user, codes: { ...user.codes, recovery: undefined } });
      directory.audit({
        by: name,
        action: 'user.recover',
        text: `The recovery of ${name} is void, as the credential is not lost.`,
      });
    }
    return identified;
  }

  /** Undefined for an OIDC login that is too old to count as a verification. */
  open(identified: Identified): Verification | undefined {
    const session = this.#sessions.issue(identified, identified.at);
    return (
      this.#sessions.get(session) && { user: identified.name, session, expiresAt: identified.at + SESSION_MS }
    );
  }

  resume(session: string | undefined, caller: Principal): Identified {
    const identified = session === undefined ? undefined : this.#sessions.get(session);
    if (!identified)
      throw failed('A decision needs a passphrase, passkey or OIDC login from within the last five minutes.');
    this.standing(identified, caller);
    return identified;
  }

  /** The user as of now. */
  standing({ name, standing }: Identified, caller: Principal | undefined): User {
    const user = this.#directory.user(name);
    if (user?.standing !== standing)
      throw failed(`The role or credentials of ${name} have changed. Verify again.`);
    requireOwn(name, caller);
    return user;
  }

  async newCredentials(given: {
    newPassphrase?: string;
    newPasskey?: PasskeyAnswer;
  }): Promise<NewCredentials> {
    const { newPassphrase, newPasskey } = given;
    if ((newPassphrase !== undefined || !newPasskey) && (newPassphrase ?? '').length < MIN_PASSPHRASE_LENGTH)
      throw new PraxisError(
        'INVALID_INPUT',
        `A passphrase needs at least ${MIN_PASSPHRASE_LENGTH} characters. Choose a longer one.`,
      );
    const { cryptography } = this.#directory.means;
    const passphrase =
      newPassphrase === undefined ? undefined : await hashPassphrase(cryptography, newPassphrase);
    const passkeys = newPasskey ? [await this.passkeys.register(newPasskey)] : [];
    // An id is the authenticator's to choose, so one could be copied to shadow another user's passkey.
    if (passkeys.some(({ passkeyId }) => this.#holderOf(passkeyId)))
      throw failed('That passkey is in use here already.');
    return { passphrase, passkeys };
  }

  async #byPassphrase(
    given: { user?: string; passphrase: string },
    caller: Principal | undefined,
  ): Promise<Found> {
    const directory = this.#directory;
    const user = given.user === undefined ? this.usualUser(caller) : directory.user(given.user);
    // Before the check, or the refusal would tell whether a guess at another's passphrase was right.
    if (given.user !== undefined) requireOwn(given.user, caller);
    const channel = caller?.name ?? '';
    if (!this.#throttles.has(channel)) this.#throttles.set(channel, new Throttle(directory.means));
    // Names that nobody has share one tally, which bounds the memory that guessing can take.
    const right = await this.#throttles
      .get(channel)!
      .guess(user?.name ?? '', () =>
        matches(directory.means.cryptography, given.passphrase, user?.passphrase),
      );
    if (right) return { user: user! };
    const whose = given.user ?? (caller ? user?.name : 'the owner');
    throw failed(`That is not the passphrase of ${whose}. Try again.`);
  }

  async #byPasskey(answer: PasskeyAnswer): Promise<Found> {
    const user = this.#holderOf(answer.response.id);
    const passkey = user?.passkeys.find(({ passkeyId }) => passkeyId === answer.response.id);
    const counter = await this.passkeys.check(answer, passkey);
    passkey!.counter = Math.max(passkey!.counter, counter);
    const latest = this.#directory.user(user!.name);
    if (latest) this.#directory.save(latest);
    return { user: user! };
  }

  /** An address counts once, while an owner's offer of it lasts. From then on the provider's own id for the person does. */
  async #byOidc({ attempt, callback }: { attempt: string; callback: string }): Promise<Found> {
    const directory = this.#directory;
    const identity = await this.oidc.finish(attempt, callback);
    const { issuer, subject, authenticatedAt: at = 0 } = identity;
    const known = directory.users().find(({ oidc }) => oidc?.issuer === issuer && oidc.subject === subject);
    if (known) return { user: known.offer ? directory.save({ ...known, offer: undefined }) : known, at };
    const email = (await identity.verifiedEmail())?.toLowerCase();
    const now = directory.means.now();
    const invited =
      email && directory.users().find((user) => user.email === email && now < (user.offer?.until ?? 0));
    if (!invited) {
      const cause = email
        ? `No user here waits for ${email}`
        : 'The provider names no verified address for you';
      throw failed(`${cause}. Ask an owner to invite that address, or to assign it to you again.`);
    }
    directory.audit({
      by: invited.name,
      action: 'enroll',
      method: 'oidc',
      text: `${invited.name} is ${subject} at ${issuer}.`,
    });
    return {
      user: directory.save({
        ...invited,
        oidc: { issuer, subject },
        offer: undefined,
        codes: { ...invited.codes, invitation: undefined },
      }),
      at,
    };
  }

  #holderOf(id: unknown): User | undefined {
    return this.#directory.users().find(({ passkeys }) => passkeys.some(({ passkeyId }) => passkeyId === id));
  }
}

interface Found {
  user: User;
  at?: number;
}
