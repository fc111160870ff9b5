// Who a request is from, and the long requests that end when their token does.

import { ASSISTANT, isHome, OPERATOR, type Caller, type Site } from '../access/caller.ts';
import { hashOf, type Directory } from '../access/directory.ts';
import { PraxisError } from '../protocol/errors.ts';
import type { Principal } from '../protocol/identity.ts';
import { bearerOf, type Call } from './router.ts';

/** Each holds a connection, and a stream a little memory too. */
const MAX_LONG_REQUESTS_EACH = 256;

/** Without a reason, each abort makes an error with a stack. */
const OVER = new Error('The request is over.');

export interface HomeTokens {
  operator: string;
  agent: string;
}

export class Callers {
  readonly #directory: Directory;
  readonly #ofHome: Map<string, Principal>;
  readonly #longRequests = new Map<string, number>();

  constructor(directory: Directory, { operator, agent }: HomeTokens) {
    this.#directory = directory;
    this.#ofHome = new Map([
      [hashOf(operator), OPERATOR],
      [hashOf(agent), ASSISTANT],
    ]);
  }

  of(call: Call, site: Site): Caller {
    const token = bearerOf(call);
    const principal = this.#ofHome.get(hashOf(token)) ?? this.#directory.principalOf(token);
    if (principal && !(site.gateway && (isHome(principal) || principal === ASSISTANT)))
      return { principal, site };
    throw new PraxisError(
      'UNAUTHENTICATED',
      principal
        ? "The home's own tokens work on its machine only. Ask an owner for: praxis token create"
        : 'The bearer token is missing, wrong, expired or revoked. Sign in, or ask an owner for a token.',
    );
  }

  /** For a request that stays open. It is aborted when the caller leaves, and when its token is revoked. */
  hold({ env: { outgoing } }: Call, { principal }: Caller): AbortSignal {
    const { name, tokenId } = principal;
    const { news } = this.#directory;
    this.#directory.assertCurrent(principal);
    const open = this.#longRequests.get(name) ?? 0;
    if (open >= MAX_LONG_REQUESTS_EACH && !isHome(principal))
      throw new PraxisError('THROTTLED', `${name} has ${open} streams and waits open. Close some first.`);
    if (outgoing.closed) return AbortSignal.abort();
    const ended = new AbortController();
    const onRevoked = (revoked: string): void => {
      if (revoked === tokenId) ended.abort();
    };
    this.#longRequests.set(name, open + 1);
    if (tokenId !== undefined) news.on('revoked', onRevoked);
    outgoing.once('close', () => {
      this.#longRequests.set(name, this.#longRequests.get(name)! - 1);
      news.off('revoked', onRevoked);
      ended.abort(OVER);
    });
    return ended.signal;
  }
}
