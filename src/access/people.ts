// The commands that manage users and tokens: what each needs, what a human is shown, and what it does.

import type { CommandResult } from '../protocol/commands.ts';
import { PraxisError } from '../protocol/errors.ts';
import { DAY_MS, DEFAULT_TOKEN_MS, type AccessCommand, type Role } from '../protocol/identity.ts';
import { ASSISTANT, OPERATOR } from './caller.ts';
import { hasCredential, hashOf, type Code, type Directory, type User } from './directory.ts';

const INVITATION_MS = 7 * DAY_MS;
/** Longer than a weekend, so that a program left running alone cannot sit it out unseen. */
const RECOVERY_DELAY_MS = 3 * DAY_MS;
const MAX_USERS = 1000;
const MAX_TOKENS = 1000;
/** They stand in the history for others than people. */
const RESERVED_NAMES = [OPERATOR.name, ASSISTANT.name, 'changes.auto', 'checks', 'engine', 'praxis'];

const POWERS: Record<Role, string> = {
  viewer: 'may read all work orders, with their logs and diffs',
  operator: "may read all work, and start and steer it, which runs any code under the coordinator's account",
  approver: "may decide gates, limits and changes, and run any code under the coordinator's account",
  owner: 'may do everything, and manage users and tokens',
};

export interface Ruling {
  /** Present when the command is a human's to give. */
  shown?: { title: string; text: string };
  /** `by` is the deciding user, or else the caller. */
  apply(by: string): CommandResult;
}

export type PeopleCommand = Exclude<AccessCommand, { type: 'enroll' }>;
type Rules = {
  [Type in PeopleCommand['type']]: (
    directory: Directory,
    command: Extract<PeopleCommand, { type: Type }>,
  ) => Ruling;
};

export function newUser(directory: Directory, name: string, role: Role): User {
  const { means } = directory;
  const taken = [...RESERVED_NAMES, ...directory.users().map((user) => user.name)];
  if (taken.some((other) => other.toLowerCase() === name.toLowerCase()))
    throw new PraxisError(
      'INVALID_INPUT',
      `The name ${name} is taken. Choose another; "praxis user list" shows the users.`,
    );
  if (directory.users().length >= MAX_USERS)
    throw new PraxisError('TOO_LARGE', `There are ${MAX_USERS} users already. Remove one first.`);
  return {
    name,
    role,
    standing: means.cryptography.token(),
    createdAt: means.now(),
    passkeys: [],
    codes: {},
  };
}

/** Ends a user's verifications and sign-ins. With `all`, also the tokens and invitations whose secrets the user has seen. */
export function withdraw(directory: Directory, user: User, what: 'all' | 'sign-ins', except?: string): User {
  const { name } = user;
  directory.revoke(
    (token) =>
      token.tokenId !== except && (token.name === name || (what === 'all' && token.issuedBy === name)),
  );
  const kept = <Grant extends { issuedBy: string }>(grant?: Grant): Grant | undefined =>
    grant?.issuedBy === name ? undefined : grant;
  for (const other of what === 'all' ? directory.users() : []) {
    const { offer, codes } = other;
    if (other.name !== name && [offer?.issuedBy, codes.invitation?.issuedBy].includes(name))
      directory.save({
        ...other,
        offer: kept(offer),
        codes: { ...codes, invitation: kept(codes.invitation) },
      });
  }
  return { ...user, standing: directory.means.cryptography.token() };
}

function existing(directory: Directory, name: string): User {
  const user = directory.user(name);
  if (user) return user;
  throw new PraxisError('NOT_FOUND', `There is no user ${name}. "praxis user list" shows them.`);
}

function requireOtherOwner(directory: Directory, user: User): void {
  if (directory.users().some((other) => other !== user && other.role === 'owner' && hasCredential(other)))
    return;
  throw new PraxisError('WRONG_STATE', `${user.name} is the only owner. Make someone else one first.`);
}

function freeEmail(directory: Directory, name: string, given: string | undefined): string | undefined {
  const email = given?.toLowerCase();
  const holder = email && directory.users().find((user) => user.email === email && user.name !== name);
  if (!holder) return email;
  throw new PraxisError('INVALID_INPUT', `${email} is the address of ${holder.name}. Give another.`);
}

function giveCode(
  directory: Directory,
  user: User,
  kind: keyof User['codes'],
  terms: Omit<Code, 'hash'>,
): string {
  const secret = `code_${directory.means.cryptography.token()}`;
  directory.save({ ...user, codes: { ...user.codes, [kind]: { hash: hashOf(secret), ...terms } } });
  return secret;
}

const termsOf = ({ means }: Directory, issuedBy: string): NonNullable<User['offer']> => ({
  issuedBy,
  until: means.now() + INVITATION_MS,
});

function invite(directory: Directory, user: User, issuedBy: string): string {
  const terms = termsOf(directory, issuedBy);
  return giveCode(directory, { ...user, offer: user.email ? terms : undefined }, 'invitation', terms);
}

/** Exactly, since the decision is bound to this text. */
function spanOf(ms: number): string {
  const units = Object.entries({
    day: DAY_MS,
    hour: 3_600_000,
    minute: 60_000,
    second: 1000,
    millisecond: 1,
  });
  const [unit, size] = units.find(([, size]) => ms % size === 0)!;
  return `${ms / size} ${unit}${ms === size ? '' : 's'}`;
}

const byOidc = (name: string, email: string | undefined): string =>
  email ? ` Whoever the OIDC provider verifies as ${email} within seven days becomes ${name}.` : '';

const RULES: Rules = {
  'user.invite'(directory, { name, role, email: given }) {
    const user = { ...newUser(directory, name, role), email: freeEmail(directory, name, given) };
    return {
      shown: {
        title: `Invite ${name} as ${role}?`,
        text: `${name} ${POWERS[role]}.${byOidc(name, user.email)}`,
      },
      apply: (by) => ({
        message: `Invited ${name} as ${role}. The invitation works once, within seven days.`,
        secret: invite(directory, user, by),
      }),
    };
  },

  'user.assign'(directory, command) {
    const user = existing(directory, command.name);
    const { name, role = user.role } = command;
    const email = freeEmail(directory, name, command.email);
    if (role !== 'owner') requireOtherOwner(directory, user);
    const moved = email !== undefined && email !== user.email ? { email, oidc: undefined } : {};
    if (!hasCredential({ ...user, ...moved })) requireOtherOwner(directory, user);
    return {
      shown: {
        title: `Make ${name} ${role}?`,
        text: `${name} is ${user.role}, and then ${POWERS[role]}.${byOidc(name, email)}`,
      },
      apply(by) {
        directory.save({
          ...withdraw(directory, user, role === 'owner' ? 'sign-ins' : 'all'),
          role,
          ...moved,
          ...(email && { offer: termsOf(directory, by) }),
        });
        return { message: `${name} is ${role}, and must sign in again.` };
      },
    };
  },

  'user.remove'(directory, { name }) {
    const user = existing(directory, name);
    requireOtherOwner(directory, user);
    return {
      shown: {
        title: `Remove ${name}?`,
        text: `${name} is signed out, and the tokens and invitations that ${name} made end.`,
      },
      apply() {
        directory.remove(withdraw(directory, user, 'all'));
        return { message: `Removed ${name}.` };
      },
    };
  },

  'user.reset'(directory, { name }) {
    const user = existing(directory, name);
    requireOtherOwner(directory, user);
    const text = `Every credential of ${name} ends, with the tokens and invitations that ${name} made.`;
    return {
      shown: { title: `Reset ${name}?`, text: text + byOidc(name, user.email) },
      apply(by) {
        const bare = {
          ...withdraw(directory, user, 'all'),
          passphrase: undefined,
          passkeys: [],
          oidc: undefined,
          codes: {},
        };
        return {
          message: `Reset ${name}. The new invitation works once, within seven days.`,
          secret: invite(directory, bare, by),
        };
      },
    };
  },

  'user.recoveryCode': (directory) => ({
    shown: {
      title: 'Make a recovery code?',
      text: 'Whoever has it can replace your credentials. It ends any earlier one.',
    },
    apply: (by) => ({
      message: `Made a recovery code for ${by}. Keep it where no program can read it.`,
      secret: giveCode(directory, existing(directory, by), 'recoveryCode', { issuedBy: by }),
    }),
  }),

  'user.recover'(directory, { name }) {
    const user = existing(directory, name);
    if (user.role !== 'owner')
      throw new PraxisError('WRONG_STATE', `${name} is no owner. Ask one for: praxis user reset ${name}`);
    const from = directory.means.now() + RECOVERY_DELAY_MS;
    return {
      apply: (by) => ({
        message: `The credentials of ${name} can be replaced from ${new Date(from).toISOString()}, unless ${name} is verified before then.`,
        secret: giveCode(directory, user, 'recovery', { issuedBy: by, from, until: from + INVITATION_MS }),
      }),
    };
  },

  'passkey.remove': (directory, { passkeyId }) => ({
    shown: {
      title: 'Remove this passkey?',
      text: `${passkeyId}\nYou are signed out everywhere, and sign in again with another credential.`,
    },
    apply(by) {
      const user = existing(directory, by);
      const left = { ...user, passkeys: user.passkeys.filter((passkey) => passkey.passkeyId !== passkeyId) };
      if (left.passkeys.length === user.passkeys.length)
        throw new PraxisError('NOT_FOUND', `${by} has no such passkey.`);
      if (!hasCredential(left))
        throw new PraxisError('WRONG_STATE', `That is the last credential of ${by}. Add another first.`);
      directory.save(withdraw(directory, left, 'sign-ins'));
      return { message: `Removed a passkey of ${by}, who must sign in again.` };
    },
  }),

  'token.create'(directory, { name: label, kind, role, onlyWorkOrder, lifeMs = DEFAULT_TOKEN_MS }) {
    if (directory.tokens().filter((token) => token.issuedBy !== token.name).length >= MAX_TOKENS)
      throw new PraxisError('TOO_LARGE', `There are ${MAX_TOKENS} tokens already. Revoke one first.`);
    const name = `${kind.toLowerCase()}:${label}`;
    const powers =
      kind === 'AGENT' && role === 'operator'
        ? 'may read all work, and start or propose work that then waits for a human'
        : POWERS[role];
    const scope = onlyWorkOrder === undefined ? '' : ` It reaches work order ${onlyWorkOrder} alone.`;
    return {
      shown: {
        title: `Make a token for ${name}?`,
        text: `Its holder ${powers}, and cannot decide.${scope} It lasts ${spanOf(lifeMs)}.`,
      },
      apply(issuedBy) {
        const expiresAt = directory.means.now() + lifeMs;
        const {
          token: { tokenId },
          secret,
        } = directory.issue({ kind, name, role, onlyWorkOrder, expiresAt, issuedBy });
        return { message: `Made token ${tokenId} for ${name}, as ${role}.`, tokenId, secret };
      },
    };
  },

  'token.revoke'(directory, { tokenId }) {
    const token = directory.tokens().find((other) => other.tokenId === tokenId);
    if (!token)
      throw new PraxisError('NOT_FOUND', `There is no token ${tokenId}. "praxis token list" shows them.`);
    return {
      apply() {
        directory.revoke((other) => other === token);
        return { message: `Revoked token ${tokenId} of ${token.name}.` };
      },
    };
  },
};

export function rulingOn(directory: Directory, command: PeopleCommand): Ruling {
  return (RULES[command.type] as (directory: Directory, command: PeopleCommand) => Ruling)(
    directory,
    command,
  );
}
