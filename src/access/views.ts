// Users and tokens as callers see them, with no secret.

import type { TokenView, UserView, VerificationMethod } from '../protocol/identity.ts';
import type { Token, User } from './directory.ts';

export function methodsOf({ passphrase, passkeys, oidc }: User): VerificationMethod[] {
  const has = { passphrase, passkey: passkeys[0], oidc };
  return (Object.keys(has) as VerificationMethod[]).filter((method) => has[method]);
}

export function userView(user: User): UserView {
  const { name, role, email, passkeys, codes, createdAt } = user;
  return {
    name,
    role,
    email,
    methods: methodsOf(user),
    passkeys: passkeys.map(({ passkeyId, site, createdAt }) => ({ passkeyId, site, createdAt })),
    invitedUntil: codes.invitation?.until,
    hasRecoveryCode: codes.recoveryCode !== undefined,
    recoveryFrom: codes.recovery?.from,
    createdAt,
  };
}

export function tokenView({ hash: _hash, parentId: _parentId, ...view }: Token): TokenView {
  return view;
}
