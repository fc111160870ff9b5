// What the address brought along: a one-use link, an invitation, or the answer of the identity provider.

import { Store } from '../api/store.ts';
import { signIn } from './credentials.ts';
import { backFromProvider, answerFromWindow, SIGNED_IN_PATH, VERIFIED_PATH } from './oidc.ts';

export interface Arrival {
  invitation?: { code: string; user: string };
  problem?: Error;
}

export const arrival = new Store<Arrival>({});

export async function arrive(): Promise<void> {
  const brought = new URLSearchParams(location.hash.slice(1));
  const [link, code] = [brought.get('link'), brought.get('invitation')];
  if (link ?? code) history.replaceState(history.state, '', location.pathname + location.search);
  try {
    if (code) arrival.set({ invitation: { code, user: brought.get('user') ?? '' } });
    else if (link) await signIn({ type: 'link', code: link });
    else if (location.pathname === SIGNED_IN_PATH) await signIn(backFromProvider());
    else if (location.pathname === VERIFIED_PATH) answerFromWindow();
  } catch (error) {
    arrival.set({ problem: error as Error });
  }
}
