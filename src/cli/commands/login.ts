// The commands about who the caller is: login, logout, whoami and ui.

import { PraxisError } from '../../protocol/errors.ts';
import type { Context } from '../context.ts';
import { findAsker } from '../decide/person.ts';
import { badUsage } from '../failure.ts';
import { print, type Outcome } from '../output.ts';
import { renderWhoami } from '../render/people.ts';
import { forgetSignIn, keptSignIn } from '../sign-in/kept.ts';
import { keep, signIn, signOut, type SignInFlags } from '../sign-in/sign-in.ts';
import { oneLine, visible } from '../text/escape.ts';
import { localTime } from '../text/format.ts';
import { dim, yellow } from '../text/style.ts';

function serverOf({ praxis }: Context): string {
  if (praxis.url) return praxis.url;
  throw badUsage('A home needs no sign-in. Name a server with --url or $PRAXIS_URL.');
}

export async function login(context: Context, flags: SignInFlags): Promise<Outcome> {
  const { praxis } = context;
  const url = serverOf(context);
  const earlier = keptSignIn(praxis.home.root, url);
  const signedIn = await signIn(context, await findAsker(context, flags), flags);
  keep(praxis, signedIn);
  if (earlier) await signOut(praxis, earlier.token);
  if (process.env.PRAXIS_TOKEN)
    print(
      yellow('$PRAXIS_TOKEN is set, and goes before a sign-in. Unset it to use this one.'),
      process.stderr,
    );
  const { principal } = signedIn;
  const until = localTime(principal.expiresAt!);
  return {
    json: { url, principal },
    text: () => oneLine(`Signed in at ${url} as ${principal.name} (${principal.role}), until ${until}.`),
  };
}

export async function logout(context: Context): Promise<Outcome> {
  const { praxis } = context;
  const url = serverOf(context);
  const kept = keptSignIn(praxis.home.root, url);
  forgetSignIn(praxis.home.root, url);
  if (!kept) return { json: { signedOut: false }, text: () => `You were not signed in at ${url}.` };
  await signOut(praxis, kept.token).catch((error: PraxisError) => {
    const message = `The token is gone from this machine, but was not revoked, and lasts out its day. ${error.message}`;
    throw new PraxisError(error.code, message);
  });
  return { json: { signedOut: true }, text: () => oneLine(`Signed ${kept.user} out of ${url}.`) };
}

/** Takes up an invitation or a recovery code. A home needs no token, so the one that comes of it is given back. */
export async function redeem(context: Context, flags: SignInFlags): Promise<Outcome> {
  if (context.praxis.url) return login(context, flags);
  const { principal, token } = await signIn(context, await findAsker(context, flags), flags);
  await signOut(context.praxis, token);
  const { name, role } = principal;
  const message = `Set the passphrase of ${name} (${role}). To decide as this user, pass --as ${name}.`;
  return { json: { message, user: name }, text: () => oneLine(message) };
}

export async function whoami({ praxis }: Context): Promise<Outcome> {
  const answer = await praxis.query({ type: 'whoami' });
  return { json: answer, text: () => renderWhoami(answer, praxis.url ?? praxis.home.root) };
}

export async function ui({ praxis, json }: Context): Promise<Outcome> {
  const { url } = await praxis.link();
  if (!json && process.stdout.isTTY) {
    print(dim('Opening the console. If no browser comes, use this link soon. It works once.'));
    await (await import('../sign-in/browser.ts')).openPage(url);
  }
  return { json: { url }, text: () => visible(url), needsSignIn: true };
}
