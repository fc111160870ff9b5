// What supervisors and monitors ask for, outside the versioned API.

import type { ApiOptions } from './api.ts';
import type { Router } from './router.ts';
import type { SiteOf } from './sites.ts';

export function serveOperations(router: Router, { engine, callers }: ApiOptions, siteOf: SiteOf): void {
  const { observers } = engine;
  // The probes need no token and accept any host name, since a prober has neither. They tell only the status.
  router.get('/healthz', (call) => call.text('alive\n'));
  router.get('/readyz', async (call) => {
    const standing = await observers.readiness.standing();
    return call.text(`${standing}\n`, standing === 'ready' ? 200 : 503);
  });
  router.get('/metrics', async (call) => {
    await engine.permit(callers.of(call, siteOf(call.env.incoming.headers)), 'metrics');
    const { registryOf } = await import('./metrics.ts');
    const registry = registryOf(await observers.read());
    return call.body(await registry.metrics(), 200, { 'content-type': registry.contentType });
  });
}
