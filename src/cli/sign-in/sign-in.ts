// Earning a token at a server, and giving it back.

import { Praxis } from '../../client/client.ts';
import { hasCode, PraxisError } from '../../protocol/errors.ts';
import type { SignedIn } from '../../protocol/identity.ts';
import type { Context } from '../context.ts';
import { findAsker, type Person } from '../decide/person.ts';
import { badUsage } from '../failure.ts';
import type { Action } from '../grammar.ts';
import type { Outcome } from '../output.ts';
import { Client, type Target } from '../target.ts';
import { forgetSignIn, keepSignIn, keptSignIn } from './kept.ts';

export interface SignInFlags {
  passphraseStdin?: boolean;
  oidc?: boolean;
  code?: boolean;
}

const WAYS = [
  { value: 'passphrase', label: 'With a passphrase' },
  { value: 'oidc', label: 'In the browser' },
] as const;

export async function signIn(context: Context, person: Person, flags: SignInFlags): Promise<SignedIn> {
  const { praxis, as } = context;
  const signedIn = await (flags.code
    ? byCode(praxis, person)
    : (await wayOf(praxis, person, flags)) === 'oidc'
      ? praxis.signIn(await person.throughProvider(false))
      : byPassphrase(context, person));
  const { name } = signedIn.principal;
  // A code is spent by now, and whose it was is in the answer.
  if (as === undefined || as === name || flags.code) return signedIn;
  await signOut(praxis, signedIn.token);
  throw new PraxisError(
    'VERIFICATION_FAILED',
    `That login is ${name}'s, and not ${as}'s. Leave out --as, or log in as ${as}.`,
  );
}

async function wayOf(
  praxis: Praxis,
  { prompts }: Person,
  flags: SignInFlags,
): Promise<'passphrase' | 'oidc'> {
  if (flags.oidc) return 'oidc';
  const { methods } = await praxis.signInMethods();
  if (methods.includes('passphrase'))
    return prompts && methods.includes('oidc')
      ? prompts.choose(`Sign in to ${praxis.url}`, [...WAYS])
      : 'passphrase';
  if (!flags.passphraseStdin) return 'oidc';
  throw new PraxisError(
    'UNAUTHENTICATED',
    `${praxis.url} signs people in through a browser only. Use: praxis login`,
  );
}

async function byPassphrase({ praxis, as }: Context, person: Person): Promise<SignedIn> {
  const typed = as ?? (await person.prompts?.text(`Your name at ${praxis.url} (none for the first owner)`));
  const user = typed?.trim() || undefined;
  return person.withPassphrase((passphrase) => praxis.signIn({ type: 'passphrase', user, passphrase }));
}

async function byCode(praxis: Praxis, { passphrases }: Person): Promise<SignedIn> {
  const given = await passphrases.code();
  // An invitation may be pasted as its whole link.
  const code = /#invitation=([^&]+)/.exec(given)?.[1] ?? given.trim();
  if (!code) throw badUsage('The code is empty. Give the invitation or the recovery code.');
  return praxis.signIn({ type: 'invitation', code, newPassphrase: await passphrases.fresh() });
}

/** Revokes a token at the coordinator of `praxis`. One that has ended already is no fault. */
export async function signOut({ home, url }: Praxis, token: string): Promise<void> {
  const holder = new Praxis({ home: home.root, url, token });
  try {
    const { principal } = await holder.query({ type: 'whoami' });
    await holder.command({ type: 'token.revoke', tokenId: principal.tokenId! });
  } catch (error) {
    if (!hasCode(error, 'UNAUTHENTICATED')) throw error;
  } finally {
    await holder.close();
  }
}

export function keep({ home, url }: Praxis, { principal, token }: SignedIn): void {
  keepSignIn(home.root, url!, { user: principal.name, token, expiresAt: principal.expiresAt });
}

/** Runs an action again, of which the server has refused all for want of a token. */
export async function afterSigningIn(
  context: Context,
  target: Target,
  flags: Pick<SignInFlags, 'passphraseStdin'>,
  action: Action,
): Promise<Outcome> {
  const { praxis } = context;
  const [home, url] = [praxis.home.root, praxis.url!];
  const kept = keptSignIn(home, url);
  const hasEnded = kept !== undefined && kept.token === target.token;
  if (hasEnded) forgetSignIn(home, url);
  const { passphraseStdin } = flags;
  const person = await findAsker(context, { passphraseStdin });
  if (!person.prompts && !passphraseStdin) {
    const cause = hasEnded ? `Your sign-in at ${url} has ended` : `You are not signed in at ${url}`;
    throw new PraxisError('UNAUTHENTICATED', `${cause}. Set $PRAXIS_TOKEN, or sign in with: praxis login`);
  }
  // The name must not fall back on the first owner's merely because a sign-in has ended.
  const as = context.as ?? (hasEnded ? kept.user : undefined);
  const signedIn = await signIn({ ...context, as }, person, { passphraseStdin });
  // Someone who decides once at another's terminal does not take that person's place.
  const isGuest = kept !== undefined && !hasEnded && Date.now() < (kept.expiresAt ?? 0);
  if (!isGuest) keep(praxis, signedIn);
  const client = new Client({ ...target, token: signedIn.token });
  let outcome: Outcome | undefined;
  try {
    return (outcome = await action({ ...context, praxis: client, session: signedIn.session }));
  } finally {
    await client.close();
    if (isGuest && !outcome?.needsSignIn) await signOut(praxis, signedIn.token).catch(() => {});
  }
}
