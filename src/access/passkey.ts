// Passkeys: WebAuthn, always with user verification.

import type { AuthenticationResponseJSON, RegistrationResponseJSON } from '@simplewebauthn/server';
import { PraxisError } from '../protocol/errors.ts';
import type { Attempt, PasskeyAnswer } from '../protocol/identity.ts';
import type { Site } from './caller.ts';
import { Expiring, type Means } from './expiring.ts';

export const ATTEMPT_MS = 10 * 60_000;

export interface Passkey {
  passkeyId: string;
  publicKey: string;
  counter: number;
  /** The host that it was made for. It works at no other. */
  site: string;
  createdAt: number;
}

interface Ceremony {
  expectedChallenge: string;
  expectedOrigin: string;
  expectedRPID: string;
  requireUserVerification: true;
}

const library = () => import('@simplewebauthn/server');

function refuse(cause: string): never {
  throw new PraxisError('VERIFICATION_FAILED', `The passkey was not accepted: ${cause}. Try again.`);
}

function hostOf({ origin }: Site): string {
  const { hostname, port } = new URL(origin);
  if (!/^[\d.]+$|^\[/.test(hostname)) return hostname;
  throw new PraxisError('WRONG_ORIGIN', `A passkey needs a host name, such as in http://localhost:${port}.`);
}

export class Passkeys {
  readonly #means: Means;
  readonly #ceremonies: Expiring<Ceremony>;

  constructor(means: Means) {
    this.#means = means;
    this.#ceremonies = new Expiring(ATTEMPT_MS, means);
  }

  /** Passkeys are discoverable, so beginning tells nothing about who the users are. */
  async begin(site: Site, newUser?: string): Promise<Attempt> {
    const { generateAuthenticationOptions, generateRegistrationOptions } = await library();
    const rpID = hostOf(site);
    const options = await (newUser === undefined
      ? generateAuthenticationOptions({ rpID, userVerification: 'required' })
      : generateRegistrationOptions({
          rpID,
          rpName: 'Praxis',
          userName: newUser,
          userDisplayName: newUser,
          authenticatorSelection: { residentKey: 'required', userVerification: 'required' },
        }));
    const attempt = this.#ceremonies.issue({
      expectedChallenge: options.challenge,
      expectedOrigin: site.origin,
      expectedRPID: rpID,
      requireUserVerification: true,
    });
    return { attempt, options: options as unknown as Attempt['options'] };
  }

  async register({ attempt, response }: PasskeyAnswer): Promise<Passkey> {
    const ceremony = this.#ceremonies.take(attempt) ?? refuse('its attempt is used or expired');
    const { registrationInfo } = await (
      await library()
    )
      .verifyRegistrationResponse({ ...ceremony, response: response as unknown as RegistrationResponseJSON })
      .catch((error: Error) => refuse(error.message));
    const { id, publicKey, counter } = registrationInfo?.credential ?? refuse('its attestation is wrong');
    return {
      passkeyId: id,
      publicKey: Buffer.from(publicKey).toString('base64url'),
      counter,
      site: ceremony.expectedRPID,
      createdAt: this.#means.now(),
    };
  }

  /** Gives the authenticator's new counter. */
  async check({ attempt, response }: PasskeyAnswer, passkey: Passkey | undefined): Promise<number> {
    const ceremony = this.#ceremonies.take(attempt) ?? refuse('its attempt is used or expired');
    if (!passkey) refuse('it belongs to no user here');
    const publicKey = new Uint8Array(Buffer.from(passkey.publicKey, 'base64url'));
    const { verified, authenticationInfo } = await (
      await library()
    )
      .verifyAuthenticationResponse({
        ...ceremony,
        response: response as unknown as AuthenticationResponseJSON,
        credential: { id: passkey.passkeyId, publicKey, counter: passkey.counter },
      })
      .catch((error: Error) => refuse(error.message));
    return verified ? authenticationInfo.newCounter : refuse('its signature is wrong');
  }
}
