// What goes through the person's browser: the console, and a login at the OIDC provider.

import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import open from 'open';
import type { Praxis } from '../../client/client.ts';
import { PraxisError } from '../../protocol/errors.ts';
import type { Credential } from '../../protocol/identity.ts';
import type { Person } from '../decide/person.ts';
import { Abandoned } from '../failure.ts';
import { onInterrupt } from '../interrupt.ts';
import { visible } from '../text/escape.ts';
import { cyan } from '../text/style.ts';

/** As long as the server keeps an attempt. */
const LOGIN_MS = 10 * 60_000;

/** The address is always printed as well, so a machine with no browser loses nothing. */
export async function openPage(url: string): Promise<void> {
  // The address comes from a server, and the opener would start any program that a scheme names.
  if (/^https?:\/\//.test(url)) await open(new URL(url).href).catch(() => {});
}

/** With `fresh`, the provider asks for the login again, as a decision needs. */
export async function throughProvider(praxis: Praxis, person: Person, fresh: boolean): Promise<Credential> {
  const callback = Promise.withResolvers<string>();
  // No other page in the browser can guess the path, and so none can spoil the attempt.
  const path = `/${randomUUID()}`;
  const listener = createServer(({ url = '' }, response) => {
    if (!url.startsWith(`${path}?`)) return void response.writeHead(404).end();
    response.writeHead(200, { 'content-type': 'text/plain' });
    response.end('Close this tab, and go back to the terminal.', () =>
      callback.resolve(url.slice(path.length)),
    );
  });
  await once(listener.listen(0, '127.0.0.1'), 'listening');
  const late = new PraxisError('VERIFICATION_FAILED', 'No login came within ten minutes. Try again.');
  const timer = setTimeout(() => callback.reject(late), LOGIN_MS);
  // The wait ends as a prompt would: by Ctrl-C, or when the matter is settled elsewhere.
  const withdrawal = person.prompts?.withdrawal;
  let release: (() => void) | undefined;
  const withdraw = (): void => callback.reject(new Abandoned(false));
  try {
    const returnTo = `http://127.0.0.1:${(listener.address() as AddressInfo).port}${path}`;
    const { attempt, url } = await praxis.attempt({ type: 'oidc', returnTo, fresh });
    release = onInterrupt(() => callback.reject(new Abandoned(true)));
    withdrawal?.addEventListener('abort', withdraw);
    person.tell(`Log in with a browser on this machine:\n${cyan(visible(url!))}\n`);
    const [reached] = await Promise.all([callback.promise, person.prompts && openPage(url!)]);
    return { type: 'oidc', attempt, callback: reached };
  } finally {
    clearTimeout(timer);
    release?.();
    withdrawal?.removeEventListener('abort', withdraw);
    listener.close().closeAllConnections();
  }
}
