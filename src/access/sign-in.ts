// Earning a bearer token. Such a token names its holder, and proves no human.

import { PraxisError } from '../protocol/errors.ts';
import type {
  Attempt,
  AttemptRequest,
  Credential,
  Link,
  Principal,
  SignedIn,
  Verification,
  VerificationMethod,
} from '../protocol/identity.ts';
import type { Caller, Site } from './caller.ts';
import { hashOf, type Directory, type User } from './directory.ts';
import { Expiring } from './expiring.ts';
import { withdraw } from './people.ts';
import type { Identified, Verifier } from './verifier.ts';

const SIGN_IN_MS = 24 * 60 * 60_000;
/** A link lives in memory, and an idle coordinator stays no longer than this. */
const LINK_MS = 5 * 60_000;
const MAX_SIGN_INS_EACH = 50;

export class SignIn {
  readonly #directory: Directory;
  readonly #verifier: Verifier;
  readonly #links: Expiring<Caller>;

  constructor(directory: Directory, verifier: Verifier) {
    this.#directory = directory;
    this.#verifier = verifier;
    this.#links = new Expiring(LINK_MS, directory.means);
  }

  /** Through a gateway the organisation's provider alone lets people in, so that it can also lock them out. */
  methods(site: Site): VerificationMethod[] {
    return site.gateway ? ['oidc'] : this.#verifier.methods;
  }

  begin(site: Site, request: AttemptRequest): Promise<Attempt> {
    if (request.type === 'oidc')
      return this.#verifier.oidc.begin(site, request.returnTo, request.fresh ?? false);
    return this.#verifier.passkeys.begin(site, request.type === 'newPasskey' ? request.user : undefined);
  }

  link(caller: Caller): Link {
    const url = `${caller.site.origin}/#link=${this.#links.issue(caller)}`;
    return { url, expiresAt: this.#directory.means.now() + LINK_MS };
  }

  async signIn(site: Site, credential: Credential): Promise<SignedIn> {
    if (credential.type === 'link') return this.#follow(site, credential.code);
    if (site.gateway && credential.type !== 'oidc')
      throw new PraxisError('FORBIDDEN', 'At this address, sign in through the OIDC provider.');
    const identified = await (credential.type === 'invitation'
      ? this.#redeem(credential)
      : this.#verifier.identify(credential, undefined));
    const { name, role } = this.#verifier.standing(identified, undefined);
    return {
      ...this.#issue({ kind: 'HUMAN', name, role }),
      session: this.#verifier.open(identified)?.session,
    };
  }

  async verify({ principal }: Caller, credential: Credential): Promise<Verification> {
    if (credential.type === 'link' || credential.type === 'invitation')
      throw new PraxisError(
        'INVALID_INPUT',
        'Only a passphrase, a passkey or an OIDC login verifies a human.',
      );
    const verification = this.#verifier.open(await this.#verifier.identify(credential, principal));
    if (verification) return verification;
    throw new PraxisError(
      'VERIFICATION_FAILED',
      'The provider has not checked that login in the last five minutes. Begin again, with "fresh".',
    );
  }

  #follow(site: Site, code: string): SignedIn {
    const caller = this.#links.take(code);
    if (caller?.site.gateway !== site.gateway)
      throw new PraxisError('UNAUTHENTICATED', 'That link is used or expired. Get another with "praxis ui".');
    return this.#issue(caller.principal);
  }

  async #redeem(given: Extract<Credential, { type: 'invitation' }>): Promise<Identified> {
    const directory = this.#directory;
    this.#holderOf(given.code);
    const credentials = await this.#verifier.newCredentials(given);
    // Hashing took time, in which the code may have been used.
    const [holder, kind] = this.#holderOf(given.code);
    const { name, role, standing } = directory.save({
      ...withdraw(directory, holder, 'all'),
      ...credentials,
      oidc: undefined,
      codes: {},
    });
    const method = credentials.passphrase ? 'passphrase' : 'passkey';
    const what = kind === 'invitation' ? 'an invitation' : 'a recovery code';
    directory.audit({ by: name, action: 'enroll', method, text: `${name} set a ${method} with ${what}.` });
    return { name, role, standing, method, at: directory.means.now() };
  }

  #holderOf(secret: string): [User, string] {
    const now = this.#directory.means.now();
    const hash = hashOf(secret);
    for (const user of this.#directory.users()) {
      for (const [kind, code] of Object.entries(user.codes)) {
        if (code?.hash !== hash || now >= (code.until ?? Infinity)) continue;
        if (now >= (code.from ?? 0)) return [user, kind];
        throw new PraxisError(
          'WRONG_STATE',
          `That code works from ${new Date(code.from!).toISOString()}. Come back then.`,
        );
      }
    }
    throw new PraxisError(
      'VERIFICATION_FAILED',
      'That code is wrong, used or expired. Ask an owner for another.',
    );
  }

  /** A `holder` with a token has asked for a link, and what that gives ends with the token. */
  #issue(holder: Principal): SignedIn {
    const { kind, name, role, onlyWorkOrder, tokenId: parentId, expiresAt: latest = Infinity } = holder;
    const directory = this.#directory;
    const oldest = directory
      .tokens()
      .filter((token) => token.name === name && token.issuedBy === name && token.tokenId !== parentId)
      .slice(0, 1 - MAX_SIGN_INS_EACH);
    directory.revoke((token) => oldest.includes(token));
    directory.assertCurrent(holder);
    const expiresAt = Math.min(latest, directory.means.now() + SIGN_IN_MS);
    const { secret } = directory.issue({
      kind,
      name,
      role,
      onlyWorkOrder,
      parentId,
      expiresAt,
      issuedBy: name,
    });
    return { principal: directory.principalOf(secret)!, token: secret };
  }
}
