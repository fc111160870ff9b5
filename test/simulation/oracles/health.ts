import { inspect } from 'node:util';
import { SECRET_VALUE } from '../world/outside.ts';
import type { Oracle } from './oracle.ts';

/** The troubles that the simulator causes, and that the engine is right to log. */
const EXPECTED_IN_LOG = [/^The store takes no commits/, /^A notice could not be delivered/];

/** The engine never stumbles: no broken tree, no `INTERNAL`, no stray exception, and no secret in the store. */
export const health: Oracle = (bench) => ({
  faulted: (error) => bench.object(inspect(error)),

  logged(message, error) {
    if (!EXPECTED_IN_LOG.some((pattern) => pattern.test(message)))
      bench.object(`${message} ${inspect(error)}`);
  },

  committed({ journal, receipts, notices, audit, settings }) {
    const bodies = [...journal, ...notices, ...audit]
      .map(({ body }) => body)
      .concat(
        receipts.map(({ result }) => result),
        [...settings.values()].join(),
      );
    if (bodies.some((body) => body.includes(SECRET_VALUE) || /(praxis|code)_token/.test(body)))
      bench.object('a secret was stored');
  },
});

/** Once faults stop and humans do what they are told, every work order closes. */
export const liveness: Oracle = (bench) => ({
  stuck: (why) => bench.object(why),

  finished() {
    for (const { orders } of bench.record.roots.values())
      for (const { id, closed } of orders.values())
        if (!closed) bench.object(`${id} is open, but in no list`);
  },
});
