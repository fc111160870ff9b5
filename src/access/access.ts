// Who is calling, what they may do, and whether a human has seen what is decided.

import { PraxisError } from '../protocol/errors.ts';
import type { Principal, Proof } from '../protocol/identity.ts';
import type { Store } from '../store/store.ts';
import { Directory, type Keeping } from './directory.ts';
import { Expiring } from './expiring.ts';
import { Guard } from './guard.ts';
import type { OidcSettings } from './oidc.ts';
import { ROLE_POLICY, type Policy } from './policy.ts';
import { SignIn } from './sign-in.ts';
import { notEnrolled, Verifier, type Identified } from './verifier.ts';

/** Long enough to read a large diff. The material is compared again when the decision comes. */
const CHALLENGE_MS = 12 * 60 * 60_000;

export interface AccessPorts extends Keeping {
  store: Store;
  policy?: Policy;
  oidc?: OidcSettings;
  log(message: string, error?: unknown): void;
}

/** A human, and the material that this human has seen. */
export interface Verified extends Identified {
  session: string | undefined;
  challengeId: string;
  materialDigest: string;
}

export class Access {
  readonly directory: Directory;
  readonly verifier: Verifier;
  readonly signIn: SignIn;
  readonly guard: Guard;
  readonly #challenges: Expiring<string>;

  private constructor(directory: Directory, ports: AccessPorts) {
    this.directory = directory;
    this.verifier = new Verifier(directory, ports.oidc);
    this.signIn = new SignIn(directory, this.verifier);
    this.guard = new Guard(directory, ports.policy ?? ROLE_POLICY, (message, error) =>
      ports.log(message, error),
    );
    this.#challenges = new Expiring(CHALLENGE_MS, ports);
  }

  static async open(ports: AccessPorts): Promise<Access> {
    return new Access(await Directory.open(ports.store, ports), ports);
  }

  challenge(materialDigest: string): { challengeId: string; expiresAt: number } {
    return {
      challengeId: this.#challenges.issue(materialDigest),
      expiresAt: this.directory.means.now() + CHALLENGE_MS,
    };
  }

  /** The digest of the material that a challenge came with. */
  shown(challengeId: string): string {
    const digest = this.#challenges.get(challengeId);
    if (digest !== undefined) return digest;
    const message = 'That challenge is used, expired or from before a restart. Look at the decision again.';
    throw new PraxisError('CHALLENGE_INVALID', message);
  }

  async verify(caller: Principal, { challengeId, user, passphrase, session }: Proof): Promise<Verified> {
    if (!this.directory.firstOwner()) throw notEnrolled();
    const seen = { challengeId, materialDigest: this.shown(challengeId) };
    if (passphrase !== undefined) {
      const identified = await this.verifier.identify({ type: 'passphrase', user, passphrase }, caller);
      return { ...identified, ...seen, session: this.verifier.open(identified)?.session };
    }
    const identified = this.verifier.resume(session, caller);
    if (user === undefined || user === identified.name) return { ...identified, ...seen, session };
    throw new PraxisError(
      'VERIFICATION_FAILED',
      `That session verifies ${identified.name}, and not ${user}.`,
    );
  }

  /** In the turn in which a command is applied, since a token or a user may have been revoked while it was checked. */
  confirm(caller: Principal, human: Verified | undefined): void {
    this.directory.assertCurrent(caller);
    if (human) this.verifier.standing(human, caller);
  }

  spend(challengeId: string): void {
    this.shown(challengeId);
    this.#challenges.take(challengeId);
  }
}
