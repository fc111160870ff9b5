// A real OIDC provider on loopback. Its login page takes any name, and gives it the address NAME@example.com.

import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import Provider from 'oidc-provider';
import { onTestFinished } from 'vitest';

const CLIENT = { client_id: 'praxis', client_secret: 'a secret of the client' };

/** `origins` are those of the coordinator. An address with "unverified" in its name is not vouched for. */
export async function startProvider(...origins: string[]) {
  const server = createServer();
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const stop = (): void => server.close().closeAllConnections();
  onTestFinished(stop);
  const issuer = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  /** By login, where it is not the usual one. */
  const addresses = new Map<string, string>();
  const provider = new Provider(issuer, {
    clients: [{ ...CLIENT, redirect_uris: origins.map((origin) => `${origin}/engine/v1/sign-in/callback`) }],
    claims: { openid: ['sub'], email: ['email', 'email_verified'] },
    pkce: { required: () => true },
    features: { devInteractions: { enabled: false } },
    cookies: { keys: ['for tests'] },
    ttl: { AccessToken: 600, Grant: 600, IdToken: 600, Interaction: 600, Session: 600 },
    findAccount: (_: unknown, sub: string) => ({
      accountId: sub,
      claims: () => ({
        sub,
        email: addresses.get(sub) ?? `${sub}@example.com`,
        email_verified: !sub.includes('unverified'),
      }),
    }),
  });
  const endpoints = provider.callback();
  server.on('request', (request, response) => {
    if (!request.url!.startsWith('/interaction/')) return void endpoints(request, response);
    if (request.method === 'GET') {
      response.setHeader('content-type', 'text/html');
      return void response.end(
        '<link rel="icon" href="data:,"><form method="post"><label>Login <input name="login"></label><button>Sign in</button></form>',
      );
    }
    void text(request).then(async (form) => {
      const accountId = new URLSearchParams(form).get('login')!;
      const grant = new provider.Grant({ accountId, clientId: CLIENT.client_id });
      grant.addOIDCScope('openid email');
      await provider.interactionFinished(request, response, {
        login: { accountId },
        consent: { grantId: await grant.save() },
      });
    });
  });
  const clientSecret = { command: `echo ${CLIENT.client_secret}` };
  return {
    issuer,
    addresses,
    stop,
    secret: CLIENT.client_secret,
    /** The lines for config.yaml. */
    config: `identity: ${JSON.stringify({ oidc: { issuer, clientId: CLIENT.client_id, clientSecret } })}\n`,
  };
}

/** Plays a browser at the provider, and gives the address to which it is then sent. */
export async function logIn(url: string, login: string): Promise<string> {
  const cookies = new Map<string, string>();
  const { origin } = new URL(url);
  for (let at = new URL(url); ;) {
    if (at.origin !== origin) return at.href;
    const form = at.pathname.startsWith('/interaction/') && {
      method: 'POST',
      body: new URLSearchParams({ login }),
    };
    const response = await fetch(at, {
      ...form,
      redirect: 'manual',
      headers: { cookie: [...cookies.values()].join('; ') },
    });
    for (const cookie of response.headers.getSetCookie())
      cookies.set(cookie.split('=')[0]!, cookie.split(';')[0]!);
    const location = response.headers.get('location');
    if (!location) throw new Error(`The provider answered ${response.status}: ${await response.text()}`);
    at = new URL(location, at);
  }
}
