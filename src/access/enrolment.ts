// Making the first owner, and giving a user a new passphrase or another passkey.

import { PraxisError } from '../protocol/errors.ts';
import type { Principal } from '../protocol/identity.ts';
import type { Directory, User } from './directory.ts';
import { newUser, withdraw, type Ruling } from './people.ts';
import type { NewCredentials } from './verifier.ts';

const FIRST_NAME = 'owner';
const MAX_PASSKEYS = 20;

/** `credentials` are undefined while it is only being shown. */
export function enrolment(
  directory: Directory,
  caller: Principal,
  name: string | undefined,
  credentials?: NewCredentials,
): Ruling {
  if (!directory.firstOwner()) {
    const owner = newUser(directory, name ?? FIRST_NAME, 'owner');
    return {
      shown: {
        title: `Enrol ${owner.name} as the owner?`,
        text: 'Gates, limits and other decisions will ask for this credential. Agents never see it.',
      },
      apply() {
        directory.save({ ...owner, ...credentials });
        return { message: `Enrolled ${owner.name} as the owner.` };
      },
    };
  }
  return {
    shown: {
      title: name === undefined ? 'Enrol a new credential?' : `Enrol a new credential for ${name}?`,
      text: 'A passphrase takes the place of the present one, and a passkey is added. You need a present credential to do so.',
    },
    apply(by) {
      const user = directory.user(by)!;
      const { passphrase = user.passphrase, passkeys: added } = credentials!;
      const passkeys = [...user.passkeys, ...added];
      if (passkeys.length > MAX_PASSKEYS)
        throw new PraxisError('TOO_LARGE', `${by} has ${MAX_PASSKEYS} passkeys. Remove one first.`);
      const next = name === undefined || name === by ? user : renamed(directory, user, name);
      directory.save({
        ...(credentials!.passphrase ? withdraw(directory, next, 'sign-ins', caller.tokenId) : next),
        passphrase,
        passkeys,
      });
      return { message: `Enrolled a new credential for ${next.name}.` };
    },
  };
}

/** Among several users, taking another name could mean taking a place among a gate's approvers. */
function renamed(directory: Directory, user: User, name: string): User {
  if (directory.users().length > 1)
    throw new PraxisError(
      'INVALID_INPUT',
      `That verifies ${user.name}, and not ${name}. A new user needs an invitation.`,
    );
  newUser(directory, name, user.role);
  const next = { ...withdraw(directory, user, 'all'), name };
  directory.remove(user);
  return next;
}
