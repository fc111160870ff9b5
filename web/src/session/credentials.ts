import {
  startAuthentication,
  startRegistration,
  type PublicKeyCredentialCreationOptionsJSON,
  type PublicKeyCredentialRequestOptionsJSON,
} from '@simplewebauthn/browser';
import type {
  Attempt,
  AttemptRequest,
  Credential,
  PasskeyAnswer,
  SignedIn,
} from '../../../src/protocol/identity.ts';
import { json } from '../api/http.ts';
import { token } from '../api/token.ts';
import { keepSession } from './session.ts';

export function begin(request: AttemptRequest): Promise<Attempt> {
  return json('/sign-in/attempts', request);
}

function declined(cause: Error): never {
  if (cause.name !== 'NotAllowedError') throw cause;
  throw new Error('No passkey was used: the request was dismissed or timed out. Try again.', { cause });
}

const answer = (attempt: string, response: object): PasskeyAnswer => ({ attempt, response }) as PasskeyAnswer;

export async function existingPasskey(): Promise<Credential> {
  const { attempt, options } = await begin({ type: 'passkey' });
  const optionsJSON = options as unknown as PublicKeyCredentialRequestOptionsJSON;
  return { type: 'passkey', ...answer(attempt, await startAuthentication({ optionsJSON }).catch(declined)) };
}

export async function createPasskey(user: string): Promise<PasskeyAnswer> {
  const { attempt, options } = await begin({ type: 'newPasskey', user });
  const optionsJSON = options as unknown as PublicKeyCredentialCreationOptionsJSON;
  return answer(attempt, await startRegistration({ optionsJSON }).catch(declined));
}

export async function signIn(credential: Credential): Promise<void> {
  const signedIn = await json<SignedIn>('/sign-in', { credential });
  token.set(signedIn.token);
  keepSession(signedIn.session);
}
