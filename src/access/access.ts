// Who is a human, and what they were shown. Challenges and sessions live in memory only.

import type { Proof } from '../protocol/commands.ts';
import { PraxisError } from '../protocol/errors.ts';
import type { Store } from '../store/store.ts';
import type { Cryptography } from './cryptography.ts';
import { hashPassphrase, matches, type PassphraseHash } from './passphrase.ts';

const OWNER_SETTING = 'owner';
const MIN_PASSPHRASE_LENGTH = 8;
const SESSION_MS = 5 * 60_000;
/** Long enough to read a large diff. The material is compared again when the decision comes. */
const CHALLENGE_MS = 12 * 60 * 60_000;
const MAX_OUTSTANDING = 10_000;
const FREE_GUESSES = 5;
const FIRST_LOCKOUT_MS = 10_000;
const MAX_LOCKOUT_MS = 15 * 60_000;

interface Owner {
  name: string;
  passphrase: PassphraseHash;
}

export interface Verified {
  name: string;
  method: 'passphrase';
  session: string;
  challengeId: string;
  materialDigest: string;
}

/** Random tokens that expire. The oldest make room when there are too many. */
class Tokens<Value> {
  readonly #entries = new Map<string, { value: Value; issuedAt: number }>();
  readonly #lifeMs: number;
  readonly #cryptography: Cryptography;

  constructor(lifeMs: number, cryptography: Cryptography) {
    this.#lifeMs = lifeMs;
    this.#cryptography = cryptography;
  }

  issue(value: Value, now: number): string {
    if (this.#entries.size >= MAX_OUTSTANDING) this.#entries.delete(this.#entries.keys().next().value!);
    const token = this.#cryptography.token();
    this.#entries.set(token, { value, issuedAt: now });
    return token;
  }

  get(token: string, now: number): Value | undefined {
    const entry = this.#entries.get(token);
    return entry && Math.abs(now - entry.issuedAt) < this.#lifeMs ? entry.value : undefined;
  }

  revoke(token?: string): void {
    if (token === undefined) this.#entries.clear();
    else this.#entries.delete(token);
  }
}

export class Access {
  readonly #now: () => number;
  readonly #cryptography: Cryptography;
  readonly #challenges: Tokens<string>;
  readonly #sessions: Tokens<string>;
  #owner: Owner | undefined;
  #failures = 0;
  #lockedUntil = 0;
  /** Guesses are checked one at a time, so that sending many at once gains nothing. */
  #checking: Promise<unknown> = Promise.resolve();

  private constructor(owner: Owner | undefined, now: () => number, cryptography: Cryptography) {
    this.#cryptography = cryptography;
    this.#challenges = new Tokens(CHALLENGE_MS, cryptography);
    this.#sessions = new Tokens(SESSION_MS, cryptography);
    this.#owner = owner;
    this.#now = now;
  }

  static async open(store: Store, now: () => number, cryptography: Cryptography): Promise<Access> {
    const stored = await store.setting(OWNER_SETTING);
    return new Access(stored === undefined ? undefined : (JSON.parse(stored) as Owner), now, cryptography);
  }

  get ownerName(): string | undefined {
    return this.#owner?.name;
  }

  challenge(materialDigest: string): { challengeId: string; expiresAt: number } {
    const now = this.#now();
    return { challengeId: this.#challenges.issue(materialDigest, now), expiresAt: now + CHALLENGE_MS };
  }

  async verify(proof: Proof): Promise<Verified> {
    const owner = this.#owner;
    if (!owner)
      throw new PraxisError(
        'NOT_ENROLLED',
        'Nobody can decide here yet. Choose a passphrase with "praxis enroll".',
      );
    const { challengeId, passphrase } = proof;
    const materialDigest = this.#shown(challengeId);
    let { session } = proof;
    if (passphrase !== undefined) {
      await this.#check(passphrase, owner);
      session = this.#sessions.issue(owner.name, this.#now());
    } else if (session === undefined || this.#sessions.get(session, this.#now()) !== owner.name) {
      throw new PraxisError(
        'VERIFICATION_FAILED',
        'A decision needs the passphrase, given within the last five minutes.',
      );
    }
    return { name: owner.name, method: 'passphrase', session, challengeId, materialDigest };
  }

  /** Called in the same turn in which the decision is applied. */
  spend(challengeId: string): void {
    this.#shown(challengeId);
    this.#challenges.revoke(challengeId);
  }

  /** Gives the setting to commit. `materialDigest` is that of the enrolment as it stands now. */
  async enroll(
    name: string,
    proof: Proof,
    materialDigest: string,
  ): Promise<{ setting: [string, string]; session: string }> {
    const { challengeId, passphrase, newPassphrase = '' } = proof;
    const before = this.#owner;
    if (this.#shown(challengeId) !== materialDigest) {
      throw new PraxisError(
        'STALE_MATERIAL',
        'That challenge is not for this enrolment. Run "praxis enroll" again.',
      );
    }
    if (newPassphrase.length < MIN_PASSPHRASE_LENGTH) {
      throw new PraxisError(
        'INVALID_INPUT',
        `A passphrase needs at least ${MIN_PASSPHRASE_LENGTH} characters. Choose a longer one.`,
      );
    }
    if (before) await this.#check(passphrase ?? '', before);
    const owner = { name, passphrase: await hashPassphrase(this.#cryptography, newPassphrase) };
    if (this.#owner !== before)
      throw new PraxisError('ALREADY_DECIDED', `${this.#owner!.name} has enrolled in the meantime.`);
    this.spend(challengeId);
    this.#owner = owner;
    this.#sessions.revoke();
    return {
      setting: [OWNER_SETTING, JSON.stringify(owner)],
      session: this.#sessions.issue(name, this.#now()),
    };
  }

  #shown(challengeId: string): string {
    const digest = this.#challenges.get(challengeId, this.#now());
    if (digest !== undefined) return digest;
    const message = 'That challenge is used, expired or from before a restart. Look at the decision again.';
    throw new PraxisError('CHALLENGE_INVALID', message);
  }

  #check(passphrase: string, owner: Owner): Promise<void> {
    const checked = this.#checking.then(async () => {
      const waitMs = this.#lockedUntil - this.#now();
      if (waitMs > 0 && waitMs <= MAX_LOCKOUT_MS) {
        throw new PraxisError(
          'THROTTLED',
          `Too many wrong passphrases. Try again in ${Math.ceil(waitMs / 1000)} seconds.`,
        );
      }
      if (await matches(this.#cryptography, passphrase, owner.passphrase)) return void (this.#failures = 0);
      const beyond = ++this.#failures - FREE_GUESSES;
      if (beyond >= 0)
        this.#lockedUntil = this.#now() + Math.min(FIRST_LOCKOUT_MS * 2 ** beyond, MAX_LOCKOUT_MS);
      throw new PraxisError('VERIFICATION_FAILED', `That is not the passphrase of ${owner.name}. Try again.`);
    });
    this.#checking = checked.catch(() => {});
    return checked;
  }
}
