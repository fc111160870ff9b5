// How the deciding user can be verified at a terminal.

import type { Praxis } from '../../client/client.ts';
import { PraxisError } from '../../protocol/errors.ts';
import type { UserView } from '../../protocol/identity.ts';
import { everyRow } from '../context.ts';

export async function methodOf(praxis: Praxis, as: string | undefined): Promise<'passphrase' | 'oidc'> {
  const usual = await praxis.query({ type: 'whoami' });
  const isOther = as !== undefined && as !== usual.user;
  // Only the home's operator sees other users. For anyone else the coordinator judges the passphrase.
  if (isOther && usual.principal.tokenId !== undefined) return 'passphrase';
  const named = isOther ? await userNamed(praxis, as) : undefined;
  const { methods } = named ?? usual;
  if (methods.includes('passphrase')) return 'passphrase';
  if (methods.includes('oidc') || (methods.length === 0 && named?.email)) return 'oidc';
  const message =
    named && methods.length === 0
      ? `${as} has not taken up the invitation. Do that with: praxis enroll --code`
      : `${as ?? usual.user} has only a passkey, which a terminal cannot use. Decide in the console: praxis ui`;
  throw new PraxisError('HUMAN_REQUIRED', message);
}

export function listUsers(praxis: Praxis): Promise<UserView[]> {
  return everyRow('users', (cursor) => praxis.query({ type: 'users', cursor }));
}

export async function userNamed(praxis: Praxis, wanted: string): Promise<UserView> {
  const user = (await listUsers(praxis)).find(({ name }) => name === wanted);
  if (user) return user;
  throw new PraxisError('NOT_FOUND', `There is no user ${wanted}. "praxis user list" shows them.`);
}
