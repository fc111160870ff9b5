// Which address a request came in at. A page from elsewhere, or a name that only resolves here, is refused.

import type { IncomingHttpHeaders } from 'node:http';
import type { Site } from '../access/caller.ts';
import { PraxisError } from '../protocol/errors.ts';

export type SiteOf = (headers: IncomingHttpHeaders) => Site;

/** Any port, since a tunnel may bring it under another. */
const LOOPBACK_HOST = /^(localhost|127\.0\.0\.1|\[::1\])(:\d{1,5})?$/;

function sameOrigin(site: Site, { origin = site.origin }: IncomingHttpHeaders): Site {
  if (origin === site.origin) return site;
  throw new PraxisError('WRONG_ORIGIN', `Only pages of ${site.origin} may call this server.`);
}

/** No browser can reach the private socket. Links made there lead to loopback. */
export function socketSite(loopbackUrl: string): SiteOf {
  const site = { origin: loopbackUrl, gateway: false };
  return () => site;
}

export const loopbackSite: SiteOf = (headers) => {
  const host = headers.host?.toLowerCase() ?? '';
  if (LOOPBACK_HOST.test(host)) return sameOrigin({ origin: `http://${host}`, gateway: false }, headers);
  throw new PraxisError(
    'WRONG_ORIGIN',
    'This port answers only as localhost. Any other name needs "gateway" in config.yaml.',
  );
};

export function gatewaySite(url: string): SiteOf {
  const { origin, host } = new URL(url);
  return (headers) => {
    if (headers.host?.toLowerCase().replace(/:443$/, '') === host)
      return sameOrigin({ origin, gateway: true }, headers);
    throw new PraxisError(
      'WRONG_ORIGIN',
      `This server answers only as ${origin}, and was asked as ${headers.host ?? 'no host'}. Use that address; a proxy must pass on the Host header, with its port.`,
    );
  };
}
