import { Store } from './store.ts';

const KEY = 'praxis.token';

/** The bearer token of this browser's sign-in, shared by its tabs. It decides nothing by itself. */
export const token = new Store<string | null>(localStorage.getItem(KEY));

token.subscribe(() => {
  const value = token.get();
  if (value === null) localStorage.removeItem(KEY);
  else localStorage.setItem(KEY, value);
});

window.addEventListener('storage', () => token.set(localStorage.getItem(KEY)));

/** Signs out, unless a later sign-in has taken the place of the token that was refused. */
export function forget(refused: string | null): void {
  if (token.get() === refused) token.set(null);
}
