import type { SignedIn } from '../../../src/protocol/identity.ts';
import { json } from '../api/http.ts';
import { token } from '../api/token.ts';

/** Redeems the one-use link with which the page was opened. */
export async function arrive(): Promise<void> {
  const code = new URLSearchParams(location.hash.slice(1)).get('link');
  if (!code) return;
  history.replaceState(null, '', location.pathname + location.search);
  token.set((await json<SignedIn>('/sign-in', { credential: { type: 'link', code } })).token);
}
