import type { AuditEntry, TokenView, UserView } from '../../protocol/identity.ts';
import type { QueryResults } from '../../protocol/queries.ts';
import { oneLine } from '../text/escape.ts';
import { localTime } from '../text/format.ts';
import { columns, phrases } from '../text/layout.ts';
import { dim } from '../text/style.ts';

type Cell = string | undefined;

/** Columns that are empty throughout are left out. */
function table(headings: string[], rows: Cell[][]): string {
  const cells = rows.map((row) => row.map((cell = '') => oneLine(cell)));
  const used = headings.map((heading, column) => (cells.some((row) => row[column]) ? dim(heading) : ''));
  return columns([used, ...cells]).join('\n');
}

function standing({ invitedUntil, hasRecoveryCode, recoveryFrom }: UserView): string {
  return phrases(
    invitedUntil !== undefined && `invited until ${localTime(invitedUntil)}`,
    hasRecoveryCode && 'has a recovery code',
    recoveryFrom !== undefined && `can be recovered from ${localTime(recoveryFrom)}`,
  );
}

export function renderUsers(users: UserView[]): string {
  return table(
    ['NAME', 'ROLE', 'EMAIL', 'VERIFIED BY', 'NOTES'],
    users.map((user) => [user.name, user.role, user.email, user.methods.join(', '), standing(user)]),
  );
}

export function renderTokens(tokens: TokenView[]): string {
  return table(
    ['ID', 'NAME', 'KIND', 'ROLE', 'ONLY', 'MADE BY', 'EXPIRES'],
    tokens.map(({ tokenId, name, kind, role, onlyWorkOrder, issuedBy, expiresAt }) => [
      tokenId,
      name,
      issuedBy === name ? 'sign-in' : kind.toLowerCase(),
      role,
      onlyWorkOrder,
      issuedBy,
      localTime(expiresAt),
    ]),
  );
}

export function renderWhoami(
  { principal, enrolled, user, methods }: QueryResults['whoami'],
  place: string,
): string {
  const { name, kind, role, onlyWorkOrder, tokenId, expiresAt } = principal;
  const decider = enrolled
    ? `${user}, by ${methods.join(' or ') || 'a passkey of another address'}`
    : 'nobody yet';
  const facts = {
    Name: `${name} (${kind.toLowerCase()})`,
    Role: role,
    At: place,
    Only: onlyWorkOrder,
    Token: tokenId && `${tokenId}, until ${localTime(expiresAt!)}`,
    Decides: kind === 'AGENT' ? 'never' : `as ${decider}`,
  };
  return columns(
    Object.entries(facts).flatMap(([label, text]) => (text ? [[dim(label), oneLine(text)]] : [])),
  ).join('\n');
}

export function auditLine({ at, by, text, method }: AuditEntry): string {
  return `${dim(localTime(at))}  ${oneLine(`${by}${method ? ` (${method})` : ''}: ${text}`)}`;
}
