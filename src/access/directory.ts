// The users and tokens of an installation. All are in memory, so that a revocation counts at once.

import { hash } from 'node:crypto';
import { EventEmitter } from 'node:events';
import { PraxisError } from '../protocol/errors.ts';
import type { AuditEntry, Principal, Role, TokenView } from '../protocol/identity.ts';
import type { Batch, Store } from '../store/store.ts';
import type { Means } from './expiring.ts';
import type { Passkey } from './passkey.ts';
import type { PassphraseHash } from './passphrase.ts';

const USER = 'user:';
const TOKEN = 'token:';

export interface Code {
  hash: string;
  issuedBy: string;
  from?: number;
  until?: number;
}

export interface User {
  name: string;
  role: Role;
  /** Replaced whenever earlier verifications must stop counting. */
  standing: string;
  createdAt: number;
  email?: string;
  passphrase?: PassphraseHash;
  passkeys: Passkey[];
  oidc?: { issuer: string; subject: string };
  /** While it lasts, whoever the OIDC provider verifies as `email` becomes this user. */
  offer?: { issuedBy: string; until: number };
  /** Each lets its holder replace the user's credentials, once. */
  codes: { invitation?: Code; recoveryCode?: Code; recovery?: Code };
}

export interface Token extends TokenView {
  hash: string;
  /** The token whose link this was made from. They end together. */
  parentId?: string;
}

export interface Keeping extends Means {
  /** The batch that is building. */
  batch(): Batch;
}

/** Secrets are random and long, so a quick hash is enough to keep them out of the store. */
export const hashOf = (secret: string): string => hash('sha256', secret, 'base64url');

export function hasCredential({ passphrase, passkeys, oidc }: User): boolean {
  return passphrase !== undefined || passkeys.length > 0 || oidc !== undefined;
}

export class Directory {
  readonly news = new EventEmitter<{ revoked: [tokenId: string] }>().setMaxListeners(0);
  readonly means: Keeping;
  readonly #users = new Map<string, User>();
  readonly #tokens = new Map<string, Token>();
  readonly #tokensByHash = new Map<string, Token>();
  #lastAuditNo = 0;

  private constructor(means: Keeping) {
    this.means = means;
  }

  static async open(store: Store, means: Keeping): Promise<Directory> {
    const directory = new Directory(means);
    const read = async <Row extends { createdAt: number }>(prefix: string): Promise<Row[]> =>
      (await store.settings(prefix))
        .map((text) => JSON.parse(text) as Row)
        .sort((a, b) => a.createdAt - b.createdAt);
    for (const user of await read<User>(USER)) directory.#users.set(user.name, user);
    for (const token of await read<Token>(TOKEN)) directory.#index(token);
    directory.#lastAuditNo = (await store.audit(Number.MAX_SAFE_INTEGER, 1))[0]?.no ?? 0;
    return directory;
  }

  /** Oldest first. */
  users(): User[] {
    return [...this.#users.values()];
  }

  user(name: string): User | undefined {
    return this.#users.get(name);
  }

  /** The oldest owner who can decide. There is none only before the first enrolment. */
  firstOwner(): User | undefined {
    return this.#users.values().find((user) => user.role === 'owner' && hasCredential(user));
  }

  save(user: User): User {
    this.#users.set(user.name, user);
    this.means.batch().settings.set(USER + user.name, JSON.stringify(user));
    return user;
  }

  remove({ name }: User): void {
    this.#users.delete(name);
    this.means.batch().settings.set(USER + name, null);
  }

  /** Those that have not expired, oldest first. */
  tokens(): Token[] {
    const now = this.means.now();
    return [...this.#tokens.values()].filter(({ expiresAt }) => expiresAt > now);
  }

  issue(grant: Omit<Token, 'tokenId' | 'hash' | 'createdAt'>): { token: Token; secret: string } {
    const { cryptography } = this.means;
    const now = this.means.now();
    this.revoke(({ expiresAt }) => expiresAt <= now);
    // The prefix lets scanners find a leaked token, and keeps a command line from reading it as a flag.
    const secret = `praxis_${cryptography.token()}`;
    const tokenId = `t${hash('sha256', cryptography.token()).slice(0, 15)}`;
    const token = { ...grant, tokenId, hash: hashOf(secret), createdAt: now };
    this.#index(token);
    this.means.batch().settings.set(TOKEN + tokenId, JSON.stringify(token));
    return { token, secret };
  }

  revoke(which: (token: Token) => boolean): void {
    for (const token of this.#tokens.values()) {
      if (!which(token)) continue;
      this.#tokens.delete(token.tokenId);
      this.#tokensByHash.delete(token.hash);
      this.means.batch().settings.set(TOKEN + token.tokenId, null);
      this.news.emit('revoked', token.tokenId);
      this.revoke(({ parentId }) => parentId === token.tokenId);
    }
  }

  principalOf(secret: string): Principal | undefined {
    const token = this.#tokensByHash.get(hashOf(secret));
    if (!token || token.expiresAt <= this.means.now()) return undefined;
    const { kind, name, role, tokenId, onlyWorkOrder, expiresAt } = token;
    return { kind, name, role, tokenId, onlyWorkOrder, expiresAt };
  }

  /** A request may outlast the token that it began with. */
  assertCurrent({ tokenId, expiresAt }: Principal): void {
    if (tokenId === undefined || (this.#tokens.has(tokenId) && expiresAt! > this.means.now())) return;
    throw new PraxisError(
      'UNAUTHENTICATED',
      'That token has expired or been revoked. Sign in again, or ask an owner for a new one.',
    );
  }

  audit(entry: Omit<AuditEntry, 'at'>): void {
    const body = JSON.stringify({ at: this.means.now(), ...entry });
    this.means.batch().audit.push({ no: ++this.#lastAuditNo, body });
  }

  #index(token: Token): void {
    this.#tokens.set(token.tokenId, token);
    this.#tokensByHash.set(token.hash, token);
  }
}
