// The built console. Every address outside the API is one of its files or pages.

import { randomBytes } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { serveStatic } from '@hono/node-server/serve-static';
import type { Context } from 'hono';
import { PraxisError } from '../protocol/errors.ts';
import { PACKAGE_ROOT } from '../protocol/installation.ts';
import type { Router } from './router.ts';
import type { SiteOf } from './sites.ts';

const FOLDER = join(PACKAGE_ROOT, 'dist', 'web');

const policy = (nonce: string): string =>
  [
    "default-src 'none'",
    "script-src 'self'",
    `style-src 'self' 'nonce-${nonce}'`,
    "img-src 'self'",
    "font-src 'self'",
    "connect-src 'self'",
    "base-uri 'none'",
    "form-action 'none'",
    "frame-ancestors 'none'",
  ].join('; ');

const HEADERS = {
  'x-content-type-options': 'nosniff',
  'referrer-policy': 'same-origin',
  'cross-origin-opener-policy': 'same-origin',
  'cross-origin-resource-policy': 'same-origin',
};

/** An asset's name holds the hash of its content. */
function keepForever(_path: string, call: Context): void {
  call.header('cache-control', 'max-age=31536000, immutable');
}

export function serveConsole(router: Router, siteOf: SiteOf): Router {
  router.get('/engine/*', (call) => call.notFound());
  router.get('*', (call, next) => {
    siteOf(call.env.incoming.headers);
    for (const [name, value] of Object.entries(HEADERS)) call.header(name, value);
    return next();
  });
  router.get(
    '/assets/*',
    // Made for each request, since it complains at once of a folder that is not built.
    (call, next) => serveStatic({ root: FOLDER, onFound: keepForever })(call, next),
    (call) => call.notFound(),
  );
  router.get('*', async (call) => {
    const page = await readFile(`${FOLDER}/index.html`, 'utf8').catch(() => {
      throw new PraxisError('NOT_FOUND', 'The console is not built. In the checkout, run "npm run build".');
    });
    const nonce = randomBytes(16).toString('base64');
    return call.html(page.replaceAll('PRAXIS_NONCE', nonce), 200, {
      'content-security-policy': policy(nonce),
      'cache-control': 'no-store',
    });
  });
  return router;
}
